package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/bench/internal/data"
)

// uncached opens every fifth page of the library once, through each server's MCP tool.
func uncached(s *server, site string) {
	const step, atOnce = 5, 4
	ctx, pages := context.Background(), libraryPages()
	measure := func(transport mcp.Transport, cmd *exec.Cmd, tool, argument string) result {
		session := data.Must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
		defer session.Close()
		open := func(page string) {
			reply := data.Must(session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments{argument: site + page}}))
			if reply.IsError {
				log.Fatalf("%s %s: %s", tool, page, data.Must(reply.Content[0].MarshalJSON()))
			}
		}
		open("tutorial/index.html") // neither pays for its start
		return load(cmd.Process.Pid, atOnce, func(n int) bool { return n*step < len(pages) },
			func() func(int) { return func(n int) { open(pages[n*step]) } })
	}
	ours := measure(&mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: s}}, s.Cmd, "open", "ref_id")
	fmt.Printf("porthole, %d pages: %v\n", len(ours.times), ours)
	cmd := exec.Command(*peer, "--allow-private-ips")
	cmd.Env = []string{"PATH=/nowhere"} // with Node on it, the peer starts a process for each page
	theirs := measure(&mcp.CommandTransport{Command: cmd}, cmd, "fetch", "url")
	fmt.Printf("mcp-server-fetch: %v\n%.1fx as many a second, for 1/%.1f of the CPU\n",
		theirs, ours.rate()/theirs.rate(), theirs.cpuEach().Seconds()/ours.cpuEach().Seconds())
}

// RoundTrip sends a request with the key.
func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+s.key)
	return http.DefaultTransport.RoundTrip(r)
}
