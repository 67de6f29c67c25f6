// Package tokens measures text in o200k_base tokens, the unit of every budget.
//
// It counts from a table that is used where it lies in the binary. tiktoken-go, which the table is
// made from and the tests compare with, builds a map at each start: most of a cached command's time.
package tokens

import (
	"strings"
	"unicode/utf8"
)

// Count returns the number of tokens in text. For a run of over 1,024 letters or signs it may say a few too many.
func Count(text string) (count int) {
	for text != "" {
		end := pieceEnd(text)
		piece := text[:end]
		for ; len(piece) > longestMerged; piece = piece[longestMerged:] {
			count += countPiece(piece[:longestMerged]) + 1
		}
		count, text = count+countPiece(piece), text[end:]
	}
	return count
}

// Cut returns text if it has at most limit tokens, and else a start of it that has, ending in "…".
func Cut(text string, limit int) string {
	const ampleBytesPerToken = 12
	if len(text) <= limit {
		return text
	}
	cut, end := text, len(text)
	if end > limit*ampleBytesPerToken {
		end = limit * ampleBytesPerToken
		cut = before(text, end)
	}
	for n := Count(cut); n > limit && end > 0; n = Count(cut) {
		end = min(end-1, end*limit/n)
		cut = before(text, end)
	}
	return cut
}

func before(text string, end int) string {
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strings.TrimRight(text[:end], " ") + "…"
}
