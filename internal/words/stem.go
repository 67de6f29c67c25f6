package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
)

var latinStemmers = map[string]func(*snowballstem.Env) bool{
	"da": danish.Stem, "de": german.Stem, "es": spanish.Stem, "fi": finnish.Stem, "fr": french.Stem,
	"hu": hungarian.Stem, "it": italian.Stem, "nb": norwegian.Stem, "nl": dutch.Stem, "no": norwegian.Stem,
	"pt": portuguese.Stem, "ro": romanian.Stem, "sv": swedish.Stem, "tr": turkish.Stem,
}

// maxStemmed is the longest word that is stemmed, in bytes. Longer ones are not language.
const maxStemmed = 48

// Stem returns a word's folded stem. Its script picks the stemmer; for the Latin script the
// language tag does, and English is the default.
func Stem(word, language string) string {
	word = strings.ToLower(word)
	first, _ := utf8.DecodeRuneInString(word)
	var stem func(*snowballstem.Env) bool
	switch {
	case len(word) < 4 || len(word) > maxStemmed || unicode.IsDigit(first):
	case unicode.Is(unicode.Latin, first):
		language, _, _ = strings.Cut(language, "-")
		if stem = latinStemmers[strings.ToLower(language)]; stem == nil {
			stem, word = english.Stem, Fold(word)
		}
	case unicode.Is(unicode.Cyrillic, first):
		stem = russian.Stem
	case unicode.Is(unicode.Arabic, first):
		stem = arabic.Stem
	}
	if stem != nil {
		env := snowballstem.NewEnv(word)
		stem(env)
		word = env.Current()
	}
	return Fold(word)
}
