package porthole

import (
	"cmp"
	"context"

	"porthole/internal/fault"
)

// For returns a view of b for one user of a server, such as a Key's ID, or with "" for this
// machine's own. It shares b's cache, connections and Chromium, and has its own references, index,
// crawls and tabs. It opens no file or typed origin, and has none of b's secrets or uploads.
// Close b, and not the view.
func (b *Browser) For(ctx context.Context, owner string) (*Browser, error) {
	if b.options.Live.Profile != "" || b.options.Live.Attach != "" {
		return nil, fault.New(fault.BadRequest, "unset PORTHOLE_PROFILE and PORTHOLE_ATTACH", "a signed-in browser cannot be shared among users")
	}
	l, err := b.loader(ctx)
	if err != nil {
		return nil, err
	}
	view := &Browser{options: b.options, policy: b.policy, owner: cmp.Or(owner, localUser), readers: b.readers, opened: l, engine: b.engine}
	view.options.Typed, view.options.Live.Access = false, Access{}
	return view, nil
}
