package extract

import (
	"bytes"
	"context"
	"io"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/fault"
)

const (
	// MaxTags is the most tags that an HTML page may have.
	MaxTags = 1_500_000
	// In a page that must be flattened, plain containers nest this deep, and other elements twice that.
	maxNesting = 60
	// A parser opens unclosed formatting elements again in every block. This bounds those copies.
	maxReopened = 1_000_000
)

// parse builds a page's tree. With scripting, as in a browser, noscript elements stay unparsed.
func parse(ctx context.Context, source []byte, scripting bool) (*html.Node, error) {
	tags := bytes.Count(source, []byte("<"))
	if tags > MaxTags {
		return nil, fault.New(fault.TooLarge, "look for a smaller part of it", "the page has more than %d tags", MaxTags)
	}
	build := func(source []byte) (*html.Node, error) {
		return html.ParseWithOptions(&watchedReader{ctx, source}, html.ParseOptionEnableScripting(scripting))
	}
	if unclosedFormatting(source)*tags <= maxReopened {
		// Its only complaint is of more than 512 open elements.
		if root, err := build(source); err == nil {
			return root, nil
		}
	}
	root, err := build(flatten(source))
	if ctx.Err() != nil {
		return nil, fault.New(fault.Timeout, "try another page", "the page took too long to read: %w", ctx.Err())
	}
	if err != nil {
		return nil, fault.New(fault.TooLarge, "try another page", "the page nests its elements too deeply: %w", err)
	}
	return root, nil
}

// A watchedReader stops the parser at the deadline.
type watchedReader struct {
	ctx  context.Context //nolint:containedctx // io.Reader has no other way to take one
	rest []byte
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		return 0, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// plainTwin returns, for a formatting element (HTML Standard, 13.2.4.3), one that reads the same
// and that the parser never opens again.
func plainTwin(tag atom.Atom) atom.Atom {
	switch tag {
	case atom.B, atom.Big, atom.Em, atom.Font, atom.I, atom.Nobr, atom.Small, atom.Strong, atom.U:
		return atom.Span
	case atom.S, atom.Strike:
		return atom.Del
	case atom.Code, atom.Tt:
		return atom.Samp
	}
	return 0
}

// unclosedFormatting returns about the most formatting elements that are open at once.
func unclosedFormatting(source []byte) int {
	open, total, most := map[atom.Atom]int{}, 0, 0
	for found := true; found; {
		_, source, found = bytes.Cut(source, []byte("<"))
		rest, closes := bytes.CutPrefix(source, []byte("/"))
		var name [len("strong")]byte
		n := 0
		for ; n < len(name) && n < len(rest) && rest[n] > '>'; n++ {
			name[n] = rest[n] | 0x20
		}
		tag := atom.Lookup(name[:n])
		switch {
		case plainTwin(tag) == 0:
		case !closes:
			open[tag]++
			total++
			most = max(most, total)
		case open[tag] > 0:
			open[tag]--
			total--
		}
	}
	return most
}

// flatten rewrites a page so that it nests only so deep, keeping all its text.
func flatten(source []byte) []byte {
	f := flattener{open: map[string]int{}}
	f.out.Grow(len(source))
	z := html.NewTokenizer(bytes.NewReader(source))
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		if kind != html.StartTagToken && kind != html.EndTagToken && kind != html.SelfClosingTagToken {
			f.out.Write(z.Raw())
			continue
		}
		token := z.Token()
		if twin := plainTwin(token.DataAtom); twin != 0 {
			token.DataAtom, token.Data = twin, twin.String()
		}
		switch {
		case endsByItself(token.DataAtom) || kind == html.SelfClosingTagToken && f.open["svg"]+f.open["math"] > 0:
			f.out.WriteString(token.String())
		case kind == html.EndTagToken:
			f.end(token.Data)
		default:
			f.start(token)
		}
	}
	return f.out.Bytes()
}

type flattener struct {
	out   bytes.Buffer
	stack []openTag
	open  map[string]int // how many of each name the stack holds
	depth int            // how many of the stack were written
}

type openTag struct {
	name string
	// closer is written at its end: its end tag, or a line break if it was a block that was left out.
	closer string
}

func (f *flattener) start(token html.Token) {
	limit := 2 * maxNesting
	switch token.DataAtom {
	case atom.Div, atom.Span, atom.Section, atom.Center, atom.Blockquote, atom.Ul, 0:
		if n := (&html.Node{Attr: token.Attr}); !hasAttr(n, "hidden") && lookOf(attr(n, "style"))&hides == 0 {
			limit = maxNesting
		}
	case atom.Script, atom.Style, atom.Textarea, atom.Title, atom.Noscript, atom.Iframe, atom.Xmp, atom.Noembed, atom.Noframes:
		limit = f.depth + 1 // what follows is not markup, and must not become text
	}
	tag := openTag{name: token.Data}
	if f.depth < limit {
		f.depth++
		tag.closer = "</" + token.Data + ">"
		f.out.WriteString(token.String())
	} else if isBlock(token.DataAtom) {
		tag.closer = "<br>"
		f.out.WriteString(tag.closer)
	}
	f.stack = append(f.stack, tag)
	f.open[tag.name]++
}

func (f *flattener) end(name string) {
	for done := f.open[name] == 0; !done; {
		top := f.stack[len(f.stack)-1]
		f.stack, done = f.stack[:len(f.stack)-1], top.name == name
		f.open[top.name]--
		f.out.WriteString(top.closer)
		if len(top.closer) > 1 && top.closer[1] == '/' {
			f.depth--
		}
	}
}

// endsByItself reports whether an element needs no end tag, and so does not pile up.
func endsByItself(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Hr, atom.Img, atom.Input, atom.Link, atom.Meta,
		atom.Param, atom.Source, atom.Track, atom.Wbr, atom.Frame, atom.Html, atom.Head, atom.Body, atom.A, atom.P, atom.Li, atom.Dd,
		atom.Dt, atom.Option, atom.Optgroup, atom.Tbody, atom.Thead, atom.Tfoot, atom.Tr, atom.Td, atom.Th, atom.Colgroup,
		atom.Rt, atom.Rp:
		return true
	}
	return false
}
