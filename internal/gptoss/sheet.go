package gptoss

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"porthole"
	"porthole/internal/page"
)

// A sheet is a page as this dialect shows it: wrapped, with its links numbered from 0.
type sheet struct {
	title, url string
	rows       []row
	links      []link
}

// A row is a numbered line. It shows words of the Page's lines from up to to, if it has a Page.
type row struct {
	text     string
	from, to int
	// wrapped is set if it goes on from the row before.
	wrapped bool
}

// A link leads to a URL, or from a match, to a row.
type link struct {
	url string
	row int
}

// defused keeps a page's words from passing for a marker or a citation.
var defused = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("【", "〖", "】", "〗", "\u200b", "") })

// oneLine is for words from outside that must stay within a header or an error.
func oneLine(text string) string { return defused().Replace(strings.Join(strings.Fields(text), " ")) }

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil { // its path is one that only a browser takes
		_, rest, _ := strings.Cut(address, "://")
		host, _, _ := strings.Cut(rest, "/")
		return host
	}
	return u.Host
}

func (s *sheet) write(lines ...string) {
	for _, line := range lines {
		s.rows = append(s.rows, wrap([]piece{{text: line, line: -1}})...)
	}
}

func (s *sheet) marker(id int, text, address string) string {
	if text = strings.ReplaceAll(text, "†", "‡"); hostOf(address) != hostOf(s.url) {
		text += "†" + hostOf(address)
	}
	return fmt.Sprintf("【%d†%s】", id, text)
}

func sheetOfSearch(query string, results *porthole.Results) *sheet {
	s := &sheet{title: query}
	s.write("", "URL: ", "# Search Results", "")
	for id, hit := range results.Results {
		s.links = append(s.links, link{url: hit.URL})
		s.write(strings.TrimRight("  * "+s.marker(id, oneLine(cmp.Or(hit.Title, hit.URL)), hit.URL)+" "+oneLine(hit.Snippet), " "))
	}
	if len(results.Results) == 0 {
		s.write("No results in " + strings.Join(results.Searched, ", ") + ". Try other words, or open a URL.")
	}
	for _, f := range results.Failed {
		s.write("", oneLine("("+f.Backend+" failed: "+f.Message+")"))
	}
	return s
}

// A layout makes the sheet of a Page.
type layout struct {
	sheet
	page   *page.Page
	ids    map[string]int // by URL
	images int
}

func sheetOfPage(p *page.Page) *sheet {
	l := &layout{sheet: sheet{title: cmp.Or(p.Title, hostOf(p.URL)), url: p.URL}, page: p, ids: map[string]int{}}
	l.write("", "URL: "+oneLine(p.URL))
	if p.Note != "" {
		l.write("(" + oneLine(p.Note) + ")")
	}
	var paragraph []piece
	for n, line := range p.Lines {
		text := l.words(line)
		switch line.Join {
		case page.AfterSpace:
			text = " " + text
		case page.Directly:
		default:
			if n > 0 {
				l.rows = append(l.rows, wrap(paragraph)...)
				l.write(make([]string, gap(p.Lines[n-1], line))...)
			}
			paragraph, text = paragraph[:0], prefix(line)+text
		}
		paragraph = append(paragraph, piece{text, n})
	}
	l.rows = append(l.rows, wrap(paragraph)...)
	return &l.sheet
}

// gap counts the blank rows between two lines.
func gap(before, after page.Line) int {
	if after.Join == page.NewLine || before.Kind == page.Item && after.Kind == page.Item {
		return int(after.Gap)
	}
	return 1
}

func prefix(line page.Line) string {
	switch line.Kind {
	case page.Code:
		return "    "
	case page.Item:
		return "  " + strings.Replace(line.Prefix, "- ", "* ", 1)
	case page.Row, page.HeaderRow:
		return ""
	}
	return line.Prefix
}

var spans = sync.OnceValue(func() (s struct{ link, image *regexp.Regexp }) {
	s.link = regexp.MustCompile(fmt.Sprintf(`%c([^%[2]c]*)%[2]c(\d+)%c`, page.LinkOpen, page.LinkID, page.LinkClose))
	s.image = regexp.MustCompile(fmt.Sprintf(`%c([^%[2]c]*)%[2]c`, page.ImageOpen, page.ImageOpen+1))
	return s
})

// words prints a line with this dialect's markers for its links and images.
func (l *layout) words(line page.Line) string {
	line.Text = spans().link.ReplaceAllStringFunc(defused().Replace(line.Text), func(span string) string {
		parts := spans().link.FindStringSubmatch(span)
		text := parts[1]
		stored, _ := strconv.Atoi(parts[2])
		address, _ := l.page.Link(stored)
		onlyImages := strings.TrimSpace(spans().image.ReplaceAllString(text, "")) == ""
		if onlyImages || !strings.HasPrefix(address, "http") || strings.HasPrefix(l.page.Links[stored], "#") {
			return text
		}
		id, known := l.ids[address]
		if !known {
			id = len(l.links)
			l.ids[address], l.links = id, append(l.links, link{url: address})
		}
		return l.marker(id, text, address)
	})
	line.Text = spans().image.ReplaceAllStringFunc(line.Text, func(span string) string {
		l.images++
		return fmt.Sprintf("[Image %d: %s]", l.images-1, span[1:len(span)-1])
	})
	return line.Plain()
}
