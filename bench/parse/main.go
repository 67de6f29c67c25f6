//go:build unix

// Command parse checks that Porthole's tree builder gives x/net/html's tree, in every field, with
// and without scripting, on each page of the sets web and world. It prints the CPU time of both.
//
//	go run ./parse DATA
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"porthole/bench/internal/data"
	"porthole/internal/dom"
	"porthole/internal/dom/domtest"
)

// The parsers take turns of this many pages, so that both meet the same load on the machine.
const turn = 50

func ours(page []byte, scripting bool) *html.Node {
	return data.Must(dom.Parse(context.Background(), string(page), scripting))
}

func theirs(page []byte, scripting bool) *html.Node {
	return data.Must(html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(scripting)))
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./parse DATA")
	}
	runtime.GOMAXPROCS(1)
	fmt.Println("| Set | Pages | Same tree | x/net/html, ms a page | Porthole |\n|---|---|---|---|---|")
	web, world := compare("web"), compare("world")
	if !web || !world {
		os.Exit(1)
	}
}

// compare prints a set's row, and reports whether all its trees agree.
func compare(name string) bool {
	set := filepath.Join(os.Args[1], name)
	files := data.Must(os.ReadDir(filepath.Join(set, "html")))
	var ourTime, theirTime time.Duration
	same := 0
	for batch := range slices.Chunk(files, turn) {
		var pages [][]byte
		for _, file := range batch {
			page := decode(data.HTML(set, strings.TrimSuffix(file.Name(), ".html.gz")))
			pages = append(pages, page)
			if agrees(file.Name(), page, true) && agrees(file.Name(), page, false) {
				same++
			}
		}
		theirTime += timed(theirs, pages)
		ourTime += timed(ours, pages)
	}
	each := func(total time.Duration) float64 { return 1000 * total.Seconds() / float64(len(files)) }
	fmt.Printf("| %s | %d | %d | %.2f | %.2f |\n", name, len(files), same, each(theirTime), each(ourTime))
	return same == len(files)
}

func agrees(name string, page []byte, scripting bool) bool {
	difference := domtest.Difference(ours(page, scripting), theirs(page, scripting))
	if difference != "" {
		log.Printf("%s, scripting %v: %s", name, scripting, difference)
	}
	return difference == ""
}

// decode returns a page in UTF-8, as extraction first reads it.
func decode(page []byte) []byte {
	if encoding, name, certain := charset.DetermineEncoding(page, "text/html"); name != "utf-8" && (certain || name == "iso-2022-jp" || !utf8.Valid(page)) {
		page = data.Must(encoding.NewDecoder().Bytes(page))
	}
	return bytes.TrimPrefix(page, []byte("\uFEFF"))
}

// timed returns the whole process's CPU time, so that it counts garbage collection.
func timed(parse func([]byte, bool) *html.Node, pages [][]byte) time.Duration {
	var before, after syscall.Rusage
	runtime.GC()
	data.Must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	for _, page := range pages {
		parse(page, true)
	}
	runtime.GC()
	data.Must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}
