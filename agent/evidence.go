package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"porthole"
	"porthole/internal/fault"
	"porthole/internal/lazy"
	"porthole/internal/words"
)

func unconfirmed(format string, args ...any) error {
	return fault.New(fault.Unconfirmed, "go on with the task, give other evidence, or finish as failed", "it is not shown to be done: "+format, args...)
}

// ourMarks matches what a window adds to a page's words.
var ourMarks = lazy.Regexp(`^L\d+: |^#+ |\]\(\d+\)|\[`)

// confirm checks evidence against a new look. Where input left the tab on one page, the words must
// have come or gone with it. Where nothing was done, they must be in a page that was read.
func (d *driver) confirm(ctx context.Context, evidence string) error {
	evidence = strings.Trim(ourMarks().ReplaceAllString(strings.TrimSpace(evidence), ""), `"“” |#.`)
	if len(wordsAt(evidence)) == 0 {
		return unconfirmed("there is no evidence")
	}
	count := func(ref string) int {
		found, err := d.browserFor(ref).Find(ctx, porthole.FindRequest{Target: ref, Pattern: evidence})
		if err != nil {
			return 0
		}
		return cmp.Or(found.Matches, strings.Count(words.Fold(found.Title+"\n"+found.URL), words.Fold(evidence)))
	}
	if !d.acted {
		if slices.ContainsFunc(d.pages, func(ref string) bool { return count(ref) > 0 }) {
			return nil
		}
		return unconfirmed("no page that was read says %.80q", evidence)
	}
	if err := d.refresh(ctx, d.now.Ref); err != nil {
		return err
	}
	switch now := count(d.now.Ref); {
	case d.now.isDialog() && d.now.Title != "alert dialog":
		return unconfirmed("a dialog is waiting")
	case strings.Contains(d.now.Note, "HTTP ") || strings.Contains(d.now.Note, "challenge"):
		return unconfirmed("the page is an error (%s)", d.now.Note)
	case strings.Contains(words.Fold(strings.Join(d.aside, "\n")), words.Fold(evidence)): // a download, or a passing message
	case d.base == nil && now > 0, d.base != nil && now != count(d.base.Ref):
	case now > 0:
		return unconfirmed("the page said %.80q before the steps too", evidence)
	default:
		return unconfirmed("the page does not say %.80q", evidence)
	}
	return nil
}
