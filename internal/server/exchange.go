package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"sync"
	"time"

	"porthole/internal/fault"
	"porthole/internal/tools"
)

// An exchange is a request and its reply.
type exchange struct {
	*http.Request
	w *writer
	// user is set once the caller is known, and body once the call is admitted.
	user *user
	body []byte
	// tool is the one that an MCP request called, and code that of any error, for the log.
	tool string
	code fault.Code
}

// A writer notes the status, and gives up on a client that does not read.
type writer struct {
	http.ResponseWriter
	status int
}

func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *writer) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *writer) Write(p []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // if it fails, so does the write
	return w.ResponseWriter.Write(p)
}

func (x *exchange) reply(status int, body any) error {
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(status)
	encoder := json.NewEncoder(x.w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(body)
}

// explain words an error, and notes its code. If the server ended the call, the reason for that is the error.
func (x *exchange) explain(err error) *fault.Error {
	e, ended := errors.AsType[*fault.Error](context.Cause(x.Context()))
	if !ended {
		e = tools.Explain(err)
	}
	x.code = e.Code
	return e
}

func (x *exchange) fail(err error) {
	e, header := x.explain(err), x.w.Header()
	if x.w.status != 0 {
		return
	}
	status := statusOf(e.Code)
	switch status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", cmp.Or(header.Get("Retry-After"), "1"))
	}
	var body any = failure{Text: e.Error(), Error: e}
	if x.URL.Path == responsesPath {
		body = openAIFailure(err, e)
	}
	_ = x.reply(status, body) // the client has gone
}

func (x *exchange) readBody() (err error) {
	control := http.NewResponseController(x.w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout)) // if it fails, so does the read
	x.body, err = io.ReadAll(http.MaxBytesReader(x.w.ResponseWriter, x.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.New(bodyTooLarge, "send less", "the request is larger than %d bytes", maxBody)
	} else if err != nil {
		return fault.New(fault.BadRequest, "send it again", "the request's body did not arrive")
	}
	return control.SetReadDeadline(time.Time{})
}

// safely keeps a panic in one call from ending a session or the process.
func safely(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the call failed: %v", cause)
		}
	}()
	return call()
}

// observed answers a handler's error, and logs and counts the request under its route.
func (s *server) observed(route string, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x, began := &exchange{Request: r, w: &writer{ResponseWriter: w}}, time.Now()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := safely(func() error { return h(x) }); err != nil {
			x.fail(err)
		}
		s.record(x, route, cmp.Or(x.w.status, http.StatusOK), time.Since(began))
	}
}

// record takes nothing that a caller or a page wrote, but for a well-formed trace.
func (s *server) record(x *exchange, route string, status int, took time.Duration) {
	s.tallies.count(series{route: route, tool: x.tool, status: status, code: x.code}, took)
	level := slog.LevelInfo
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	} else if x.user == nil && x.code == "" { // a probe
		level = slog.LevelDebug
	}
	attrs := append(make([]slog.Attr, 0, 8), slog.String("route", route), slog.Int("status", status), slog.Float64("ms", float64(took.Microseconds())/1000))
	add := func(name, value string) {
		if value != "" {
			attrs = append(attrs, slog.String(name, value))
		}
	}
	add("tool", x.tool)
	add("code", string(x.code))
	if x.user != nil {
		add("key_id", x.user.ID)
	}
	if trace := x.Header.Get("Traceparent"); trace != "" && traceparent().MatchString(trace) {
		add("traceparent", trace)
	}
	s.Log.LogAttrs(x.Context(), level, "request", attrs...)
}

// traceparent is the form of W3C Trace Context, 3.2.
var traceparent = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)
})
