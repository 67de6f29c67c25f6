package server

import (
	"strings"
	"testing"
)

func TestWhatVLLMNeeds(t *testing.T) {
	r := start(t)
	c := r.connect("/sse", "")
	var names []string
	for tool, err := range c.Tools(t.Context(), nil) {
		names = append(names, must(tool, err).Name)
	}
	if got := c.InitializeResult(); got.ServerInfo.Name != "browser" || !strings.HasSuffix(got.Instructions, "sources=web") || strings.Join(names, " ") != "find open search" {
		t.Errorf("got %+v with %v", got, names)
	}
	c.call("open", `{"id":"SITE/tides","source":null,"unknown":1}`).has("[0] Tides (")
	r.connect("/sse", "").call("find", `{"pattern":"moon"}`).has("No pages to access!")
	c.call("cleanup_session", "{}")
	c.call("open", "{}").has("No pages to access!")
}
