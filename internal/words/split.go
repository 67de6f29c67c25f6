package words

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// IsUnspaced reports whether r belongs to a script that puts no spaces between words.
func IsUnspaced(r rune) bool {
	return r >= 0x0E00 && (r <= 0x0EFF || r >= 0x1000 && r <= 0x109F || r >= 0x1780 && r <= 0x17FF ||
		r >= 0x2E80 && r <= 0x9FFF || r >= 0xFF61 && r <= 0xFF9F || r >= 0x20000 && r <= 0x3FFFF)
}

// InWord reports whether r can be part of a word.
func InWord(r rune) bool {
	if r < utf8.RuneSelf {
		return (r|0x20) >= 'a' && (r|0x20) <= 'z' || r >= '0' && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) || r == 0x200C || r == 0x200D
}

// All yields the words of text as they are written, each with its byte offset. A script without
// spaces gives overlapping pieces: each ideograph and each pair of them, or every three letters.
func All(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, unspaced := -1, false
		end := func(at int) bool {
			from := start
			if start = -1; unspaced {
				return yieldPieces(text[:at], from, yield)
			}
			return yield(from, text[from:at])
		}
		for i, r := range text {
			inWord := InWord(r)
			if start >= 0 && (!inWord || IsUnspaced(r) != unspaced) && !end(i) {
				return
			}
			if start < 0 && inWord {
				start, unspaced = i, IsUnspaced(r)
			}
		}
		if start >= 0 {
			end(len(text))
		}
	}
}

func yieldPieces(text string, from int, yield func(int, string) bool) bool {
	for i, r := range text[from:] {
		at, want := from+i, 3
		if r >= 0x2E80 {
			want = 2
		}
		end, have := at, 0
		for ; have < want && end < len(text); have++ {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		if isIdeograph := r >= 0x3400 && r <= 0x9FFF || r >= 0x20000; isIdeograph && !yield(at, text[at:at+utf8.RuneLen(r)]) {
			return false
		} else if (have == want || i == 0 && !isIdeograph) && !yield(at, text[at:end]) {
			return false
		}
	}
	return true
}
