package dom

import (
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func mustParse(t *testing.T, page string, scripting bool) *html.Node {
	t.Helper()
	root, err := Parse(t.Context(), page, scripting)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// outline writes the nodes below n as name[attributes](children), with text in quotes.
func outline(n *html.Node) string {
	var parts []string
	for c := range n.ChildNodes() {
		part := strings.TrimPrefix(c.Namespace+":"+c.Data, ":")
		switch c.Type {
		case html.TextNode:
			part = "'" + c.Data + "'"
		case html.CommentNode:
			part = "#" + c.Data
		case html.DoctypeNode:
			continue
		}
		for _, a := range c.Attr {
			part += "[" + a.Key + "=" + a.Val + "]"
		}
		if c.FirstChild != nil {
			part += "(" + outline(c) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

var cases = []struct{ name, page, want string }{
	{"empty", "", "html(head body)"},
	{"head", "<title>a&lt;<b></title></head><meta>x", "html(head(title('a<<b>') meta) body('x'))"},
	{"implied ends", "<p>a<ul><li>b<li>c</ul></p>", "p('a') ul(li('b') li('c')) p"},
	{"attributes", `<P A=1 a=2 b/c='&amp;' d="?x&copy=1&copy;">`, "p[a=1][b=][c=&][d=?x&copy=1©]"},
	{"line ends", "<pre>\r\na\rb\x00</pre>", "pre('a\nb')"},
	{"comments", "x<!--$--><!--><?a><![CDATA[b>", "'x' #$ # #?a #[CDATA[b"},
	{"script escapes", "x<script><!--<script></script>--></script>y", "'x' script('<!--<script></script>-->') 'y'"},
	{"formatting reopened", "<p><b>a<p>b", "p(b('a')) p(b('b'))"},
	{"adoption", "<b>a<i><p>b</b>c", "b('a' i) i(p(b('b') 'c'))"},
	{"links do not nest", "<a>a<a>b", "a('a') a('b')"},
	{"foster parent", "<table>a<b>b<td>c</table>", "'a' b('b') table(tbody(tr(td('c'))))"},
	{"quirks", "<p><table>", "p(table)"},
	{"no quirks", "<!DOCTYPE html><p><table>", "p table"},
	{"old doctype", `<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"><p><table>`, "p(table)"},
	{"old doctype with system", `<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN" "x"><p><table>`, "p table"},
	{"template", "x<template><td>a</template>b", "'x' template(td('a')) 'b'"},
	{"select", "<select><option>a<optgroup><option>b<input>", "select(option('a') optgroup(option('b'))) input"},
	{"frameset", "<frameset><frame></frameset>x", "html(head frameset(frame))"},
	{"second body", "<body a=1><body a=2 b=3>", "html(head body[a=1][b=3])"},
	{"svg", "<svg viewbox=1><path/><title><b>a</b></title><![CDATA[<]]><p>", "svg:svg[viewBox=1](svg:path svg:title(b('a')) '<') p"},
	{"math", "<math><mi><i>a</i></mi></math>", "math:math(math:mi(i('a')))"},
	{"noscript", "x<noscript><p>a</noscript>", "'x' noscript('<p>a')"},
}

func TestTrees(t *testing.T) {
	for _, c := range cases {
		want := c.want
		if !strings.HasPrefix(want, "html(") {
			want = "html(head body(" + want + "))"
		}
		if got := outline(mustParse(t, c.page, true)); got != want {
			t.Errorf("%s: got %s, want %s", c.name, got, want)
		}
		if found := difference(t, c.page, true); found != "" {
			t.Errorf("%s: %s", c.name, found)
		}
	}
}

func TestNoscriptIsParsedWithoutScripting(t *testing.T) {
	got := outline(mustParse(t, "<noscript><link></noscript>x<noscript><p>a", false))
	if want := "html(head(noscript(link)) body('x' noscript(p('a'))))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
