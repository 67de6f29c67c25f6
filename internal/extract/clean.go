package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isInvisible reports whether r shows as nothing and is no part of a word's spelling. The joiners
// U+200C and U+200D are spelling in Persian and the Indic scripts, and stay.
func isInvisible(r rune) bool {
	switch {
	case r < 0xA0:
		return r < ' ' || r >= 0x7F
	case r < 0x2000:
		return r == 0xAD
	case r <= 0x206F:
		return r == 0x200B || r == 0x200E || r == 0x200F || r >= 0x202A && r <= 0x202E || r >= 0x2060
	}
	isIconFont := r >= 0xE000 && r <= 0xF8FF
	return isIconFont || r == 0xFEFF || r >= 0xE0000 && r <= 0xE007F
}

// clean returns text as one line: white space collapsed, and nothing invisible.
func clean(text string) string {
	var l lineWriter
	l.write(text)
	return string(l.buf)
}

// cleanVerbatim removes only what is invisible, and makes every line end a newline.
func cleanVerbatim(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r' || r == '\f' || r == '\v' || r == 0x85 || r == 0x2028 || r == 0x2029:
			return '\n'
		case r == 0xA0:
			return ' '
		case isInvisible(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// weight measures text so that scripts compare: an ideograph says about as much as three letters.
func weight(r rune) int {
	if r >= 0x2E80 && r <= 0xD7AF {
		return 3
	}
	return 1
}

func hasWord(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
