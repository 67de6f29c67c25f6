package search

import (
	"hash/crc32"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"porthole/internal/words"
)

// A term is a word as the index knows it. Terms are part of the store's format, and the same in
// every language: a query has no language tag.
type term struct {
	stem string
	hash uint32 // never one of the marks
}

const (
	maxStem      = 64 // bytes
	maxKeptTerms = 50_000
)

// A stemmer remembers its words, since stemming is most of the work of indexing.
type stemmer map[string]term

var stemmers = sync.Pool{New: func() any { return stemmer{} }}

// terms yields the words of text, each with its term. "sub-command" gives "subcommand" too.
func (s stemmer) terms(text string) iter.Seq2[string, term] {
	return func(yield func(string, term) bool) {
		start, end := 0, -1 // of the word before
		for at, word := range words.All(text) {
			if end > 0 && at == end+1 && text[end] == '-' && !yield(text[start:at+len(word)], s.termOf(text[start:end]+word)) {
				return
			}
			start, end = at, at+len(word)
			if rest := text[at+len(word):]; len(word) == 1 && strings.HasPrefix(rest, "++") {
				word += "_plus"
			} else if len(word) == 1 && strings.HasPrefix(rest, "#") {
				word += "_sharp"
			}
			// Korean joins particles to its words, so a word is found by its pairs of syllables.
			for isHangul(word) && utf8.RuneCountInString(word[:min(len(word), 3*hangulSize)]) > 2 && isHangul(word[hangulSize:]) {
				if pair := word[:2*hangulSize]; !yield(pair, s.termOf(pair)) {
					return
				}
				word = word[hangulSize:]
			}
			if t := s.termOf(word); t.stem != "" && !yield(word, t) {
				return
			}
		}
	}
}

const hangulSize = 3 // bytes

func isHangul(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return r >= 0xAC00 && r <= 0xD7A3
}

func (s stemmer) termOf(word string) term {
	t, known := s[word]
	if known {
		return t
	}
	t.stem = strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) { // folding made it, as of "⑴"
			return -1
		}
		return r
	}, words.Stem(word, ""))
	t.stem = strings.ToValidUTF8(t.stem[:min(len(t.stem), maxStem)], "")
	t.hash = max(crc32.ChecksumIEEE([]byte(t.stem)), marks)
	if len(s) >= maxKeptTerms {
		clear(s)
	}
	s[strings.Clone(word)] = t
	return t
}
