package search

import (
	"math"
	"regexp"
	"strconv"

	"porthole/internal/page"
)

// Robots is what a page's robots directives ask of a search engine.
type Robots struct {
	NoIndex, NoFollow bool
	// MaxSnippet is in characters.
	MaxSnippet int
}

var directive = regexp.MustCompile(`([a-z_-]+)(?:\s*:\s*([^\s,;]*))?`)

// RobotsOf reads a page's directives. The strictest wins.
func RobotsOf(p *page.Page) Robots {
	r := Robots{MaxSnippet: math.MaxInt}
	for _, parts := range directive.FindAllStringSubmatch(p.Robots, -1) {
		name := parts[1]
		r.NoIndex = r.NoIndex || name == "noindex" || name == "none"
		r.NoFollow = r.NoFollow || name == "nofollow" || name == "none"
		if n, err := strconv.Atoi(parts[2]); name == "nosnippet" || name == "max-snippet" && err == nil && n >= 0 {
			r.MaxSnippet = min(r.MaxSnippet, n)
		}
	}
	return r
}
