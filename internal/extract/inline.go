package extract

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	"porthole/internal/page"
)

// A span is a stretch of marked text: a link, inline code, raised text and so on.
type span struct {
	mark byte
	id   int // of a link
}

func (s span) appendClose(buf []byte) []byte {
	if s.mark == page.LinkOpen {
		return append(strconv.AppendInt(append(buf, page.LinkID), int64(s.id), 10), page.LinkClose)
	}
	return append(buf, s.mark+1)
}

// A lineWriter gathers one block's text, collapsing white space as a browser does. A span's marks
// are written only around words, so none is empty, and a span goes on into the next block.
type lineWriter struct {
	buf     []byte
	spans   []span
	written int    // how many of spans are open in buf
	gap     string // what will stand before the next word
	last    rune   // the last character written
	size    int    // of all the text ever written, by weight
	linked  int    // the part of size that is in links
}

func (l *lineWriter) write(text string) {
	before := l.size
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (text[i]-'!' <= '~'-'!' || text[i] == ' ' && i > start && i+1 < len(text) && text[i+1]-'!' <= '~'-'!') {
			i++
		}
		if i > start {
			l.startWord()
			l.buf = append(l.buf, text[start:i]...)
			l.size, l.last = l.size+i-start, rune(text[i-1])
			continue
		}
		if text[i] == ' ' || text[i] == '\n' || text[i] == '\t' {
			l.space()
			i++
			continue
		}
		r, n := utf8.DecodeRuneInString(text[i:])
		i += n
		if unicode.IsSpace(r) {
			l.space()
		} else if !isInvisible(r) {
			l.startWord()
			l.buf = utf8.AppendRune(l.buf, r)
			l.size, l.last = l.size+weight(r), r
		}
	}
	if l.in(page.LinkOpen) {
		l.linked += l.size - before
	}
}

func (l *lineWriter) space() {
	if l.gap == "" {
		l.gap = " "
	}
}

func (l *lineWriter) startWord() {
	if l.gap != "" && len(l.buf) > 0 {
		l.buf = append(l.buf, l.gap...)
	}
	l.gap = ""
	for ; l.written < len(l.spans); l.written++ {
		l.buf = append(l.buf, l.spans[l.written].mark)
	}
}

func (l *lineWriter) in(mark byte) bool {
	for _, s := range l.spans {
		if s.mark == mark {
			return true
		}
	}
	return false
}

// open starts a span and reports whether it did. Only raised and lowered text nests in itself,
// and only so deep.
func (l *lineWriter) open(s span) bool {
	const maxSpans = 6
	nests := s.mark == page.RaisedOpen || s.mark == page.LowerOpen
	if nests && len(l.spans) >= maxSpans || !nests && l.in(s.mark) {
		return false
	}
	l.spans = append(l.spans, s)
	return true
}

func (l *lineWriter) close() {
	top := len(l.spans) - 1
	if l.written > top {
		l.buf, l.written = l.spans[top].appendClose(l.buf), top
	}
	l.spans = l.spans[:top]
}

func (l *lineWriter) writeSpan(mark byte, text string) {
	opened := l.open(span{mark: mark})
	l.write(text)
	if opened {
		l.close()
	}
}

// take returns the text gathered and starts a new block.
func (l *lineWriter) take() string {
	for ; l.written > 0; l.written-- {
		l.buf = l.spans[l.written-1].appendClose(l.buf)
	}
	text := string(l.buf)
	l.buf, l.gap = l.buf[:0], ""
	return text
}
