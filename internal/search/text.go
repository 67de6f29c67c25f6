package search

import (
	"encoding/binary"
	"net/url"
	"strings"

	"porthole/internal/page"
	"porthole/internal/store"
)

// maxWords is how many of a page's words are indexed: about 2,000 printed pages.
const maxWords = 1_000_000

// A Text's Words are the hashes of its terms in order, four bytes each. A mark starts each line.
const (
	titleMark = iota
	headingMark
	lineMark
	asideMark // navigation and footers
	marks
)

// worth is what a word counts for after each mark.
var worth = [marks]float64{titleMark: 3, headingMark: 2, lineMark: 1}

// A term has a list of documents for each of five grades, by how much they are about it, so that
// a search can rank them without reading them. These are the grades' strengths. Grade 0 is for a
// term that is only in the navigation.
var grades = [...]float64{0.05, 0.22, 0.42, 0.62, 0.82}

const usualLength = 300 // words

// strength is BM25's weight of a term in a document, from 0 to 1, given its length against the usual.
func strength(count, length float64) float64 {
	const k1, b = 1.2, 0.85
	return count / (count + k1*(1-b+b*length))
}

func gradeKey(stem string, grade int) string { return stem + "_" + string(rune('0'+grade)) }

// siteKey may be the same for two domains, so a hit's host is checked again.
func siteKey(domain string) string {
	return "_" + strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, domain)
}

func hostOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	if u, err := url.Parse(scheme + "://" + host); err == nil {
		return strings.TrimRight(u.Hostname(), ".")
	}
	return ""
}

// TextOf makes a page ready for the index. One that says noindex gets no keys.
func TextOf(p *page.Page) *store.Text {
	text := &store.Text{Published: p.Published}
	if RobotsOf(p).NoIndex {
		return text
	}
	s := stemmers.Get().(stemmer)
	defer stemmers.Put(s)
	var stems []string
	var counts []float64
	places, length := map[string]int{}, 0.0
	add := func(mark uint32, line string) {
		if len(text.Words) >= 4*maxWords {
			return
		}
		text.Words = binary.LittleEndian.AppendUint32(text.Words, mark)
		for _, t := range s.terms(line) {
			text.Words = binary.LittleEndian.AppendUint32(text.Words, t.hash)
			place, known := places[t.stem]
			if !known {
				place, places[t.stem] = len(stems), len(stems)
				stems, counts = append(stems, t.stem), append(counts, 0)
			}
			counts[place] += worth[mark]
			length += min(worth[mark], 1)
		}
	}
	add(titleMark, p.Title)
	for n, line := range p.Lines {
		switch plain := line.Plain(); {
		case p.Main > 0 && n >= p.Main:
			if !strings.ContainsRune(line.Text, page.LinkOpen) { // a link's words are about another page
				add(asideMark, plain)
			}
		case line.Kind != page.Heading && line.Kind != page.Term:
			add(lineMark, plain)
		case plain != p.Title:
			add(headingMark, plain)
		}
	}
	for place, stem := range stems {
		grade := 0
		for x := strength(counts[place], min(length/usualLength, 4)); x > 0 && grade+1 < len(grades) && (grade == 0 || x > grades[grade]+0.1); {
			grade++
		}
		text.Keys = append(text.Keys, gradeKey(stem, grade))
	}
	for domain := hostOf(p.URL); domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		text.Keys = append(text.Keys, siteKey(domain))
	}
	return text
}
