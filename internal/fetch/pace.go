package fetch

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"porthole/internal/fault"
)

const (
	maxRetryWait = 5 * time.Second // the longest Retry-After that a call sits out to try again
	maxPause     = 24 * time.Hour
	// trustFreeFor is how long a host with no pace counts as free before Memory is
	// asked again whether another process met a Retry-After.
	trustFreeFor  = 10 * time.Second
	maxPacedHosts = 4096
)

// A pacer spaces out the requests to each host. Memory holds the bookings.
type pacer struct {
	memory Memory
	gap    time.Duration

	mu    sync.Mutex
	hosts map[string]hostPace // may be forgotten at any time
}

type hostPace struct{ freeUntil, postponedUntil time.Time }

func newPacer(memory Memory, rate float64) *pacer {
	p := &pacer{memory: memory, hosts: map[string]hostPace{}}
	if rate > 0 {
		p.gap = pause(1 / rate)
	}
	return p
}

// wait returns when it is the caller's turn at host, or at once with an error if
// that turn would come too late. The context must have a deadline.
func (p *pacer) wait(ctx context.Context, host string, crawlDelay time.Duration) error {
	gap := max(p.gap, crawlDelay)
	if known := p.known(host); gap == 0 && !known.isPostponed() && time.Now().Before(known.freeUntil) {
		return nil
	}
	for {
		deadline, _ := ctx.Deadline()
		latest := deadline.Add(-min(time.Second, time.Until(deadline)/4)) // leave time for the request
		turn, err := p.memory.Reserve(ctx, host, gap, latest)
		if err != nil {
			return memoryError{err}
		}
		if turn.After(latest) {
			wait := max(time.Until(turn), 0).Truncate(time.Second) + time.Second
			refusal := fault.New(fault.Timeout, "try again in "+wait.String(),
				"the next request to %s must wait longer than the time limit (Retry-After, Crawl-delay or PORTHOLE_RATE)", printable(host))
			refusal.Wait = wait
			return refusal
		}
		if err := sleepUntil(ctx, turn); err != nil {
			return err
		}
		// A Retry-After that came during the wait voids the booking.
		if known := p.known(host); !known.isPostponed() {
			p.update(host, func(h *hostPace) { h.freeUntil = time.Now().Add(trustFreeFor) })
			return nil
		}
	}
}

func (p *pacer) postpone(ctx context.Context, host string, delay time.Duration) error {
	until := time.Now().Add(delay)
	if err := p.memory.Postpone(ctx, host, until); err != nil {
		return memoryError{err}
	}
	p.update(host, func(h *hostPace) {
		if until.After(h.postponedUntil) {
			h.postponedUntil = until
		}
	})
	return nil
}

func (h hostPace) isPostponed() bool { return time.Now().Before(h.postponedUntil) }

func (p *pacer) known(host string) hostPace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hosts[host]
}

func (p *pacer) update(host string, change func(*hostPace)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	h := p.hosts[host]
	change(&h)
	if len(p.hosts) >= maxPacedHosts {
		clear(p.hosts)
	}
	p.hosts[host] = h
}

func sleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-time.After(time.Until(t)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retryAfter reads the pause that a 429 or 503 asks for (RFC 9110, section 10.2.3).
func retryAfter(status int, header http.Header) (time.Duration, bool) {
	if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
		return 0, false
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return pause(float64(seconds)), true
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(header.Get("Date")) // the server's clock may not be ours
	if err != nil {
		now = time.Now()
	}
	return pause(until.Sub(now).Seconds()), true
}

func pause(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, 0), maxPause.Seconds()) * float64(time.Second))
}
