package dom

import (
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

type kind uint8

const (
	endOfPage kind = iota
	text
	startTag
	endTag
	comment
	doctype
)

type token struct {
	kind        kind
	selfClosing bool
	atom        atom.Atom
	class       class
	data        string // a tag's name, or the text
	attr        []html.Attribute
}

func (t *token) starts(tag atom.Atom) bool { return t.kind == startTag && t.atom == tag }
func (t *token) ends(tag atom.Atom) bool   { return t.kind == endTag && t.atom == tag }
func (t *token) startsAny(c class) bool    { return t.kind == startTag && t.class&c != 0 }

// A tokenizer makes the standard's tokens (13.2.5) with a lexer that departs from it in places. The
// lexer reads a scratch copy of the page, in which a byte that would mislead it is first overwritten
// with a letter. Strings are cut from the page itself, at the same offsets. Text is skipped by
// searching, which is faster than the lexer and lets the tree decide which text is raw.
type tokenizer struct {
	page    string
	at      int // in bytes
	hasNUL  bool
	scratch []byte
	pooled  *[]byte
	input   *parse.Input
	lexer   *lex.Lexer

	spareAttributes []html.Attribute
	attributesRead  int
	// decoded holds the strings that had character references, end to end.
	decoded strings.Builder
}

const (
	mask       = 'z'
	whitespace = " \t\n\f\r"
)

var scratches = sync.Pool{New: func() any { return new([]byte) }}

func newTokenizer(page string) *tokenizer {
	page = strings.ReplaceAll(strings.ReplaceAll(page, "\r\n", "\n"), "\r", "\n") // 13.2.3.5
	z := &tokenizer{page: page, hasNUL: strings.Contains(page, "\x00")}
	z.pooled, _ = scratches.Get().(*[]byte)
	if cap(*z.pooled) <= len(page) {
		*z.pooled = make([]byte, len(page)+1) // the lexer ends its input with a NUL
	}
	z.scratch = (*z.pooled)[:len(page)]
	copy(z.scratch, page)
	z.input = parse.NewInputBytes(z.scratch)
	z.lexer = lex.NewLexer(z.input)
	return z
}

func (z *tokenizer) release() { scratches.Put(z.pooled) }

// lex has the lexer read one token from where the tokenizer is.
func (z *tokenizer) lex() lex.TokenType {
	z.input.Move(z.at - z.input.Offset())
	z.input.Skip()
	found, _ := z.lexer.Next()
	z.at = z.input.Offset()
	return found
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isSpace(c byte) bool  { return c == ' ' || c == '\n' || c == '\t' || c == '\f' }

func startsMarkup(s string) bool {
	return len(s) > 1 && s[0] == '<' && (isLetter(s[1]) || s[1] == '/' || s[1] == '!' || s[1] == '?')
}

func (z *tokenizer) next(t *token, allowCDATA bool) {
	*t = token{}
	switch rest := z.page[z.at:]; {
	case rest == "":
	case !startsMarkup(rest) || rest == "</":
		end := 0
		for ok := false; !ok; ok = end == len(rest) || startsMarkup(rest[end:]) {
			end = indexFrom(rest, end+1, '<')
		}
		z.at += end
		t.kind, t.data = text, z.unescape(rest[:end], false)
	case isLetter(rest[1]):
		z.tag(t, startTag, z.at+len("<"))
	case rest[1] == '/' && isLetter(rest[2]):
		z.tag(t, endTag, z.at+len("</"))
	default:
		z.declaration(t, allowCDATA)
	}
}

// indexFrom returns the offset of the next c, or the length of s.
func indexFrom(s string, from int, c byte) int {
	if i := strings.IndexByte(s[from:], c); i >= 0 {
		return from + i
	}
	return len(s)
}

// tag reads a tag. Masked, each is a start tag of no known name: the lexer would otherwise take
// svg and math whole, choose what is raw text, and end an end tag inside quotes.
func (z *tokenizer) tag(t *token, k kind, nameAt int) {
	second := z.at + 1
	z.scratch[second] = mask
	z.lex()
	z.scratch[second] = z.page[second] | 0x20
	if t.atom = atom.Lookup(z.scratch[nameAt:z.at]); t.atom != 0 {
		t.data = t.atom.String()
	} else {
		z.at = indexFrom(z.page[:z.at], nameAt, '/')
		t.atom, t.data = atom.Lookup(z.scratch[nameAt:z.at]), z.name(nameAt, z.at)
	}
	t.class = classOf(t.atom)
	if z.attributes(t) {
		t.kind = k
	}
}

// name returns a name that the lexer has passed, and so put in lower case.
func (z *tokenizer) name(start, end int) string {
	name := z.page[start:end]
	if name != string(z.scratch[start:end]) {
		name = string(z.scratch[start:end])
	}
	return z.replaceNUL(name)
}

func (z *tokenizer) replaceNUL(s string) string {
	if z.hasNUL {
		return strings.ReplaceAll(s, "\x00", "\uFFFD")
	}
	return s
}

// declaration reads a comment, a doctype, a CDATA section, or other markup that counts as a comment.
func (z *tokenizer) declaration(t *token, allowCDATA bool) {
	t.kind = comment
	rest := z.page[z.at:]
	for _, empty := range [...]string{"</>", "<!-->", "<!--->"} {
		if strings.HasPrefix(rest, empty) {
			z.at += len(empty)
			return
		}
	}
	if !allowCDATA && strings.HasPrefix(rest, "<![") {
		z.scratch[z.at+2] = mask
	}
	found := z.lex()
	size := len(z.lexer.Text())
	switch {
	case found == lex.DoctypeToken:
		t.kind, t.data = doctype, rest[len("<!doctype"):][:size]
	case found == lex.TextToken:
		t.kind, t.data = text, rest[len("<![CDATA["):][:size]
	case rest[1] == '?':
		t.data = rest[1 : 2+size]
	case !strings.HasPrefix(rest, "<!--"):
		t.data = rest[2:][:size]
	default:
		t.data = rest[4:][:size]
		if 4+size == len(rest) { // cut off, perhaps within its closing marks
			if t.data = strings.TrimSuffix(t.data, "--!"); len(t.data) == size {
				t.data = strings.TrimSuffix(strings.TrimSuffix(t.data, "-"), "-")
			}
		}
	}
	t.data = z.unescape(z.replaceNUL(t.data), false) // as x/net/html does, though the standard does not
}

// rawText reads up to an element's end tag, and past it (13.2.5.2 to 13.2.5.31).
func (z *tokenizer) rawText(name string) string {
	rest := z.page[z.at:]
	// In a script, "<!--" starts an escape, and there "<script" takes the next end tag for itself.
	escaped, nested := false, false
	end, searched := 0, 0
	for ; ; end++ {
		if end = indexFrom(rest, end, '<'); end == len(rest) {
			break
		}
		if escaped && strings.Contains(rest[searched:end], "-->") {
			escaped, nested = false, false
		}
		searched = end
		after := rest[end+1:]
		if strings.HasPrefix(after, "/") && startsWithName(after[1:], name) {
			if !nested {
				break
			}
			nested = false
		}
		escaped = escaped || name == "script" && strings.HasPrefix(after, "!--")
		nested = nested || escaped && startsWithName(after, name)
	}
	z.at += end
	z.next(&token{}, false)
	return z.replaceNUL(rest[:end])
}

func startsWithName(s, name string) bool {
	n := len(name)
	return len(s) > n && (s[n] == '>' || s[n] == '/' || isSpace(s[n])) && strings.EqualFold(s[:n], name)
}

// remainder reads the rest of the page as text.
func (z *tokenizer) remainder() string {
	rest := z.page[z.at:]
	z.at = len(z.page)
	return z.replaceNUL(rest)
}
