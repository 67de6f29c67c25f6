package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"porthole/internal/fault"
)

// copied holds what a copy takes, each table after those that it refers to. Triggers work out the
// totals again, and indexing the texts and postings. Leases end with their process.
var copied = []struct{ table, columns string }{
	{"pages", "id, digest, url, title, origin, size, fetched, used"},
	{"bodies", "*"}, {"cache", "*"}, {"turns", "*"}, {"views", "*"}, {"hits", "*"}, {"shown", "*"}, {"robots", "*"}, {"hosts", "*"},
	{"documents", "id, url, owner, page, granted, crawled"},
	{"crawls", "*"}, {"frontier", "*"}, {"keys", "*"}, {"jobs", "*"}, {"lanes", "*"},
}

// CopyFrom fills an empty PostgreSQL store from the embedded one in a folder, as that is at one
// moment: all of it, or nothing. It returns each table's rows, and the users whose documents must be indexed.
func (s *Store) CopyFrom(ctx context.Context, folder string) (rows map[string]int64, owners []string, err error) {
	d, ok := s.dialect.(*postgres)
	if !ok {
		return nil, nil, fault.New(fault.BadRequest, "set PORTHOLE_DATABASE_URL", "there is no database to copy the store into")
	}
	if _, err := os.Stat(filepath.Join(folder, fileName)); err != nil {
		return nil, nil, fault.New(fault.NotFound, "set PORTHOLE_HOME to the store's folder", "there is no store to copy: %w", err)
	}
	source, err := Open(ctx, folder, s.maxSize)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	from, err := source.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, nil, source.failed(err)
	}
	defer from.Rollback() //nolint:errcheck // it only reads
	err = s.read(ctx, func(t *tx) {
		t.err = pgx.BeginFunc(ctx, d.pool, func(to pgx.Tx) (err error) {
			rows, err = s.copyTables(ctx, from, to)
			return err
		})
		var owner string
		t.each("SELECT owner FROM document_counts", nil, args{&owner}, func() bool {
			owners = append(owners, owner)
			return true
		})
	})
	return rows, owners, err
}

func (s *Store) copyTables(ctx context.Context, from *sql.Tx, to pgx.Tx) (map[string]int64, error) {
	var used bool
	_, err := to.Exec(ctx, lockQuery, catalog)
	if err == nil {
		err = to.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pages UNION ALL SELECT FROM turns UNION ALL SELECT FROM keys
			UNION ALL SELECT FROM crawls UNION ALL SELECT FROM jobs UNION ALL SELECT FROM shown)`).Scan(&used)
	}
	if err != nil {
		return nil, err
	} else if used { // the two would have given the same references to different pages
		return nil, fault.New(fault.BadRequest, "copy into a new database", "%s is in use already", s.path)
	}
	if _, err := to.Exec(ctx, "DELETE FROM robots; DELETE FROM hosts"); err != nil {
		return nil, err
	}
	counts := map[string]int64{}
	for _, c := range copied {
		if counts[c.table], err = copyTable(ctx, from, to, c.table, c.columns); err != nil {
			return nil, fmt.Errorf("copying %s: %w", c.table, err)
		}
	}
	var script strings.Builder
	for _, table := range []string{"pages", "documents", "crawls", "frontier"} {
		fmt.Fprintf(&script, "SELECT setval(pg_get_serial_sequence('%s', 'id'), max(id)) FROM %[1]s; ANALYZE %[1]s;", table)
	}
	_, err = to.Exec(ctx, script.String())
	return counts, err
}

func copyTable(ctx context.Context, from *sql.Tx, to pgx.Tx, table, columns string) (int64, error) {
	rows, err := from.QueryContext(ctx, "SELECT "+columns+" FROM "+table) //nolint:sqlclosecheck // it is, below
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	values, into := make(args, len(names)), make(args, len(names))
	for i := range into {
		into[i] = &values[i]
	}
	return to.CopyFrom(ctx, pgx.Identifier{table}, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		err := rows.Scan(into...)
		for i, name := range names {
			if name == "crawled" || name == "act" { // SQLite has no booleans
				values[i] = values[i] != int64(0)
			}
		}
		return storable(values), err
	}))
}
