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
		t.get("SELECT body, fetched FROM robots WHERE hashed(origin) = hashed(?)", args{origin}, &body, asTime{&fetched})
	})
	return body, fetched, err
}

// KeepRobots implements fetch.Memory. It also drops what is too old to matter.
func (s *Store) KeepRobots(ctx context.Context, origin string, body []byte, fetched time.Time) error {
	return s.writePart(ctx, "robots", func(t *tx) {
		old := t.now().Add(-robotsKept).UnixMicro()
		t.exec("DELETE FROM robots WHERE fetched < ?", old)
		t.exec("DELETE FROM hosts WHERE free < ?", old)
		t.exec("INSERT INTO robots VALUES (?1, ?2, ?3) ON CONFLICT (hashed(origin)) DO UPDATE SET body = ?2, fetched = ?3", origin, body, fetched.UnixMicro())
	})
}

// Reserve implements fetch.Memory. Times are stored by the database's clock, and given and taken by ours.
func (s *Store) Reserve(ctx context.Context, host string, gap time.Duration, latest time.Time) (booked time.Time, err error) {
	err = s.writePart(ctx, "host "+host, func(t *tx) {
		t.get("SELECT free FROM hosts WHERE hashed(host) = hashed(?)", args{host}, asTime{&booked})
		if booked = booked.Add(-t.skew); booked.Before(time.Now()) {
			booked = time.Now()
		}
		if gap > 0 && !booked.After(latest) {
			postpone(t, host, booked.Add(gap))
		}
	})
	return booked, err
}

// Postpone implements fetch.Memory.
func (s *Store) Postpone(ctx context.Context, host string, until time.Time) error {
	return s.writePart(ctx, "host "+host, func(t *tx) { postpone(t, host, until) })
}

func postpone(t *tx, host string, until time.Time) {
	t.exec("INSERT INTO hosts VALUES (?1, ?2) ON CONFLICT (hashed(host)) DO UPDATE SET free = greatest(hosts.free, ?2)", host, until.Add(t.skew).UnixMicro())
}
