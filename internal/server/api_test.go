package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"porthole"
)

func TestSurfacesGiveTheSameText(t *testing.T) {
	r := start(t, func(s *setup) { s.Act = true })
	c := r.connect("/mcp", "")
	r.send("POST /v1/open", "", `{"ref_id":"SITE/tides"}`).is(http.StatusOK, `"ref_id":"turn0view0"`, `"title":"Tides"`, `"lines":[{"n":0`, "/method")
	r.send("POST /v1/click", "", `{"ref_id":"turn0view0","id":1}`).is(http.StatusOK, "gauge")
	for _, call := range [][2]string{
		{"open", `{"ref_id":"turn0view0","query":"when is high water?"}`},
		{"click", `{"ref_id":"turn0view0","id":"1"}`},
		{"find", `{"ref_id":"turn0view0","pattern":"moon"}`},
		{"cite", `{"ref_id":"turn0view0","lines":1}`},
		{"open", `{"ref_id":"turn9view0"}`},
		{"open", `{"url":"SITE/tides"}`},
	} {
		if api, mcp := r.send("POST /v1/"+call[0], "", call[1]).field("text"), c.call(call[0], call[1]).body; api != mcp {
			t.Errorf("%v: the API gave\n%s\nand MCP\n%s", call, api, mcp)
		}
	}
	r.send("POST /v1/search", "", `{"query":"gauge"}`).is(http.StatusOK, `"results":[{"ref_id":"turn2search0"`)
}

func TestErrors(t *testing.T) {
	r := start(t)
	r.send("POST /v1/open", "", `{`).is(http.StatusBadRequest, `"code":"bad_request"`)
	r.send("POST /v1/open", "", ``).is(http.StatusBadRequest, "open needs ref_id")
	r.send("POST /v1/open", "", `{"ref_id":"SITE/tides","offline":true}`).is(http.StatusNotFound, "not_cached")
	r.send("POST /v1/open", "", `{"ref_id":"SITE/gone"}`).is(http.StatusUnprocessableEntity, `"code":"http_status"`, `"status":404`)
	r.send("POST /v1/open", "", `{"ref_id":"`+strings.Repeat("a", maxBody)+`"}`).is(http.StatusRequestEntityTooLarge, "body_too_large")
	r.send("GET /v1/open", "", "").is(http.StatusMethodNotAllowed, "use POST")
	r.send("GET /mcp", "", "").is(http.StatusMethodNotAllowed)
	r.send("POST /mcp", "", `[{"method":"tools/call"}]`).is(http.StatusBadRequest, "one JSON-RPC message")
	r.send("GET /v2", "", "").is(http.StatusNotFound, "/openapi.json")
}

func TestNothingIsTyped(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.html")
	must(0, os.WriteFile(file, []byte(tides), 0o600))
	r := start(t, func(s *setup) { s.Typed, s.AllowPrivate = true, nil })
	for _, target := range []string{file, r.site.URL + "/tides"} {
		ref := must(r.browser.Open(t.Context(), porthole.OpenRequest{Target: target})).Ref
		for _, name := range []string{target, ref} {
			name := must(json.Marshal(name))
			r.send("POST /v1/open", "", fmt.Sprintf(`{"ref_id":%s}`, name)).is(http.StatusForbidden).lacks("Gull")
			r.connect("/sse", "").call("open", fmt.Sprintf(`{"id":%s}`, name)).has("Error fetching").lacks("Gull")
		}
	}
	r.send("POST /v1/search", "", `{"query":"Gull Rock"}`).is(http.StatusOK, "no results")
}

func TestCrawlIsAJob(t *testing.T) {
	r := start(t)
	started := r.send("POST /v1/crawls", "", `{"url":"SITE/tides","scope":"/"}`).is(http.StatusAccepted)
	job := started.header.Get("Location")
	eventually(t, "the crawl", func() bool { return r.send("GET "+job, "", "").field("state") != "running" })
	r.send("GET "+job, "", "").is(http.StatusOK, `"state":"done"`, `"pages":2`)
	r.send("POST /v1/search", "", `{"query":"gauge"}`).is(http.StatusOK, "/method")

	_, release := r.slowPage("/slow/")
	defer release()
	job = r.send("POST /v1/crawls", "", `{"url":"SITE/slow/"}`).header.Get("Location")
	r.send("DELETE "+job, "", "").is(http.StatusOK, `"state":"canceled"`)
	for n := range 16 {
		r.send("POST /v1/crawls", "", fmt.Sprintf(`{"url":"SITE/slow/%d/"}`, n)).is(http.StatusAccepted)
	}
	r.send("POST /v1/crawls", "", `{"url":"SITE/slow/more/"}`).is(http.StatusTooManyRequests, "16 crawls")
}

func TestOpenAPIDescribesEveryCall(t *testing.T) {
	r := start(t)
	var document struct{ Paths map[string]map[string]any }
	must(0, json.Unmarshal([]byte(r.send("GET /openapi.json", "", "").is(http.StatusOK, `"total_lines"`).body), &document))
	for _, name := range strings.Fields("search open click find cite act ask responses crawls") {
		if document.Paths["/v1/"+name]["post"] == nil {
			t.Errorf("%s is not described", name)
		}
	}
}
