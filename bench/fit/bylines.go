package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"porthole/bench/internal/data"
	"porthole/internal/extract"
)

// judgeBylines counts, where the truth has an author or a date, how often we give one, and the same one.
func judgeBylines(sets, _ string) {
	type count struct{ known, given, same int }
	var authors, dates count
	add := func(c *count, truth, got string) {
		if truth == "" {
			return
		}
		wanted := data.Words(truth)
		same := got != "" && len(wanted) > 0 && slices.Contains(data.Words(got), wanted[0])
		if c == &dates {
			same = got != "" && strings.HasPrefix(truth, got)
		}
		*c = count{c.known + 1, c.given + one(got != ""), c.same + one(same)}
	}
	set := filepath.Join(sets, "web")
	for _, truth := range data.Rows[data.Truth](set, "truth") {
		if p, err := extract.Page(context.Background(), data.Source(set, truth.ID)); err == nil {
			add(&authors, truth.Author, p.Author)
			add(&dates, truth.Date, p.Published)
		}
	}
	fmt.Printf("authors %+v\ndates   %+v\n", authors, dates)
}
