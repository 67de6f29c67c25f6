package porthole

import (
	"context"
	"slices"
)

// Untyped returns a view of the Browser for targets that a model chooses: it has the same store,
// references and tabs, without the rights that Options.Typed gives. Close the Browser, not the view.
func (b *Browser) Untyped(ctx context.Context) (*Browser, error) {
	l, err := b.loader(ctx)
	if err != nil || !b.options.Typed {
		return b, err
	}
	view := &Browser{options: b.options, policy: b.policy, owner: b.owner, readers: b.readers, opened: l, engine: b.engine}
	view.options.Typed = false
	return view, nil
}

// Secrets returns those of the options.
func (b *Browser) Secrets() []Secret { return slices.Clone(b.options.Live.Secrets) }
