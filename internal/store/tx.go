package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"porthole/internal/fault"
)

// A tx runs statements until one fails, and keeps that error.
type tx struct {
	store *Store
	ctx   context.Context //nolint:containedctx // it lives for one call
	sql   *sql.Tx         // nil when each statement stands alone
	err   error
	// skew is how far the database's clock is ahead of ours. Only a write knows it.
	skew time.Duration
}

// args are a statement's parameters.
type args = []any

type statement interface {
	ExecContext(context.Context, ...any) (sql.Result, error)
	QueryContext(context.Context, ...any) (*sql.Rows, error)
}

// catalog is the part of the store where one row bears on another: pages, the cache, references,
// the index and frontiers.
const catalog = "catalog"

// read runs statements that need no transaction.
func (s *Store) read(ctx context.Context, run func(*tx)) error {
	t := &tx{store: s, ctx: ctx}
	run(t)
	return t.result()
}

// write runs statements in one transaction, as the catalog's only writer.
func (s *Store) write(ctx context.Context, run func(*tx)) error {
	return s.writePart(ctx, catalog, run)
}

// writePart is write for a part of the store that need not wait for the catalog, such as one host's pacing.
func (s *Store) writePart(ctx context.Context, part string, run func(*tx)) error {
	if writers := s.dialect.writers(part); writers != nil {
		writers.Lock()
		defer writers.Unlock()
	}
	t := &tx{store: s, ctx: ctx}
	t.connected(func() { t.sql, t.err = s.db.BeginTx(ctx, nil) })
	if t.err != nil {
		return t.result()
	}
	defer t.sql.Rollback() //nolint:errcheck // after Commit it has nothing to do
	if s.dialect.lock(t, part); t.err == nil {
		run(t)
	}
	if t.err == nil {
		t.err = t.sql.Commit()
	}
	return t.result()
}

// connected runs the start of a read or a transaction, and again for each connection that a restart of the database has ended.
func (t *tx) connected(start func()) {
	start()
	for tries := 0; t.err != nil && t.sql == nil && tries < connections && t.store.dialect.isLost(t.err); tries++ {
		t.err = nil
		start()
	}
}

func (t *tx) result() error {
	_, worded := errors.AsType[*fault.Error](t.err)
	switch stopped := t.ctx.Err(); {
	case t.err == nil || worded || stopped == nil:
		return t.store.failed(t.err)
	case errors.Is(stopped, context.Canceled):
		return fault.New(fault.Canceled, "try again", "the call was stopped: %w", stopped)
	default:
		return fault.New(fault.Timeout, "try again", "the store did not answer in time: %w", stopped)
	}
}

// now is the time by the clock that all the store's processes share.
func (t *tx) now() time.Time { return time.Now().Add(t.skew) }

// fail keeps err, unless a statement has failed already.
func (t *tx) fail(err error) { t.err = cmp.Or(t.err, err) }

// prepare returns a query's statement, or nil after an error.
func (t *tx) prepare(query string) statement {
	if t.err != nil {
		return nil
	}
	stmt, err := t.store.dialect.statement(t, query)
	if t.err = err; err != nil {
		return nil
	}
	return stmt
}

// script runs statements in the database's own SQL, within a write.
func (t *tx) script(statements string) {
	if t.err == nil {
		_, t.err = t.sql.ExecContext(t.ctx, statements)
	}
}

// exec runs a statement and returns how many rows it changed.
func (t *tx) exec(query string, params ...any) (changed int64) {
	if stmt := t.prepare(query); stmt != nil {
		var result sql.Result
		if result, t.err = stmt.ExecContext(t.ctx, storable(params)...); t.err == nil {
			changed, t.err = result.RowsAffected()
		}
	}
	return changed
}

// get scans a query's first row, and reports whether there was one.
func (t *tx) get(query string, params args, into ...any) (found bool) {
	t.each(query, params, into, func() bool {
		found = true
		return false
	})
	return found
}

// each scans a query's rows one after another, calling next after each until it returns false.
// Next must run no statement.
func (t *tx) each(query string, params, into args, next func() bool) {
	stmt := t.prepare(query)
	if stmt == nil {
		return
	}
	var rows *sql.Rows
	t.connected(func() { rows, t.err = stmt.QueryContext(t.ctx, storable(params)...) }) //nolint:rowserrcheck,sqlclosecheck // below
	if t.err != nil {
		return
	}
	defer rows.Close()
	var err error
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil && !next() {
			break
		}
	}
	t.err = errors.Join(t.err, err, rows.Err(), rows.Close())
}
