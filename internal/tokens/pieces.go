package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is the sets of o200k_base's splitting pattern that a character is in.
type class uint8

const (
	upper class = 1 << iota // may start a word: any letter or mark but a small letter
	lower                   // may go on with one: any but a capital
	number
	space
	newline
	sign // neither letter, number nor space
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z' || unicode.IsLower(r):
		return lower
	case r == '\n' || r == '\r':
		return space | newline
	case unicode.IsSpace(r):
		return space
	case unicode.IsUpper(r) || unicode.IsTitle(r):
		return upper
	case unicode.IsLetter(r):
		return upper | lower
	case unicode.IsNumber(r):
		return number
	case r >= utf8.RuneSelf && unicode.IsMark(r):
		return upper | lower | sign
	}
	return sign
}

// run returns the end of the characters from an offset that are in a set, and the end of the last
// of them that is also in another, or 0.
func run(text string, from int, set, also class) (end, endOfAlso int) {
	for end = from; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		c := classOf(r)
		if c&set == 0 {
			break
		}
		if end += size; c&also != 0 {
			endOfAlso = end
		}
	}
	return end, endOfAlso
}

// pieceEnd returns the length of the first piece of text, which no token crosses: a word with one
// character before it, three digits, some signs, or some space.
func pieceEnd(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	c := classOf(first)
	if end := wordEnd(text, c, size); end > 0 {
		for _, ending := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if rest := text[end:]; len(rest) >= len(ending) && rest[0] == '\'' && strings.EqualFold(rest[:len(ending)], ending) {
				return end + len(ending)
			}
		}
		return end
	}
	if c&number != 0 {
		digits := 0
		for i, r := range text {
			if digits++; digits > 3 || !unicode.IsNumber(r) {
				return i
			}
		}
		return len(text)
	}
	from := 0
	if first == ' ' {
		from = 1
	}
	if end, _ := run(text, from, sign, 0); end > from {
		return len(text) - len(strings.TrimLeft(text[end:], "\r\n/"))
	}
	end, endOfLine := run(text, 0, space, newline)
	if endOfLine > 0 {
		return endOfLine
	}
	if _, last := utf8.DecodeLastRuneInString(text[:end]); end < len(text) && end > last {
		return end - last // the last space goes with what follows
	}
	return end
}

// wordEnd returns the end of the word that text starts with, or 0. Its first character is of class c.
func wordEnd(text string, c class, size int) int {
	from := 0
	if c&sign != 0 || c == space {
		from = size
	}
	capitals, endOfCaseless := run(text, from, upper, lower)
	end, _ := run(text, capitals, lower, 0)
	switch {
	case end > capitals:
		return end
	case endOfCaseless > 0:
		return endOfCaseless
	case from > 0 && c&lower != 0: // a mark is a word by itself
		return from
	case capitals > from:
		return capitals
	}
	return 0
}
