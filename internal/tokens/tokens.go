// Package tokens measures text in o200k_base tokens, the unit of every budget.
package tokens

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var vocabulary = sync.OnceValue(codec.NewO200kBase)

// Warm loads the vocabulary in the background, for a caller that will soon count.
func Warm() { go vocabulary() }

// Count returns the number of tokens in text.
func Count(text string) int {
	n, err := vocabulary().Count(text)
	if err != nil {
		return len(text) // no token is shorter than a byte
	}
	return n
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
