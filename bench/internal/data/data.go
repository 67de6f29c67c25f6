// Package data reads the public data sets that Porthole is fitted and measured on.
package data

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"log"
	"os"
	"path/filepath"

	"porthole/internal/extract"
)

// A Question is asked of one page. Any of its Answers is evidence enough.
type Question struct {
	Page     string   `json:"page"`
	Question string   `json:"question"`
	Answers  []string `json:"answers"`
}

// Truth is what a page's main text is: the whole of it, or snippets that are and are not in it.
type Truth struct {
	ID      string   `json:"id"`
	URL     string   `json:"url"`
	Type    string   `json:"type"`
	Author  string   `json:"author"`
	Date    string   `json:"publish_date"`
	Main    string   `json:"main_content"`
	With    []string `json:"with"`
	Without []string `json:"without"`
}

// Must ends the program on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func gunzip(path string) []byte {
	return Must(io.ReadAll(Must(gzip.NewReader(bytes.NewReader(Must(os.ReadFile(path)))))))
}

// Rows reads a gzipped file of JSON lines.
func Rows[T any](set, name string) []T {
	return Decode[T](gunzip(filepath.Join(set, name+".jsonl.gz")))
}

// Decode reads JSON lines.
func Decode[T any](lines []byte) []T {
	var rows []T
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var row T
		if err := decoder.Decode(&row); err != nil {
			log.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// HTML returns a page of a set.
func HTML(set, id string) []byte { return gunzip(filepath.Join(set, "html", id+".html.gz")) }

// Source returns a page of a set as if it had been served from loopback.
func Source(set, id string) extract.Source {
	return extract.Source{URL: "http://127.0.0.1:40000/" + id + ".html", ContentType: "text/html", Body: HTML(set, id)}
}
