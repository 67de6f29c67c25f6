package window

import (
	"slices"
	"sort"
	"strings"

	"porthole/internal/page"
)

// sameLines returns, for each line of a page, the line of an earlier look that it still is, or -1.
// Lines that have changed places, as in a sorted table, are not the same.
func sameLines(before, after *page.Page) []int {
	// An overlay covers every control at once, and that is said once.
	keyOf := func(line page.Line) string {
		return line.Prefix + strings.ReplaceAll(line.Text, ", covered"+string(page.LinkID), string(page.LinkID))
	}
	same := slices.Repeat([]int{-1}, len(after.Lines))
	first, oldEnd, end := 0, len(before.Lines), len(after.Lines)
	for ; first < min(oldEnd, end) && keyOf(before.Lines[first]) == keyOf(after.Lines[first]); first++ {
		same[first] = first
	}
	for ; first < min(oldEnd, end) && keyOf(before.Lines[oldEnd-1]) == keyOf(after.Lines[end-1]); oldEnd, end = oldEnd-1, end-1 {
		same[end-1] = oldEnd - 1
	}
	places := map[string][]int{}
	for n := first; n < oldEnd; n++ {
		key := keyOf(before.Lines[n])
		places[key] = append(places[key], n)
	}
	// The longest run of matches that is in order in both pages, by patience sorting.
	type match struct {
		old, line int
		previous  *match
	}
	var piles []*match
	for n := first; n < end; n++ {
		key := keyOf(after.Lines[n])
		if len(places[key]) == 0 {
			continue
		}
		m := &match{old: places[key][0], line: n}
		places[key] = places[key][1:]
		pile := sort.Search(len(piles), func(i int) bool { return piles[i].old > m.old })
		if pile > 0 {
			m.previous = piles[pile-1]
		}
		piles = slices.Replace(piles, pile, min(pile+1, len(piles)), m)
	}
	if len(piles) > 0 {
		for m := piles[len(piles)-1]; m != nil; m = m.previous {
			same[m.line] = m.old
		}
	}
	return same
}

// goneLines returns the runs of an earlier look's lines that no new line stands in the place of.
func goneLines(same []int, total int) (runs [][2]int) {
	old, added := 0, 0
	for _, n := range append(slices.Clone(same), total) {
		if n < 0 {
			added++
			continue
		}
		if n-old > added {
			runs = append(runs, [2]int{old, n - 1})
		}
		old, added = n+1, 0
	}
	return runs
}
