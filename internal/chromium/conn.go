// Package chromium finds and starts Chromium, and speaks the DevTools protocol to it.
package chromium

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
)

// ErrClosed is the answer to every call once the browser has gone.
var ErrClosed = errors.New("the browser has gone")

// A Refusal is the browser's answer to a call that it cannot carry out.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// Params are a call's arguments.
type Params map[string]any

// An Event comes from the target attached as Session, or with none, from the browser.
type Event struct {
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

type message struct {
	Event
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *Refusal        `json:"error"`
}

// A Conn is a connection to a browser. It is safe for concurrent use.
type Conn struct {
	// Done is closed when the browser has gone.
	Done chan struct{}

	write func([]byte) error
	close func()

	sending sync.Mutex
	mu      sync.Mutex
	last    int64
	waiting map[int64]chan message
}

func newConn(write func([]byte) error) *Conn {
	return &Conn{Done: make(chan struct{}), write: write, waiting: map[int64]chan message{}}
}

// listen hands on events in order, so handle must not wait for a reply.
func (c *Conn) listen(read func() ([]byte, error), handle func(Event)) {
	defer close(c.Done)
	for {
		data, err := read()
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(data, &m) != nil {
			continue
		}
		if m.ID == 0 {
			handle(m.Event)
		} else if reply := c.take(m.ID); reply != nil {
			reply <- m
		}
	}
}

func (c *Conn) take(id int64) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.waiting[id]
	delete(c.waiting, id)
	return reply
}

// Post sends a call whose reply is of no interest. Calls are carried out in the order sent.
func (c *Conn) Post(session, method string, params Params) {
	_, _ = c.send(session, method, params, nil) // the next Call meets the same failure
}

// Call sends a call and decodes its reply into result, unless that is nil.
func (c *Conn) Call(ctx context.Context, session, method string, params Params, result any) error {
	reply := make(chan message, 1)
	id, err := c.send(session, method, params, reply)
	defer c.take(id)
	if err != nil {
		return err
	}
	select {
	case m := <-reply:
		if m.Error != nil {
			return m.Error
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-c.Done:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *Conn) send(session, method string, params Params, reply chan message) (int64, error) {
	c.mu.Lock()
	c.last++
	id := c.last
	if reply != nil {
		c.waiting[id] = reply
	}
	c.mu.Unlock()
	data, err := json.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Params `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return id, err
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.write(data) != nil {
		return id, ErrClosed
	}
	return id, nil
}

// Close ends a browser that we started, and only leaves one that we attached to.
func (c *Conn) Close() { c.close() }
