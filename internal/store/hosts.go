package store

import (
	"context"
	"time"
)

// robotsKept is how long a robots.txt stays in the store. None is used past a day.
const robotsKept = 48 * time.Hour

// Robots implements fetch.Memory.
func (s *Store) Robots(ctx context.Context, origin string) (body []byte, fetched time.Time, err error) {
	err = s.read(ctx, func(t *tx) {
		t.get("SELECT body, fetched FROM robots WHERE origin = ?", args{origin}, &body, asTime{&fetched})
	})
	return body, fetched, err
}

// KeepRobots implements fetch.Memory. It also drops what is too old to matter.
func (s *Store) KeepRobots(ctx context.Context, origin string, body []byte, fetched time.Time) error {
	return s.write(ctx, func(t *tx) {
		old := time.Now().Add(-robotsKept).UnixMicro()
		t.exec("DELETE FROM robots WHERE fetched < ?", old)
		t.exec("DELETE FROM hosts WHERE free < ?", old)
		t.exec("INSERT OR REPLACE INTO robots VALUES (?, coalesce(?, x''), ?)", origin, body, fetched.UnixMicro())
	})
}

// Reserve implements fetch.Memory.
func (s *Store) Reserve(ctx context.Context, host string, gap time.Duration, latest time.Time) (booked time.Time, err error) {
	err = s.write(ctx, func(t *tx) {
		t.get("SELECT free FROM hosts WHERE host = ?", args{host}, asTime{&booked})
		if now := time.Now(); booked.Before(now) {
			booked = now
		}
		if gap > 0 && !booked.After(latest) {
			postpone(t, host, booked.Add(gap))
		}
	})
	return booked, err
}

// Postpone implements fetch.Memory.
func (s *Store) Postpone(ctx context.Context, host string, until time.Time) error {
	return s.write(ctx, func(t *tx) { postpone(t, host, until) })
}

func postpone(t *tx, host string, until time.Time) {
	t.exec("INSERT INTO hosts VALUES (?1, ?2) ON CONFLICT (host) DO UPDATE SET free = max(free, ?2)", host, until.UnixMicro())
}
