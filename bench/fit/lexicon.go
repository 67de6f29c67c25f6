package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"porthole/bench/internal/data"
	"porthole/internal/content"
)

// A tally is a weighted mean of labels.
type tally struct{ main, all float64 }

func (t *tally) add(other tally) { t.main, t.all = t.main+other.main, t.all+other.all }

// writeLexicons counts how often text with each word and name is main content. A site has one vote.
// Each fold gets a lexicon of the other folds' sites, and the last is of all.
func writeLexicons(sets, work string) {
	bySite, foldOfSite := map[string]map[string]tally{}, map[string]int{}
	for p := range labelledPages(sets) {
		site := siteOf(p.truth.URL)
		if bySite[site] == nil {
			bySite[site], foldOfSite[site] = map[string]tally{}, p.fold
		}
		p.count(bySite[site])
	}
	for fold := range folds + 1 {
		votes := map[string]tally{}
		for site, tallies := range bySite {
			for entry, t := range tallies {
				if vote := votes[entry]; foldOfSite[site] != fold {
					vote.add(tally{t.main / t.all, 1})
					votes[entry] = vote
				}
			}
		}
		name := fmt.Sprintf("lexicon%d.txt", fold)
		if fold == folds {
			name = "lexicon.txt"
		}
		data.Must(0, os.WriteFile(filepath.Join(work, name), []byte(lexiconOf(votes)), 0o644))
	}
}

func (p *labelledPage) count(tallies map[string]tally) {
	add := func(kind byte, word string, t tally) {
		if entry := string(kind) + asciiLower(word); t.all > 0 && utf8.ValidString(entry) && !strings.ContainsAny(entry, "\u00a0\u0085") {
			t.add(tallies[entry])
			tallies[entry] = t
		}
	}
	inBox := make([]tally, len(p.Boxes))
	for i, b := range p.Blocks {
		t := tally{float64(p.labels[i] * p.weights[i]), float64(p.weights[i])}
		inBox[b.Box].add(t)
		kind, words := b.Words()
		for word := range words {
			add(kind, word, t)
		}
		if b.Parent != nil && b.Parent != p.Boxes[b.Box].Node {
			for name := range content.Names(b.Parent) {
				add(content.Name, name, t)
			}
		}
	}
	for i := len(p.Boxes) - 1; i > 0; i-- {
		inBox[p.Boxes[i].Parent].add(inBox[i])
		if node := p.Boxes[i].Node; node.DataAtom != atom.Body {
			for name := range content.Names(node) {
				add(content.Name, name, inBox[i])
			}
		}
	}
}

func asciiLower(word string) string {
	lower := []byte(word)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] |= 0x20
		}
	}
	return string(lower)
}

// lexiconOf keeps the entries that enough sites have, and whose odds differ from those of their kind.
func lexiconOf(votes map[string]tally) string {
	const leastSites, prior = 6, 6
	var ofKind [256]tally
	for entry, vote := range votes {
		ofKind[entry[0]].add(vote)
	}
	logOdds := func(p float64) float64 { return math.Log(p / (1 - p)) }
	var text strings.Builder
	for _, entry := range slices.Sorted(maps.Keys(votes)) {
		vote, usual := votes[entry], ofKind[entry[0]].main/ofKind[entry[0]].all
		odds := logOdds((vote.main+prior*usual)/(vote.all+prior)) - logOdds(usual)
		if vote.all >= leastSites && (math.Abs(odds) >= 0.35 || entry[0] == content.Name) {
			fmt.Fprintf(&text, "%s %.1f\n", entry, odds)
		}
	}
	return text.String()
}
