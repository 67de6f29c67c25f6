package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/internal/fault"
	"porthole/internal/tools"
)

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// streamable serves MCP with no sessions, to older clients too: references are all the state there
// is, so any replica can answer, and each request shows its key.
func streamable() handler {
	transport := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server { return exchangeOf(r.Context()).user.mcp() },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}) // see guarded
	return func(x *exchange) error {
		var message map[string]any
		if json.Unmarshal(x.body, &message) != nil {
			return fault.New(fault.BadRequest, "send one JSON-RPC message a request", "the body is not a JSON object")
		}
		if message["method"] == "tools/call" { // a handshake costs nothing
			if err := x.charge(); err != nil {
				return err
			}
		}
		r := x.WithContext(context.WithValue(x.Context(), exchangeKey{}, x))
		r.Body = io.NopCloser(bytes.NewReader(x.body))
		transport.ServeHTTP(x.w, r)
		return r.Context().Err() // the library then writes nothing
	}
}

func (u *user) newMCP() *mcp.Server {
	return newMCP(u.tools, func(ctx context.Context, tool tools.Tool, arguments []byte) (string, error) {
		x := exchangeOf(ctx)
		ctx, x.tool = x.Context(), tool.Name // the library would let the call outlive the request
		arguments, err := u.check(ctx, tool, arguments)
		var text string
		if err == nil {
			text, err = tool.Call(ctx, u.browser, arguments)
		}
		if err != nil {
			return "", x.explain(err)
		}
		return text, nil
	})
}
