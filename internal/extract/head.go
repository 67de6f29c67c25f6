package extract

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/page"
)

// maxField bounds a title, name or address from a page's head, in bytes.
const maxField = 2000

// head is what a page says about itself.
type head struct {
	title, language       string
	base, icon, canonical string
	contentType           string
	robots                []string
	// meta holds the first content of each meta element, by lower-case name.
	meta map[string]string

	linkedData  []string
	itemDates   []*html.Node
	authorLinks []*html.Node
	scripts     []*html.Node
}

func (h *head) note(n *html.Node) {
	switch n.DataAtom {
	case atom.Html:
		h.language = attr(n, "lang")
	case atom.Title:
		h.title = cmp.Or(h.title, textOf(n))
	case atom.Base:
		h.base = cmp.Or(h.base, attr(n, "href"))
	case atom.Link:
		rel, href := strings.ToLower(attr(n, "rel")), attr(n, "href")
		if hasToken(rel, "icon") && !strings.HasPrefix(href, "data:") {
			h.icon = cmp.Or(h.icon, href)
		} else if rel == "canonical" {
			h.canonical = cmp.Or(h.canonical, href)
		}
	case atom.Meta:
		h.noteMeta(n)
	}
}

func (h *head) noteMeta(n *html.Node) {
	name, content := strings.ToLower(cmp.Or(attr(n, "property"), attr(n, "name"), attr(n, "http-equiv"))), attr(n, "content")
	switch {
	case hasAttr(n, "charset"):
		h.contentType = cmp.Or(h.contentType, "text/html;charset="+attr(n, "charset"))
	case name == "content-type":
		h.contentType = cmp.Or(h.contentType, content)
	case name == "robots" || name == "porthole-user":
		h.robots = append(h.robots, strings.ToLower(content))
	case h.meta[name] == "":
		h.meta[name] = content
	case name == "citation_author" && len(h.meta[name]) < maxField:
		h.meta[name] += "; " + content
	}
}

// describe returns a Page with all but its lines.
func (w *walker) describe(url string) *page.Page {
	h := &w.head
	field := func(text string) string { return clean(text[:min(len(text), maxField)]) }
	author, published := w.byline()
	note := ""
	if w.filledBytes >= maxFilledBytes {
		note = "too many spanning cells: later rows may be out of line"
	}
	return &page.Page{
		Note:      note,
		URL:       url,
		Title:     field(w.title()),
		Author:    field(author),
		Published: published,
		Language:  field(cmp.Or(h.language, h.meta["content-language"], strings.ReplaceAll(h.meta["og:locale"], "_", "-"))),
		Base:      field(h.base),
		Icon:      field(h.icon),
		Canonical: field(h.canonical),
		Robots:    field(strings.Join(h.robots, ",")),
		Links:     w.links,
	}
}

// title prefers the heading that the title element repeats, which lacks the site's name.
func (w *walker) title() string {
	declared := clean(cmp.Or(w.head.title, w.head.meta["og:title"]))
	best := ""
	for i, b := range w.blocks {
		if b.kind != page.Heading || b.level > 1 {
			continue
		}
		heading := page.Line{Text: b.text}.Plain()
		if declared == "" {
			return heading
		}
		isLogo := w.places[i].Linked > 0 && !strings.HasPrefix(declared, heading)
		if !isLogo && len(heading) > len(best) && 3*len(heading) >= len(declared) && strings.Contains(declared, heading) {
			best = heading
		}
	}
	return cmp.Or(best, declared)
}

// refresh returns where a meta refresh leads, and after how many seconds (HTML Standard, 4.2.5.3).
func (h *head) refresh() (href string, seconds float64) {
	content := h.meta["refresh"]
	i := strings.IndexAny(content, ";,")
	if i < 0 {
		return "", 0
	}
	seconds, _ = strconv.ParseFloat(strings.TrimSpace(content[:i]), 64)
	href = strings.TrimSpace(content[i+1:])
	if key, value, ok := strings.Cut(href, "="); ok && strings.EqualFold(strings.TrimSpace(key), "url") {
		href = value
	}
	return strings.Trim(href, ` '"`), seconds
}
