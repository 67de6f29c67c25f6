//go:build unix

// Read prints the reading benchmarks as Markdown. Start it with run.sh, which installs the peers.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"porthole"
	"porthole/bench/internal/data"
)

var (
	sets  = flag.String("data", "", "the folder of the data sets")
	cache = flag.String("cache", "", "the folder that the peers are installed in")
	only  = flag.String("table", "", "print one table: text, tokens or speed")
	most  = flag.Int("most", 0, "take an even sample of at most this many pages or questions of each set")
	redo  = flag.Bool("redo", false, "run the gpt-oss browser again, though its results are kept")
)

func main() {
	flag.Parse()
	tables := map[string]func(){"text": textTable, "tokens": tokensTable, "speed": speedTables}
	names := []string{"text", "tokens", "speed"}
	if *only != "" {
		names = []string{*only}
	}
	for _, name := range names {
		if tables[name] == nil {
			log.Fatalf("there is no table %q: ask for text, tokens or speed", name)
		}
		started := time.Now()
		tables[name]()
		log.Printf("%s took %v", name, time.Since(started).Round(time.Second))
	}
}

// sample takes at most limit items, evenly; 0 takes all.
func sample[T any](items []T, limit int) (taken []T) {
	if limit <= 0 {
		return items
	}
	for i := 0; i < len(items); i += (len(items) + limit - 1) / limit {
		taken = append(taken, items[i])
	}
	return taken
}

func header(title string, columns ...string) {
	fmt.Printf("## %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func note(format string, args ...any) { fmt.Printf("\n"+format+"\n\n", args...) }

// python runs a script of this folder where the peers are installed.
func python(script string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(*cache, "venv", "bin", "python"), append([]string{filepath.Join("read", script)}, args...)...)
}

// serve serves a set's pages on loopback, as /ID.html.
func serve(set string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, ok := strings.CutSuffix(filepath.Base(r.URL.Path), ".html")
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write(data.HTML(set, id))
	}))
}

// newBrowser returns a Browser that reaches loopback and nothing else.
func newBrowser(home string) *porthole.Browser {
	settings := map[string]string{
		"PORTHOLE_HOME": home, "PORTHOLE_RATE": "0", "PORTHOLE_JS": "never",
		"PORTHOLE_ALLOW_PRIVATE": "127.0.0.1", "PORTHOLE_ALLOWED_DOMAINS": "127.0.0.1",
	}
	return data.Must(porthole.New(data.Must(porthole.OptionsFrom(func(name string) string { return settings[name] }))))
}

func writeFile(path string, content []byte) string {
	return data.Must(path, os.WriteFile(path, content, 0o600))
}
