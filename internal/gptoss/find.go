package gptoss

import (
	"fmt"
	"net/url"
	"sort"
	"strings"
	"unicode"
)

const (
	maxMatches = 50
	matchRows  = 4 // shown from each match, and before it when it is opened
)

// find lists the places where a pattern stands, whatever its case and however it was wrapped.
func (s *sheet) find(pattern string) *sheet {
	found := &sheet{
		title: fmt.Sprintf("Find results for text: `%s` in `%s`", pattern, s.title),
		url:   s.url + "/find?pattern=" + strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(pattern)),
	}
	rows := withoutMarkers(s.rows)
	var folded []byte
	starts := make([]int, len(rows)+1)
	for n, r := range rows {
		if !r.wrapped {
			folded = fold(folded, " ")
		}
		starts[n], folded = len(folded), fold(folded, r.text)
	}
	starts[len(rows)] = len(folded)
	text, wanted := string(folded), strings.TrimSpace(string(fold(nil, pattern)))
	for next := 0; len(found.links) < maxMatches; {
		at := strings.Index(text[starts[next]:], wanted)
		if at < 0 {
			break
		}
		n := sort.SearchInts(starts, starts[next]+at+1) - 1
		if next > 0 {
			found.write("")
		}
		found.write(fmt.Sprintf("# 【%d†match at L%d】", len(found.links), n))
		next = min(n+matchRows, len(rows))
		found.rows, found.links = append(found.rows, rows[n:next]...), append(found.links, link{row: n})
	}
	if len(found.links) == 0 {
		found.write(fmt.Sprintf("No `find` results for pattern: `%s`", pattern))
	}
	return found
}

// fold appends text in lower case, with one space for any run of them.
func fold(folded []byte, text string) []byte {
	for _, r := range text {
		if !unicode.IsSpace(r) {
			folded = append(folded, string(unicode.ToLower(r))...)
		} else if len(folded) > 0 && folded[len(folded)-1] != ' ' {
			folded = append(folded, ' ')
		}
	}
	return folded
}

// withoutMarkers reduces each marker to its text. One may span rows.
func withoutMarkers(rows []row) []row {
	const outside, id, text = 0, 1, 2 // and after those, the host
	plain, field := make([]row, len(rows)), outside
	for n, r := range rows {
		r.text = strings.Map(func(c rune) rune {
			switch {
			case c == '【':
				field = id
			case c == '】':
				field = outside
			case c == '†' && field != outside:
				field++
			case field == outside || field == text:
				return c
			}
			return -1
		}, r.text)
		plain[n] = r
	}
	return plain
}
