package chromium

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"porthole/internal/fault"
)

// Attach connects to a running browser by its debugging URL, http or ws.
func Attach(ctx context.Context, address string, handle func(Event)) (*Conn, error) {
	socket, err := dial(ctx, address)
	if err != nil {
		return nil, fault.New(fault.NoBrowser, "start it with --remote-debugging-port, and check PORTHOLE_ATTACH", "no browser could be attached to: %w", err)
	}
	socket.SetReadLimit(-1)
	ctx = context.WithoutCancel(ctx)
	c := newConn(func(data []byte) error { return socket.Write(ctx, websocket.MessageText, data) })
	c.close = func() { _ = socket.CloseNow() }
	go c.listen(func() ([]byte, error) {
		_, data, err := socket.Read(ctx)
		return data, err
	}, handle)
	return c, nil
}

func dial(ctx context.Context, address string) (*websocket.Conn, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if strings.HasPrefix(address, "http") {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(address, "/")+"/json/version", nil)
		if err != nil {
			return nil, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		var version struct{ WebSocketDebuggerURL string }
		if err := json.NewDecoder(response.Body).Decode(&version); err != nil {
			return nil, err
		}
		address = version.WebSocketDebuggerURL
	}
	socket, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // Dial closes it
	return socket, err
}
