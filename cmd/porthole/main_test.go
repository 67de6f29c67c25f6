package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole/internal/tokens"
)

// With this variable set, the test binary is the porthole command.
const asCommand = "PORTHOLE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// confine gives a test its own store, and keeps it to this machine.
func confine(t *testing.T) {
	t.Setenv("PORTHOLE_HOME", t.TempDir())
	t.Setenv("PORTHOLE_ALLOWED_DOMAINS", "127.0.0.1")
	t.Setenv("PORTHOLE_RATE", "0")
	t.Setenv("PORTHOLE_DATABASE_URL", "")
	t.Setenv(asCommand, "1")
}

// wantRun runs the command and returns its output, which must hold want.
func wantRun(t *testing.T, code int, want string, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	got := run(t.Context(), args, &stdout, &stderr)
	output := stdout.String()
	if code != 0 {
		output = stderr.String()
	}
	if got != code || !strings.Contains(output, want) || strings.Contains(output, "\x1b") {
		t.Errorf("%q exited %d, want %d with %q:\n%s%s", args, got, code, want, &stdout, &stderr)
	}
	return stdout.String()
}

func ferrySite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<h1>Page %s</h1><p>The ferry leaves at nine. <a href="/fares">Fares</a></p>`, r.URL.Path)
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func TestTheReadmesFirstCommand(t *testing.T) {
	confine(t)
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	spec := filepath.Join(strings.TrimSpace(string(root)), "doc", "go_spec.html")
	wantRun(t, 0, "Slice, map, and function types are not comparable.", "open", spec, "--for", "are slices comparable?")
}

func TestCommands(t *testing.T) {
	confine(t)
	url := ferrySite(t)
	wantRun(t, 0, "L1: The ferry leaves at nine. [Fares](1)", "open", url, "--query", "ferry")
	wantRun(t, 0, "turn1view0 Page /fares", "click", "turn0view0", "1")
	wantRun(t, 0, "turn0view0", "back", "turn1view0")
	wantRun(t, 0, "-- 1 match", "find", "turn0view0", "FERRY")
	wantRun(t, 0, "> The ferry leaves at nine. Fares", "cite", "turn0view0", "1")
	wantRun(t, 0, `"links":[{"id":1,"url":"`+url+`/fares"}]`, "open", "turn0view0", "--json")
	wantRun(t, 0, "2 pages", "cache")
	wantRun(t, 0, "removed 1 page", "cache", "clear", url+"/fares")
	wantRun(t, 0, "porthole", "completion", "bash")
	wantRun(t, exitFailed, "error not_cached: ", "open", url+"/fares", "--offline")
	wantRun(t, exitFailed, "error domain_blocked: ", "open", url, "--allowed-domains", "example.org")
	wantRun(t, exitFailed, "error not_found: there is no file", "open", "missing.html")
	for _, args := range [][]string{{"open"}, {"open", url, "--size", "huge"}, {"click", "turn0view0", "x"}, {"fly"}, {"read", url, "--offline", "--fresh"}} {
		wantRun(t, exitUsage, "--help", args...)
	}
}

func TestReadTakesManyFilesAndNeedsNoStore(t *testing.T) {
	confine(t)
	args, want := []string{"read"}, ""
	for i := range 30 {
		file := filepath.Join(t.TempDir(), "page.html")
		if err := os.WriteFile(file, fmt.Appendf(nil, "<p>Page %d.", i), 0o600); err != nil {
			t.Fatal(err)
		}
		args, want = append(args, file), want+fmt.Sprintf("==> %s <==\nPage %d.\n\n", file, i)
	}
	wantRun(t, 0, want, args...)
	if got := wantRun(t, exitFailed, "missing.html", append([]string{"read", "missing.html"}, args[1:]...)...); got != want {
		t.Errorf("after a missing file came:\n%s", got)
	}
	if made, _ := os.ReadDir(os.Getenv("PORTHOLE_HOME")); len(made) > 0 {
		t.Errorf("reading files made %v", made)
	}
}

func TestMCPGivesTheSameTextAsTheCommand(t *testing.T) {
	confine(t)
	t.Setenv("PORTHOLE_ALLOW_PRIVATE", "127.0.0.1")
	url := ferrySite(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(os.Args[0], "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	cost := 0
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Fatalf("%+v, %v", tool, err)
		}
		if definition, _ := json.Marshal(tool); tool.Name != "search" {
			cost += tokens.Count(string(definition))
		}
	}
	if cost == 0 || cost > 700 {
		t.Errorf("the reading tools take %d tokens", cost)
	}
	call := func(name, arguments string) (string, bool) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err != nil || len(result.Content) != 1 || result.StructuredContent != nil {
			t.Fatalf("%+v, %v", result, err)
		}
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}
	call("open", `{"ref_id": "`+url+`"}`)
	text, _ := call("open", `{"ref_id": "turn0view0", "query": "ferry", "part": "1", "size": null}`)
	wantRun(t, 0, text+"\n", "open", "turn0view0", "--for", "ferry")
	text, _ = call("cite", `{"ref_id": "turn0view0", "lines": 1}`)
	wantRun(t, 0, text+"\n", "cite", "turn0view0", "1")
	for arguments, want := range map[string]string{
		`{"ref_id": "/etc/hosts"}`: "error file_refused: ", `{"url": "x"}`: `no argument "url"`, `{}`: "needs ref_id", `{"ref_id": "x", "part": "two"}`: "part has the wrong type",
	} {
		if text, failed := call("open", arguments); !failed || !strings.Contains(text, want) {
			t.Errorf("%s gave %q", arguments, text)
		}
	}
}
