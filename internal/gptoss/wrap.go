package gptoss

import (
	"slices"
	"unicode"
)

const (
	width   = 80 // code points
	tabStop = 8
)

// A piece is what one line of a Page adds to a paragraph. Its line is -1 if there is no Page.
type piece struct {
	text string
	line int
}

// wrap breaks a paragraph at spaces and hyphens, and keeps every character. A word longer than a row is cut.
func wrap(paragraph []piece) (rows []row) {
	var text []rune
	var lines []int
	for _, p := range paragraph {
		for _, r := range p.text {
			count := 1
			if r == '\t' {
				r, count = ' ', tabStop-len(text)%tabStop
			}
			for range count {
				text, lines = append(text, r), append(lines, p.line)
			}
		}
	}
	if len(text) == 0 {
		return []row{{}}
	}
	for start, end := 0, 0; start < len(text); start = end {
		end = rowEnd(text, start)
		r := row{text: string(text[start:end]), wrapped: start > 0}
		if lines[start] >= 0 {
			r.from, r.to = lines[start], lines[end-1]+1
		}
		rows = append(rows, r)
	}
	return slices.Clip(rows)
}

func rowEnd(text []rune, start int) int {
	full := min(start+width, len(text))
	end := full
	for end > start && !breaksAt(text, end) {
		end--
	}
	for next := end + 1; end < full && next <= end+width; next++ {
		if breaksAt(text, next) { // the word that did not fit will fit in the next row
			return end
		}
	}
	return full
}

func breaksAt(text []rune, i int) bool {
	if i >= len(text) || (text[i-1] == ' ') != (text[i] == ' ') {
		return true
	}
	return i >= 3 && i+1 < len(text) && text[i-1] == '-' &&
		!slices.ContainsFunc([]rune{text[i-3], text[i-2], text[i], text[i+1]}, func(r rune) bool { return !unicode.IsLetter(r) })
}
