package porthole

import (
	"cmp"
	"context"
	"time"

	"porthole/internal/fault"
	"porthole/internal/load"
	"porthole/internal/store"
	"porthole/internal/window"
)

// A visit is a page that the caller may read, under its reference.
type visit struct {
	*window.Reader
	store    *store.Store
	view     store.View
	record   store.Record
	cached   bool
	fragment string
}

// A way says how a target is to be reached.
type way struct {
	offline, fresh bool
	from           *store.Place
}

// visitNamed visits a reference, URL or file.
func (b *Browser) visitNamed(ctx context.Context, name string, w way) (*visit, error) {
	t, err := b.targetOf(name)
	if err != nil {
		return nil, err
	}
	return b.visit(ctx, t, w)
}

func (b *Browser) visit(ctx context.Context, t target, w way) (*visit, error) {
	if w.offline && w.fresh {
		return nil, fault.New(fault.BadRequest, "leave one out", "offline and fresh rule each other out")
	}
	l, err := b.loader(ctx)
	if err != nil {
		return nil, err
	}
	if t.isRef {
		return b.revisit(ctx, l, t.turn, w)
	}
	if t, err = b.followHit(ctx, t); err != nil {
		return nil, err
	}
	var loaded load.Result
	if t.file == "" {
		loaded, err = l.Load(ctx, load.Request{Caller: b.caller(t.grant), URL: t.url, Offline: w.offline, Fresh: w.fresh})
	} else if loaded.Page, err = b.readFile(ctx, t.file); err == nil {
		loaded.Record, err = l.Store.Put(ctx, loaded.Page, store.Origin{File: true})
	}
	if err != nil {
		return nil, err
	}
	view, err := l.Store.NameView(ctx, b.owner, loaded.Record, b.caller(t.grant).Grant, w.from)
	if err != nil {
		return nil, err
	}
	loaded.Fragment = cmp.Or(loaded.Fragment, t.fragment)
	return b.enter(ctx, l.Store, view, loaded)
}

// revisit returns to a reference's stored lines, or with fresh, to its URL.
func (b *Browser) revisit(ctx context.Context, l *load.Loader, turn int64, w way) (*visit, error) {
	view, record, err := l.Store.View(ctx, b.owner, turn)
	if err != nil {
		return nil, err
	}
	if err := l.Check(b.caller(view.Grant), record); err != nil {
		return nil, err
	}
	if w.fresh && record.URL != "" {
		t, err := b.targetOf(record.URL)
		if err != nil {
			return nil, err
		}
		t.grant = view.Grant
		return b.visit(ctx, t, w)
	}
	if record.Digest == "" {
		try := "open its URL again"
		if record.URL != "" {
			try = "open it with fresh to fetch its URL again"
		}
		return nil, fault.New(fault.Evicted, try, "%s has been evicted from the cache", view.Ref())
	}
	return b.enter(ctx, l.Store, view, load.Result{Record: record, Cached: !record.Origin.File && time.Since(record.Fetched) >= time.Minute})
}

func (b *Browser) enter(ctx context.Context, s *store.Store, view store.View, loaded load.Result) (*visit, error) {
	if loaded.Page == nil {
		s.Touch(loaded.Digest)
	}
	reader, err := b.readers.get(ctx, s, loaded)
	if err != nil {
		return nil, err
	}
	return &visit{Reader: reader, store: s, view: view, record: loaded.Record, cached: loaded.Cached, fragment: loaded.Fragment}, nil
}
