package window

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"porthole/internal/page"
	"porthole/internal/tokens"
)

// Whatever the edit, every new line is shown or pointed to, the rest are in their old order, and the window fits.
func TestChangesOfRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		before := &page.Page{Tab: &page.Tab{}}
		for range 1 + random.IntN(300) {
			before.Lines = append(before.Lines, page.Line{Text: "row " + strconv.Itoa(random.IntN(40))})
		}
		after := &page.Page{Tab: &page.Tab{}, Lines: slices.Clone(before.Lines)}
		for i := range 1 + random.IntN(150) {
			at := random.IntN(len(after.Lines))
			after.Lines = slices.Replace(after.Lines, at, at+random.IntN(2), page.Line{Text: "new " + strconv.Itoa(i)})
		}
		r := NewReader(after)
		view, last := r.Changes(before, []string{strings.Repeat("a long note ", 300)}, 512), -1
		for n, old := range sameLines(before, after) {
			shown := slices.ContainsFunc(view.Lines, func(l Line) bool { return l.Number == n })
			if old >= 0 && (old <= last || shown || before.Lines[old] != after.Lines[n]) || old < 0 && !shown && view.Next == "" {
				t.Fatalf("line %d, once %d, shown %v", n, old, shown)
			}
			last = max(last, old)
		}
		if size := tokens.Count(r.Print(Stamp{Ref: "turn1000view0"}, view)); size > 512 {
			t.Fatalf("the window has %d tokens", size)
		}
	}
}
