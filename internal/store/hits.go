package store

import (
	"context"
	"fmt"

	"porthole/internal/fault"
)

// hitTurns is how many of a user's turns a search hit lasts for.
const hitTurns = 5000

// A Hit is all that is kept of a search result.
type Hit struct {
	URL, Query string
	// Grant is the one that the URL has in the user's index. Being a hit gives it none.
	Grant string
}

// HitRef returns the name of a search's hit. Places count from 0.
func HitRef(turn int64, place int) string { return fmt.Sprintf("turn%dsearch%d", turn, place) }

// NameHits gives a search's URLs the user's next turn, and drops the hits that are too old.
func (s *Store) NameHits(ctx context.Context, owner, query string, urls []string) (turn int64, err error) {
	err = s.writePart(ctx, "hits "+owner, func(t *tx) {
		turn = nextTurn(t, owner)
		t.exec("DELETE FROM hits WHERE owner = ? AND turn <= ?", owner, turn-hitTurns)
		for place, url := range urls {
			t.exec("INSERT INTO hits VALUES (?, ?, ?, ?, ?)", owner, turn, place, url, query)
		}
	})
	return turn, err
}

// Hit returns a user's search hit.
func (s *Store) Hit(ctx context.Context, owner string, turn int64, place int) (h Hit, err error) {
	err = s.read(ctx, func(t *tx) {
		found := t.get(`SELECT hits.url, query, coalesce(granted, '') FROM hits
			LEFT JOIN documents ON hashed(documents.url) = hashed(hits.url) AND documents.owner = hits.owner
			WHERE hits.owner = ? AND turn = ? AND place = ?`, args{owner, turn, place}, &h.URL, &h.Query, &h.Grant)
		if !found && t.err == nil {
			t.err = fault.New(fault.UnknownRef, "search again, or give a URL", "there is no %s, or no longer", HitRef(turn, place))
		}
	})
	return h, err
}
