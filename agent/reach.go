package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"porthole"
	"porthole/internal/fault"
	"porthole/internal/fetch"
)

// A reach is what a run may read, and what it has been shown. Only the files and origins that the
// person typed, and the references that came from them, go to the Browser that trusts its targets.
type reach struct {
	typed, untyped *porthole.Browser
	// trusted holds the words of the request, their origins, and those references.
	trusted map[string]bool
	// urls holds the address of each reference that the model has been given.
	urls map[string]string
	// shown holds the lines that it has been given, by reference, and pages those references in order.
	shown map[string]map[int]string
	pages []string
	// links holds the addresses of their links.
	links []string

	// These narrow one run.
	offline bool
	size    porthole.Size
	domains []string
	filter  *fetch.Policy
	// admit may refuse an address before it is asked for.
	admit func(ctx context.Context, url string) error
}

func newReach(ctx context.Context, b *porthole.Browser, typed []string) (r *reach, err error) {
	r = &reach{typed: b, trusted: map[string]bool{}, urls: map[string]string{}, shown: map[string]map[int]string{}, filter: new(fetch.Policy)}
	for _, word := range typed {
		if r.trusted[word] = word != ""; isAddress(word) {
			r.trusted[originOf(word)] = true
		}
	}
	r.untyped, err = b.Untyped(ctx)
	return r, err
}

// typedIn lists the targets that a request may name. The one to start from needs no scheme.
func typedIn(request, start string) []string {
	return append(wordsOf(request), strings.TrimSpace(start), originOf(start))
}

// wordsOf splits a request into what may be URLs and files.
func wordsOf(request string) []string {
	words := strings.FieldsFunc(request, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"<>“”`+"`", r) })
	for i, word := range words {
		words[i] = strings.TrimRight(strings.TrimLeft(word, "(['"), ".,;:!?']")
		if !strings.Contains(words[i], "(") {
			words[i] = strings.TrimRight(words[i], ").,")
		}
	}
	return words
}

// isAddress reports whether a word is plainly a web address.
func isAddress(word string) bool {
	return originOf(word) != "" && slices.ContainsFunc([]string{"http://", "https://", "www.", "localhost:", "127.0.0.1:"},
		func(start string) bool { return strings.HasPrefix(strings.ToLower(word), start) })
}

func addressesIn(request string) []string {
	return slices.DeleteFunc(wordsOf(request), func(word string) bool { return !isAddress(word) })
}

func originOf(address string) string {
	url, _, err := fetch.Normalize(address)
	if err != nil {
		return ""
	}
	return fetch.Origin(url)
}

func isRef(target string) bool { return pageHeading().FindString(target) == target && target != "" }

// browserFor picks the rights for a target.
func (r *reach) browserFor(target string) *porthole.Browser {
	if r.trusted[target] || !isRef(target) && strings.Contains(target, ":") && r.trusted[originOf(target)] {
		return r.typed
	}
	return r.untyped
}

// approach checks a target before it is opened.
func (r *reach) approach(ctx context.Context, target string) (*porthole.Browser, error) {
	url := cmp.Or(r.urls[target], target)
	if r.shown[target] != nil || isRef(url) || r.trusted[url] && !isAddress(url) || originOf(url) == "" {
		return r.browserFor(target), nil
	}
	err := r.within(url)
	if err == nil && r.admit != nil {
		err = r.admit(ctx, url)
	}
	return r.browserFor(target), err
}

func (r *reach) within(url string) error {
	if fault.Is(r.filter.CheckDomain(url), fault.DomainBlocked) {
		return fault.New(fault.DomainBlocked, "use another source", "%s is outside the domains of this question", originOf(url))
	}
	return nil
}

// see notes a window as shown, unless a redirect has led outside the run's domains.
func (r *reach) see(b *porthole.Browser, w *porthole.Window) error {
	if err := r.within(w.URL); err != nil {
		return err
	}
	r.urls[w.Ref], r.trusted[w.Ref] = w.URL, r.trusted[w.Ref] || b == r.typed
	for _, link := range w.Links {
		r.links = append(r.links, link.URL)
	}
	for _, line := range w.Lines {
		r.show(w.Ref, line.Number, line.Text)
	}
	return nil
}

func (r *reach) show(ref string, line int, text string) {
	if r.shown[ref] == nil {
		r.shown[ref], r.pages = map[int]string{}, append(r.pages, ref)
	}
	if len(text) >= len(r.shown[ref][line]) {
		r.shown[ref][line] = text
	}
}

// sized keeps a model within the run's size, which is also its default.
func (r *reach) sized(asked porthole.Size) porthole.Size {
	order := []porthole.Size{porthole.Low, porthole.Medium, porthole.High}
	if r.size != "" && (asked == "" || slices.Index(order, porthole.Size(strings.ToLower(string(asked)))) > slices.Index(order, r.size)) {
		return r.size
	}
	return asked
}
