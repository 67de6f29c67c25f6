package window

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"porthole/internal/fault"
	"porthole/internal/page"
	"porthole/internal/words"
)

// A Passage is a page's exact words.
type Passage struct {
	First, Last int
	Quote       string
	// stretches are the parts of it that a browser shows as unbroken text.
	stretches []string
}

var lineRange = regexp.MustCompile(`^\s*[Ll]?(\d{1,9})\s*(?:[-–]\s*[Ll]?(\d{1,9}))?\s*$`)

// Lines returns the passage named by a range such as "8-12", "L8-L12" or "8".
func (r *Reader) Lines(name string) (Passage, error) {
	parts := lineRange.FindStringSubmatch(name)
	if parts == nil {
		return Passage{}, fault.New(fault.BadRequest, `give one line or range, such as "8" or "8-12"`, "%.40q is not a range of lines", name)
	}
	first, _ := strconv.Atoi(parts[1])
	last := first
	if parts[2] != "" {
		last, _ = strconv.Atoi(parts[2])
	}
	if total := len(r.Page.Lines); first > last || last >= total {
		return Passage{}, fault.New(fault.NotFound, fmt.Sprintf("give lines from 0 to %d, lowest first", total-1), "the page has no lines %d-%d", first, last)
	}
	return r.passage(first, last), nil
}

func (r *Reader) passage(first, last int) Passage {
	lines := r.Page.Lines[first : last+1]
	p := Passage{First: first, Last: last, Quote: page.Quote(lines)}
	for _, line := range lines {
		p.stretches = append(p.stretches, line.Stretches()...)
	}
	return p
}

// Quote returns the first passage within a range of lines that has these words, whole.
func (r *Reader) Quote(quote string, first, last int) (Passage, error) {
	for text, pattern := range r.attempts(quote) {
		for m := range text.matches(pattern) {
			if m.first < first || m.last > last || splitsWord(text.text, m.start) || splitsWord(text.text, m.end) {
				continue
			}
			p := r.passage(m.first, m.last)
			// Cut from its marks, an exponent or a struck price would say something else.
			if !text.loose && !strings.Contains(p.Quote, "~~") && !strings.Contains(p.Quote, "^{") && !strings.Contains(p.Quote, "_{") {
				p.narrow(text, m)
			}
			return p, nil
		}
	}
	where, try := "the page", "find the words, then cite their lines"
	if first > 0 || last < len(r.Page.Lines)-1 {
		where = "those lines"
	}
	if ranking := r.Rank(quote); !ranking.Weak {
		try = fmt.Sprintf("L%d is most like it, so cite that to see its words", slices.Index(ranking.Chances, slices.Max(ranking.Chances)))
	}
	return Passage{}, fault.New(fault.NotFound, try, "the quote is not in %s", where)
}

// splitsWord reports whether an offset is inside a word or a number: "5.1 m" is not in "15.1 m".
func splitsWord(text string, at int) bool {
	before, size := utf8.DecodeLastRuneInString(text[:at])
	after, next := utf8.DecodeRuneInString(text[at:])
	if words.InWord(before) && words.InWord(after) {
		return !words.IsUnspaced(before) && !words.IsUnspaced(after)
	}
	isPoint := func(r rune) bool { return r == '.' || r == ',' }
	beforeThat, _ := utf8.DecodeLastRuneInString(text[:at-size])
	afterThat, _ := utf8.DecodeRuneInString(text[at+next:])
	return unicode.IsDigit(before) && isPoint(after) && unicode.IsDigit(afterThat) ||
		unicode.IsDigit(after) && (isPoint(before) && unicode.IsDigit(beforeThat) || before == '-' && !words.InWord(beforeThat))
}

// narrow cuts a passage of whole lines down to the match in it.
func (p *Passage) narrow(text *foldedText, m match) {
	whole, offset := norm.NFC.String(p.Quote), text.starts[m.first]
	var folded []byte
	start, end := 0, len(whole)
	for i, r := range whole {
		before := len(folded)
		if folded = text.appendRune(folded, r); len(folded) == before {
			continue
		}
		if offset+before <= m.start {
			start = i
		} else if offset+before >= m.end {
			end = i
			break
		}
	}
	p.Quote = strings.TrimSpace(whole[start:end])
	if parts := strings.Split(p.Quote, "\n"); len(p.stretches) == p.Last-p.First+1 {
		for i, part := range parts {
			parts[i] = strings.TrimSpace(part)
		}
		p.stretches = parts
	}
}

// Link returns the page's URL with a fragment that leads a browser to the passage.
func (r *Reader) Link(p Passage) string {
	if sheet := r.Page.Lines[p.First].Sheet; sheet > 0 {
		return fmt.Sprintf("%s#page=%d", r.Page.URL, sheet)
	}
	if len(p.stretches) == 0 {
		return r.Page.URL
	}
	// A browser takes the first place that fits, so the start grows until it is the only one.
	const fewestWords, mostWords = 4, 16
	first, last := strings.Fields(p.stretches[0]), strings.Fields(p.stretches[len(p.stretches)-1])
	n := min(fewestWords, len(first))
	for n < min(mostWords, len(first)) && r.repeats(strings.Join(first[:n], " ")) {
		n++
	}
	if len(p.stretches) == 1 {
		if last = first[n:]; len(last) <= fewestWords {
			n, last = len(first), nil
		}
	}
	link := r.Page.URL + "#:~:text=" + escapeFragment(first[:n])
	if len(last) > 0 {
		link += "," + escapeFragment(last[max(0, len(last)-fewestWords):])
	}
	return link
}

func (r *Reader) repeats(text string) bool {
	seen := false
	for range r.strict().matches(text) {
		if seen {
			return true
		}
		seen = true
	}
	return false
}

// escapeFragment encodes all but letters and digits: "-", "," and "&" are the directive's syntax.
func escapeFragment(words []string) string {
	var b strings.Builder
	for _, c := range []byte(strings.Join(words, " ")) {
		if c < utf8.RuneSelf && (unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
