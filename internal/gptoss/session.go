// Package gptoss speaks the dialect of the browser tool that the gpt-oss models were trained on.
package gptoss

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"porthole"
	"porthole/internal/fault"
	"porthole/internal/page"
	"porthole/internal/tokens"
	"porthole/internal/tools"
)

const (
	viewTokens = 1024
	maxTokens  = 4096 // whatever num_lines asks for
	maxEcho    = 1024 // characters of an address, a title or a cause
	// maxCursors is how many of its last cursors a connection keeps.
	maxCursors = 512
	keptSheets = 16
)

// A Session holds the cursors of one connection. It takes one call at a time.
type Session struct {
	browser *porthole.Browser

	mu sync.Mutex
	// places[i] is what cursor first+i stands for.
	places []place
	first  int
}

// NewSession returns a Session with no cursors.
func NewSession(b *porthole.Browser) *Session { return &Session{browser: b} }

// A place is a search's results, or a page, or a pattern's matches in a page. A page is held by its
// reference, so no later fetch changes what a cursor means.
type place struct {
	results *sheet
	// url is the address that was asked for.
	ref, url, pattern string
}

// A refusal is an error in the words that the model knows.
type refusal struct {
	words string
	code  fault.Code
}

func (r refusal) Error() string { return r.words }

func refuse(format string, args ...any) error {
	return refusal{fmt.Sprintf(format, args...), fault.BadRequest}
}

// failed words an error of the Browser's. The format takes what was asked for.
func failed(format, asked string, err error) error {
	words, code := Explain(err)
	return refusal{fmt.Sprintf(format, echo(asked)) + ": " + words, code}
}

// Explain returns an error as the one line that the model is given, and its code.
func Explain(err error) (string, fault.Code) {
	if known, ok := errors.AsType[refusal](err); ok {
		return known.words, known.code
	}
	e := tools.Explain(err)
	return echo(e.Error()), e.Code
}

func echo(text string) string {
	if runes := []rune(oneLine(text)); len(runes) > maxEcho {
		return string(runes[:maxEcho-3]) + "..."
	}
	return oneLine(text)
}

func fetchFailed(address string, err error) error {
	return failed("Error fetching URL `%s`", address, err)
}

func (s *Session) at(cursor int) (place, error) {
	last := s.first + len(s.places) - 1
	switch {
	case len(s.places) == 0:
		return place{}, refuse("No pages to access!")
	case cursor == -1:
		cursor = last
	case cursor < s.first || cursor > last:
		return place{}, refuse("Cursor `%d` is out of range. Available cursor indices: [%d - %d].", cursor, s.first, last)
	}
	return s.places[cursor-s.first], nil
}

// sheets keeps the pages last laid out, for all sessions. A Page never changes.
var sheets = sync.OnceValue(func() *lru.Cache[*page.Page, *sheet] {
	recent, _ := lru.New[*page.Page, *sheet](keptSheets) // fails only for a size of 0
	return recent
})

// read returns a place's sheet, and its page if it has one.
func (s *Session) read(ctx context.Context, p place) (*sheet, *porthole.Whole, error) {
	if p.results != nil {
		return p.results, nil, nil
	}
	whole, err := s.browser.Whole(ctx, p.ref, false)
	if err != nil {
		return nil, nil, fetchFailed(p.url, err)
	}
	laid, ok := sheets().Get(whole.Page)
	if !ok {
		laid = sheetOfPage(whole.Page)
		sheets().Add(whole.Page, laid)
	}
	if p.pattern != "" {
		laid = laid.find(p.pattern)
	}
	return laid, whole, nil
}

// show prints a window of a place, under a new cursor.
func (s *Session) show(ctx context.Context, p place, from, count int) (string, error) {
	laid, whole, err := s.read(ctx, p)
	if err != nil {
		return "", err
	}
	last := len(laid.rows) - 1
	if from > last {
		return "", refuse("Invalid location parameter: `%d`. Cannot exceed page maximum of %d.", from, last)
	}
	header := echo(laid.title)
	if address, err := url.PathUnescape(laid.url); err != nil {
		header += " (" + echo(laid.url) + ")"
	} else if address != "" {
		header += " (" + echo(address) + ")"
	}
	body := laid.window(from, count, maxTokens-tokens.Count(header))
	if whole != nil {
		if err := whole.Show(ctx, linesOf(whole.Page, laid.rows[from:from+len(body)])); err != nil {
			return "", err
		}
	}
	if s.places = append(s.places, p); len(s.places) > maxCursors {
		s.places, s.first = slices.Delete(s.places, 0, 1), s.first+1
	}
	return fmt.Sprintf("[%d] %s\n**viewing lines [%d - %d] of %d**\n\n%s",
		s.first+len(s.places)-1, header, from, from+len(body)-1, last, strings.Join(body, "\n")), nil
}

// window numbers count rows, or without a count, up to the one that passes viewTokens.
func (s *sheet) window(from, count, room int) (body []string) {
	const labels = 32 // tokens: the cursor and the range
	used := 0
	for n := from; n < len(s.rows) && (len(body) < count || count <= 0 && used <= viewTokens); n++ {
		text := "L" + strconv.Itoa(n) + ": " + s.rows[n].text
		if used += tokens.Count(text + "\n"); used > room-labels && n > from {
			break
		}
		body = append(body, text)
	}
	return body
}

func linesOf(p *page.Page, rows []row) (lines []page.Line) {
	next := 0
	for _, r := range rows {
		if r.to > next {
			lines, next = append(lines, p.Lines[max(r.from, next):r.to]...), r.to
		}
	}
	return lines
}

func (s *Session) search(ctx context.Context, query string, count int) (string, error) {
	const maxResults = 20
	results, err := s.browser.Search(ctx, porthole.SearchRequest{Query: query, Count: min(max(count, 1), maxResults)})
	if err != nil {
		return "", failed("Error during search for `%s`", query, err)
	}
	return s.show(ctx, place{results: sheetOfSearch(query, results)}, 0, -1)
}

// visit returns this session's copy of a URL, or with refresh a new one. The first comes from the cache if it is fresh there.
func (s *Session) visit(ctx context.Context, address string, refresh bool) (place, error) {
	address = strings.TrimPrefix(strings.TrimSpace(address), "view-source:")
	seen := false
	for _, p := range slices.Backward(s.places) {
		if seen = p.ref != "" && p.url == address; seen && !refresh {
			return place{ref: p.ref, url: p.url}, nil
		} else if seen {
			break
		}
	}
	if _, err := strconv.Atoi(address); err == nil {
		return place{}, refuse("Error fetching URL `%s`: it is not a URL; give a link's id as a number", address)
	}
	whole, err := s.browser.Whole(ctx, address, seen)
	if err != nil {
		return place{}, fetchFailed(address, err)
	}
	return place{ref: whole.Ref, url: address}, nil
}

// follow returns where a link of a cursor leads, and the row to start at. The id -1 stays on the page.
func (s *Session) follow(ctx context.Context, cursor, id int) (p place, from int, err error) {
	if p, err = s.at(cursor); err != nil || id < 0 {
		return p, 0, err
	}
	laid, _, err := s.read(ctx, p)
	switch {
	case err != nil:
		return p, 0, err
	case id >= len(laid.links):
		return p, 0, refuse("Invalid link id `%d`.", id)
	case p.pattern == "":
		p, err = s.visit(ctx, laid.links[id].url, false)
		return p, 0, err
	}
	if from = laid.links[id].row; from > matchRows {
		from -= matchRows
	}
	return place{ref: p.ref, url: p.url}, from, nil
}

func (s *Session) find(ctx context.Context, cursor int, pattern string) (string, error) {
	p, err := s.at(cursor)
	switch {
	case err != nil:
		return "", err
	case p.pattern != "" || p.results != nil:
		return "", refuse("Cannot run `find` on search results page or find results page")
	}
	if p.pattern = strings.ToLower(oneLine(pattern)); p.pattern == "" || echo(p.pattern) != p.pattern {
		return "", refuse("Invalid pattern: give 1 to %d characters.", maxEcho)
	}
	return s.show(ctx, p, 0, -1)
}
