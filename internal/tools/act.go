package tools

import (
	"context"

	"porthole"
)

// Acting returns the tools that read, with live tabs, and act.
func Acting() []Tool {
	offered := Reading()
	open := &offered[0]
	open.Description += " live: open in a browser tab, for act; shows the viewport."
	open.Schema.Properties["live"] = boolean
	step := object(map[string]Schema{
		"do": {Type: "string", Enum: porthole.Verbs()}, "id": integer, "text": text, "to": integer, "secret": text, "from": text,
	}, "do")
	return append(offered, Tool{
		Name: "act",
		Description: "Take steps in a live tab; waits, and returns what changed. id: of a link or [role: name](id). " +
			"text: words to type (replaces), option, key, URL, file, tab number, scroll direction (or all), words or seconds to wait for. " +
			"to: id to drag to. secret: name of a stored password to type. from: table lines to paste, as turn3view0:L8-L12. " +
			"accept and dismiss answer dialogs.",
		Schema: object(map[string]Schema{"ref_id": text, "steps": {Type: "array", Items: &step}}, "ref_id", "steps"),
		run:    calling(act, func(r *porthole.ActResult) string { return r.Text }),
	})
}

// act puts what the page shows after a failure in the error, which is all that a model gets.
func act(b *porthole.Browser, ctx context.Context, r porthole.ActRequest) (*porthole.ActResult, error) { //nolint:revive // shaped as a method
	result, err := b.Act(ctx, r)
	if err != nil && result != nil {
		withPage := *Explain(err)
		withPage.Try += "\n" + result.Text
		return nil, &withPage
	}
	return result, err
}
