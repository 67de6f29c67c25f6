// Controls counts how often the first window of porthole do shows the control that a command wants.
//
//	go run ./agent/controls DATA_FOLDER [PAGE...]
//
// Given pages, it lists a sample of their controls instead, to write commands for.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"porthole"
	"porthole/bench/internal/data"
	"porthole/internal/tokens"
)

// Each line has a page of data/web, the start of the wanted control's name, and a command.
//
//go:embed commands.tsv
var commands string

func main() {
	ctx, home := context.Background(), data.Must(os.MkdirTemp("", "porthole-bench"))
	defer os.RemoveAll(home)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, ok := strings.CutPrefix(r.URL.Path, "/saved-page-"); ok {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = w.Write(data.HTML(filepath.Join(os.Args[1], "web"), id))
		}
	}))
	defer site.Close()
	b := data.Must(porthole.New(porthole.Options{Home: home, Typed: true, Rate: porthole.Unpaced, AllowedDomains: []string{"127.0.0.1"}}))
	defer b.Close()
	refs := map[string]string{}
	controls := func(page string) []porthole.Control {
		if refs[page] == "" {
			refs[page] = data.Must(b.Open(ctx, porthole.OpenRequest{Target: site.URL + "/saved-page-" + page, Live: true})).Ref
		}
		return data.Must(b.Controls(ctx, refs[page]))
	}
	for _, page := range os.Args[2:] {
		all := controls(page)
		fmt.Printf("\n%s (%d):", page, len(all))
		for i := 0; i < len(all); i += 1 + len(all)/28 {
			fmt.Printf(" %.1s:%.40s |", all[i].Role, all[i].Name)
		}
	}
	found, total, most := 0, 0, 0
	for line := range strings.Lines(commands) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		all := controls(row[0])
		text := data.Must(b.Focus(ctx, porthole.FocusRequest{Ref: refs[row[0]], Task: row[2]})).Text
		if total, most = total+1, max(most, tokens.Count(text)); slices.ContainsFunc(all, func(c porthole.Control) bool {
			return strings.HasPrefix(c.Name, row[1]) && strings.Contains(text, fmt.Sprintf("](%d)", c.ID))
		}) {
			found++
		} else {
			fmt.Print("missed: ", line)
		}
	}
	fmt.Printf("%d of %d in the first window, which had at most %d tokens\n", found, total, most)
}
