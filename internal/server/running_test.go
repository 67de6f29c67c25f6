package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"porthole"
)

func TestEachKeyHasItsRate(t *testing.T) {
	r := start(t)
	slow, other := r.key(porthole.Key{Name: "slow", Rate: 0.01}), r.key(porthole.Key{Name: "other"})
	viaMCP, viaSSE := r.connect("/mcp", slow), r.connect("/sse", slow)
	const search = `{"query":"tides"}`
	r.send("POST /v1/search", slow, search).is(http.StatusOK)
	if wait := r.send("POST /v1/search", slow, search).is(http.StatusTooManyRequests, "rate_limited").header.Get("Retry-After"); len(wait) < 2 {
		t.Errorf("Retry-After is %q, not about 100", wait)
	}
	viaMCP.call("search", search).has("Too Many Requests")
	viaSSE.call("search", search).has("error rate_limited")
	r.send("POST /v1/search", other, search).is(http.StatusOK)
}

func TestOverloadIsRefused(t *testing.T) {
	r := start(t, func(s *setup) { s.Concurrency = 2 })
	greedy, other := r.key(porthole.Key{Name: "greedy"}), r.key(porthole.Key{Name: "other"})
	_, release := r.slowPage("/slow")
	const taken = 1 + queuePerSlot // its share is one slot
	answers := make(chan answer)
	for range taken + 1 {
		go func() { answers <- r.send("POST /v1/open", greedy, `{"ref_id":"SITE/slow"}`) }()
	}
	if (<-answers).is(http.StatusTooManyRequests, "overloaded").header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	r.send("POST /v1/open", other, `{"ref_id":"SITE/tides"}`).is(http.StatusOK)
	r.send("GET /metrics", other, "").has("porthole_calls_running 1\n", "porthole_calls_waiting 4\n")
	release()
	for range taken {
		(<-answers).is(http.StatusOK)
	}
}

func TestDrain(t *testing.T) {
	r := start(t)
	asked, release := r.slowPage("/slow/")
	c, answers := r.connect("/sse", ""), make(chan answer)
	go func() { answers <- r.send("POST /v1/open", "", `{"ref_id":"SITE/slow/a"}`) }()
	go func() { answers <- c.call("open", `{"id":"SITE/slow/b"}`) }()
	<-asked
	<-asked
	go r.stop()
	eventually(t, "the drain", func() bool { return r.send("GET /readyz", "", "").status == http.StatusServiceUnavailable })
	r.send("POST /v1/open", "", `{"ref_id":"SITE/tides"}`).is(http.StatusServiceUnavailable, "stopping")
	r.send("GET /healthz", "", "").is(http.StatusOK)
	release()
	(<-answers).has("Gull Rock")
	(<-answers).has("Gull Rock")
}

func TestDrainEnds(t *testing.T) {
	r := start(t, func(s *setup) { s.Drain = time.Millisecond })
	asked, _ := r.slowPage("/slow")
	go func() {
		<-asked
		r.stop()
	}()
	r.send("POST /v1/open", "", `{"ref_id":"SITE/slow"}`).is(http.StatusServiceUnavailable, "stopping")
}

func TestLogsAndMetricsHoldNothingOfACall(t *testing.T) {
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	r := start(t)
	key := r.key(porthole.Key{Name: "a"})
	r.pages.HandleFunc("/traced", func(w http.ResponseWriter, request *http.Request) {
		if sent := fmt.Sprint(request.Header); strings.Contains(sent, trace[3:35]) || strings.Contains(sent, key) {
			t.Errorf("the site was sent %s", sent)
		}
		fmt.Fprint(w, "hush, said the page")
	})
	r.send("POST /v1/open?hush", key, `{"ref_id":"SITE/traced?hush","query":"hush"}`, "Traceparent", trace).is(http.StatusOK)
	r.send("POST /v1/open", key, `{"ref_id":"SITE/hush"}`, "Traceparent", "hush").is(http.StatusUnprocessableEntity)
	r.send("HUSH /hush", "ph_hush", "", "Host", "hush")
	r.send("GET /v1/crawls/hush", key, "")
	for _, path := range []string{"/mcp", "/sse"} {
		r.connect(path, key).call("hush", "{}")
		r.connect(path, key).call("search", `{"query":"hush"}`)
	}
	r.send("GET /metrics", key, "").is(http.StatusOK,
		`porthole_requests_total{route="POST /v1/open",tool="",status="422",code="http_status"} 1`,
		`porthole_requests_total{route="CALL /sse",tool="search",status="200",code=""} 1`,
		`porthole_request_duration_seconds_bucket{route="POST /v1/open",le="+Inf"} 2`,
	).lacks("hush", "HUSH", key)
	answer{t: t, body: r.stop()}.has(`"traceparent":"`+trace, `"key_id":"key_`, `"tool":"search"`).lacks("hush", "HUSH", key, "sessionid")
}
