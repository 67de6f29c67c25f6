package dom

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func numbered(format string, count int) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

// hostilePages would each take quadratic time or space without some bound. All their text is x.
func hostilePages(n int) map[string]string {
	repeat := strings.Repeat
	return map[string]string{
		"nested":                repeat("<div>x", n),
		"nested tables":         repeat("<table><td><div>x", n/3),
		"nested templates":      repeat("<template>x", n),
		"nested svg":            repeat("<svg>x", n/2) + repeat("</g>", n/2),
		"nested formatting":     numbered("<b id=%d>x", n),
		"stray end tags":        repeat("<span>", 630) + repeat("</q>x", n),
		"end tags out of scope": "<p><object>" + repeat("<span>", 630) + repeat("</p>", n),
		"items in deep spans":   repeat("<span>", 630) + repeat("<li></li>", n/2),
		"reopened":              "<p>" + numbered("<b id=%d>", 400) + repeat("<p>x", n),
		"reopened attributes":   "<p><b" + numbered(" a%d", n/2) + ">" + repeat("<p>x", n/2),
		"adopted":               repeat("<b><i><div>x</b>", n/4),
		"fostered":              "<table>" + repeat("x<tr>", n),
		"attributes":            "<p" + numbered(" a%d", n) + ">",
		"slashes":               "<p " + repeat("a/", n) + ">",
		"merged attributes":     numbered("<body a%d>", n),
		"script escapes":        "<script>" + repeat("<!--<script>", n),
	}
}

func measure(n *html.Node) (depth, parts, xs int) {
	for c := range n.ChildNodes() {
		d, p, x := measure(c)
		depth, parts, xs = max(depth, d), parts+p, xs+x
	}
	if n.Type == html.TextNode {
		xs = strings.Count(n.Data, "x")
	}
	return depth + 1, parts + 1 + len(n.Attr), xs
}

func TestHostilePagesGiveBoundedTrees(t *testing.T) {
	for name, page := range hostilePages(30_000) {
		depth, parts, xs := measure(mustParse(t, page, true))
		if depth > maxDepth+3*keptDepth || parts > len(page)+baseCopyBudget/nodeCost || xs != strings.Count(page, "x") {
			t.Errorf("%s: %d deep, %d nodes and attributes, %d of the text", name, depth, parts, xs)
		}
	}
}

func BenchmarkHostilePages(b *testing.B) {
	for name, page := range hostilePages(1_000_000) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(b.Context(), page, true); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestStructureSurvivesAtAnyDepth(t *testing.T) {
	const inner = "<div hidden><table><td>a</table><script><b></script></div>b"
	for depth := maxDepth - 10; depth < maxDepth+4*keptDepth; depth++ {
		got := outline(mustParse(t, "<div>"+strings.Repeat("<div>", depth)+inner+strings.Repeat("</div>", depth)+"c</div>d", true))
		if !strings.Contains(got, "div[hidden=](table(tbody(tr(td('a')))) script('<b>')) 'b'") || !strings.HasSuffix(got, " 'c') 'd'))") {
			t.Fatalf("at depth %d: %s", depth, got)
		}
	}
}

func TestDeepTagSoupStaysShallow(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		soup := tagSoup(r)
		if depth, _, _ := measure(mustParse(t, strings.Repeat(soup, 700)+tagSoup(r), false)); depth > 3*maxDepth {
			t.Errorf("%q: %d deep", soup, depth)
		}
	}
}

func TestTooManyAttributesAreRefused(t *testing.T) {
	if _, err := Parse(t.Context(), "<p"+strings.Repeat(" a", maxAttributes+1)+">", true); !errors.Is(err, ErrTooManyAttributes) {
		t.Errorf("got %v", err)
	}
}

func TestCancellationStopsTheParser(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Parse(ctx, "<p>", true); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
