package server

import (
	"cmp"
	"net/http"
	"sync"
	"time"
)

// heartbeat is how often a stream is written to, so that no proxy or client takes it for dead.
const heartbeat = 15 * time.Second

// An eventStream is a reply of server-sent events. Each Write is whole events, and is sent at once.
type eventStream struct {
	http.ResponseWriter
	mu sync.Mutex
}

func (e *eventStream) Write(events []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	n, err := e.ResponseWriter.Write(events)
	return n, cmp.Or(err, http.NewResponseController(e.ResponseWriter).Flush())
}

// begin sets the headers, and keeps the stream alive until end is called.
func (e *eventStream) begin() (end func()) {
	e.Header().Set("Content-Type", "text/event-stream")
	e.Header().Set("Cache-Control", "no-store")
	e.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-ticks:
				_, _ = e.Write([]byte(":\n\n")) // a failure ends the request's context
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}
