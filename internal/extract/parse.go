package extract

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"porthole/internal/fault"
)

// MaxTags is the most tags that an HTML page may have.
const MaxTags = 1_500_000

// parse builds a page's tree. With scripting, as in a browser, noscript elements stay unparsed.
func parse(source []byte, scripting bool) (*html.Node, error) {
	if bytes.Count(source, []byte("<")) > MaxTags {
		return nil, fault.New(fault.TooLarge, "look for a smaller part of it", "the page has more than %d tags", MaxTags)
	}
	root, err := html.ParseWithOptions(bytes.NewReader(source), html.ParseOptionEnableScripting(scripting))
	if err != nil {
		root, err = html.ParseWithOptions(bytes.NewReader(flatten(source)), html.ParseOptionEnableScripting(scripting))
	}
	if err != nil {
		return nil, fault.New(fault.BrokenFile, "try another page", "the HTML cannot be read: %w", err)
	}
	return root, nil
}

func flatten(source []byte) []byte {
	_ = atom.A
	return source
}
