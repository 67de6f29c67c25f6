package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"porthole/bench/internal/data"
)

// A result is how a process bore a load.
type result struct {
	times     []time.Duration // sorted
	wall, cpu time.Duration
}

func (r result) rate() float64          { return float64(len(r.times)) / r.wall.Seconds() }
func (r result) cpuEach() time.Duration { return r.cpu / time.Duration(len(r.times)) }

func (r result) String() string {
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	return fmt.Sprintf("%.1f a second, p50 %.1f ms, p99 %.1f ms, %.2f ms of CPU each",
		r.rate(), ms(r.times[len(r.times)/2]), ms(r.times[len(r.times)*99/100]), ms(r.cpuEach()))
}

// load has each client make one call after another, numbered from 0, until more says no.
func load(pid, clients int, more func(n int) bool, client func() (call func(n int))) (r result) {
	var next atomic.Int64
	var all sync.WaitGroup
	times := make([][]time.Duration, clients)
	began, before := time.Now(), cpuOf(pid)
	for i := range clients {
		all.Go(func() {
			for call := client(); ; {
				n, asked := int(next.Add(1)-1), time.Now()
				if !more(n) {
					return
				}
				call(n)
				times[i] = append(times[i], time.Since(asked))
			}
		})
	}
	all.Wait()
	r = result{slices.Concat(times...), time.Since(began), cpuOf(pid) - before}
	slices.Sort(r.times)
	return r
}

func during(length time.Duration) func(int) bool {
	end := time.Now().Add(length)
	return func(int) bool { return time.Now().Before(end) }
}

type arguments = map[string]any

// A connection is leaner than http.Client, which would take much of the cores from the server.
type connection struct {
	*server
	conn    net.Conn
	replies *bufio.Reader
}

func (s *server) connect() connection {
	conn := data.Must(net.Dial("tcp", strings.TrimPrefix(s.url, "http://")))
	return connection{s, conn, bufio.NewReaderSize(conn, 32<<10)}
}

// post ends the program unless the call succeeds. It decodes the reply only if given where to.
func (c connection) post(tool string, a arguments, into any) {
	body := data.Must(json.Marshal(a))
	data.Must(fmt.Fprintf(c.conn, "POST /v1/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", tool, c.key, len(body), body))
	reply, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		log.Fatal(err)
	}
	if reply.StatusCode != http.StatusOK {
		log.Fatalf("%s %s: %s", tool, body, data.Must(io.ReadAll(reply.Body)))
	} else if into != nil {
		data.Must(0, json.NewDecoder(reply.Body).Decode(into))
	}
	reply.Body.Close() // which reads it to its end
}
