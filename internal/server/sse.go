package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole"
	"porthole/internal/fault"
	"porthole/internal/gptoss"
)

const (
	// maxStreams is how many connections to /sse there may be. One key may have half.
	maxStreams = 2048
)

// GPTOSS returns an MCP server for one connection, in the dialect of gpt-oss's browser tool.
func GPTOSS(b *porthole.Browser) *mcp.Server { return newGPTOSS(gptoss.NewSession(b).Call) }

func newGPTOSS(call func(ctx context.Context, tool string, arguments []byte) (string, error)) *mcp.Server {
	s := emptyMCP(gptoss.Name, gptoss.Instructions)
	answer := replying(func(ctx context.Context, p *mcp.CallToolParamsRaw) (string, error) {
		return call(ctx, p.Name, p.Arguments)
	},
		func(err error) (string, bool) {
			words, _ := gptoss.Explain(err)
			return words, false // its hosts expect an ordinary reply
		})
	for _, tool := range gptoss.Tools() {
		s.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: json.RawMessage(tool.Schema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, answer)
	}
	// Every listed tool goes into the prompt, so the host's own calls are not listed.
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				return answer(ctx, call)
			}
			return next(ctx, method, request)
		}
	})
	return s
}

// streams are the open connections to /sse, MCP's older transport. Each takes messages from its own user alone.
type streams struct {
	sync.Mutex
	open   map[streamKey]*mcp.SSEServerTransport
	counts map[string]int // by key
}

type streamKey struct{ owner, id string }

func (ss *streams) add(key streamKey, transport *mcp.SSEServerTransport) bool {
	ss.Lock()
	defer ss.Unlock()
	if len(ss.open) >= maxStreams || key.owner != "" && ss.counts[key.owner] >= maxStreams/2 {
		return false
	}
	ss.open[key] = transport
	ss.counts[key.owner]++
	return true
}

func (ss *streams) remove(key streamKey) {
	ss.Lock()
	defer ss.Unlock()
	delete(ss.open, key)
	ss.counts[key.owner]--
}

func (s *server) openStream(x *exchange) error {
	if isClosed(s.draining) {
		return errDraining
	}
	key, events := streamKey{x.user.ID, rand.Text()}, &eventStream{ResponseWriter: x.w}
	transport := &mcp.SSEServerTransport{Endpoint: "/sse?sessionid=" + key.id, Response: events}
	if !s.streams.add(key, transport) {
		return fault.New(overloaded, "close one, or try again", "too many connections are open")
	}
	defer s.streams.remove(key)
	defer events.begin()()
	session, err := newGPTOSS(s.streamCaller(x)).Connect(x.Context(), transport, nil)
	if err != nil {
		return err
	}
	<-x.Context().Done()
	return session.Close()
}

// streamCaller runs a stream's calls. Their messages were accepted already, so a refusal goes to the model.
func (s *server) streamCaller(stream *exchange) func(context.Context, string, []byte) (string, error) {
	session := gptoss.NewSession(stream.user.browser)
	return func(ctx context.Context, tool string, arguments []byte) (text string, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(stream.Context(), cancel)()
		x, began := &exchange{Request: stream.Request, user: stream.user}, time.Now()
		if _, err = x.user.spend(); err == nil {
			err = s.admit(ctx, x.user, func() (err error) {
				text, err = session.Call(ctx, tool, arguments)
				return err
			})
		}
		if slices.ContainsFunc(gptoss.Tools(), func(t gptoss.Tool) bool { return t.Name == tool }) {
			x.tool = tool
		}
		if err != nil {
			_, x.code = gptoss.Explain(err)
		}
		s.record(x, "CALL /sse", http.StatusOK, time.Since(began))
		return text, err
	}
}

func (s *server) postToStream(x *exchange) error {
	s.streams.Lock()
	transport := s.streams.open[streamKey{x.user.ID, x.URL.Query().Get("sessionid")}]
	s.streams.Unlock()
	if transport == nil {
		return fault.New(fault.NotFound, "connect again, and send all of a key's calls to one replica", "this key has no such session here")
	} else if err := x.readBody(); err != nil {
		return err
	}
	x.Body = io.NopCloser(bytes.NewReader(x.body))
	transport.ServeHTTP(x.w, x.Request)
	return nil
}
