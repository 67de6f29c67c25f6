package agent

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"porthole"
	"porthole/internal/fault"
)

// tableAt reads a citation of rows, and says how to find them again. A header row alone stands for its table.
func (d *driver) tableAt(ctx context.Context, citation string) (place, *SavedTable, error) {
	refusal := fault.New(fault.BadRequest, "give table lines of a page that you opened, as turn3view0:L8-L12", "%.60q is in no table", citation)
	marks := citationsIn(citation)
	if len(marks) == 0 || d.shown[marks[0].places[0].ref] == nil {
		return place{}, nil, refusal
	}
	p := marks[0].places[0]
	tables, err := d.browserFor(p.ref).Tables(ctx, p.ref)
	i := slices.IndexFunc(tables, func(t porthole.Table) bool { return p.first <= t.Last && p.last >= t.First })
	if err != nil {
		return p, nil, err
	} else if i < 0 {
		return p, nil, refusal
	}
	t := tables[i]
	if p.last < t.Body {
		p.last = t.Last
	}
	p.first, p.last = max(p.first, t.First), min(p.last, t.Last)
	saved := &SavedTable{Header: t.Header, Skip: p.first - t.First}
	for _, other := range tables[:i] {
		if other.Header == t.Header {
			saved.Nth++
		}
	}
	if p.last < t.Last {
		saved.Lines = p.last - p.first + 1
	}
	if d.looks[p.ref] == nil || d.urls[p.ref] != d.now.URL {
		saved.URL = d.urls[p.ref]
	}
	return p, saved, nil
}

type saveRequest struct{ From string }

// save keeps rows for the user, under their header.
func (d *driver) save(ctx context.Context, r saveRequest) (string, error) {
	p, saved, err := d.tableAt(ctx, r.From)
	if err != nil {
		return "", err
	}
	b := d.browserFor(p.ref)
	rows, err := b.Rows(ctx, p.String())
	if top := p.first - saved.Skip; err == nil && saved.Skip > 0 && saved.Header != "" {
		var header [][]string
		header, err = b.Rows(ctx, place{p.ref, top, top}.String())
		rows = append(header, rows...)
	}
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(d.tables, func(t [][]string) bool { return slices.EqualFunc(t, rows, slices.Equal) }) {
		d.tables, d.record.Steps = append(d.tables, rows), append(d.record.Steps, SavedStep{Do: "save", Table: saved})
	}
	text := fmt.Sprintf("%d rows", len(rows))
	return "saved " + text, d.report(Event{Kind: "save", Text: text, URL: d.urls[p.ref]}, nil)
}

// withTables says where the first table that a window shows starts and ends.
func (d *driver) withTables(ctx context.Context, w *porthole.Window) string {
	tables, _ := d.browserFor(w.Ref).Tables(ctx, w.Ref) // the page was read a moment ago
	for _, t := range tables {
		if slices.ContainsFunc(w.Lines, func(l porthole.Line) bool { return l.Number >= t.First && l.Number <= t.Last }) {
			return w.Text + "\n-- table: " + place{w.Ref, t.First, t.Last}.String()
		}
	}
	return w.Text
}

func tabSeparated(rows [][]string) string {
	var b strings.Builder
	w := csv.NewWriter(&b)
	w.Comma = '\t'
	_ = w.WriteAll(rows) // a Builder does not fail
	return strings.TrimSuffix(b.String(), "\n")
}
