// Package page defines the Page: the immutable, line-numbered form that every source takes.
//
// Pages are stored as JSON, so the field tags, the Kind and Join values and the marks of
// marks.go are a storage format: add to them, and never change one.
package page

import (
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// A Page is a document as numbered lines. It is not changed once made.
type Page struct {
	URL       string `json:"url"`
	Title     string `json:"title,omitempty"`
	Author    string `json:"author,omitempty"`
	Published string `json:"published,omitempty"` // YYYY-MM-DD
	Language  string `json:"language,omitempty"`
	// Note says what is missing from the page, and why.
	Note string `json:"note,omitempty"`

	// Lines[:Main] are the main content; navigation, banners and footers follow.
	Lines []Line `json:"lines"`
	Main  int    `json:"main"`

	// Addresses are kept as the page wrote them, since few are ever used: see Resolve.
	Base      string         `json:"base,omitempty"`
	Icon      string         `json:"icon,omitempty"`
	Canonical string         `json:"canonical,omitempty"`
	Links     map[int]string `json:"links,omitempty"`

	// Anchors maps a URL fragment to its line.
	Anchors map[string]int `json:"anchors,omitempty"`
	// Robots holds the page's robots directives, in lower case and comma-separated.
	Robots string `json:"robots,omitempty"`

	// Scripted is set once the page's scripts, if it can have any, have been run.
	Scripted bool `json:"scripted,omitempty"`
	// Tab is set on a look at a live tab.
	Tab *Tab `json:"tab,omitempty"`
	// Controls share their ids and their marks with Links. A plain link is only in Links.
	Controls map[int]Control `json:"controls,omitempty"`
}

// A Tab says which live tab a Page shows, and at what moment.
type Tab struct {
	ID string `json:"id"`
	// Document, Steps and Look count the tab's navigations, the steps taken in it and the looks at it.
	Document int `json:"document"`
	Steps    int `json:"steps"`
	Look     int `json:"look"`
	// View holds the lines in the viewport, those that matter most first.
	View []int `json:"view,omitempty"`
	// Dialog is set if the lines are those of an alert, confirm or prompt.
	Dialog bool `json:"dialog,omitempty"`
}

// A Control is something in a live tab that takes input.
type Control struct {
	Role  string `json:"role"`
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	// State is comma-separated: "checked, disabled".
	State string `json:"state,omitempty"`
	// Submits is the method and address of the form that a click, or in a field Enter, sends.
	Submits string `json:"submits,omitempty"`
}

// A Kind says what a line is.
type Kind uint8

// The kinds of line.
const (
	Prose     Kind = iota
	Heading        // Level is 1 to 6
	Term           // heads the lines under it without being in the outline: a defined term, a tab's label
	Item           // of a list
	Row            // of a table
	HeaderRow      // of a table
	Code           // verbatim
)

// A Join says how a line follows the one before it.
type Join uint8

// The ways to follow a line.
const (
	NewBlock Join = iota
	AfterSpace
	Directly
	NewLine // the next line of the same code block or table
)

// A Line is a heading, list item, table row, line of code, or run of whole sentences.
type Line struct {
	// Prefix is Markdown that is not the page's own words, such as "## " or "14. ".
	Prefix string `json:"p,omitempty"`
	// Text holds marks. Print it with one of Line's methods.
	Text  string `json:"t"`
	Kind  Kind   `json:"k,omitempty"`
	Level uint8  `json:"l,omitempty"`
	Join  Join   `json:"j,omitempty"`
	// Split is set where the line reached the cap and goes on in the next.
	Split bool `json:"s,omitempty"`
	// Gap counts the blank lines of code before this one.
	Gap uint8 `json:"g,omitempty"`
	// ToHeading and ToHeader count the lines back to this line's heading and to its table's
	// first header row; 0 is none.
	ToHeading int32 `json:"u,omitempty"`
	ToHeader  int32 `json:"h,omitempty"`
	// Sheet is the page of a PDF, from 1.
	Sheet int32 `json:"n,omitempty"`
}

// HeadingOf returns the heading or term that line n stands under.
func (p *Page) HeadingOf(n int) (int, bool) {
	back := int(p.Lines[n].ToHeading)
	return n - back, back > 0
}

// HeaderOf returns the header rows of the table that line n is a row of, as a half-open range.
func (p *Page) HeaderOf(n int) (from, to int) {
	from = n - int(p.Lines[n].ToHeader)
	for to = from; to < n && p.Lines[to].Kind == HeaderRow; {
		to++
	}
	return from, to
}

// Resolve makes an address written in the page absolute, as a browser would.
func (p *Page) Resolve(href string) (string, bool) {
	base := p.URL
	if p.Base != "" {
		if u, err := whatwg.ParseRef(base, p.Base); err == nil {
			base = u.Href(true)
		}
	}
	u, err := whatwg.ParseRef(base, href)
	if err != nil {
		return "", false
	}
	return u.Href(false), true
}

// Link returns the absolute address of the link with this id.
func (p *Page) Link(id int) (string, bool) {
	href, ok := p.Links[id]
	if !ok {
		return "", false
	}
	return p.Resolve(href)
}

// IconURL returns the address of the site's icon, or "" for a page that is not on the web.
func (p *Page) IconURL() string {
	if icon, _ := p.Resolve(p.Icon); p.Icon != "" && strings.HasPrefix(icon, "http") {
		return icon
	}
	if u, err := whatwg.ParseRef(p.URL, "/favicon.ico"); err == nil && strings.HasPrefix(p.URL, "http") {
		return u.Href(true)
	}
	return ""
}
