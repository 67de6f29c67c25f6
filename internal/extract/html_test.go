package extract

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"porthole/internal/fault"
	"porthole/internal/page"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func extractAs(t testing.TB, contentType, source string) (*page.Page, error) {
	return Page(t.Context(), Source{URL: "https://example.org/dir/page", ContentType: contentType, Body: []byte(source)})
}

func mustHTML(t testing.TB, source string) *page.Page {
	t.Helper()
	p, err := extractAs(t, "text/html", source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func printPage(p *page.Page) string {
	var b strings.Builder
	for n, line := range p.Lines {
		if n == p.Main {
			b.WriteString("(aside)\n")
		}
		b.WriteString(line.Marked() + "\n")
	}
	return b.String()
}

// Each file of the archive is named for a fault, and is followed by the lines that it must give.
func TestFaults(t *testing.T) {
	const name = "testdata/faults.txtar"
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		source, want := archive.Files[i], &archive.Files[i+1]
		t.Run(source.Name, func(t *testing.T) {
			p, err := extractAs(t, TypeOfFile(source.Name[strings.LastIndexByte(source.Name, '.'):]), string(source.Data))
			got := fmt.Sprintln(err)
			if err == nil {
				got = printPage(p)
			}
			if *update {
				want.Data = []byte(got)
			} else if got != string(want.Data) {
				t.Errorf("got:\n%swant:\n%s", got, want.Data)
			}
		})
	}
	if *update {
		if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEncodings(t *testing.T) {
	padding := "<!--" + strings.Repeat("-a", 800) + "-->"
	for _, c := range []struct {
		name, header, head, text string
		encoding                 encoding.Encoding
	}{
		{"meta", "", `<meta charset="shift_jis">`, "予定表と①大ホール", japanese.ShiftJIS},
		{"label of a superset", "; charset=gb2312", "", "朱镕基的讲话", simplifiedchinese.GBK},
		{"header beats meta", "; charset=windows-1251", `<meta charset="koi8-r">`, "Привет, мир", charmap.Windows1251},
		{"late meta", "", padding + `<meta http-equiv="content-type" content="text/html; charset=koi8-r">`, "Привет, мир", charmap.KOI8R},
		{"undeclared UTF-8", "", padding, "Łódź, 39 €", unicode.UTF8},
		{"undeclared legacy", "", padding, "Köln, 39 €", charmap.Windows1252},
		{"byte-order mark", "; charset=latin1", "", "Łódź", unicode.UTF8BOM},
		{"UTF-16", "", "", "Łódź", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	} {
		t.Run(c.name, func(t *testing.T) {
			source, err := c.encoding.NewEncoder().String("<!doctype html>" + c.head + "<p>" + c.text)
			if err != nil {
				t.Fatal(err)
			}
			p, err := extractAs(t, "text/html"+c.header, source)
			if err != nil || printPage(p) != c.text+"\n" {
				t.Errorf("got %+v, %v", p, err)
			}
		})
	}
}

func TestMetadata(t *testing.T) {
	linked := func(json string) string { return `<script type="application/ld+json">` + json + `</script>` }
	for _, c := range []struct{ name, source, title, author, published string }{
		{"title without the site", "<title>Tide tables | Harbour</title><h1>Tide tables</h1>", "Tide tables", "", ""},
		{"meta", `<meta name=author content="A. Writer"><meta property="article:published_time" content="2026-04-30T10:00:00Z">`, "", "A. Writer", "2026-04-30"},
		{"graph", linked(`{"@graph":[{"@type":"Article","datePublished":"2026-04-30","author":{"@id":"#a"}},{"@type":"Person","@id":"#a","name":"A. Writer"}]}`), "", "A. Writer", "2026-04-30"},
		{"related card", `<aside><time datetime="2020-01-01">1 January</time></aside>`, "", "", ""},
		{"lone related card", `<article><h1>Story</h1></article><aside><time itemprop=datePublished datetime="2020-01-01"></time><a rel=author href=/a>A. Writer</a></aside>`, "Story", "", ""},
		{"several cards", linked(`[{"@type":"Article","datePublished":"2020-01-01"},{"@type":"Article","datePublished":"2021-01-01"}]`), "", "", ""},
		{"day and month in doubt", `<meta property="article:published_time" content="01/02/2024">`, "", "", ""},
		{"the site as author", `<meta name=author content=Harbour><meta property="og:site_name" content=Harbour>`, "", "", ""},
	} {
		p := mustHTML(t, c.source+"<p>Some text.")
		if p.Title != c.title || p.Author != c.author || p.Published != c.published {
			t.Errorf("%s: got %q by %q on %q", c.name, p.Title, p.Author, p.Published)
		}
	}
}

func TestAddresses(t *testing.T) {
	p := mustHTML(t, `<html lang=de><base href="../files/"><link rel="shortcut icon" href=i.png><p><a href="a b.pdf">a</a> <a href=" //例え.jp/海">b</a>`)
	first, _ := p.Link(1)
	second, _ := p.Link(2)
	got := strings.Join([]string{first, second, p.IconURL(), p.Language}, " ")
	if want := "https://example.org/files/a%20b.pdf https://xn--r8jz45g.jp/%E6%B5%B7 https://example.org/files/i.png de"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestMetaRefresh(t *testing.T) {
	for content, want := range map[string]string{
		"0; URL='next'": "https://example.org/dir/next", "3;url=/x": "https://example.org/x",
		"300; url=/x": "", "5": "", "0; url=page": "", "0; url=file:///etc/passwd": "",
	} {
		_, err := extractAs(t, "text/html", `<meta http-equiv=Refresh content="`+content+`"><p>Moved.`)
		if redirect, _ := errors.AsType[*Redirect](err); want == "" && err != nil || want != "" && (redirect == nil || redirect.URL != want) {
			t.Errorf("%q gave %v", content, err)
		}
	}
}

func TestBinaryIsRefusedWhateverItsType(t *testing.T) {
	if _, err := extractAs(t, "text/html", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"); !fault.Is(err, fault.UnsupportedType) {
		t.Errorf("got %v", err)
	}
}

// On a long page the model decides, and must still keep every part of the article.
func TestLongArticleStaysWhole(t *testing.T) {
	var source strings.Builder
	source.WriteString(`<title>File format</title><nav><a href=/>Home</a> <a href=/docs>Docs</a></nav><main><article><h1>File format</h1>`)
	var kept []string
	for i, name := range []string{"syntax", "tags", "comments", "share", "cookies", "related-records", "footer", "limits"} {
		fact := fmt.Sprintf("The %s part may be %d lines long.", name, 10+i)
		warning := fmt.Sprintf("Saving over a locked %s part destroys its history.", name)
		fmt.Fprintf(&source, `<section id=%q><h2>On %s</h2><p>%s</p>`, name, name, fact)
		if i%3 == 0 {
			fmt.Fprintf(&source, `<aside class="admonition warning"><p>Warning</p><p>%s</p></aside>`, warning)
			kept = append(kept, warning)
		}
		fmt.Fprintf(&source, `<p>A note file is plain text with a short header, and step %d of the parser reads it in order. It can be edited
			with any program that leaves line endings alone, and the editor keeps a copy of the last version beside it.</p></section>`, i)
		kept = append(kept, "On "+name, fact)
	}
	p := mustHTML(t, source.String()+`</article></main><footer><p>© Notefile. All rights reserved.</p></footer>`)
	main := page.Text(p.Lines[:p.Main])
	for _, text := range kept {
		if !strings.Contains(main, text) {
			t.Errorf("%q was set aside", text)
		}
	}
	if strings.Contains(main, "Home") || strings.Contains(main, "rights") {
		t.Errorf("the frame is in the main text:\n%s", main)
	}
}

func TestEachPostOfAThreadStandsUnderItsWriter(t *testing.T) {
	source := "<title>Loaf sinks</title><h1>Loaf sinks</h1>"
	for i := range 24 {
		source += fmt.Sprintf(`<div class=post><div class=meta><span itemprop=author><a href=/u/%d>baker%d</a></span></div><div class=text>
			<p>Post %d says that a loaf sinks when it has been left to rise for too long, and that a cooler kitchen would cure it.</p></div></div>`, i, i, i)
	}
	p := mustHTML(t, source)
	for n, line := range p.Lines {
		var post int
		if _, err := fmt.Sscanf(line.Plain(), "Post %d", &post); err == nil {
			if above, _ := p.HeadingOf(n); n >= p.Main || p.Lines[above].Plain() != fmt.Sprint("baker", post) {
				t.Errorf("post %d is at L%d of %d, under %q", post, n, p.Main, p.Lines[above].Plain())
			}
		}
	}
}
