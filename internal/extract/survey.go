package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A survey is what must be known of the whole tree before any of it is read.
type survey struct {
	head  head
	sheet styleSheet
	// controlled holds the ids that a button or link opens, so that their text is one click away.
	controlled map[string]bool

	hasScript, hasNoscript bool
	// hasEmptyMount is set by an empty element of the kind that a script application fills.
	hasEmptyMount bool

	firstHeading *html.Node // h1
	textBytes    int

	tabs, panels []*html.Node
	shadowRoots  []*html.Node
	// Streamed content and its placeholders, by id.
	streamed, placeholders map[string]*html.Node
}

func surveyTree(root *html.Node) *survey {
	s := &survey{
		head:       head{meta: map[string]string{}},
		controlled: map[string]bool{},
		streamed:   map[string]*html.Node{}, placeholders: map[string]*html.Node{},
	}
	s.visit(root)
	for _, template := range s.shadowRoots {
		composeShadow(template)
	}
	placeStreamed(s.streamed, s.placeholders)
	return s
}

func (s *survey) visit(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.ElementNode && s.note(n) {
			s.visit(n)
		} else if n.Type == html.TextNode {
			s.textBytes += len(strings.TrimSpace(n.Data))
		}
	}
}

// note records what an element tells, and reports whether its children may tell more.
func (s *survey) note(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Svg, atom.Math:
		return false
	case atom.Style:
		if appliesOnScreen(attr(n, "media")) {
			s.sheet.add(textOf(n))
		}
		return false
	case atom.H1:
		s.firstHeading = cmp.Or(s.firstHeading, n)
	case atom.Script:
		kind := attr(n, "type")
		if kind == "application/ld+json" {
			s.head.linkedData = append(s.head.linkedData, textOf(n))
		}
		s.hasScript = s.hasScript || kind == "" || containsAny(kind, "javascript", "module")
		s.head.scripts = append(s.head.scripts, n)
		return false
	case atom.Noscript:
		s.hasNoscript = true
		return n.FirstChild != n.LastChild
	case atom.Template:
		if hasAttr(n, "shadowrootmode") || hasAttr(n, "shadowroot") {
			s.shadowRoots = append(s.shadowRoots, n)
			return true
		}
		if id := attr(n, "id"); strings.Contains(id, ":") {
			s.placeholders[id] = n
		}
		return false
	case atom.Html, atom.Title, atom.Meta, atom.Link, atom.Base:
		s.head.note(n)
		s.hasScript = s.hasScript || attr(n, "rel") == "modulepreload" || attr(n, "as") == "script"
	}
	for i := range n.Attr {
		s.noteAttr(n, n.Attr[i].Key, n.Attr[i].Val)
	}
	s.hasEmptyMount = s.hasEmptyMount || n.Data == "app-root" && n.FirstChild == nil
	return true
}

func (s *survey) noteAttr(n *html.Node, key, value string) {
	switch key {
	case "id":
		switch value {
		case "root", "app", "__next", "__nuxt", "___gatsby", "react-root", "swagger-ui", "application", "main":
			s.hasEmptyMount = s.hasEmptyMount || n.FirstChild == nil
		}
		if strings.HasPrefix(value[max(strings.LastIndexByte(value, ':')-1, 0):], "S:") && hasAttr(n, "hidden") {
			s.streamed[value] = n
		}
	case "aria-controls", "popovertarget", "commandfor":
		for id, rest := nextToken(value); id != ""; id, rest = nextToken(rest) {
			s.controlled[id] = true
		}
	case "href", "data-target", "data-bs-target":
		if id, ok := strings.CutPrefix(value, "#"); ok && id != "" {
			s.controlled[id] = true
		}
	case "role":
		switch value {
		case "tab":
			s.tabs = append(s.tabs, n)
		case "tabpanel":
			s.panels = append(s.panels, n)
		}
	case "itemprop":
		if value == "datePublished" {
			s.head.itemDates = append(s.head.itemDates, n)
		}
	case "rel":
		if n.DataAtom == atom.A && hasToken(value, "author") {
			s.head.authorLinks = append(s.head.authorLinks, n)
		}
	}
}
