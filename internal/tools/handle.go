package tools

import (
	"context"

	"porthole"
)

// Handled returns a tool whose arguments are checked as ever, and then given to another function.
func Handled[Request any](t Tool, handle func(context.Context, Request) (string, error)) Tool {
	t.run = calling(func(_ *porthole.Browser, ctx context.Context, r Request) (*string, error) {
		text, err := handle(ctx, r)
		return &text, err
	}, func(text *string) string { return *text })
	return t
}

// Steering returns the tools with which a model plans a task, hands tables over, and ends it.
func Steering() []Tool {
	return []Tool{{
		Name:        "plan",
		Description: "Note the steps left, and facts to remember.",
		Schema:      object(map[string]Schema{"steps": {Type: "array", Items: &text}}, "steps"),
	}, {
		Name:        "save",
		Description: "Save table lines for the user. from: as turn3view0:L8-L12.",
		Schema:      object(map[string]Schema{"from": text}, "from"),
	}, {
		Name:        "finish",
		Description: "End the task. evidence: exact words of the page that prove it done.",
		Schema: object(map[string]Schema{
			"status": {Type: "string", Enum: []string{"done", "failed", "needs_user"}}, "summary": text, "evidence": text,
		}, "status"),
	}}
}
