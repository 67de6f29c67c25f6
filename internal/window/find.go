package window

import (
	"fmt"
	"strings"

	"porthole/internal/fault"
)

// Find returns one part, from 1, of the lines that hold a pattern, and the number of matches.
func (r *Reader) Find(pattern string, part, size int) (View, int, error) {
	var lines []int
	matches := 0
	for text, pattern := range r.attempts(pattern) {
		for m := range text.matches(pattern) {
			matches++
			for n := m.first; n <= m.last; n++ {
				if len(lines) == 0 || lines[len(lines)-1] < n {
					lines = append(lines, n)
				}
			}
		}
		if matches > 0 {
			break
		}
	}
	if matches == 0 {
		try := "try fewer words"
		if strings.Contains(pattern, ".*") || strings.ContainsAny(pattern, `|\`) {
			try = "use plain words, not a regex"
		}
		return View{Summary: "0 matches; " + try + ", or open with a query"}, 0, nil
	}
	var p *packer
	for i := range part {
		if len(lines) == 0 {
			return View{}, 0, fault.New(fault.BadRequest, "every match has been shown", "this pattern has %s", count(i, "part", "parts"))
		}
		for p = r.newPacker(size, 0); len(lines) > 0 && p.add(lines[0]); {
			lines = lines[1:]
		}
	}
	v := View{Lines: p.lines, Summary: count(matches, "match", "matches")}
	if len(lines) > 0 {
		v.Next = fmt.Sprintf("same pattern, part=%d", part+1)
	}
	return v, matches, nil
}
