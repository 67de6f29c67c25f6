package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
)

// A session searches through "porthole mcp", as a model does, and times each whole call.
type session struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	replies *json.Decoder
	times   []time.Duration
}

type object = map[string]any

func newSession(r *rig.Rig) *session {
	s := &session{cmd: r.Command("store", "mcp")}
	s.input, s.replies = data.Must(s.cmd.StdinPipe()), json.NewDecoder(data.Must(s.cmd.StdoutPipe()))
	data.Must(0, s.cmd.Start())
	s.call("initialize", object{"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}})
	s.send(object{"method": "notifications/initialized"})
	return s
}

func (s *session) send(message object) {
	message["jsonrpc"] = "2.0"
	data.Must(0, json.NewEncoder(s.input).Encode(message))
}

func (s *session) call(method string, params object) (text string) {
	s.send(object{"id": len(s.times) + len(method), "method": method, "params": params})
	var reply struct {
		Error  any
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	if data.Must(0, s.replies.Decode(&reply)); reply.Error != nil || reply.Result.IsError {
		log.Fatal(reply)
	}
	for _, part := range reply.Result.Content {
		text += part.Text
	}
	return text
}

var resultURL = regexp.MustCompile(`(?m)^http://[^/]+/(\S*)`)

// search returns the results' paths.
func (s *session) search(query string, count int) (paths []string) {
	started := time.Now()
	text := s.call("tools/call", object{"name": "search", "arguments": object{"query": query, "count": count, "offline": true}})
	s.times = append(s.times, time.Since(started))
	for _, parts := range resultURL.FindAllStringSubmatch(text, -1) {
		paths = append(paths, parts[1])
	}
	return paths
}

func (s *session) close() {
	data.Must(0, s.input.Close())
	data.Must(0, s.cmd.Wait())
	slices.Sort(s.times)
	n, ms := len(s.times), func(d time.Duration) float64 { return d.Seconds() * 1000 }
	fmt.Printf("%d searches: median %.1f ms, p95 %.1f ms; mean CPU %.1f ms\n", n, ms(s.times[n/2]), ms(s.times[n*95/100]), ms(rig.CPU(s.cmd))/float64(n))
}
