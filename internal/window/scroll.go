package window

import (
	"fmt"
	"strings"

	"porthole/internal/fault"
	"porthole/internal/page"
	"porthole/internal/tokens"
)

const (
	// maxLeadIn is the most tokens spent on the line before the one asked for.
	maxLeadIn = 40
	// Navigation follows the main content into a window only if either has fewer tokens than this.
	slightContent = 150
	// The outline takes one part in this many of a first window.
	outlineShare = 6
	// maxOutlineEntry is in tokens.
	maxOutlineEntry = 12
)

// From returns the window that starts at a line.
func (r *Reader) From(start, size int) (View, error) {
	return r.view(viewKey{start: start, size: size}, func() (View, error) { return r.from(start, size) })
}

func (r *Reader) from(start, size int) (View, error) {
	total := len(r.Page.Lines)
	if start < 0 || start >= total {
		return View{}, fault.New(fault.BadRequest, fmt.Sprintf("use a lineno from 0 to %d", total-1), "the page has no line %d", start)
	}
	var v View
	reserved := 0
	if start == 0 && r.Page.Author != "" && size > 512 {
		v.author = tokens.Cut(page.Escape(r.Page.Author), maxAuthor)
		reserved = maxAuthor + 4
	}
	p, end := r.fill(start, size, reserved)
	if start == 0 && end < r.Page.Main {
		// The outline takes the place of the last lines, so it must start where they would.
		shorter, shorterEnd := r.fill(0, size, reserved+size/outlineShare)
		if v.Outline = r.outline(shorterEnd, min(size/outlineShare, shorter.room+size/outlineShare)); v.Outline != "" {
			p, end = shorter, shorterEnd
		}
	}
	v.Lines, v.Summary = p.lines, count(total, "line", "lines")
	if r.Page.Main < total {
		v.Summary += fmt.Sprintf(", navigation and footer from L%d", r.Page.Main)
	}
	if end < total {
		v.Next = fmt.Sprintf("lineno=%d", end)
	} else {
		v.Summary += "; end of page"
	}
	return v, nil
}

// fill packs lines from start, and returns the first that it left out.
func (r *Reader) fill(start, size, reserved int) (p *packer, end int) {
	p = r.newPacker(size, reserved)
	room := p.room
	p.add(start)
	if start > 0 && start != r.Page.Main && r.cost(start-1) <= maxLeadIn && r.Page.Lines[start].Kind != page.Heading {
		p.add(start - 1)
	}
	for end = start + 1; end < len(r.Page.Lines); end++ {
		if end == r.Page.Main && room-p.room >= slightContent && !r.isSlight(end) || !p.add(end) {
			break
		}
	}
	return p, end
}

func (r *Reader) isSlight(from int) bool {
	cost := 0
	for n := from; n < len(r.Page.Lines) && cost < slightContent; n++ {
		cost += r.cost(n)
	}
	return cost < slightContent
}

// outline lists the main content's headings from a line on: as many levels as fit, or if the top
// level does not, an even sample of it.
func (r *Reader) outline(from, room int) string {
	const leastEntry = 4 // tokens
	best := ""
	for level := uint8(1); level <= 6; level++ {
		var headings []int
		for n := from; n < r.Page.Main; n++ {
			if line := r.Page.Lines[n]; line.Kind == page.Heading && line.Level <= level && line.Join == page.NewBlock {
				headings = append(headings, n)
			}
		}
		if len(headings) == 0 {
			continue
		}
		if len(headings)*leastEntry <= room {
			if text := r.printOutline(headings, 1); tokens.Count(text) <= room {
				best = text
				continue
			}
		}
		for step := max(2, len(headings)*leastEntry/room); strings.Count(best, ";") < 3 && step <= len(headings); step += 1 + step/4 {
			if text := r.printOutline(headings, step); tokens.Count(text) <= room {
				return text
			}
		}
		break
	}
	return best
}

func (r *Reader) printOutline(headings []int, step int) string {
	var entries []string
	for i := 0; i < len(headings); i += step {
		entries = append(entries, fmt.Sprintf("L%d %s", headings[i], tokens.Cut(page.Escape(r.Page.Lines[headings[i]].Plain()), maxOutlineEntry)))
	}
	label := "-- outline: "
	if step > 1 {
		label = "-- outline, in part: "
	}
	return label + strings.Join(entries, "; ") + "\n"
}
