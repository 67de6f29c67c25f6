package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"golang.org/x/net/proxy"
)

// tunnel answers a CONNECT, which carries https and WebSockets.
func (g *Gate) tunnel(w http.ResponseWriter, r *http.Request, t target, grant string) error {
	far, addr, err := g.client.connect(r.Context(), t, grant)
	if err != nil {
		return err
	}
	defer far.Close()
	g.note(r.Context(), t, addr, nil)
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer near.Close()
	defer context.AfterFunc(r.Context(), func() { _ = far.Close() })()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n") // either end may hang up at any time
	go func() {
		_, _ = io.Copy(far, buffered)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
	return nil
}

// connect opens a guarded connection to t.
func (c *Client) connect(ctx context.Context, t target, grant string) (net.Conn, netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	transport, via, addr, err := c.route(ctx, t, grant)
	if err != nil {
		return nil, addr, err
	}
	address := net.JoinHostPort(t.hostname, t.port)
	if via != nil {
		conn, err := connectVia(ctx, via, address)
		return conn, addr, err
	}
	conn, err := transport.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, addr, err
	}
	return conn, addrOf(conn.RemoteAddr().String()), nil
}

// connectVia goes through the proxy that the environment names.
func connectVia(ctx context.Context, via *url.URL, address string) (conn net.Conn, err error) {
	switch via.Scheme {
	case "http":
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
	case "https":
		conn, err = new(tls.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
	default:
		socks, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %d", response.StatusCode)
	}
	if err != nil {
		_ = conn.Close()
	}
	return conn, err
}
