package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"porthole"
	"porthole/internal/lazy"
	"porthole/internal/tokens"
	"porthole/internal/words"
)

const (
	// maxQuoted is the most tokens that an answer may take word for word from one source.
	maxQuoted = 80
	// So many words in a row from a source are a quote, with quotation marks or without.
	copiedWords = 10
)

// A borrowing is a span of the draft in the words of the source at a URL.
type borrowing struct {
	span
	source string
}

var (
	quoteSyntax = lazy.Regexp(`(?m)\B"([^"\n]+)"\B|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」|^> ?"?([^\n"]+)`)
	omission    = lazy.Regexp(`\[[^\]]*\](\(\d+\))?|…|\.\.\.`)
	linkMarker  = lazy.Regexp(`\]\(\d+\)`)
	sentenceEnd = lazy.Regexp(`[.!?。]\s+\pL|\n|["“]`)
)

// checkQuotes looks for each quote in the lines cited after it, or with no citation, in all that were shown.
func (r *review) checkQuotes(ctx context.Context) {
	for _, at := range quoteSyntax().FindAllStringSubmatchIndex(r.prose, -1) {
		inner := at[2:][slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 }):]
		whole, s := span{at[0], at[1]}, span{inner[0], inner[1]}
		i := slices.IndexFunc(r.marks, func(m mark) bool { return m.start > s.start })
		if i >= 0 && r.marks[i].end >= s.end-1 && r.marks[i].start < s.end { // at the end of a block quote
			s.end, whole.end = r.marks[i].start, r.marks[i].start
		}
		quote, places := r.draft[s.start:s.end], r.runs()
		isCited := i >= 0 && !sentenceEnd().MatchString(r.prose[min(whole.end, r.marks[i].start):r.marks[i].start])
		if !isCited && (len(places) == 0 || len(wordsAt(quote)) < 3) || strings.Contains(words.Fold(r.given), words.Fold(strings.Trim(quote, " .,"))) {
			continue // a name or a term
		}
		if isCited {
			places = slices.DeleteFunc(slices.Clone(r.marks[i].places), func(p place) bool { return r.unseen(p) != "" })
		}
		c, found := r.locate(ctx, quote, places)
		if isCited && found && len(wordsAt(quote)) >= 3 && !omission().MatchString(quote) {
			r.quoted[r.marks[i].span] = c
		} else if isCited && !found {
			if c, found = r.locate(ctx, quote, r.runs()); !found || len(wordsAt(quote)) >= 3 {
				r.quoted[r.marks[i].span] = nil
				r.object(fmt.Sprintf("the quote %.60q is not in %s", quote, r.draft[r.marks[i].start:r.marks[i].end]), "removed a citation: its lines do not hold the words quoted")
			}
		}
		if !found {
			r.object(fmt.Sprintf("no line that was shown says %.60q", quote), "removed a quote that is in no page that was read")
			r.edits = append(r.edits, edit{span: whole, text: "(quote removed)"})
		} else if c != nil {
			r.quotes = append(r.quotes, borrowing{s, r.urls[c.Ref]})
		}
	}
}

// locate finds each stretch of a quote, between its omissions, in one of the places of the stored pages.
func (r *review) locate(ctx context.Context, quote string, places []place) (c *porthole.Citation, found bool) {
	for _, stretch := range omission().Split(quote, -1) {
		if stretch = strings.Trim(stretch, " .,;:!?*_"); stretch == "" {
			continue
		}
		if !slices.ContainsFunc(places, func(p place) bool {
			c, _ = r.browserFor(p.ref).Cite(ctx, porthole.CiteRequest{Ref: p.ref, Lines: p.lines(), Quote: stretch})
			return c != nil
		}) {
			return nil, false
		}
	}
	return c, true
}

func wordsAt(text string) (spans []span) {
	for at, word := range words.All(text) {
		spans = append(spans, span{at, at + len(word)})
	}
	return spans
}

// shingles calls a function with every run of copiedWords words.
func shingles(text string, each func(folded string, s span)) {
	at := wordsAt(text)
	folded := make([]string, len(at))
	for i, s := range at {
		if folded[i] = words.Fold(text[s.start:s.end]); i+1 >= copiedWords {
			each(strings.Join(folded[i+1-copiedWords:i+1], " "), span{at[i+1-copiedWords].start, s.end})
		}
	}
}

// capQuotes cuts what the draft takes from a source beyond maxQuoted.
func (r *review) capQuotes() {
	sources := map[string]string{}
	for _, p := range r.runs() {
		text := ""
		for n := p.first; n <= p.last; n++ {
			text += linkMarker().ReplaceAllString(r.shown[p.ref][n], "") + "\n"
		}
		shingles(text, func(folded string, _ span) { sources[folded] = r.urls[p.ref] })
	}
	taken := r.quotes
	shingles(r.prose, func(folded string, s span) {
		if source, ok := sources[folded]; ok {
			taken = append(taken, borrowing{s, source})
		}
	})
	slices.SortFunc(taken, func(a, b borrowing) int { return a.start - b.start })
	var joined []borrowing
	for _, b := range taken {
		if last := len(joined) - 1; last >= 0 && joined[last].overlaps(b.span) {
			joined[last].end = max(joined[last].end, b.end)
		} else {
			joined = append(joined, b)
		}
	}
	used := map[string]int{}
	for _, b := range joined {
		text, left := r.draft[b.start:b.end], maxQuoted-used[b.source]
		if used[b.source] += tokens.Count(text); used[b.source] <= maxQuoted {
			continue
		}
		if left > 0 {
			b.start += max(strings.LastIndexByte(tokens.Cut(text, left), ' '), 0)
		}
		if r.edits = append(r.edits, edit{span: b.span, text: "…"}); left >= 0 {
			r.object("too much is copied from "+b.source+": summarise it", fmt.Sprintf("shortened the quotes from %s to %d tokens", r.safeLine(b.source), maxQuoted))
		}
	}
}
