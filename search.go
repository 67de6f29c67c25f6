package porthole

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"porthole/internal/fault"
	"porthole/internal/load"
	"porthole/internal/search"
	"porthole/internal/store"
	"porthole/internal/window"
)

const (
	defaultResults = 5
	maxResults     = 20
	localIndex     = "local"
	wikipedia      = "wikipedia"
)

// SearchOptions choose the back ends of Search.
type SearchOptions struct {
	// Backends names those to ask, of local, wikipedia, searxng, brave, tavily and exa. The default
	// is local, wikipedia, and each of the others that Services sets up.
	Backends []string
	// Services sets back ends up, by name.
	Services map[string]SearchService
}

// A SearchService has the Key of Brave, Tavily or Exa, or the URL of SearXNG. A URL for any other
// takes the place of its vendor's.
type SearchService = search.Service

func searchOptionsFrom(getenv func(string) string) (SearchOptions, error) { //nolint:unparam // a wrong name fails Search alone
	o := SearchOptions{Backends: splitList(strings.ToLower(getenv("PORTHOLE_SEARCH"))), Services: map[string]SearchService{}}
	for _, name := range search.Services {
		get := func(part string) string { return strings.Trim(getenv(search.Setting(name, part)), " \t\r\n\"'") }
		o.Services[name] = SearchService{URL: get("URL"), Key: get("KEY")}
	}
	return o, nil
}

// A SearchRequest asks for pages.
type SearchRequest struct {
	Query string `json:"query"`
	// Count is from 1 to 20. The default is 5.
	Count int `json:"count,omitempty"`
	// Domains, if any, are the only ones searched. A domain covers its subdomains.
	Domains []string `json:"domains,omitempty"`
	// Recency is how many days old a page may be.
	Recency int `json:"recency,omitempty"`
	// Offline asks only the local index.
	Offline bool `json:"offline,omitempty"`
}

// Search asks the back ends at once and merges their results. It fails only if none of them answers.
func (b *Browser) Search(ctx context.Context, r SearchRequest) (*Results, error) {
	q, err := r.query()
	if err != nil {
		return nil, err
	}
	l, err := b.loader(ctx)
	if err != nil {
		return nil, err
	}
	sources, err := b.sources(l, r.Offline)
	if err != nil {
		return nil, err
	}
	hits, failures := search.Run(ctx, sources, q)
	results := &Results{Results: []Result{}, Searched: []string{}}
	for _, f := range failures {
		if e, ok := errors.AsType[*Error](f.Err); ok && len(sources) == 1 {
			return nil, e
		}
		results.Failed = append(results.Failed, SearchFailure{Backend: f.Name, Message: f.Err.Error()})
	}
	for _, source := range sources {
		if !slices.ContainsFunc(failures, func(f search.Failure) bool { return f.Name == source.Name }) {
			results.Searched = append(results.Searched, source.Name)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, fault.New(fault.Canceled, "try again", "the search was stopped: %w", ctx.Err())
	case len(results.Searched) == 0:
		return nil, fault.New(fault.SearchFailed, "try again, or search with offline", "%s", strings.Join(results.failures(), "; "))
	}
	narrow := !r.Offline && len(b.options.Search.Backends) == 0 && len(sources) == len([]string{localIndex, wikipedia})
	return results, b.list(ctx, l.Store, results, q, hits, narrow)
}

func (r SearchRequest) query() (q search.Query, err error) {
	switch err := checkWords("query", r.Query, 0); {
	case err != nil:
		return q, err
	case r.Count < 0 || r.Count > maxResults:
		return q, fault.New(fault.BadRequest, fmt.Sprintf("give a count from 1 to %d", maxResults), "count is %d", r.Count)
	case r.Recency < 0:
		return q, fault.New(fault.BadRequest, "give a number of days", "recency is %d", r.Recency)
	}
	return search.NewQuery(r.Query, cmp.Or(r.Count, defaultResults), r.Domains, r.Recency)
}

// sources puts the local index first, so that a page it has is shown from the store.
func (b *Browser) sources(l *load.Loader, offline bool) (sources []search.Source, err error) {
	o := b.options.Search
	for _, name := range o.Backends {
		if name != localIndex && !slices.Contains(search.Services, name) {
			return nil, fault.New(fault.BadRequest, "use local, "+strings.Join(search.Services, ", "), "PORTHOLE_SEARCH has no back end %.30q", name)
		}
	}
	if offline || len(o.Backends) == 0 || slices.Contains(o.Backends, localIndex) {
		sources = append(sources, search.Source{Name: localIndex, Backend: search.Local{Loader: l, Owner: b.owner, Caller: b.caller}})
	}
	for _, name := range search.Services {
		remote := search.Remote{Name: name, Service: o.Services[name], Policy: b.policy, Timeout: b.options.Timeout, Version: Version}
		isSetUp := name == wikipedia || remote.Service != SearchService{}
		if !offline && (slices.Contains(o.Backends, name) || len(o.Backends) == 0 && isSetUp) {
			sources = append(sources, search.Source{Name: name, Backend: remote})
		}
	}
	return sources, nil
}

func (b *Browser) hitOf(ctx context.Context, t target) (store.Hit, error) {
	l, err := b.loader(ctx)
	if err != nil {
		return store.Hit{}, err
	}
	return l.Store.Hit(ctx, b.owner, t.turn, t.place)
}

// followHit returns the URL or file that a search hit stands for, and any other target as it is.
func (b *Browser) followHit(ctx context.Context, t target) (target, error) {
	if !t.isHit {
		return t, nil
	}
	hit, err := b.hitOf(ctx, t)
	if err != nil {
		return t, err
	}
	t, err = b.targetOf(hit.URL)
	t.grant = b.caller(hit.Grant).Grant // a hit's URL was not typed
	return t, err
}

// queryOfHit returns the query that found a search result, if the request opens one and gives neither query nor line.
func (b *Browser) queryOfHit(ctx context.Context, r OpenRequest) (window.Query, error) {
	t, _ := b.targetOf(r.Target) // a bad target is refused when it is visited
	if !t.isHit || strings.TrimSpace(r.Query) != "" || r.Line != 0 {
		return window.Query{}, nil
	}
	hit, err := b.hitOf(ctx, t)
	return window.Query{Text: hit.Query, Hit: store.HitRef(t.turn, t.place)}, err
}
