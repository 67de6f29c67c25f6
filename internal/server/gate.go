package server

import (
	"context"
	"math"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"porthole/internal/fault"
)

const (
	// queuePerSlot calls may wait for each that may run, and none longer than maxQueueing.
	queuePerSlot = 4
	maxQueueing  = 5 * time.Second
)

// A gate bounds the calls that run, and those that wait.
type gate struct {
	slots   chan struct{}
	waiting atomic.Int64
}

func newGate(slots int) *gate { return &gate{slots: make(chan struct{}, slots)} }

var errOverloaded = fault.New(overloaded, "try again in a second", "too many calls are under way")

// pass runs a call in a slot, if one is free by the deadline.
func (g *gate) pass(ctx context.Context, deadline time.Time, call func() error) error {
	select {
	case g.slots <- struct{}{}:
	default:
		if err := g.wait(ctx, deadline); err != nil {
			return err
		}
	}
	defer func() { <-g.slots }()
	return call()
}

func (g *gate) wait(ctx context.Context, deadline time.Time) error {
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > int64(queuePerSlot*cap(g.slots)) {
		return errOverloaded
	}
	select {
	case g.slots <- struct{}{}:
		return nil
	case <-time.After(time.Until(deadline)):
		return errOverloaded
	case <-ctx.Done():
		return fault.New(fault.Canceled, "try again", "the call was stopped while it waited")
	}
}

// spend counts a call against the key's rate. If it refuses, it says how many seconds to wait.
func (u *user) spend() (seconds string, err error) {
	if u.rate.Allow() {
		return "", nil
	}
	seconds = strconv.Itoa(int(max(math.Ceil((1-u.rate.Tokens())/u.Rate), 1)))
	return seconds, fault.New(rateLimited, "try again in "+seconds+" s", "this key may make %v calls a second", u.Rate)
}

func (x *exchange) charge() error {
	seconds, err := x.user.spend()
	if err != nil {
		x.w.Header().Set("Retry-After", seconds)
	}
	return err
}

func charged(next handler) handler {
	return func(x *exchange) error {
		if err := x.charge(); err != nil {
			return err
		}
		return next(x)
	}
}

// admit runs a user's call within the key's share of the slots, and all the slots.
func (s *server) admit(ctx context.Context, u *user, call func() error) error {
	if isClosed(s.draining) {
		return errDraining
	}
	deadline := time.Now().Add(maxQueueing)
	s.waiting.Add(1)
	waited := sync.OnceFunc(func() { s.waiting.Add(-1) })
	defer waited()
	return u.share.pass(ctx, deadline, func() error {
		return s.gate.pass(ctx, deadline, func() error {
			waited()
			return call()
		})
	})
}

// admitted reads a body only in a slot, so the slots bound their memory too.
func (s *server) admitted(next handler) handler {
	return func(x *exchange) error {
		return s.admit(x.Context(), x.user, func() error {
			if err := x.readBody(); err != nil {
				return err
			}
			return next(x)
		})
	}
}
