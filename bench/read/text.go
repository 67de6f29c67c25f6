//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/markusmobius/go-trafilatura"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"porthole/bench/internal/data"
	"porthole/internal/extract"
	"porthole/internal/page"
)

const (
	// turnPages is how many pages an extractor takes before the next has them, so that all meet the same noise.
	turnPages = 25
	parseOnly = "x/net/html, parse alone"
)

// A document is a page as Porthole gets it, and decoded for the peers.
type document struct {
	extract.Source
	decoded []byte
}

func newDocument(set, id string) document {
	d := document{Source: data.Source(set, id)}
	if d.decoded = d.Body; !utf8.Valid(d.Body) {
		encoding, _, _ := charset.DetermineEncoding(d.Body, d.ContentType)
		d.decoded = data.Must(encoding.NewDecoder().Bytes(d.Body))
	}
	return d
}

// A turn is the main text of each page, "" where none was found, and the CPU time of them all.
type turn struct {
	Texts   []string
	Seconds float64
}

type extractor struct {
	name string
	run  func([]document) turn
}

func textTable() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	extractors := []extractor{
		{"Porthole", inProcess(withPorthole)},
		{"go-readability", inProcess(onTree(withReadability))},
		{"go-trafilatura", inProcess(onTree(withTrafilatura))},
		{"trafilatura", inWorker(python("with_python.py", "trafilatura"))},
		{"resiliparse", inWorker(python("with_python.py", "resiliparse"))},
		{"mdream", inWorker(exec.Command("node", filepath.Join("read", "with_mdream.mjs"), *cache))},
		{parseOnly, inProcess(onTree(func(*html.Node, *url.URL) string { return "" }))},
	}
	web, webPages := compete(extractors, "web")
	world, worldPages := compete(extractors, "world")
	header("Main text", "Extractor", "F1, web", "F1, world", "No text", "CPU ms a page, web", "CPU ms a page, world", "CPU against Porthole, web")
	for i, e := range extractors {
		quality := []string{fmt.Sprintf("%.3f", web[i].F1()), fmt.Sprintf("%.3f", world[i].F1()), fmt.Sprint(web[i].empty + world[i].empty)}
		if e.name == parseOnly {
			clear(quality)
		}
		row(e.name, quality[0], quality[1], quality[2], fmt.Sprintf("%.2f", 1000*web[i].seconds/float64(webPages)),
			fmt.Sprintf("%.2f", 1000*world[i].seconds/float64(worldPages)), fmt.Sprintf("%.2fx", web[i].seconds/web[0].seconds))
	}
	note("%d pages of web and %d of world, in memory, on one thread, in turns of %d pages. The peers get them already decoded. "+
		"Porthole's F1 is no held-out figure on pages that its model was fitted on.", webPages, worldPages, turnPages)
}

type standing struct {
	data.Score
	seconds float64
	empty   int
}

func compete(extractors []extractor, name string) (standings []standing, pages int) {
	set := filepath.Join(*sets, name)
	truths := sample(data.Rows[data.Truth](set, "truth"), *most)
	standings = make([]standing, len(extractors))
	for batch := range slices.Chunk(truths, turnPages) {
		var documents []document
		for _, truth := range batch {
			documents = append(documents, newDocument(set, truth.ID))
		}
		for i, e := range extractors {
			if pages == 0 {
				e.run(documents) // loads models and warms compilers
			}
			result := e.run(documents)
			standings[i].seconds += result.Seconds
			for j, text := range result.Texts {
				standings[i].Add(batch[j], text)
				if strings.TrimSpace(text) == "" {
					standings[i].empty++
				}
			}
		}
		pages += len(batch)
	}
	return standings, pages
}

func inProcess(mainText func(document) string) func([]document) turn {
	return func(documents []document) (t turn) {
		before := processorTime()
		for _, d := range documents {
			t.Texts = append(t.Texts, mainText(d))
		}
		t.Seconds = (processorTime() - before).Seconds()
		return t
	}
}

// processorTime is the whole process's, so that it counts garbage collection.
func processorTime() time.Duration {
	var usage syscall.Rusage
	data.Must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// inWorker starts a program that answers each line, a JSON list of pages, with a turn that it timed
// itself. It ends with its input, when this program does.
func inWorker(cmd *exec.Cmd) func([]document) turn {
	requests, replies := json.NewEncoder(data.Must(cmd.StdinPipe())), json.NewDecoder(data.Must(cmd.StdoutPipe()))
	requests.SetEscapeHTML(false)
	cmd.Stderr = os.Stderr
	data.Must(0, cmd.Start())
	return func(documents []document) (t turn) {
		var pages []string
		for _, d := range documents {
			pages = append(pages, string(d.decoded))
		}
		data.Must(0, requests.Encode(pages))
		data.Must(0, replies.Decode(&t))
		return t
	}
}

func withPorthole(d document) string {
	p, err := extract.Page(context.Background(), d.Source)
	if err != nil {
		return ""
	}
	return page.Text(p.Lines[:p.Main])
}

// onTree hands a Go peer the tree, which spares it its own slow guess at the encoding.
func onTree(mainText func(*html.Node, *url.URL) string) func(document) string {
	return func(d document) string {
		tree, err := html.Parse(bytes.NewReader(d.decoded))
		if err != nil {
			return ""
		}
		return mainText(tree, data.Must(url.Parse(d.URL)))
	}
}

func withReadability(tree *html.Node, address *url.URL) string {
	parser := readability.NewParser()
	article, err := parser.ParseAndMutate(tree, address)
	var text strings.Builder
	if err != nil || article.RenderText(&text) != nil {
		return ""
	}
	return text.String()
}

func withTrafilatura(tree *html.Node, address *url.URL) string {
	result, err := trafilatura.ExtractDocument(tree, trafilatura.Options{OriginalURL: address, EnableFallback: true, ExcludeComments: true})
	if err != nil {
		return ""
	}
	return result.ContentText
}
