package extract

import (
	"cmp"
	"context"
	"strings"

	"porthole/internal/content"
)

// setAside marks the blocks that are not main content.
func (w *walker) setAside(title string) {
	for i, main := range content.Main(w.content(title)) {
		w.blocks[i].aside = !main
	}
}

func (w *walker) content(title string) *content.Page {
	p := &content.Page{
		Blocks: make([]content.Block, len(w.blocks)), Boxes: w.boxes,
		Title: title, Summary: cmp.Or(w.head.meta["description"], w.head.meta["og:description"]),
		Genre: w.head.meta["og:type"] + " " + cmp.Or(w.head.canonical, w.head.meta["og:url"]),
	}
	for i, b := range w.blocks {
		p.Blocks[i] = content.Block{Text: b.text, Kind: b.kind, Level: b.level, Place: w.places[i]}
	}
	const mostDeclared = 8 << 10
	p.Declared = p.Summary
	for _, data := range w.head.linkedData {
		for _, key := range []string{`"description"`, `"text"`} {
			for rest, found := data, true; found && len(p.Declared) < mostDeclared; {
				if _, rest, found = strings.Cut(rest, key); found {
					p.Declared += rest[:min(indexFrom(rest, 0, `",`), mostDeclared)]
				}
			}
		}
		for _, genre := range []string{`"Product"`, "ForumPosting", `"ItemList"`, `Article"`} {
			if strings.Contains(data, genre) {
				p.Genre += genre
			}
		}
	}
	return p
}

// Content returns a web page as the main-content model sees it, for fitting that model.
func Content(ctx context.Context, src Source) (*content.Page, error) {
	w, err := readPage(ctx, src)
	if err != nil {
		return nil, err
	}
	return w.content(w.title()), nil
}
