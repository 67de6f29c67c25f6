package porthole

import (
	"cmp"
	"context"
	"slices"

	"porthole/internal/fault"
)

// Untyped returns a view of b for targets that a model chooses: it has the same store, references
// and tabs, without the rights that Options.Typed gives. It lasts until b is closed.
func (b *Browser) Untyped(ctx context.Context) (*Browser, error) {
	l, err := b.loader(ctx)
	if err != nil {
		return nil, err
	}
	view := &Browser{options: b.options, policy: b.policy, owner: b.owner, readers: b.readers, opened: l, engine: b.engine, isView: true}
	view.options.Typed = false
	return view, nil
}

// For returns a view of b for one user of a server, such as a Key's ID, or with "" for this
// machine's own. It shares b's cache, connections and Chromium, and has its own references, index,
// crawls and tabs. It is Untyped, and has none of b's secrets or uploads.
func (b *Browser) For(ctx context.Context, owner string) (*Browser, error) {
	if b.options.Live.Profile != "" || b.options.Live.Attach != "" {
		return nil, fault.New(fault.BadRequest, "unset PORTHOLE_PROFILE and PORTHOLE_ATTACH", "a signed-in browser cannot be shared among users")
	}
	view, err := b.Untyped(ctx)
	if err != nil {
		return nil, err
	}
	view.owner, view.options.Live.Access = cmp.Or(owner, localUser), Access{}
	return view, nil
}

// Secrets returns those of the options.
func (b *Browser) Secrets() []Secret { return slices.Clone(b.options.Live.Secrets) }
