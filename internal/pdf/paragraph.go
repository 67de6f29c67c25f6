package pdf

import (
	"strings"
	"unicode"

	"porthole/internal/page"
)

// A paragraph is the lines gathered so far for a block.
type paragraph struct {
	block       int
	text        []byte
	first, last line
	lines       int
	drop        float32 // from its first line to its second
}

func (c *composer) addParagraph(lines []line) int {
	l := lines[0]
	b := Block{Page: c.sheet.number}
	if marker, rest, found := strings.Cut(l.text, " "); found && isMarker(marker) {
		if b.Kind = page.Item; isBullet(marker) {
			b.Prefix, lines[0].text = "- ", rest
		} else if unicode.IsDigit(firstRune(marker)) {
			b.Prefix, lines[0].text = marker+" ", rest
		}
	}
	c.blocks = append(c.blocks, b)
	return c.fill(&paragraph{block: len(c.blocks) - 1, first: l}, lines)
}

// fill adds lines[0] to a paragraph, and as many more as belong to it. It returns how many it took.
func (c *composer) fill(p *paragraph, lines []line) int {
	n := 0
	for ; n == 0 || n < len(lines) && c.goesOn(p, lines[n]); n++ {
		l := lines[n]
		if b := &c.blocks[p.block]; b.Page != c.sheet.number {
			// A sentence stays with the page that it starts on, and the next starts a block on this one.
			const maxCarriedLines = 8
			if end := sentenceEnd(p.last.text, l.text); end >= 0 || n == maxCarriedLines || b.Page < c.sheet.number-1 {
				if end > 0 {
					p.text, l.text = c.vocabulary.join(p.text, l.text[:end]), strings.TrimLeft(l.text[end:], " ")
				}
				b.Text = string(p.text)
				p.block, p.text = len(c.blocks), nil
				c.blocks = append(c.blocks, Block{Page: c.sheet.number})
			}
		}
		if len(p.text) == 0 {
			p.text = []byte(l.text)
		} else {
			p.text = c.vocabulary.join(p.text, l.text)
		}
		if p.lines == 1 && n == 1 {
			p.drop = l.y - p.last.y
		}
		p.last = l
		p.lines++
	}
	c.blocks[p.block].Text = string(p.text)
	if isNote := c.unfinished != nil && c.unfinished != p && (p.last.size < 0.93*c.unfinished.last.size || isCaption(p.first.text)); !isNote {
		if c.unfinished = p; endsSentence(p.last.text) {
			c.unfinished = nil
		}
	}
	return n
}

// sentenceEnd returns where in a line, outside raised text, a new sentence starts, or -1.
func sentenceEnd(before, text string) int {
	if endsSentence(before) && !unicode.IsLower(firstRune(text)) {
		return 0
	}
	marked := false
	for i, r := range text {
		marked = page.Opens(text[i]) || marked && !page.Closes(text[i])
		end := i + len(string(r))
		if marked || end >= len(text) {
			continue
		}
		const abbreviation = 4
		if r == '。' || r == ' ' && endsSentence(text[:i]) && unicode.IsUpper(firstRune(text[end:])) &&
			(i-strings.LastIndexByte(text[:i], ' ') > abbreviation+1 || !unicode.IsUpper(firstRune(text[strings.LastIndexByte(text[:i], ' ')+1:]))) {
			return i + len(strings.TrimSpace(string(r)))
		}
	}
	return -1
}

// goesOn reports whether l is the next line of a paragraph in its column.
func (c *composer) goesOn(p *paragraph, l line) bool {
	last, ended := p.last, endsSentence(p.last.text)
	// Small print may be set more openly than the text, and a formula pushes lines apart.
	drop, isPlain := l.y-last.y, last.isFull(l) && !ended && (unicode.IsLower(firstRune(l.text)) || lastRune(last.text) == '-')
	isClose := drop <= max(1.2*c.pitch*max(l.size, last.size), 1.05*p.drop) || isPlain && drop < 2.2*l.size
	if l.cells != nil || !isClose || !isSameSize(l.size, last.size) && !isPlain {
		return false
	}
	full := last.isFull(l) || p.lines > 1 && abs(last.right-p.first.right) < 1 && last.width() > minColumn*last.size
	isItem := c.blocks[p.block].Kind == page.Item
	if marker, _, found := strings.Cut(l.text, " "); found && isMarker(marker) {
		hangs := l.left > p.first.left+l.size/2
		if ended || !full || isItem && !hangs || isBullet(marker) && !strings.ContainsAny(marker, "-–*") {
			return false
		}
	}
	switch {
	case l.code:
		return full && !ended && l.left < last.left+l.size/2 || lastRune(last.text) == '-'
	case ended:
		isIndented := abs(l.left-last.left) > l.size/2 && (p.lines > 1 || l.left > last.left && !isItem)
		return full && !isIndented && l.bold == last.bold && firstRune(l.text) != page.RaisedOpen
	case p.lines > 1 && l.left < last.left-l.size/2 && abs(l.left-p.first.left) < 1 && !unicode.IsLower(firstRune(l.text)):
		return false // the next entry of a list with hanging indents
	}
	return full || last.runsOn(l)
}

// resumesWith reports whether l, in a later column, goes on with an unfinished paragraph.
func (p *paragraph) resumesWith(l line) bool {
	marker, _, _ := strings.Cut(l.text, " ")
	return l.cells == nil && !l.code && l.bold == p.last.bold && isSameSize(l.size, p.last.size) && !isMarker(marker) &&
		(p.last.runsOn(l) || p.lines > 1 && p.last.isFull(l))
}

func isSameSize(a, b float32) bool { return abs(a-b) < 0.08*max(a, b) }

// isFull reports whether the line broke because the next word would not fit.
func (l line) isFull(next line) bool {
	room := next.words[0].width()
	if isUnspaced(firstRune(next.text)) {
		room = next.size
	}
	return l.width() > minColumn*l.size && l.right+room+l.size > l.margin && (l.width() > 2*minColumn*l.size || len(l.words) > 3 || isUnspaced(firstRune(l.text)))
}

// runsOn reports whether the words show that a sentence goes on, wherever the line broke.
func (l line) runsOn(next line) bool {
	isLong := l.width() > minColumn*l.size && l.width() > 0.6*(l.margin-l.left)
	return unicode.IsLower(firstRune(next.text)) && (isLong || lastRune(l.text) == '-') ||
		isLong && len(l.words) > 6 && (lastRune(l.text) == ',' || l.width() > 0.8*(l.margin-l.left) && startsMidSentence(l.words[len(l.words)-1].text))
}
