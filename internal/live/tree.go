package live

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/extract"
	"porthole/internal/page"
)

const (
	// frameKey annotates the place of a frame with its element's id.
	frameKey = "@frame"
	// maxDepth is past any that look.js writes.
	maxDepth = 512
)

var unescaper = strings.NewReplacer("\r", "\n", "\f", "\t")

// build puts the records that look.js wrote under root, and returns the places of frames. Addresses
// are resolved against base, if there is one.
func (s *scan) build(f *frame, records, base string, root *html.Node) (holders []*html.Node) {
	at, open := root, []*html.Node{}
	for record := range strings.SplitSeq(records, "\n") {
		switch {
		case record == "":
		case record[0] == '"':
			at.AppendChild(&html.Node{Type: html.TextNode, Data: s.masks.Replace(unescaper.Replace(record[1:]))})
		case record[0] == '^':
			at.AppendChild(newElement("span", html.Attribute{Namespace: extract.Namespace, Key: extract.ViewKey, Val: record[1:]}))
		case record[0] == '<' && len(open) < maxDepth:
			n := s.element(f, strings.Split(record[1:], "\t"), base)
			if at.AppendChild(n); n.DataAtom == atom.Tr && at.DataAtom == atom.Table { // scripts may leave out what a parser adds
				at.RemoveChild(n)
				at.AppendChild(newElement("tbody"))
				at.LastChild.AppendChild(n)
			}
			open = append(open, at)
			if at = n; extract.Annotation(n, frameKey) != "" {
				holders = append(holders, n)
			}
		case record[0] == '>' && len(open) > 0:
			at, open = open[len(open)-1], open[:len(open)-1]
		}
	}
	return holders
}

func (s *scan) element(f *frame, fields []string, base string) *html.Node {
	n := newElement(fields[0])
	for i := 1; i+1 < len(fields); i += 2 {
		a := html.Attribute{Key: fields[i], Val: unescaper.Replace(fields[i+1])}
		if strings.HasPrefix(a.Key, "@") {
			a.Namespace = extract.Namespace
		}
		switch a.Key {
		case extract.ControlKey, extract.LinkKey:
			element, _ := strconv.Atoi(a.Val)
			a.Val = strconv.Itoa(s.tab.numberOf(handle{f, element}))
		case frameKey, "@clip", "style":
		case "href", "@href":
			if base != "" {
				a.Val, _ = (&page.Page{URL: base}).Resolve(a.Val)
			}
			fallthrough
		default:
			a.Val = s.masks.Replace(a.Val)
		}
		n.Attr = append(n.Attr, a)
	}
	return n
}

// numberOf gives an element the id that it keeps, and that no other in this tab will have.
func (t *tab) numberOf(h handle) int {
	if h.numbers[h.element] == 0 {
		t.lastID++
		h.numbers[h.element] = t.lastID
	}
	t.controls[h.numbers[h.element]] = h
	return h.numbers[h.element]
}

func newElement(tag string, attributes ...html.Attribute) *html.Node {
	return &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag)), Attr: attributes}
}

// add appends an element with some text, and attributes as keys and values.
func (s *scan) add(parent *html.Node, tag, text string, attributes ...string) {
	n := s.element(nil, append([]string{tag}, attributes...), "")
	n.AppendChild(&html.Node{Type: html.TextNode, Data: s.masks.Replace(text)})
	parent.AppendChild(n)
}
