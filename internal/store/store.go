// Package store keeps pages, the cache, references, the search index and crawls in SQLite, for many processes at once.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"porthole/internal/fault"
)

// The schema's version is the number of migrations applied. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	fileName = "porthole.db"
	// lockWait is how long a write waits for another process's.
	lockWait    = 20 * time.Second
	connections = 8
)

// A Store is safe for concurrent use.
type Store struct {
	db      *sql.DB
	path    string
	maxSize int64

	// writing queues this process's writers, which SQLite would leave to sleep and retry.
	writing    sync.Mutex
	statements sync.Map // query to *sql.Stmt
	uses       uses
	// holds counts the callers of HoldEviction.
	holds atomic.Int32
}

// Open opens the store in a folder, making it if need be. Pages past maxSize bytes are evicted.
func Open(ctx context.Context, folder string, maxSize int64) (*Store, error) {
	path, err := filepath.Abs(filepath.Join(folder, fileName))
	s := &Store{path: path, maxSize: maxSize}
	if err == nil {
		err = createPrivate(path)
	}
	if err != nil {
		return nil, s.failed(err)
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(normal)", "foreign_keys(on)"},
	}.Encode()}
	if s.db, err = driver.Open(name.String(), setUp); err != nil {
		return nil, s.failed(err)
	}
	s.db.SetMaxOpenConns(connections)
	s.db.SetMaxIdleConns(connections)
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(s.failed(err), s.db.Close())
	}
	return s, nil
}

// setUp readies a connection. With stable plans, SQLite does not parse a statement again for each value bound to it.
func setUp(conn *sqlite3.Conn) error {
	_, err := conn.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	return errors.Join(err, fts5.Register(conn))
}

// createPrivate makes the file readable by its owner alone: it is a browsing history.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Close saves which pages were used and closes the store.
func (s *Store) Close() error {
	s.saveUses()
	return s.failed(s.db.Close())
}

// Ping reports whether the store answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.read(ctx, func(t *tx) { t.get("SELECT size FROM totals", nil, new(int64)) })
}

// Path returns the name of the store's file.
func (s *Store) Path() string { return s.path }

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil || version == len(files) {
		return err
	}
	// Turning on WAL does not wait for other processes that are doing the same.
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		if _, err = s.db.ExecContext(ctx, "PRAGMA journal_mode = wal"); !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) {
		if t.get("PRAGMA user_version", nil, &version); version > len(files) {
			t.err = fault.New(fault.Store, "upgrade Porthole, or set PORTHOLE_HOME to another folder",
				"%s is from a later release (schema %d; this one knows %d)", s.path, version, len(files))
			return
		}
		for i := version; i < len(files) && t.err == nil; i++ {
			var script []byte
			if script, t.err = migrations.ReadFile(files[i]); t.err == nil {
				_, t.err = t.sql.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d", script, i+1))
			}
		}
	})
}

// failed words an error of the store for its user.
func (s *Store) failed(err error) error {
	if _, worded := errors.AsType[*fault.Error](err); err == nil || worded {
		return err
	}
	try := "check that PORTHOLE_HOME is a folder that you can write to"
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, sqlite3.INTERRUPT):
		return fault.New(fault.Canceled, "try again", "the call was stopped: %w", err)
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "try again", "the store did not answer in time: %w", err)
	case errors.Is(err, sqlite3.FULL):
		try = "free some disk space"
	case errors.Is(err, sqlite3.BUSY):
		try = "try again once the other process is done"
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		try = "move the file away to start a new store"
	}
	return fault.New(fault.Store, try, "%s cannot be used: %s", s.path, strings.TrimPrefix(err.Error(), "sqlite3: "))
}
