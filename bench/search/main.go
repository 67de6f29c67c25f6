// Search measures the local index: how often it finds the right page, and how fast at 100,000 pages.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"porthole/bench/internal/rig"
)

//go:embed questions.tsv
var questions string

func main() {
	args := os.Args[1:]
	var measure func(*rig.Rig)
	switch {
	case len(args) == 1 && args[0] == "docs":
		measure = docs
	case len(args) == 2 && args[0] == "scifact":
		measure = func(r *rig.Rig) { scifact(r, args[1]) }
	case len(args) == 2 && args[0] == "scale":
		measure = func(r *rig.Rig) { scale(r, args[1]) }
	default:
		log.Fatal("usage: search docs | scifact FOLDER | scale FOLDER")
	}
	r := rig.New()
	defer r.Close()
	measure(r)
}

func crawl(r *rig.Rig, url string) {
	summary, cost := rig.Run(r.Command("store", "crawl", url, "--max-pages", "200000"))
	summary, _, _ = strings.Cut(summary, "\n")
	fmt.Printf("%s: %v\n", summary, cost)
}

// docs asks its questions of both sites in one index, once their servers are gone.
func docs(r *rig.Rig) {
	for _, folder := range []string{rig.PythonDocs, rig.PostgreSQLDocs} {
		site := rig.Serve(folder)
		crawl(r, site.URL)
		site.Close()
	}
	s := newSession(r)
	right := 0
	for line := range strings.Lines(questions) {
		question, answers, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		paths := s.search(question, 5)
		if slices.ContainsFunc(paths[:min(len(paths), 3)], func(path string) bool { return slices.Contains(strings.Fields(answers), path) }) {
			right++
		} else {
			fmt.Printf("missed: %s %v\n", question, paths)
		}
	}
	s.close()
	fmt.Printf("%d of %d in the top three\n", right, len(s.times))
}
