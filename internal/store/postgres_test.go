package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"porthole/internal/fault"
	"porthole/internal/pgtest"
)

func TestOnlyOnPostgreSQL(t *testing.T) {
	server := pgtest.Start(t)
	for name, test := range map[string]func(*testing.T, *pgtest.Server){
		"ARestartIsSurvived": testARestartIsSurvived, "ErrorsHideThePassword": testErrorsHideThePassword,
		"PacingGoesByItsClock": testPacingGoesByItsClock, "ACopyIsWhole": testACopyIsWhole,
	} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func testARestartIsSurvived(t *testing.T, server *pgtest.Server) {
	url := server.Database(t)
	reader, writer, failing := openStore(t, url, 1<<30), openStore(t, url, 1<<30), openStore(t, url, 1<<30)
	v, r := view(t, writer, "me", "a", "a")
	server.Stop(t)
	if err := failing.Ping(t.Context()); !fault.Is(err, fault.Store) {
		t.Errorf("while it is down: %v", err)
	}
	server.Resume(t)
	if _, got, err := reader.View(t.Context(), "me", v.Turn); got.Digest != r.Digest {
		t.Error(err)
	}
	view(t, writer, "me", "b", "b")
	must(0, failing.Ping(t.Context()))
}

func testErrorsHideThePassword(t *testing.T, server *pgtest.Server) {
	url := server.Database(t)
	for bad, want := range map[string]string{
		strings.Replace(url, "hush", "hush-wrong", 1): "check the user and password",
		url + "x":             "createdb",
		url + "?sslmode=hush": "not a PostgreSQL URL",
		strings.Replace(url, "hush", "a@hush", 1):  "percent-encoded",
		strings.Replace(url, "hush", "1/hush", 1):  "percent-encoded",
		strings.Replace(url, "hush", "%zzhush", 1): "percent-encoded",
		"mysql://me:hush@127.0.0.1/db":             "not a PostgreSQL URL",
	} {
		if _, err := Connect(t.Context(), bad, 1); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%s: %v", bad, err)
		}
	}
	if path := openStore(t, url, 1).Path(); strings.Contains(path, "hush") {
		t.Error(path)
	}
}

// To slow, the database is an hour ahead, as it is to a machine whose clock is wrong.
func testPacingGoesByItsClock(t *testing.T, server *pgtest.Server) {
	url := server.Database(t)
	s := openStore(t, url, 1)
	execute(t, s, "CREATE FUNCTION clock_timestamp() RETURNS TIMESTAMPTZ LANGUAGE sql AS 'SELECT now() + interval ''1 hour'''")
	slow := openStore(t, url+"?search_path=public,pg_catalog", 1)
	for turn := range 2 {
		booked := must(slow.Reserve(t.Context(), "a.test", time.Minute, time.Now().Add(5*time.Minute)))
		if time.Until(booked).Round(time.Minute) != time.Duration(turn)*time.Minute {
			t.Errorf("turn %d is in %v", turn, time.Until(booked))
		}
	}
	if stored := must(s.Reserve(t.Context(), "a.test", 0, time.Now())); time.Until(stored).Round(time.Minute) != 62*time.Minute {
		t.Errorf("by the database's clock it is free in %v", time.Until(stored))
	}
}

// contents returns the rows of every table that the embedded store has, but for FTS5's own.
func contents(t *testing.T, embedded, s *Store) map[string][]string {
	tables, name := map[string][]string{}, ""
	must(0, embedded.read(t.Context(), func(t *tx) {
		t.each("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'postings%' AND name NOT IN ('sqlite_sequence', 'leases')",
			nil, args{&name}, func() bool {
				tables[name] = nil
				return true
			})
	}))
	for table := range tables {
		tables[table] = rowsOf(t, s, table)
	}
	return tables
}

func rowsOf(t *testing.T, s *Store, table string) (all []string) {
	rows := must(s.db.QueryContext(t.Context(), "SELECT * FROM "+table))
	defer rows.Close()
	values := make(args, len(must(rows.Columns())))
	for rows.Next() {
		into := make(args, len(values))
		for i := range into {
			into[i] = &values[i]
		}
		must(0, rows.Scan(into...))
		all = append(all, strings.NewReplacer("true", "1", "false", "0").Replace(fmt.Sprint(values)))
	}
	must(0, rows.Err())
	return slices.Sorted(slices.Values(all))
}

func testACopyIsWhole(t *testing.T, server *pgtest.Server) {
	folder := t.TempDir()
	from, to := openStore(t, folder, 1<<30), openStore(t, server.Database(t), 1<<30)
	c := &Crawl{Owner: "me", Start: "https://a.test/kept", MaxPages: 9}
	must(0, from.BeginCrawl(t.Context(), c, []Task{{URL: c.Start, Kind: PageTask}}))
	_, r := view(t, from, "me", "kept", "kept")
	must(0, from.Finish(t.Context(), c, []Visit{{Task: must(from.Claim(t.Context(), c, 9))[0], Page: &CrawledPage{Record: r}}}))
	view(t, from, "me", "a", "a")
	indexAll(t, from, "me", "word")
	must(from.NameHits(t.Context(), "me", "query", []string{r.URL}))
	must(from.Charge(t.Context(), "me", r.URL, []Charge{{Tokens: 1}}, 9, false))
	must(0, from.KeepRobots(t.Context(), "https://a.test", nil, time.Now()))
	must(0, from.Postpone(t.Context(), "a.test", time.Now()))
	must(0, from.AddKey(t.Context(), Key{ID: "key_1", Rate: 2, Act: true}, "hash"))
	must(from.AddJob(t.Context(), "job", *c))

	if _, _, err := to.CopyFrom(t.Context(), t.TempDir()); !fault.Is(err, fault.NotFound) {
		t.Errorf("from no store: %v", err)
	}
	if _, owners, err := to.CopyFrom(t.Context(), folder); !slices.Equal(owners, []string{"me"}) {
		t.Fatal(owners, err)
	}
	indexAll(t, to, "me", "word")
	want, got := contents(t, from, from), contents(t, from, to)
	for table := range want {
		if len(want[table]) == 0 || !slices.Equal(got[table], want[table]) {
			t.Errorf("%s is\n%v, not\n%v", table, got[table], want[table])
		}
	}
	if v, _ := view(t, to, "me", "b", "b"); v.Turn != 3 {
		t.Errorf("the next turn is %d", v.Turn)
	}
	if _, _, err := to.CopyFrom(t.Context(), folder); !fault.Is(err, fault.BadRequest) {
		t.Errorf("a second copy: %v", err)
	}
	checkSound(t, to)
}
