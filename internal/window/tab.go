package window

import (
	"fmt"
	"slices"
	"strings"

	"porthole/internal/page"
	"porthole/internal/tokens"
)

const (
	// Notes take up to one part in this many of a window.
	notesShare = 3
	// maxGoneRuns is how many runs of removed lines are named.
	maxGoneRuns = 4
)

// Viewport returns what a live tab has in view, with notes on what else has happened.
func (r *Reader) Viewport(notes []string, size int) View {
	lines, total := r.Page.Tab.View, len(r.Page.Lines)
	if r.Page.Tab.Dialog {
		notes = append(slices.Clone(notes), "the page is waiting: accept or dismiss")
	}
	if len(lines) == 0 {
		for n := range min(total, size) {
			lines = append(lines, n)
		}
	}
	v, left := r.listed(lines, notes, size)
	v.Summary = count(total, "line", "lines")
	switch last := slices.Max(lines); {
	case len(left) > 0:
		v.Summary += fmt.Sprintf(", %d more in view", len(left))
		v.Next = fmt.Sprintf("lineno=%d", max(slices.Min(left), 1))
	case len(v.Lines) < total:
		v.Summary += ", these in view"
		if v.Next = "scroll, find or query"; last+1 < total {
			v.Next = fmt.Sprintf("lineno=%d", firstAfter(lines))
		}
	}
	return v
}

// firstAfter returns the line after the longest run of lines, since bars and sidebars may stand anywhere.
func firstAfter(lines []int) (next int) {
	lines = slices.Sorted(slices.Values(lines))
	for start, longest, i := 0, 0, 0; i < len(lines); i++ {
		if i > 0 && lines[i] != lines[i-1]+1 {
			start = i
		}
		if i-start >= longest {
			next, longest = lines[i]+1, i-start
		}
	}
	return next
}

// Changes returns the lines of a live tab that are new, or newly in view, since an earlier look.
func (r *Reader) Changes(before *page.Page, notes []string, size int) View {
	same, wasInView := sameLines(before, r.Page), map[int]bool{}
	for _, n := range before.Tab.View {
		wasInView[n] = true
	}
	var lines []int
	inView, changed := map[int]bool{}, 0
	for _, n := range r.Page.Tab.View {
		if inView[n] = true; same[n] < 0 || !wasInView[same[n]] {
			lines = append(lines, n)
		}
	}
	for n, old := range same {
		if old < 0 && !inView[n] {
			lines = append(lines, n)
		}
		if old < 0 {
			changed++
		}
	}
	if covered := countCovered(r.Page); covered > countCovered(before) {
		notes = append(slices.Clone(notes), count(covered, "control is", "controls are")+" covered now")
	} else if covered == 0 && countCovered(before) > 0 {
		notes = append(slices.Clone(notes), "nothing is covered now")
	}
	gone := goneLines(same, len(before.Lines))
	if len(gone) > 0 {
		notes = append(slices.Clone(notes), "gone or replaced: old "+printRuns(gone))
	}
	v, left := r.listed(lines, notes, size)
	switch {
	case changed > 0:
		v.Summary = fmt.Sprintf("%d of %s changed", changed, count(len(same), "line", "lines"))
	case len(lines) > 0:
		v.Summary = count(len(same), "line", "lines") + ", these newly in view"
	case len(gone) > 0:
		v.Summary = "no new text"
	default:
		v.Summary = "no text changed"
	}
	if len(left) > 0 {
		v.Next = fmt.Sprintf("lineno=%d", max(slices.Min(left), 1))
	}
	return v
}

// listed packs lines in order until one does not fit, and returns the rest.
func (r *Reader) listed(lines []int, notes []string, size int) (v View, left []int) {
	if len(notes) > 0 {
		v.Outline = tokens.Cut("-- "+strings.Join(notes, "\n-- "), size/notesShare) + "\n"
	}
	p := r.newPacker(size, tokens.Count(v.Outline))
	lines = lines[:min(len(lines), size)] // more than could fit
	// In a tab, the last heading before a sidebar or a dialog is seldom its own.
	for _, n := range lines {
		if heading, ok := r.Page.HeadingOf(n); ok && !slices.Contains(lines, heading) {
			p.at[heading] = -1
		}
	}
	for len(lines) > 0 && p.add(lines[0]) {
		lines = lines[1:]
	}
	v.Lines = p.lines
	return v, lines
}

func countCovered(p *page.Page) (n int) {
	for _, c := range p.Controls {
		if strings.HasSuffix(c.State, "covered") {
			n++
		}
	}
	return n
}

func printRuns(runs [][2]int) string {
	var names []string
	for _, run := range runs[:min(len(runs), maxGoneRuns)] {
		if names = append(names, fmt.Sprintf("L%d", run[0])); run[1] > run[0] {
			names[len(names)-1] += fmt.Sprintf("-L%d", run[1])
		}
	}
	if len(runs) > maxGoneRuns {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}
