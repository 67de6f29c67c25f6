package porthole

import (
	"context"

	"porthole/internal/fault"
	"porthole/internal/load"
	"porthole/internal/page"
)

// A Format is a way to print a whole page.
type Format string

// The formats.
const (
	Markdown Format = "markdown" // the default, with real addresses in its links
	Text     Format = "text"     // words only
)

// A ReadRequest asks for a page's whole text.
type ReadRequest struct {
	// Target is as in OpenRequest. A file needs no store.
	Target string
	Format Format
	// All adds the navigation, banners and footer after the main content.
	All            bool
	Offline, Fresh bool
}

// A Document is a page's whole text.
type Document struct {
	Text string `json:"text"`
	About
}

// Read returns a page's main text, with no line labels and no budget.
func (b *Browser) Read(ctx context.Context, r ReadRequest) (*Document, error) {
	if r.Format != "" && r.Format != Markdown && r.Format != Text {
		return nil, fault.New(fault.BadRequest, "use markdown or text", "there is no format %.20q", string(r.Format))
	}
	t, err := b.targetOf(r.Target)
	if err != nil {
		return nil, err
	}
	if t.file != "" && b.options.PageCap == 0 {
		p, err := b.readFile(ctx, t.file)
		if err != nil {
			return nil, err
		}
		return r.documentOf(p), nil
	}
	v, err := b.visit(ctx, t, way{offline: r.Offline, fresh: r.Fresh})
	if err == nil {
		err = b.capWhole(ctx, v, r.linesOf(v.Page))
	}
	if err != nil {
		return nil, err
	}
	return r.documentOf(v.Page), nil
}

func (b *Browser) readFile(ctx context.Context, path string) (*page.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, b.options.Timeout)
	defer cancel()
	return load.File(ctx, path)
}

func (r ReadRequest) linesOf(p *page.Page) []page.Line {
	if r.All || p.Main == 0 {
		return p.Lines
	}
	return p.Lines[:p.Main]
}

func (r ReadRequest) documentOf(p *page.Page) *Document {
	if r.Format == Text {
		return &Document{Text: page.Text(r.linesOf(p)), About: about(p)}
	}
	return &Document{Text: p.Markdown(r.linesOf(p)), About: about(p)}
}
