// Package dom parses HTML into the tree that x/net/html would build, in less time and within bounds
// on any input. Section numbers are the HTML Standard's.
package dom

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

// maxAttributes is the most attributes that a page may have, in all its tags.
const maxAttributes = 3_000_000

// ErrTooManyAttributes is the error for a page that is past maxAttributes.
var ErrTooManyAttributes = fmt.Errorf("the page has more than %d attributes", maxAttributes)

// A mode is an insertion mode (13.2.4.1). It reports false to have the token handled again.
type mode func(*builder, *token) bool

// A builder is the state of tree construction (13.2.6).
type builder struct {
	tokens *tokenizer
	mode   mode
	open   stack
	// active is the list of active formatting elements (13.2.4.3).
	active []formatted
	// copyBudget is what may still be spent on copies of formatting elements.
	copyBudget int
	flattened  flattened

	document, head, form *html.Node

	scripting, quirks, fostering bool
	// hasContent is set once a frameset can no longer replace the body.
	hasContent bool

	spareNodes []html.Node
	longTexts  map[*html.Node]*strings.Builder
	// mergedKeys holds the attribute names of html and body, once a second tag has added to them.
	mergedKeys map[*html.Node]map[string]bool
}

// Parse builds the tree of a page in UTF-8. With scripting, noscript elements stay unparsed. The
// tree's strings share the page's memory, and copies of a formatting element share its attributes.
// The error is ErrTooManyAttributes or the context's.
func Parse(ctx context.Context, page string, scripting bool) (*html.Node, error) {
	b := &builder{
		tokens: newTokenizer(page), mode: (*builder).initial, scripting: scripting,
		document: &html.Node{Type: html.DocumentNode}, copyBudget: baseCopyBudget + len(page),
		longTexts: map[*html.Node]*strings.Builder{}, mergedKeys: map[*html.Node]map[string]bool{},
	}
	defer b.tokens.release()
	t := &token{}
	for count := 0; ; count++ {
		if count%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.tokens.next(t, len(b.open.elements) > 0 && b.open.top().class&foreign != 0)
		switch {
		case b.tokens.attributesRead > maxAttributes:
			return nil, ErrTooManyAttributes
		case t.kind == endOfPage:
			b.finish(t)
			return b.document, nil
		case t.kind == endTag && b.endsFlattened(t):
		default:
			b.dispatch(t)
		}
		if len(b.open.elements) >= maxDepth+2*keptDepth {
			b.flatten()
		}
	}
}

func (b *builder) dispatch(t *token) {
	for done := false; !done; {
		if b.isForeign(t) {
			done = b.inForeign(t)
		} else {
			done = b.mode(b, t)
		}
	}
}

// finish supplies the html, head and body elements of a page that ends before them.
func (b *builder) finish(t *token) {
	for b.inTemplate() {
		b.endTemplate()
	}
	b.dispatch(t)
}
