package porthole

import (
	"cmp"
	"context"
	"sync"

	"porthole/internal/fetch"
	"porthole/internal/live"
	"porthole/internal/load"
)

// localUser owns the references of a store that has one user.
const localUser = "local"

// A Browser opens, finds and cites. It is safe for concurrent use, and any number of Browsers, in
// any number of processes, may share a store.
type Browser struct {
	options Options
	policy  *fetch.Policy
	owner   string
	readers *readerCache

	opening sync.Mutex
	opened  *load.Loader
	engine  *live.Engine // set with opened
	// isView is set if those belong to another Browser.
	isView bool
}

// New makes a Browser. It touches neither disk nor network until a call needs to.
func New(options Options) (*Browser, error) {
	policy, err := fetch.NewPolicy(options.AllowPrivate, options.AllowedDomains, options.BlockedDomains)
	if err != nil {
		return nil, err
	}
	if options.Live, err = options.Live.checked(); err != nil {
		return nil, err
	}
	options.CacheSize = cmp.Or(options.CacheSize, defaultCacheSize)
	options.Rate = max(cmp.Or(options.Rate, defaultRate), 0)
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	return &Browser{options: options, policy: policy, owner: localUser, readers: newReaderCache()}, nil
}

// Close releases the store, the connections and Chromium.
func (b *Browser) Close() error {
	if b.isView {
		return nil
	}
	b.opening.Lock()
	defer b.opening.Unlock()
	l := b.opened
	if b.opened = nil; l == nil {
		return nil
	}
	b.engine.Close()
	l.Fetcher.Close()
	return l.Store.Close()
}

// loader opens the store on first use. A failure is not kept: the next call tries again.
func (b *Browser) loader(ctx context.Context) (_ *load.Loader, err error) {
	b.opening.Lock()
	defer b.opening.Unlock()
	if b.opened != nil {
		return b.opened, nil
	}
	o := b.options
	if o.Home, err = o.Folder(); err != nil {
		return nil, err
	}
	l := &load.Loader{Policy: b.policy, Timeout: o.Timeout}
	if l.Store, err = o.openStore(ctx); err != nil {
		return nil, err
	}
	l.Fetcher, err = fetch.New(fetch.Config{
		Policy: b.policy, Memory: l.Store, IgnoreRobots: o.IgnoreRobots, Rate: o.Rate, Timeout: o.Timeout, Version: Version,
	})
	if err != nil {
		return nil, cmp.Or(err, l.Store.Close())
	}
	b.opened, b.engine = l, newEngine(o, l)
	return l, nil
}

// caller returns this Browser's rights. A typed origin counts only where targets are typed.
func (b *Browser) caller(grant string) load.Caller {
	if !b.options.Typed {
		return load.Caller{Owner: b.owner, Profile: b.options.Live.Profile}
	}
	return load.Caller{Owner: b.owner, Grant: grant, Files: true}
}
