package pdf

import (
	"strings"
	"unicode"

	"porthole/internal/page"
)

// A heading is a block whose level is settled once all are known.
type heading struct {
	block int
	size  float32
	depth uint8 // in the outline, or 0
}

// addHeading adds the heading that lines start with, and returns how many lines it has, if any.
func (c *composer) addHeading(lines []line) int {
	const maxLines, maxBytes = 3, 200
	l := lines[0]
	text, n := []byte(l.text), 1
	isLarge := l.size >= 1.12*c.bodySize
	for ; (isLarge || l.bold) && n < len(lines) && n <= maxLines; n++ {
		next := lines[n]
		if !isSameSize(next.size, l.size) || next.bold != l.bold || next.y-lines[n-1].y > 1.5*l.size || next.cells != nil ||
			len(next.words) > 1 && isSectionNumber(next.words[0].text) && len(next.words[0].text) > 1 || c.outline[outlineKey(string(text))] > 0 {
			break
		}
		text = c.vocabulary.join(text, next.text)
	}
	title := string(text)
	depth := c.outline[outlineKey(title)]
	if _, rest, _ := strings.Cut(title, " "); depth == 0 && isSectionNumber(l.words[0].text) {
		depth = c.outline[outlineKey(rest)]
	}
	runsOn := n < len(lines) && isSameSize(lines[n].size, l.size) && lines[n-1].runsOn(lines[n])
	isSentence := strings.ContainsRune(".,;", lastRune(title))
	switch {
	case n > maxLines || len(title) > maxBytes || !strings.ContainsFunc(title, unicode.IsLetter) || runsOn || isCaption(title) || isBullet(l.words[0].text):
		return 0
	case isLarge && (!isSentence || len(l.words) < 8):
	case l.bold && len(l.words) > 1 && len(l.words) < 8 && len(l.words[0].text) > 2 && isSectionNumber(l.words[0].text):
	case depth > 0 && (l.bold || !isSentence && !l.code && !unicode.IsLower(firstRune(title)) && n < len(lines) && lines[n].width() > l.width()):
	case l.bold && !l.code && !isSentence && l.size > 0.85*c.bodySize && len(title) < maxBytes/2 && !unicode.IsLower(firstRune(title)):
	default:
		return 0
	}
	c.headings = append(c.headings, heading{len(c.blocks), rounded(l.size), depth})
	c.blocks = append(c.blocks, Block{Kind: page.Heading, Text: title, Page: c.sheet.number})
	return n
}

// finish gives headings their levels: 1 to the title, and to the others by the outline, or else
// one more than that of the larger heading before.
func (c *composer) finish() []Block {
	titleBlock, largest := -1, 1.12*c.bodySize
	for _, h := range c.headings {
		if b := c.blocks[h.block]; b.Page == 1 && h.size > largest {
			titleBlock, largest, c.title = h.block, h.size, plainTitle(b.Text)
		}
	}
	var above []heading
	for i, h := range c.headings {
		b := &c.blocks[h.block]
		if h.block == titleBlock+1 && i > 0 && h.depth == 0 && isByline(b.Text) {
			b.Kind = page.Prose
			titleBlock++
			continue
		}
		if h.block == titleBlock {
			b.Level, above = 1, nil
			continue
		}
		for len(above) > 0 {
			last := above[len(above)-1]
			if last.depth > 0 && h.depth > last.depth || (last.depth == 0 || h.depth == 0) && last.size > h.size && (h.depth == 0 || len(above) < int(h.depth)) {
				break
			}
			above = above[:len(above)-1]
		}
		b.Level = uint8(min(len(above)+2, maxLevel))
		above = append(above, h)
	}
	return c.blocks
}

// isByline reports whether large text under the title gives authors, their places or a date.
func isByline(text string) bool {
	return strings.ContainsAny(text, ",@"+string(page.RaisedOpen)) && !unicode.IsDigit(firstRune(text))
}

// plainTitle leaves out a footnote mark at the end.
func plainTitle(text string) string {
	if i := strings.LastIndexByte(text, page.RaisedOpen); i > 0 && lastRune(text) == page.RaisedOpen+1 {
		text = text[:i]
	}
	return page.Line{Text: text}.Plain()
}
