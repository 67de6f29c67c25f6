// Package domtest compares HTML trees, for tests and benchmarks.
package domtest

import (
	"fmt"
	"slices"

	"golang.org/x/net/html"
)

// Difference describes the first place where two trees differ in any field, or returns "".
func Difference(got, want *html.Node) string {
	if got == nil || want == nil || got.Type != want.Type || got.Data != want.Data || got.DataAtom != want.DataAtom ||
		got.Namespace != want.Namespace || !slices.Equal(got.Attr, want.Attr) {
		return fmt.Sprintf(": got %s, want %s", describe(got), describe(want))
	}
	var last *html.Node
	for g, w := got.FirstChild, want.FirstChild; g != nil || w != nil; last, g, w = g, g.NextSibling, w.NextSibling {
		if difference := Difference(g, w); difference != "" {
			return "/" + got.Data + difference
		}
		if g.Parent != got || g.PrevSibling != last || g.NextSibling == nil && got.LastChild != g {
			return ": wrong links at " + describe(g)
		}
	}
	return ""
}

func describe(n *html.Node) string {
	if n == nil {
		return "nothing"
	}
	return fmt.Sprintf("%v %s %.200q %.200q", n.Type, n.Namespace, n.Data, n.Attr)
}
