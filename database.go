package porthole

import "context"

// Ping reports whether the store can be used now.
func (b *Browser) Ping(ctx context.Context) error {
	l, err := b.loader(ctx)
	if err != nil {
		return err
	}
	return l.Store.Ping(ctx)
}
