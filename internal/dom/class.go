package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// A class is the set of groups that the standard puts an element in.
type class uint32

const (
	special      class = 1 << iota // 13.2.4.2
	scope                          // ends the search for an element in scope
	listScope                      // with scope, ends it for a list item
	buttonScope                    // with scope, ends it for a paragraph
	tableScope                     // ends it for the parts of a table
	passedByItem                   // is special, but a new list item looks past it for the last
	impliedEnd                     // 13.2.6.3
	formatting
	block // ends a paragraph, and is ended by its own tag in scope
	heading
	definition
	metadata // is handled as in the head, wherever it is
	void
	rawText
	marker // keeps the formatting around it out
	tablePart
	section
	cell
	fosters   // sends what does not belong in it to before its table
	setsMode  // 13.2.4.1
	isContent // rules out a frameset
	leavesForeign

	foreign
	htmlPoint // 13.2.6: an HTML integration point
	mathPoint // a MathML text integration point
)

const (
	headings = "h1 h2 h3 h4 h5 h6 "
	blocks   = "address article aside blockquote center details dir div dl fieldset figcaption figure footer header hgroup " +
		"listing main menu nav ol pre section summary ul "
	tableParts = "caption col colgroup tbody td tfoot th thead tr "
	metadatas  = "base basefont bgsound link meta noframes script style template title "
	styles     = "b big code em i nobr s small strike strong tt u "
)

var members = map[class]string{
	special: headings + blocks + tableParts + metadatas + "applet area body br button dd dt embed form frame frameset head hr html " +
		"iframe img input keygen li marquee noembed noscript object p param plaintext select source table textarea track wbr xmp",
	scope:        "applet caption html marquee object select table td template th",
	listScope:    "ol ul",
	buttonScope:  "button",
	tableScope:   "html table template",
	passedByItem: "address div p",
	impliedEnd:   "dd dt li optgroup option p rb rp rt rtc",
	formatting:   styles + "a font",
	block:        blocks + "dialog search",
	heading:      headings,
	definition:   "dd dt",
	metadata:     metadatas,
	void:         "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
	rawText:      "iframe noembed noframes script style textarea title xmp",
	marker:       "applet caption marquee object td template th",
	tablePart:    tableParts,
	section:      "tbody tfoot thead",
	cell:         "td th",
	fosters:      "table tbody tfoot thead tr",
	setsMode:     tableParts + "body frameset head html table template",
	isContent:    "applet area br button dd dt embed hr iframe img keygen li listing marquee object pre select table template textarea wbr xmp",
	leavesForeign: headings + styles + "blockquote body br center dd div dl dt embed head hr img li listing menu meta ol p pre " +
		"ruby span sub sup table ul var",
}

var classes = func() map[atom.Atom]class {
	classes := map[atom.Atom]class{}
	for c, names := range members {
		for name := range strings.FieldsSeq(names) {
			classes[atom.Lookup([]byte(name))] |= c
		}
	}
	return classes
}()

func classOf(tag atom.Atom) class { return classes[tag] }
