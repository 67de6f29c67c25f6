package porthole

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"porthole/internal/fault"
	"porthole/internal/load"
	"porthole/internal/page"
	"porthole/internal/search"
	"porthole/internal/store"
	"porthole/internal/tokens"
	"porthole/internal/window"
)

// Limits of a search's reply, in tokens.
const (
	resultTokens  = 100 // for each result asked for, and for five at least
	maxHitTitle   = 18
	maxHitURL     = 32
	maxFailure    = 36
	failuresRoom  = 130
	maxSnippet    = 90
	leastSnippet  = 10
	snippetLeadIn = 3
)

// Results are what a search found.
type Results struct {
	// Text is the whole reply, as a model should be given it. The other fields are for programs.
	Text    string   `json:"text"`
	Results []Result `json:"results"`
	// Searched names the back ends that answered. If any Failed, there may be more to find.
	Searched []string        `json:"searched"`
	Failed   []SearchFailure `json:"failed,omitempty"`
}

// A Result is a page that a search found. Opening its reference shows the lines that answer the query.
type Result struct {
	Ref      string   `json:"ref_id"`
	URL      string   `json:"url"`
	Title    string   `json:"title"`
	Date     string   `json:"date,omitempty"` // YYYY-MM-DD
	Snippet  string   `json:"snippet,omitempty"`
	Backends []string `json:"backends"`
}

// A SearchFailure says why a back end did not answer.
type SearchFailure struct {
	Backend string `json:"backend"`
	Message string `json:"message"`
}

func (r *Results) failures() (notes []string) {
	for _, f := range r.Failed {
		notes = append(notes, tokens.Cut(f.Backend+" failed: "+page.Escape(f.Message), min(maxFailure, failuresRoom/len(r.Failed))))
	}
	return notes
}

// footer is the reply's last line. A narrow search had only the back ends that need no setting.
func (r *Results) footer(q search.Query, narrow bool) string {
	searched := strings.Join(r.Searched, ", ")
	notes := []string{"searched " + searched + "; open a reference for more"}
	switch {
	case len(r.Results) > 0:
	case len(r.Failed) > 0:
		notes[0] = "incomplete search: nothing in " + searched
	case len(q.Domains) > 0 || q.Days > 0:
		notes[0] = "no results in " + searched + "; try other words, or without domains and recency"
	default:
		notes[0] = "no results in " + searched + "; try other words, or open a URL"
	}
	if notes = append(notes, r.failures()...); narrow {
		notes = append(notes, "for the whole web, set PORTHOLE_SEARXNG_URL or PORTHOLE_BRAVE_KEY")
	}
	return "-- " + strings.Join(notes, "; ")
}

func (r Result) heading() string {
	text := strings.TrimSpace(r.Ref+" "+tokens.Cut(page.Escape(r.Title), maxHitTitle)) + "\n" + tokens.Cut(page.Escape(r.URL), maxHitURL)
	if r.Date != "" {
		text += " (" + r.Date + ")"
	}
	return text + "\n"
}

// list names the hits and prints them. Their snippets share the room that the rest leaves.
func (b *Browser) list(ctx context.Context, s *store.Store, results *Results, q search.Query, hits []search.Hit, narrow bool) error {
	previews, err := b.previews(ctx, s, hits, q.Text)
	if err != nil {
		return err
	}
	var urls []string
	for _, hit := range hits {
		urls = append(urls, hit.URL)
	}
	var turn int64
	if len(hits) > 0 {
		if turn, err = s.NameHits(ctx, b.owner, q.Text, urls); err != nil {
			return err
		}
	}
	room, headings := resultTokens*max(q.Count, defaultResults), make([]string, len(hits))
	for i, hit := range hits {
		results.Results = append(results.Results, Result{Ref: store.HitRef(turn, i), URL: hit.URL, Title: hit.Title, Date: hit.Date, Backends: hit.Sources})
		headings[i] = results.Results[i].heading()
		room -= tokens.Count(headings[i])
	}
	footer := results.footer(q, narrow)
	room -= tokens.Count(footer)
	for i, p := range previews {
		results.Text += headings[i]
		snippet, err := b.printSnippet(ctx, p, min(room/(len(hits)-i)-snippetLeadIn, maxSnippet))
		if err != nil {
			return err
		}
		if results.Results[i].Snippet = snippet; snippet != "" {
			line := "> " + snippet + "\n" // marked, so that it cannot pass for a reference or a last line
			results.Text, room = results.Text+line, room-tokens.Count(line)
		}
	}
	results.Text += footer
	return nil
}

// A preview is a hit's snippet, with the page that it is from.
type preview struct {
	visit
	snippet search.Snippet
}

func (b *Browser) previews(ctx context.Context, s *store.Store, hits []search.Hit, query string) ([]preview, error) {
	previews := make([]preview, len(hits))
	var group errgroup.Group
	for i, hit := range hits {
		group.Go(func() error {
			reader, err := b.readerOfHit(ctx, s, hit)
			if err == nil {
				previews[i] = preview{visit{Reader: reader, store: s}, search.SnippetOf(reader, query)}
			} else if fault.Is(err, fault.Evicted) {
				return nil
			}
			return err
		})
	}
	return previews, group.Wait()
}

func (b *Browser) readerOfHit(ctx context.Context, s *store.Store, hit search.Hit) (*window.Reader, error) {
	if hit.Record != nil {
		return b.readers.get(ctx, s, load.Result{Record: *hit.Record})
	}
	p := search.PageOf(hit.Text)
	p.URL = hit.URL
	return window.NewReader(p), nil
}

// printSnippet gives "" where there is no room, or the page cap has been reached.
func (b *Browser) printSnippet(ctx context.Context, p preview, room int) (string, error) {
	text, numbers := p.snippet.Print(max(room, leastSnippet))
	if text == "" || room < leastSnippet {
		return "", nil
	}
	var lines []page.Line
	for _, n := range numbers {
		lines = append(lines, p.Page.Lines[n])
	}
	err := b.capWhole(ctx, &p.visit, lines)
	if fault.Is(err, fault.PageCapReached) {
		return "", nil
	}
	return text, err
}
