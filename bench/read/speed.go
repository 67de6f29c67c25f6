//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/html"

	"porthole"
	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
	"porthole/internal/extract"
	"porthole/internal/rank"
	"porthole/internal/tokens"
)

const (
	store = "store"
	// otherQuery readies a page for queries without leaving anything that a timed one could reuse.
	otherQuery = "what is this page about?"
)

func speedTables() {
	r := rig.New()
	defer r.Close()
	web := filepath.Join(*sets, "web")
	latencyTable(r, web)
	truths := data.Rows[data.Truth](web, "truth")
	filesTable(r, web, sample(truths, *most))
	memoryTable(r, web, truths)
}

// A stopwatch keeps the times of named calls, in the order of their first use.
type stopwatch struct {
	names []string
	times map[string][]time.Duration
}

func (s *stopwatch) time(name string, call func()) {
	started := time.Now()
	call()
	if s.times[name] = append(s.times[name], time.Since(started)); len(s.times[name]) == 1 {
		s.names = append(s.names, name)
	}
}

func latencyTable(r *rig.Rig, web string) {
	ctx, s := context.Background(), stopwatch{times: map[string][]time.Duration{}}
	site, b := serve(web), newBrowser(filepath.Join(r.Folder, store))
	defer site.Close()
	defer b.Close()
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	session := data.Must(client.Connect(ctx, &mcp.CommandTransport{Command: r.Command(store, "mcp")}, nil))
	defer session.Close()
	open := func(request porthole.OpenRequest) *porthole.Window { return data.Must(b.Open(ctx, request)) }
	call := func(request porthole.OpenRequest) {
		if result := data.Must(session.CallTool(ctx, &mcp.CallToolParams{Name: "open", Arguments: request})); result.IsError {
			log.Fatal(result.Content[0])
		}
	}
	questions := sample(data.Rows[data.Question](web, "questions"), *most)
	for _, q := range questions {
		p := data.Must(extract.Page(ctx, data.Source(web, q.Page)))
		index := rank.NewIndex(p)
		index.Rank(otherQuery)
		s.time("Ranking a page, the first time", func() { rank.NewIndex(p).Rank(q.Question) })
		s.time("Ranking a page, after that", func() { index.Rank(q.Question) })

		address := site.URL + "/" + q.Page + ".html"
		ref := open(porthole.OpenRequest{Target: address, Query: otherQuery}).Ref
		s.time("A window in process, from a line", func() { open(porthole.OpenRequest{Target: ref, Line: p.Main / 2}) })
		s.time("A window in process, with a query", func() { open(porthole.OpenRequest{Target: ref, Query: q.Question}) })

		call(porthole.OpenRequest{Target: ref, Query: otherQuery})
		s.time("`open` over MCP, with a query", func() { call(porthole.OpenRequest{Target: ref, Query: q.Question}) })

		s.time("`porthole --version`", func() { rig.Run(r.Command(store, "--version")) })
		s.time("`porthole open`, cached", func() { rig.Run(r.Command(store, "open", address)) })
		s.time("`porthole open --for`, cached", func() { rig.Run(r.Command(store, "open", address, "--for", q.Question)) })
	}
	header("Latency", "Call", "Median ms", "95th percentile")
	for _, name := range s.names {
		times := slices.Sorted(slices.Values(s.times[name]))
		row(name, fmt.Sprintf("%.2f", 1000*times[len(times)/2].Seconds()), fmt.Sprintf("%.2f", 1000*times[len(times)*95/100].Seconds()))
	}
	tools := slices.DeleteFunc(data.Must(session.ListTools(ctx, nil)).Tools, func(t *mcp.Tool) bool { return t.Name == "search" })
	note("Wall time, once for each of %d questions of web, on its page. In process and over MCP the page has had one other query. "+
		"The %d reading tools' definitions take %d tokens as JSON.", len(questions), len(tools), tokens.Count(string(data.Must(json.Marshal(tools)))))
}

func filesTable(r *rig.Rig, web string, truths []data.Truth) {
	var files []string
	for _, truth := range truths {
		source := data.Source(web, truth.ID)
		if _, err := extract.Page(context.Background(), source); err == nil {
			files = append(files, writeFile(filepath.Join(r.Folder, truth.ID+".html"), source.Body))
		}
	}
	header("Many files", "Cores", "Seconds", "Pages a second", "Peak MB")
	for _, cores := range []int{1, runtime.NumCPU()} {
		cmd := r.Command(store, append([]string{"read"}, files...)...)
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", cores))
		_, took := rig.Run(cmd)
		row(fmt.Sprint(cores), fmt.Sprintf("%.2f", took.Wall.Seconds()), fmt.Sprintf("%.0f", float64(len(files))/took.Wall.Seconds()), fmt.Sprint(took.PeakMB))
	}
	note("One `porthole read` of %d files of web, start included.", len(files))
}

func memoryTable(r *rig.Rig, web string, truths []data.Truth) {
	peak := func(args ...string) float64 {
		measured := r.Command("memory", args...)
		cmd := python("peak.py", measured.Args...)
		cmd.Env = measured.Env
		output, _ := rig.Run(cmd)
		return data.Must(strconv.ParseFloat(output, 64))
	}
	header("Peak memory", "Page", "`read`", "`open --for`")
	for _, size := range []int{1e6, 10e6} {
		page := joinedPage(web, truths, size)
		file := writeFile(filepath.Join(r.Folder, fmt.Sprint(size, ".html")), page)
		cell := func(bytes float64) string { return fmt.Sprintf("%.0f MB, %.1fx", bytes/1e6, bytes/float64(len(page))) }
		row(fmt.Sprintf("%.1f MB", float64(len(page))/1e6), cell(peak("read", file)), cell(peak("open", file, "--for", otherQuery)))
	}
	note("Resident memory of the whole process, of which `porthole --version` takes %.0f MB. Each page joins the bodies of pages of web.", peak("--version")/1e6)
}

// joinedPage joins real pages' bodies up to a size. Each is written out from its tree, so that it closes what it opens.
func joinedPage(web string, truths []data.Truth, size int) []byte {
	page := []byte(`<!doctype html><meta charset="utf-8"><title>Many pages</title>`)
	for _, truth := range truths {
		tree, err := html.Parse(bytes.NewReader(newDocument(web, truth.ID).decoded))
		if err != nil {
			continue
		}
		var body bytes.Buffer
		for node := range tree.Descendants() {
			if node.Parent.Data == "body" {
				data.Must(0, html.Render(&body, node))
			}
		}
		if len(page)+body.Len() <= size {
			page = append(page, body.Bytes()...)
		}
		if len(page) > size*99/100 {
			break
		}
	}
	return page
}
