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
	repeats := func(e edge) bool {
		return slices.ContainsFunc(e.signs, func(s sign) bool { return pages[s] >= min(3, max(2, len(sheets)/2)) })
	}
	heights := map[int]bool{}
	for _, e := range edges {
		heights[e.signs[0].y] = heights[e.signs[0].y] || repeats(e)
	}
	for _, e := range slices.Backward(edges) {
		// A first page often has other words, in the same place and small print.
		if s := e.sheet; e.isNumber || repeats(e) || heights[e.signs[0].y] && s.rows[e.index].size < 0.95*bodySize {
			s.aside = slices.Insert(s.aside, 0, s.rows[e.index])
			s.rows = slices.Delete(s.rows, e.index, e.index+1)
		}
	}
}

// setStampAside moves a scanned page's few words aside, if all are in its margins.
func (s *sheet) setStampAside() {
	margin := (s.paper.bottom - s.paper.top) / 10
	if !slices.ContainsFunc(s.rows, func(r row) bool { return r.y > s.paper.top+margin && r.y < s.paper.bottom-margin }) {
		s.rows, s.aside = nil, append(s.aside, s.rows...)
	}
}

// marginRows returns the indexes, in order, of the few rows that a gap parts from the top or the
// bottom of the text.
func (s *sheet) marginRows(bodySize float32) []int {
	const maxRows, topMargin, bottomMargin = 3, 0.14, 0.18
	height, n := s.paper.bottom-s.paper.top, len(s.rows)
	gapAbove := func(i int) bool {
		return s.rows[i].y-s.rows[i-1].y > 1.7*min(bodySize, s.rows[i].size, s.rows[i-1].size)
	}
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
	const maxNumbers = 4
	isSmall := r.size < 0.95*bodySize
	if strings.ContainsFunc(text, unicode.IsControl) || !isSmall && (len(r.runs) > 3 || endsSentence(text)) {
		return e
	}
	for i, w := range words {
		n, err := strconv.Atoi(strings.TrimFunc(strings.Split(w.text, "/")[0], unicode.IsPunct))
		if err != nil {
			continue
		}
		standsApart := len(r.runs) > 1 && (isSmall || slices.ContainsFunc(r.runs, func(part run) bool { return len(part.words) == 1 && part.left == w.left }))
		counted := sign{y: y, offset: n - s.number}
		if (standsApart || i > 0 && (isSmall || index > len(s.rows)/2 || fold(words[i-1].text) == "page")) && !slices.Contains(e.signs, counted) {
			if e.signs = append(e.signs, counted); len(e.signs) > 1+maxNumbers {
				e.signs = e.signs[:1]
				break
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
