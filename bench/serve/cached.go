package main

import (
	"cmp"
	"fmt"
	"time"
)

const clients = 16

type window struct {
	Ref   string `json:"ref_id"`
	Lines int    `json:"total_lines"`
}

// cached asks for windows of the questions' pages, each open already.
func cached(s *server, site string) {
	asked, c := questions(), s.connect()
	opened := make([]window, len(asked))
	for i, q := range asked {
		c.post("open", arguments{"ref_id": site + q.page, "query": q.text}, &opened[i])
	}
	for _, kind := range []struct {
		name string
		call func(page, round int) arguments
	}{
		{"a page's top, by URL", func(page, _ int) arguments { return arguments{"ref_id": site + asked[page].page} }},
		{"any line, by reference", func(page, round int) arguments {
			return arguments{"ref_id": opened[page].Ref, "lineno": round * 37 % opened[page].Lines}
		}},
		{"a query asked before", func(page, _ int) arguments {
			return arguments{"ref_id": site + asked[page].page, "query": asked[page].text}
		}},
		{"a new query", func(page, round int) arguments {
			return arguments{"ref_id": opened[page].Ref, "query": fmt.Sprint(asked[page].text, " ", round)}
		}},
	} {
		fmt.Printf("%s: %v\n", kind.name, load(s.Process.Pid, clients, during(cmp.Or(*length, 10*time.Second)), func() func(int) {
			c := s.connect()
			return func(n int) { c.post("open", kind.call(n%len(asked), n/len(asked)), nil) }
		}))
	}
}

// memory mixes windows of the whole library with finds, searches and pages never seen before.
func memory(s *server, site string) {
	const samples = 10
	asked, pages, total := questions(), libraryPages(), 0
	for sample := range samples {
		r := load(s.Process.Pid, clients, during(cmp.Or(*length, 5*time.Minute)/samples), func() func(int) {
			c := s.connect()
			return func(n int) {
				n += total
				page, query := site+pages[n/100%len(pages)], asked[n%len(asked)].text
				switch {
				case n%100 == 0:
					c.post("open", arguments{"ref_id": fmt.Sprint(page, "?copy=", n)}, nil)
				case n%100 == 1:
					c.post("search", arguments{"query": query}, nil)
				case n%10 == 2:
					c.post("find", arguments{"ref_id": page, "pattern": "return"}, nil)
				case n%2 == 0:
					c.post("open", arguments{"ref_id": page}, nil)
				default:
					c.post("open", arguments{"ref_id": page, "query": query}, nil)
				}
			}
		})
		total += len(r.times)
		fmt.Printf("%2d/%d: %d MB resident after %d calls; %v\n", sample+1, samples, megabytesOf(s.Process.Pid, "VmRSS"), total, r)
	}
	fmt.Printf("peak: %d MB\n", megabytesOf(s.Process.Pid, "VmHWM"))
}
