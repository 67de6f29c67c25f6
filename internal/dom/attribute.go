package dom

import (
	"strings"

	lex "github.com/tdewolff/parse/v2/html"
	"golang.org/x/net/html"
)

const (
	attributesInSlab = 512
	// Past this many attributes in a tag, repeated names are found with a map.
	fewAttributes = 32
)

// attributes reads the rest of a tag (13.2.5.32 to 13.2.5.40), and reports whether it is closed.
func (z *tokenizer) attributes(t *token) bool {
	if len(z.spareAttributes) < fewAttributes/2 {
		z.spareAttributes = make([]html.Attribute, min(attributesInSlab, fewAttributes+len(z.page)/64))
	}
	list := attributeList{list: z.spareAttributes[:0]}
	for z.attributesRead <= maxAttributes {
		for z.at < len(z.page) && (isSpace(z.page[z.at]) || z.page[z.at] == '/' && !strings.HasPrefix(z.page[z.at:], "/>")) {
			z.at++
		}
		start := z.at
		if start == len(z.page) {
			break
		}
		if z.page[start] == '=' { // a name may start with one
			z.scratch[start] = mask
		}
		if found := z.lex(); found != lex.AttributeToken {
			if n := len(list.list); n > 0 {
				t.attr, z.spareAttributes = list.list[:n:n], list.list[n:cap(list.list)]
			}
			t.selfClosing = found == lex.StartTagVoidToken
			return true
		}
		if z.page[start] == '=' {
			z.scratch[start] = '='
		}
		key := z.name(start, start+len(z.lexer.AttrKey()))
		for i := strings.IndexByte(key, '/'); i >= 0 && z.attributesRead <= maxAttributes; i = strings.IndexByte(key, '/') {
			list.add(key[:i], "") // the lexer does not end a name at a slash
			key = key[i+1:]
			z.attributesRead++
		}
		list.add(key, z.value(z.page[z.at-len(z.lexer.AttrVal()):z.at]))
		z.attributesRead++
	}
	return false
}

func (z *tokenizer) value(s string) string {
	if len(s) > 1 && (s[0] == '"' || s[0] == '\'') {
		s = s[1 : len(s)-1]
	}
	return z.unescape(z.replaceNUL(s), true)
}

// An attributeList keeps the first attribute of each name.
type attributeList struct {
	list []html.Attribute
	keys map[string]bool // of a long list
}

func (l *attributeList) add(key, value string) {
	if key == "" {
		return
	}
	if len(l.list) < fewAttributes {
		for i := range l.list {
			if l.list[i].Key == key {
				return
			}
		}
	} else {
		if l.keys == nil {
			l.keys = map[string]bool{}
			for _, a := range l.list {
				l.keys[a.Key] = true
			}
		}
		if l.keys[key] {
			return
		}
		l.keys[key] = true
	}
	l.list = append(l.list, html.Attribute{Key: key, Val: value})
}

// mergeAttributes gives html or body the attributes of a second such tag.
func (b *builder) mergeAttributes(n *html.Node, t *token) {
	merged := attributeList{n.Attr, b.mergedKeys[n]}
	for _, a := range t.attr {
		merged.add(a.Key, a.Val)
	}
	n.Attr, b.mergedKeys[n] = merged.list, merged.keys
}

// hasValue reports whether an attribute has a value, in any case.
func hasValue(attr []html.Attribute, key, value string) bool {
	for _, a := range attr {
		if a.Key == key {
			return strings.EqualFold(a.Val, value)
		}
	}
	return false
}
