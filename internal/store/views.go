package store

import (
	"context"
	"fmt"

	"porthole/internal/fault"
)

// A View is a user's reference to a page.
type View struct {
	Turn int64
	// Grant is the origin that a person typed to get here, or "".
	Grant string
	// From is the place whose link led here, if one did.
	From *Place
}

// A Place is a line of a view.
type Place struct {
	Turn int64
	Line int
}

// Ref returns the view's name.
func (v View) Ref() string { return fmt.Sprintf("turn%dview0", v.Turn) }

// NameView gives a page its reference: the one it has, or the user's next. A grant or place given
// replaces the one kept. The page joins the user's index, if it may.
func (s *Store) NameView(ctx context.Context, owner string, r Record, grant string, from *Place) (View, error) {
	var v View
	var kept Place
	find := func(t *tx) bool {
		return t.get("SELECT turn, granted, from_turn, from_line FROM views WHERE owner = ? AND digest = ?",
			args{owner, r.Digest}, &v.Turn, &v.Grant, &kept.Turn, &kept.Line)
	}
	unchanged := false
	err := s.read(ctx, func(t *tx) {
		unchanged = find(t) && (grant == "" || grant == v.Grant) && (from == nil || *from == kept) && !lacksDocument(t, owner, r, grant)
	})
	if err != nil || unchanged {
		return v, err
	}
	return v, s.write(ctx, func(t *tx) {
		if !find(t) {
			v.Turn, kept = nextTurn(t, owner), Place{Turn: -1}
		}
		if grant != "" {
			v.Grant = grant
		}
		if from != nil && from.Turn != v.Turn {
			kept = *from
		}
		t.exec(`INSERT INTO views VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT (owner, turn) DO UPDATE SET granted = ?5, from_turn = ?6, from_line = ?7`, owner, v.Turn, r.Digest, r.URL, v.Grant, kept.Turn, kept.Line)
		if page, ok := indexable(t, r); ok {
			putDocument(t, document{owner: owner, url: r.URL, page: page, grant: grant})
		}
	})
}

func nextTurn(t *tx, owner string) (turn int64) {
	t.get("INSERT INTO turns VALUES (?, 0) ON CONFLICT (owner) DO UPDATE SET last = turns.last + 1 RETURNING last", args{owner}, &turn)
	return turn
}

// View returns a user's view and its page. If the page is gone, the record has only its URL, or not even that.
func (s *Store) View(ctx context.Context, owner string, turn int64) (v View, r Record, err error) {
	v.Turn = turn
	err = s.read(ctx, func(t *tx) {
		var from Place
		found := t.get("SELECT granted, from_turn, from_line, "+recordColumns+" FROM views JOIN pages USING (digest) WHERE owner = ? AND turn = ?",
			args{owner, turn}, append(args{&v.Grant, &from.Turn, &from.Line}, r.columns()...)...)
		if found && from.Turn >= 0 {
			v.From = &from
		}
		if found || t.get("SELECT url, granted FROM views WHERE owner = ? AND turn = ?", args{owner, turn}, &r.URL, &v.Grant) {
			return
		}
		var last int64
		if known := t.get("SELECT last FROM turns WHERE owner = ?", args{owner}, &last); t.err == nil && (!known || turn > last) {
			t.err = fault.New(fault.UnknownRef, "use a reference from an earlier reply, or a URL", "there is no %s", v.Ref())
		}
	})
	return v, r, err
}
