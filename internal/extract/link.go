package extract

import (
	"cmp"
	"strings"

	"porthole/internal/page"
)

// maxAddress is the longest link address kept, in bytes. Longer ones are embedded data.
const maxAddress = 8 << 10

func (w *walker) link(e element) {
	if name := attr(e.Node, "name"); name != "" {
		w.anchors = append(w.anchors, anchor{name, len(w.blocks)})
	}
	href := strings.TrimSpace(attr(e.Node, "href"))
	if strings.HasPrefix(href, "#") && (w.kind == page.Heading || w.kind == page.Term) {
		if hasWord(textOf(e.Node)) { // else it is the heading's permalink sign
			w.children(e.Node)
		}
		return
	}
	if !w.openLink(href) {
		w.children(e.Node)
		return
	}
	size, outerLabel := w.out.size, w.label
	w.label = ""
	w.children(e.Node)
	if w.out.size == size {
		w.out.space()
		w.writeImage(func() { w.out.write(cmp.Or(attr(e.Node, "aria-label"), w.label, attr(e.Node, "title"))) })
		w.out.space()
	}
	w.out.close()
	w.label = outerLabel
}

func (w *walker) openLink(href string) bool {
	scheme, _, _ := strings.Cut(href[:min(len(href), len("javascript:"))], ":")
	if href == "" || href == "#" || len(href) > maxAddress || strings.EqualFold(scheme, "javascript") || strings.EqualFold(scheme, "data") {
		return false
	}
	id, known := w.linkIDs[href]
	if !known {
		id = len(w.links) + 1
	}
	if !w.out.open(span{page.LinkOpen, id}) {
		return false
	}
	if !known {
		w.links[id], w.linkIDs[href] = strings.Clone(href), id
	}
	return true
}

// frame links to an embedded document, since only the main one is fetched.
func (w *walker) frame(e element) {
	name := attr(e.Node, "title")
	if e.Data == "frame" {
		name = cmp.Or(name, attr(e.Node, "name"), attr(e.Node, "src"))
	}
	if src := attr(e.Node, "src"); hasWord(name) && src != "about:blank" && w.openLink(src) {
		w.out.space()
		w.writeImage(func() { w.out.write("frame: " + name) })
		w.out.close()
		w.out.space()
	}
}
