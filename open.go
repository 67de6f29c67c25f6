package porthole

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"porthole/internal/fault"
	"porthole/internal/page"
	"porthole/internal/store"
	"porthole/internal/window"
)

// maxQuery is the longest query, pattern or quote, in bytes.
const maxQuery = 4000

// An OpenRequest asks for a window of a page.
type OpenRequest struct {
	// Target is a URL, a reference, or with Options.Typed a file.
	Target string `json:"ref_id"`
	// Query picks the lines most likely to answer it. Part 2, 3, ... bring the next best.
	Query string `json:"query,omitempty"`
	Part  int    `json:"part,omitempty"`
	// Line is where a window with no query starts. The default is the URL's fragment, or the top.
	Line int  `json:"lineno,omitempty"`
	Size Size `json:"size,omitempty"`
	// Offline never touches the network, and takes a cached page of any age. Fresh ignores the cache.
	Offline bool `json:"offline,omitempty"`
	Fresh   bool `json:"fresh,omitempty"`
	// Live opens it in a Chromium tab, for Act, and by default shows the viewport. For a reference
	// to a tab that is still open, it takes a new look.
	Live bool `json:"live,omitempty"`
	// Access is as in ActRequest. Its secrets are masked from the first look on.
	Access Access `json:"-"`
}

// Open returns a window of a page.
func (b *Browser) Open(ctx context.Context, r OpenRequest) (*Window, error) {
	hit, err := b.queryOfHit(ctx, r)
	if err != nil {
		return nil, err
	}
	r.Query = cmp.Or(r.Query, hit.Text)
	l, err := lookOf(r)
	if err != nil {
		return nil, err
	}
	if l.query.Hit = hit.Hit; r.Live {
		return b.openLive(ctx, r, l)
	}
	v, err := b.visitNamed(ctx, r.Target, way{offline: r.Offline, fresh: r.Fresh})
	if err != nil {
		return nil, err
	}
	return b.look(ctx, v, l)
}

// A look says which lines of a page are wanted.
type look struct {
	query      window.Query
	line, size int
}

func lookOf(r OpenRequest) (l look, err error) {
	l = look{query: window.Query{Text: strings.TrimSpace(r.Query), Part: max(r.Part, 1)}, line: r.Line}
	switch {
	case l.query.Text == "" && r.Part > 1:
		return l, fault.New(fault.BadRequest, "repeat the query, or read on with lineno", "part needs a query")
	case l.query.Text == "":
		l.size, err = r.Size.tokens(Medium)
		return l, err
	case r.Line != 0:
		return l, fault.New(fault.BadRequest, "leave one out", "query and lineno rule each other out")
	}
	if err := checkWords("query", r.Query, r.Part); err != nil {
		return l, err
	}
	l.size, err = r.Size.tokens(Low)
	return l, err
}

func checkWords(name, text string, part int) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.New(fault.BadRequest, "give some words", "the %s is empty", name)
	case len(text) > maxQuery:
		return fault.New(fault.TooLarge, "shorten it", "the %s is longer than %d bytes", name, maxQuery)
	case part < 0:
		return fault.New(fault.BadRequest, "count parts from 1", "there is no part %d", part)
	}
	return nil
}

func (b *Browser) look(ctx context.Context, v *visit, l look) (*Window, error) {
	var view window.View
	var err error
	switch {
	case l.query.Text != "":
		view, err = v.For(l.query, l.size)
	case l.line != 0:
		view, err = v.From(l.line, l.size)
	default:
		view, err = v.From(v.lineOfFragment(), l.size)
	}
	if err != nil {
		return nil, err
	}
	return b.show(ctx, v, view)
}

// lineOfFragment returns the line that the URL's fragment names, or as in a browser, the top.
func (v *visit) lineOfFragment() int {
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	name, directive, _ := strings.Cut(v.fragment, ":~:text=")
	directive, _, _ = strings.Cut(directive, "&")
	for text := range strings.SplitSeq(directive, ",") {
		if text == "" || strings.HasSuffix(text, "-") { // the words before the passage
			continue
		}
		if line, ok := v.Locate(unescape(text)); ok {
			return line
		}
	}
	if line, ok := v.Page.Anchors[name]; ok {
		return line
	}
	return v.Page.Anchors[unescape(name)]
}

// A ClickRequest asks for the page that a link leads to.
type ClickRequest struct {
	Ref string `json:"ref_id"`
	// ID is the number in the link's marker, [text](id).
	ID      int    `json:"id"`
	Query   string `json:"query,omitempty"`
	Size    Size   `json:"size,omitempty"`
	Offline bool   `json:"offline,omitempty"`
}

// Click follows a link and returns a window of its page, as Open would.
func (b *Browser) Click(ctx context.Context, r ClickRequest) (*Window, error) {
	l, err := lookOf(OpenRequest{Query: r.Query, Size: r.Size})
	if err != nil {
		return nil, err
	}
	v, err := b.visitNamed(ctx, r.Ref, way{offline: r.Offline})
	if err != nil {
		return nil, err
	}
	address, err := v.link(r.ID)
	if err != nil {
		return nil, err
	}
	if document, fragment, ok := strings.Cut(address, "#"); ok && document == v.Page.URL {
		v.fragment = fragment
		return b.look(ctx, v, l)
	}
	if !strings.HasPrefix(address, "http") && (!v.record.Origin.File || !strings.HasPrefix(address, "file:")) {
		return nil, fault.New(fault.BadURL, "only http and https links can be followed", "link %d leads to %.200s", r.ID, address)
	}
	t, err := b.targetOf(address)
	if err != nil {
		return nil, err
	}
	t.grant = v.view.Grant // a link's address was not typed
	line := slices.IndexFunc(v.Page.Lines, func(l page.Line) bool { return slices.Contains(l.LinkIDs(), r.ID) })
	if v, err = b.visit(ctx, t, way{offline: r.Offline, from: &store.Place{Turn: v.view.Turn, Line: max(line, 0)}}); err != nil {
		return nil, err
	}
	return b.look(ctx, v, l)
}

func (v *visit) link(id int) (string, error) {
	address, ok := v.Page.Link(id)
	if !ok {
		if c, isControl := v.Page.Controls[id]; isControl {
			return "", fault.New(fault.BadRequest, "use act with a click step", "%d is a %s, which has no address", id, c.Role)
		}
		return "", fault.New(fault.NotFound, "use the number in a [text](id) marker of that page", "%s has no link %d", v.view.Ref(), id)
	}
	return address, nil
}

// Back returns to the page, and the line, whose link last led to a reference.
func (b *Browser) Back(ctx context.Context, ref string, size Size) (*Window, error) {
	l, err := lookOf(OpenRequest{Size: size})
	if err != nil {
		return nil, err
	}
	v, err := b.visitNamed(ctx, ref, way{offline: true})
	if err != nil {
		return nil, err
	}
	from := v.view.From
	if from == nil {
		return nil, fault.New(fault.NotFound, "open an earlier reference", "no link led to %s", v.view.Ref())
	}
	if v, err = b.visit(ctx, target{isRef: true, turn: from.Turn}, way{}); err != nil {
		return nil, err
	}
	l.line = from.Line
	return b.look(ctx, v, l)
}
