package agent

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"porthole"
)

// window runs one reading call on a target, and tells of it.
func (l *loop) window(ctx context.Context, e Event, target string, get func(*porthole.Browser) (*porthole.Window, error)) (*porthole.Window, error) {
	b, err := l.approach(ctx, target)
	var w *porthole.Window
	if err == nil {
		w, err = get(b)
	}
	if err == nil {
		err = l.see(b, w)
	}
	if e.URL = cmp.Or(l.urls[target], target); err != nil {
		return nil, l.report(e, err)
	}
	e.URL = cmp.Or(w.URL, e.URL)
	return w, l.report(e, nil)
}

func textOf(w *porthole.Window, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return w.Text, nil
}

func (l *loop) openWindow(ctx context.Context, r porthole.OpenRequest) (*porthole.Window, error) {
	r.Target, r.Size, r.Offline, r.Fresh = strings.TrimSpace(r.Target), l.sized(r.Size), r.Offline || l.offline, r.Fresh && !r.Offline && !l.offline
	if r.Query != "" { // models like to fill every argument in
		r.Line = 0
	}
	return l.window(ctx, Event{Kind: "open", Text: r.Query}, r.Target, func(b *porthole.Browser) (*porthole.Window, error) { return b.Open(ctx, r) })
}

func (l *loop) open(ctx context.Context, r porthole.OpenRequest) (string, error) {
	return textOf(l.openWindow(ctx, r))
}

// click goes by the link's address, so that it has the rights of that address and not of its page.
func (l *loop) click(ctx context.Context, r porthole.ClickRequest) (string, error) {
	link, err := l.browserFor(r.Ref).Cite(ctx, porthole.CiteRequest{Ref: r.Ref, ID: r.ID})
	if err != nil {
		return "", err
	}
	if document, _, _ := strings.Cut(link.URL, "#"); strings.HasPrefix(document, "file:") && document == l.urls[r.Ref] {
		l.trusted[link.URL] = l.trusted[r.Ref]
	}
	return l.open(ctx, porthole.OpenRequest{Target: link.URL, Query: r.Query, Size: r.Size})
}

func (l *loop) find(ctx context.Context, r porthole.FindRequest) (string, error) {
	r.Size, r.Offline = l.sized(r.Size), l.offline
	return textOf(l.window(ctx, Event{Kind: "find", Text: r.Pattern}, r.Target, func(b *porthole.Browser) (*porthole.Window, error) { return b.Find(ctx, r) }))
}

func (l *loop) cite(ctx context.Context, r porthole.CiteRequest) (string, error) {
	b, err := l.approach(ctx, r.Ref)
	if found := citationsIn(r.Ref); len(found) > 0 {
		b = l.browserFor(found[0].places[0].ref)
	}
	var c *porthole.Citation
	if err == nil {
		c, err = b.Cite(ctx, r)
	}
	if err == nil && r.ID == 0 {
		err = l.within(c.URL)
	}
	if err != nil {
		return "", err
	}
	for _, m := range citationsIn(c.Mark) {
		l.urls[c.Ref], _, _ = strings.Cut(c.URL, "#")
		for n, text := m.places[0].first, c.Quote; n <= m.places[0].last; n, text = n+1, "" {
			l.show(c.Ref, n, text)
		}
	}
	return c.Text, l.report(Event{Kind: "cite", Text: cmp.Or(c.Mark, "link "+strconv.Itoa(r.ID)), URL: l.urls[c.Ref]}, nil)
}

func (l *loop) searchWith(ctx context.Context, b *porthole.Browser, r porthole.SearchRequest) (*porthole.Results, error) {
	r.Offline, r.Domains = r.Offline || l.offline, slices.DeleteFunc(r.Domains, func(domain string) bool { return l.within(domain) != nil })
	if len(r.Domains) == 0 {
		r.Domains = l.domains
	}
	e := Event{Kind: "search", Text: r.Query}
	found, err := b.Search(ctx, r)
	if err != nil {
		return nil, l.report(e, err)
	}
	found.Results = slices.DeleteFunc(found.Results, func(hit porthole.Result) bool { return l.within(hit.URL) != nil })
	for _, hit := range found.Results {
		l.urls[hit.Ref], l.trusted[hit.Ref], e.Results = hit.URL, b == l.typed, append(e.Results, hit.URL)
	}
	kept, isKept := "", true
	for line := range strings.Lines(found.Text) {
		if ref, _, _ := strings.Cut(strings.TrimSpace(line), " "); isRef(ref) || ref == "--" {
			isKept = ref == "--" || l.urls[ref] != ""
		}
		if isKept {
			kept += line
		}
	}
	found.Text = kept
	return found, l.report(e, nil)
}

func (l *loop) search(ctx context.Context, r porthole.SearchRequest) (string, error) {
	found, err := l.searchWith(ctx, l.untyped, r)
	if err != nil {
		return "", err
	}
	return found.Text, nil
}
