package porthole

import (
	"context"
	"encoding/csv"
	"strings"

	"porthole/internal/page"
	"porthole/internal/window"
)

// A FocusRequest asks for what a task needs of a look at a live tab.
type FocusRequest struct {
	Ref, Task string
	// Since is an earlier look, whose changes are shown. Reading adds the text that matches the task.
	Since   string
	Reading bool
	// Notes are lines to print under the page's.
	Notes []string
}

// Focus returns the controls that match a task, with a few words of context, in under 600 tokens.
// Its lines may be only parts of the page's.
func (b *Browser) Focus(ctx context.Context, r FocusRequest) (*Window, error) {
	v, err := b.tabOf(ctx, r.Ref)
	if err != nil {
		return nil, err
	}
	f := window.Focus{Task: r.Task, Reading: r.Reading, Notes: r.Notes}
	if before, err := b.tabOf(ctx, r.Since); err == nil {
		f.Before = before.Page
	}
	return b.show(ctx, v, v.Focused(f))
}

// Contexts returns, by id, the words that tell each control of a look at a tab from its like.
func (b *Browser) Contexts(ctx context.Context, ref string) (map[int]string, error) {
	v, err := b.tabOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	return v.Contexts(), nil
}

// A Table is the lines from First to Last of a page. Its rows of data start at Body.
type Table struct {
	First, Body, Last int
	// Header is the words of its header rows.
	Header string
}

// Tables lists those of a page.
func (b *Browser) Tables(ctx context.Context, ref string) (tables []Table, err error) {
	v, err := b.visitNamed(ctx, ref, way{offline: true})
	if err != nil {
		return nil, err
	}
	for n, line := range v.Page.Lines {
		if line.Kind != page.Row && line.Kind != page.HeaderRow {
			continue
		} else if len(tables) == 0 || line.Join == page.NewBlock || tables[len(tables)-1].Last != n-1 {
			tables = append(tables, Table{First: n, Body: n})
		}
		t := &tables[len(tables)-1]
		if t.Last = n; line.Kind == page.HeaderRow && t.Body == n {
			t.Body, t.Header = n+1, t.Header+line.Plain()
		}
	}
	return tables, nil
}

// Rows returns the cells of the table rows in a citation. One that a spreadsheet would run starts with an apostrophe.
func (b *Browser) Rows(ctx context.Context, citation string) ([][]string, error) {
	text, err := b.rowsOf(ctx, citation)
	if err != nil {
		return nil, err
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = '\t', true, -1
	return reader.ReadAll()
}
