package extract

import (
	"context"
	"strconv"

	"porthole/internal/page"
	"porthole/internal/pdf"
)

func fromPDF(ctx context.Context, src Source) (*page.Page, error) {
	doc, err := pdf.Read(ctx, src.Body, clean)
	if err != nil {
		return nil, err
	}
	blocks := make([]block, len(doc.Blocks))
	anchors := make([]anchor, 0, doc.Pages)
	for i, b := range doc.Blocks {
		blocks[i] = block{kind: b.Kind, level: b.Level, prefix: b.Prefix, text: b.Text, aside: b.Aside}
		if b.Cells != nil {
			blocks[i] = rowBlock(b.Kind, b.Cells, b.NextRow)
		}
		blocks[i].sheet = int32(b.Page)
		for !b.Aside && len(anchors) < b.Page { // a page with no text leads to the next
			anchors = append(anchors, anchor{"page=" + strconv.Itoa(len(anchors)+1), i})
		}
	}
	return layOut(&page.Page{URL: src.URL, Title: doc.Title, Author: doc.Author, Note: doc.Note}, blocks, anchors)
}
