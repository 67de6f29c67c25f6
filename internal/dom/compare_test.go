package dom

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"porthole/internal/dom/domtest"
)

// knownDifferences are the pages on which the trees may differ. In all but the last two, x/net/html
// departs from the standard.
var knownDifferences = map[string]struct {
	pattern *regexp.Regexp
	example string
}{
	"x/net/html drops the page after a template in svg or math": {
		regexp.MustCompile(`(?is)<(svg|math).*<template`), "<svg><desc><template>a</template></desc></svg>b",
	},
	"x/net/html takes svg and math elements for the HTML ones of their names": {
		regexp.MustCompile(`(?is)<(svg|math).*<(t[drh]|tbody|tfoot|caption|colgroup|html|frameset|opt|r[bpt])`), "<svg><tr><desc><table></table><td>a",
	},
	"x/net/html does not leave svg or math at the end tag of an open p": {
		regexp.MustCompile(`(?is)<(svg|math).*</p`), "<p><math><annotation-xml></p>a",
	},
	"x/net/html does not end a caption at th": {
		regexp.MustCompile(`(?is)<caption.*<th`), "<table><caption><th>a",
	},
	"x/net/html reads raw text after a tag that is ignored": {
		regexp.MustCompile(`(?is)<(frameset|template.*<col).*<(script|style|title|textarea|xmp|iframe|no|plaintext)`), "<frameset><title><frame>",
	},
	"x/net/html ends a script's escape at a < that starts no tag": {
		regexp.MustCompile(`(?is)<script.*<!--.*<[^a-z/].*<script`), "<script><!--a<1<script></script>b",
	},
	"x/net/html goes back into the body at a doctype": {
		regexp.MustCompile(`(?is)</body.*<!doctype`), "</body><!doctype html><!--a-->",
	},
	"x/net/html does not join the texts beside a template's rows": {
		regexp.MustCompile(`(?is)<template.*<(t[rdh]|tbody|tfoot|col|caption)`), "<template><tr>a</b>c",
	},
	"an attribute's name starts with = straight after a slash": {
		regexp.MustCompile(`/\s*=`), "<p a/=b>",
	},
	"a doctype is malformed, or is an unknown one by a maker of old ones": {
		regexp.MustCompile(`(?i)<!doctype([^>]{6}|[^>]*[&\x00])`), `<!doctype html public "-//sq//new" ""><p><table>`,
	},
}

func difference(t *testing.T, page string, scripting bool) string {
	t.Helper()
	got := mustParse(t, page, scripting)
	want, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(scripting))
	if err != nil { // too deep for it
		return ""
	}
	return domtest.Difference(got, want)
}

func checkAgrees(t *testing.T, page string, scripting bool) {
	t.Helper()
	found := difference(t, page, scripting)
	if found == "" {
		return
	}
	for _, known := range knownDifferences {
		if known.pattern.MatchString(page) {
			return
		}
	}
	t.Errorf("%q, scripting %v: %s", page, scripting, found)
}

func TestKnownDifferencesStillDiffer(t *testing.T) {
	for name, known := range knownDifferences {
		if !known.pattern.MatchString(known.example) || difference(t, known.example, true) == "" {
			t.Errorf("no longer so: %s", name)
		}
	}
}

var (
	tagNames = strings.Fields(`a a b b i nobr font p p div div span x-y li ul dd dt h1 h2 pre button form table table tr td th tbody
		thead caption col colgroup template select option optgroup input hr br image object ruby rt rtc html head body frameset frame
		noframes noscript script style title textarea xmp iframe plaintext meta svg math mi mglyph annotation-xml foreignObject desc DIV`)
	tagEnds = []string{
		">", ">", ">", ">", ">", ">", "/>", " id=1>", ` b="2" A='&amp;' b>`, " type=hidden>", " color=red>", "/x=Y>", " x/y =z / =w>",
		` encoding="text/html">`, ` viewbox=1 xlink:href="?a&copy=1&not;&notit;&lt">`, ` t=">">`, " \x00=\x00>",
	}
	otherPieces = []string{
		"x", "y ", " ", "\n", "\r\n", "\x00", "&amp;", "&notit;", "&#x41", "&#13;", "&", "<", "</", "</>", "<!--", "-->", "<!--c-->", "<!-->", "--!>",
		"<?x>", "<!x>", "<![CDATA[d]]>", "<!DOCTYPE html>", `"`,
	}
)

func tagSoup(r *rand.Rand) string {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	// With a few names to a page, its tags meet each other.
	names := make([]string, 2+r.IntN(8))
	for i := range names {
		names[i] = pick(tagNames)
	}
	var page strings.Builder
	for range r.IntN(30) {
		if opener := pick([]string{"<", "<", "</", ""}); opener != "" {
			page.WriteString(opener + pick(names) + pick(tagEnds))
		} else {
			page.WriteString(pick(otherPieces))
		}
	}
	return page.String()
}

func TestTagSoupAgrees(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := 0; i < 20_000 && !t.Failed(); i++ {
		checkAgrees(t, tagSoup(r), i%2 == 0)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add(c.page, true)
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		f.Add(tagSoup(r), false)
	}
	f.Fuzz(checkAgrees)
}
