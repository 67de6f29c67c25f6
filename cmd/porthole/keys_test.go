package main

import (
	"strings"
	"testing"

	"porthole/internal/pgtest"
)

func TestKeysCommand(t *testing.T) {
	confine(t)
	wantRun(t, 0, "no keys", "keys")
	secret := wantRun(t, 0, "ph_", "keys", "make", "research", "--rate", "2.5", "--act")
	wantRun(t, 0, `"name":"other","rate":20,"act":false`, "keys", "make", "other", "--json")
	wantRun(t, exitFailed, "already", "keys", "make", "other")
	if list := wantRun(t, 0, "research  2.5             read, act", "keys", "list"); strings.Contains(list, strings.TrimSpace(secret)) {
		t.Error("the list has the secret")
	}
	wantRun(t, 0, "revoked research", "keys", "revoke", "research")
	wantRun(t, exitFailed, "error not_found", "keys", "revoke", "research")
}

func TestCopyCommand(t *testing.T) {
	confine(t)
	url, database := ferrySite(t), pgtest.Start(t).Database(t)
	wantRun(t, 0, "2 pages searchable", "crawl", url)
	wantRun(t, 0, "turn0view0", "open", url+"/fares")
	wantRun(t, exitFailed, "set PORTHOLE_DATABASE_URL", "cache", "copy")
	wantRun(t, 0, "copied 2 pages", "cache", "copy", "--database-url", database)
	t.Setenv("PORTHOLE_DATABASE_URL", database)
	wantRun(t, exitFailed, "in use already", "cache", "copy")
	t.Setenv("PORTHOLE_HOME", t.TempDir())
	wantRun(t, 0, "Page /fares", "open", "turn0view0")
	wantRun(t, 0, "turn1search1", "search", "ferry", "--offline")
	wantRun(t, 0, "2 unchanged", "crawl", url)
}
