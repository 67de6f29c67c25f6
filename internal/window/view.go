package window

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"porthole/internal/page"
	"porthole/internal/tokens"
)

// Limits in tokens. With the cap on a line, they let any line fit the smallest window.
const (
	maxTitle   = 28
	maxURL     = 48
	maxNote    = 24
	maxAuthor  = 12
	maxContext = 60 // of a heading or header row that is shown for another line's sake
	// stampRoom is kept for the reference and the age, whatever they are, so that the lines of a
	// window depend on neither.
	stampRoom = 16
	// footerRoom is kept for the last line.
	footerRoom = 30
)

// A View is the lines chosen for a reply.
type View struct {
	// Lines are in the order in which they were chosen, best first.
	Lines []Line
	// Outline is printed above the last line, if there is one.
	Outline string
	// Summary and Next make the last line. Next names the next call, if there is more.
	Summary, Next string

	author string
}

// A Stamp is the part of a reply's heading that is not the page's.
type Stamp struct {
	Ref string
	// Age is shown if Cached is set.
	Age    time.Duration
	Cached bool
}

// heading is the part of a reply's first two lines that is the page's.
type heading struct {
	title, url string
	facts      []string
	cost       int
}

func headingOf(p *page.Page) heading {
	h := heading{title: tokens.Cut(page.Escape(p.Title), maxTitle), url: tokens.Cut(page.Escape(p.URL), maxURL)}
	if p.Published != "" {
		h.facts = append(h.facts, "published "+p.Published)
	}
	if p.Note != "" {
		h.facts = append(h.facts, tokens.Cut(p.Note, maxNote))
	}
	h.cost = tokens.Count(h.print(Stamp{}, "")) + stampRoom
	return h
}

func (h heading) print(s Stamp, author string) string {
	facts := slices.Clone(h.facts)
	if author != "" {
		facts = slices.Insert(facts, 0, "by "+author)
	}
	if s.Cached {
		facts = append(facts, "cached "+ago(s.Age))
	}
	text := strings.TrimSuffix(s.Ref+" "+h.title, " ") + "\n" + h.url
	if len(facts) > 0 {
		text += " (" + strings.Join(facts, ", ") + ")"
	}
	return text + "\n"
}

func ago(age time.Duration) string {
	switch {
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	}
	return fmt.Sprintf("%d days ago", age/(24*time.Hour))
}

// InOrder returns the view's lines in page order.
func (v View) InOrder() []Line {
	return slices.SortedFunc(slices.Values(v.Lines), func(a, b Line) int { return a.Number - b.Number })
}

// Print returns the whole reply.
func (r *Reader) Print(s Stamp, v View) string {
	var b strings.Builder
	b.WriteString(r.heading().print(s, v.author))
	var sheet int32
	for _, line := range v.InOrder() {
		if next := r.Page.Lines[line.Number].Sheet; next != sheet {
			sheet = next
			b.WriteString(sheetLabel(sheet))
		}
		b.WriteString(line.labelled())
	}
	b.WriteString(v.Outline + "-- " + v.Summary)
	if v.Next != "" {
		b.WriteString("; more: " + v.Next)
	}
	return b.String()
}

func sheetLabel(sheet int32) string { return fmt.Sprintf("-- page %d\n", sheet) }

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
