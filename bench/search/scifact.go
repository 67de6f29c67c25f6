package main

import (
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
)

type paper struct{ ID, Title, Text string }

type claim struct {
	Query    string
	Relevant []string
}

// crawlPapers crawls a site whose page n holds the abstracts that papersOf gives, and links to ten others.
func crawlPapers(r *rig.Rig, pages int, papersOf func(n int) []paper) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		n, err := strconv.Atoi(request.URL.Path[1:])
		if err != nil && request.URL.Path != "/" {
			http.NotFound(w, request)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		papers := papersOf(n)
		fmt.Fprintf(w, "<title>%s</title><main>", html.EscapeString(papers[0].Title))
		for _, p := range papers {
			fmt.Fprintf(w, "<p>%s</p>", html.EscapeString(p.Text))
		}
		fmt.Fprint(w, "</main><nav>")
		for next := 10*n + 1; next <= 10*n+10; next++ {
			fmt.Fprintf(w, `<a href="/%d">next</a> `, 1+(next-1)%(pages-1))
		}
	}))
	defer site.Close()
	crawl(r, site.URL)
}

func (c claim) cites(papers []paper) bool {
	return slices.ContainsFunc(papers, func(p paper) bool { return slices.Contains(c.Relevant, p.ID) })
}

func pageOf(path string) int {
	n, _ := strconv.Atoi(path) // the front page is 0
	return n
}

// scifact measures nDCG@10 with an abstract a page.
func scifact(r *rig.Rig, folder string) {
	papers, claims := data.Rows[paper](folder, "corpus"), data.Rows[claim](folder, "queries")
	papersOf := func(n int) []paper { return papers[n : n+1] }
	crawlPapers(r, len(papers), papersOf)
	s, sum := newSession(r), 0.0
	for _, c := range claims {
		gain, best := 0.0, 0.0
		for rank, path := range s.search(c.Query, 10) {
			if c.cites(papersOf(pageOf(path))) {
				gain += 1 / math.Log2(float64(rank+2))
			}
		}
		for rank := range min(len(c.Relevant), 10) {
			best += 1 / math.Log2(float64(rank+2))
		}
		sum += gain / best
	}
	s.close()
	fmt.Printf("nDCG@10 %.4f\n", sum/float64(len(claims)))
}

// scale measures 100,000 pages of two abstracts each, drawn at random. So no word is rare: each is on about 40 pages at least.
func scale(r *rig.Rig, folder string) {
	papers, claims := data.Rows[paper](folder, "corpus"), data.Rows[claim](folder, "queries")
	papersOf := func(n int) []paper {
		random := rand.New(rand.NewPCG(uint64(n), 1))
		return []paper{papers[random.IntN(len(papers))], papers[random.IntN(len(papers))]}
	}
	crawlPapers(r, 100_500, papersOf) // a few hundred are drawn twice, and folded
	fmt.Printf("store: %d MB\n", data.Must(os.Stat(filepath.Join(r.Folder, "store", "porthole.db"))).Size()>>20)
	for _, most := range []int{3, math.MaxInt} {
		s, right := newSession(r), 0
		for _, c := range claims {
			words := strings.Fields(c.Query)
			if paths := s.search(strings.Join(words[:min(len(words), most)], " "), 5); len(paths) > 0 && c.cites(papersOf(pageOf(paths[0]))) {
				right++
			}
		}
		fmt.Print(map[bool]string{true: "first three words", false: "whole claims"}[most == 3], ": ")
		s.close()
		fmt.Printf("  the first result holds a cited abstract for %d%%\n", 100*right/len(claims))
	}
}
