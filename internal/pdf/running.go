package pdf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// An edge is a row in a page's top or bottom margin, set apart from the text.
type edge struct {
	sheet *sheet
	index int
	// signs are what it would share with its like on other pages: its height and words, or its
	// height and how far a number in it is from the page's.
	signs    []sign
	isNumber bool
}

type sign struct {
	y      int
	text   string
	offset int
}

// setRunningAside moves running headers, footers and page numbers out of each sheet's rows.
func setRunningAside(sheets []*sheet, bodySize float32) {
	var edges []edge
	pages := map[sign]int{}
	for _, s := range sheets {
		for _, i := range s.marginRows(bodySize) {
			e := edgeOf(s, i, bodySize)
			for _, sign := range e.signs {
				pages[sign]++
			}
			edges = append(edges, e)
		}
	}
	for _, e := range slices.Backward(edges) {
		if s := e.sheet; e.isNumber || slices.ContainsFunc(e.signs, func(s sign) bool { return pages[s] >= min(3, max(2, len(sheets)/2)) }) {
			s.aside = slices.Insert(s.aside, 0, s.rows[e.index])
			s.rows = slices.Delete(s.rows, e.index, e.index+1)
		}
	}
}

// marginRows returns the indexes, in order, of the few rows that a gap parts from the top or the
// bottom of the text.
func (s *sheet) marginRows(bodySize float32) []int {
	const maxRows, topMargin, bottomMargin = 3, 0.14, 0.18
	height, n := s.paper.bottom-s.paper.top, len(s.rows)
	gapAbove := func(i int) bool { return s.rows[i].y-s.rows[i-1].y > 1.7*min(bodySize, s.rows[i].size) }
	top, bottom := 0, n
	for i := 1; i < n && i <= maxRows && s.rows[i-1].y-s.paper.top < topMargin*height; i++ {
		if gapAbove(i) {
			top = i
		}
	}
	for i := n - 1; i >= top && i >= n-maxRows && s.paper.bottom-s.rows[i].y < bottomMargin*height; i-- {
		if i == 0 || gapAbove(i) {
			bottom = i
		}
	}
	var indexes []int
	for i, r := range s.rows {
		if (i < top || i >= bottom) && r.size <= 1.15*bodySize {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func edgeOf(s *sheet, index int, bodySize float32) edge {
	r := s.rows[index]
	words := wordsOf(r.runs)
	text := textOf(words, r.extent, s.mirrored)
	y := int(math.Round(float64(r.y-s.paper.top) / 4))
	e := edge{sheet: s, index: index, signs: []sign{{y: y, text: text}}}
	e.isNumber = (index == 0 || index == len(s.rows)-1) && isPageNumber(text)

	// A footnote, a row of data or a sentence may count along with the pages too.
	if len(r.runs) > 3 || strings.ContainsFunc(text, unicode.IsControl) || endsSentence(text) && r.size > 0.95*bodySize {
		return e
	}
	for i, w := range words {
		n, err := strconv.Atoi(strings.TrimFunc(strings.Split(w.text, "/")[0], unicode.IsPunct))
		standsApart := len(r.runs) > 1 && slices.ContainsFunc(r.runs, func(part run) bool { return len(part.words) == 1 && part.left == w.left })
		if err == nil && (standsApart || i > 0 && fold(words[i-1].text) == "page" || r.size < 0.95*bodySize && i > 0 || index > len(s.rows)/2 && i > 0) {
			if sign := (sign{y: y, offset: n - s.number}); !slices.Contains(e.signs, sign) && len(e.signs) < 4 {
				e.signs = append(e.signs, sign)
			}
		}
	}
	return e
}

// isPageNumber knows "7", "- 7 -", "vii", "7 / 20" and "Page 7 of 20".
func isPageNumber(text string) bool {
	parts := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" -–—/|", r) })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "page" || part == "of" })
	return len(parts) > 0 && len(parts) <= 2 && !slices.ContainsFunc(parts, func(part string) bool {
		return strings.Trim(part, "ivx") != "" && (len(part) > 3 || strings.Trim(part, "0123456789") != "")
	})
}
