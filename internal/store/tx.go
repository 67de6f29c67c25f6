package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
)

// A tx runs statements until one fails, and keeps that error.
type tx struct {
	store *Store
	ctx   context.Context //nolint:containedctx // it lives for one call
	sql   *sql.Tx         // nil when each statement stands alone
	err   error
}

// args are a statement's parameters.
type args = []any

// read runs statements that need no transaction.
func (s *Store) read(ctx context.Context, run func(*tx)) error {
	t := &tx{store: s, ctx: ctx}
	run(t)
	return s.failed(t.err)
}

// write runs statements in one transaction.
func (s *Store) write(ctx context.Context, run func(*tx)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	t := &tx{store: s, ctx: ctx}
	if t.sql, t.err = s.db.BeginTx(ctx, nil); t.err != nil {
		return s.failed(t.err)
	}
	defer t.sql.Rollback() //nolint:errcheck // after Commit it has nothing to do
	if run(t); t.err != nil {
		return s.failed(t.err)
	}
	return s.failed(t.sql.Commit())
}

// now is the time by the clock that all the store's processes share.
func (t *tx) now() time.Time { return time.Now() }

// fail keeps err, unless a statement has failed already.
func (t *tx) fail(err error) { t.err = cmp.Or(t.err, err) }

// prepare returns a query's statement, parsed once for each connection, or nil after an error.
func (t *tx) prepare(query string) *sql.Stmt {
	if t.err != nil {
		return nil
	}
	kept, ok := t.store.statements.Load(query)
	if !ok {
		var stmt *sql.Stmt
		if stmt, t.err = t.store.db.PrepareContext(t.ctx, query); t.err != nil {
			return nil
		}
		kept, _ = t.store.statements.LoadOrStore(query, stmt)
	}
	if t.sql != nil {
		return t.sql.StmtContext(t.ctx, kept.(*sql.Stmt))
	}
	return kept.(*sql.Stmt)
}

// exec runs a statement and returns how many rows it changed.
func (t *tx) exec(query string, params ...any) (changed int64) {
	if stmt := t.prepare(query); stmt != nil { //nolint:sqlclosecheck // see prepare
		var result sql.Result
		if result, t.err = stmt.ExecContext(t.ctx, params...); t.err == nil {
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
func (t *tx) each(query string, params, into args, next func() bool) {
	stmt := t.prepare(query) //nolint:sqlclosecheck // see prepare
	if stmt == nil {
		return
	}
	rows, err := stmt.QueryContext(t.ctx, params...)
	if err != nil {
		t.err = err
		return
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil && !next() {
			break
		}
	}
	t.err = errors.Join(t.err, err, rows.Err())
}
