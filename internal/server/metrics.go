package server

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"porthole"
	"porthole/internal/fault"
)

// buckets are the upper bounds of the times counted, in seconds.
var buckets = [...]float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120}

// A series is a kind of request. Each label is one of our own few words.
type series struct {
	route, tool string
	status      int
	code        fault.Code
}

type histogram struct {
	within  [len(buckets)]int
	count   int
	seconds float64
}

// tallies count requests, for Prometheus. Its client library would slow the start of every command.
type tallies struct {
	sync.Mutex
	requests map[series]int
	times    map[string]histogram // by route
}

func newTallies() *tallies {
	return &tallies{requests: map[series]int{}, times: map[string]histogram{}}
}

func (t *tallies) count(kind series, took time.Duration) {
	t.Lock()
	defer t.Unlock()
	h := t.times[kind.route]
	for i, bound := range buckets {
		if took.Seconds() <= bound {
			h.within[i]++
		}
	}
	h.count, h.seconds = h.count+1, h.seconds+took.Seconds()
	t.times[kind.route] = h
	t.requests[kind]++
}

func (s *server) printMetrics(x *exchange) error {
	var text strings.Builder
	family := func(name, kind, help string, samples ...string) {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
		for _, sample := range samples {
			text.WriteString(name + sample + "\n")
		}
	}
	gauge := func(name, help string, value any) { family(name, "gauge", help, fmt.Sprint(" ", value)) }
	requests, times := s.tallies.samples()
	family("porthole_requests_total", "counter", "Requests answered.", requests...)
	family("porthole_request_duration_seconds", "histogram", "Time taken to answer.", times...)
	gauge("porthole_calls_running", "Calls that hold a slot.", len(s.gate.slots))
	gauge("porthole_calls_waiting", "Calls that wait for a slot.", s.waiting.Load())
	gauge("porthole_tabs", "Open live tabs.", s.browser.Tabs())
	gauge("go_goroutines", "Goroutines that exist.", runtime.NumGoroutine())
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(memory)
	gauge("porthole_memory_bytes", "Memory that Go holds, without Chromium's.", memory[0].Value.Uint64()-memory[1].Value.Uint64())
	family("porthole_build_info", "gauge", "The release.", fmt.Sprintf("{version=%q} 1", porthole.Version))
	x.w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, err := x.w.Write([]byte(text.String()))
	return err
}

func (t *tallies) samples() (requests, times []string) {
	t.Lock()
	defer t.Unlock()
	for kind, n := range t.requests {
		requests = append(requests, fmt.Sprintf(`{route=%q,tool=%q,status="%d",code=%q} %d`, kind.route, kind.tool, kind.status, kind.code, n))
	}
	slices.Sort(requests)
	for _, route := range slices.Sorted(maps.Keys(t.times)) {
		h := t.times[route]
		for i, bound := range buckets {
			times = append(times, fmt.Sprintf(`_bucket{route=%q,le="%v"} %d`, route, bound, h.within[i]))
		}
		times = append(times, fmt.Sprintf(`_bucket{route=%q,le="+Inf"} %d`, route, h.count),
			fmt.Sprintf(`_sum{route=%q} %v`, route, h.seconds), fmt.Sprintf(`_count{route=%q} %d`, route, h.count))
	}
	return requests, times
}
