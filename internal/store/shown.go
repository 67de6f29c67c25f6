package store

import "context"

// A Charge is a line about to be shown.
type Charge struct {
	Hash   int64
	Tokens int
}

// Charge counts lines of a URL against a user's cap, in order, and reports which may be shown.
// A line shown before is free. With whole set, it allows all or none.
func (s *Store) Charge(ctx context.Context, owner, url string, lines []Charge, limit int, whole bool) ([]bool, error) {
	allowed := make([]bool, len(lines))
	return allowed, s.writePart(ctx, "shown "+owner, func(t *tx) {
		seen, spent := map[int64]bool{}, 0
		var c Charge
		t.each("SELECT line, tokens FROM shown WHERE owner = ? AND hashed(url) = hashed(?)", args{owner, url}, args{&c.Hash, &c.Tokens}, func() bool {
			seen[c.Hash], spent = true, spent+c.Tokens
			return true
		})
		var added []Charge
		full := false
		for i, line := range lines {
			if full = full || !seen[line.Hash] && spent+line.Tokens > limit; !full && !seen[line.Hash] {
				seen[line.Hash], spent, added = true, spent+line.Tokens, append(added, line)
			}
			allowed[i] = seen[line.Hash]
		}
		if full && whole {
			clear(allowed)
			return
		}
		for _, line := range added {
			t.exec("INSERT INTO shown VALUES (?, ?, ?, ?)", owner, url, line.Hash, line.Tokens)
		}
	})
}
