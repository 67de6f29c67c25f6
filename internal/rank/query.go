package rank

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"porthole/internal/words"
)

// maxTerms is how many of a query's distinct words count.
const maxTerms = 48

// A query is the words asked, in the page's terms.
type query struct {
	terms []queryTerm
	// pairs holds the ids of each two words that stand together and are both in the page.
	pairs [][2]int32
	// want is an index of wants, or -1.
	want                         int
	isQuestion, isYesNo, hasThey bool
}

type queryTerm struct {
	term
	word, stem string
	// isName is set if it is written as a name or a code is.
	isName bool
	id     int32 // -1 if the page lacks it
}

func isName(word string, at int) bool {
	if at == 0 { // any word may start with a capital there
		_, size := utf8.DecodeRuneInString(word)
		word = word[size:]
	}
	return len(word) > 2 && strings.ContainsFunc(word, unicode.IsUpper)
}

func (x *Index) queryOf(text string) query {
	var q query
	previous := int32(-1)
	for at, word := range words.All(text) {
		stem := words.Stem(word, x.page.Language)
		id, known := x.ids[stem]
		if !known {
			id = -1
		}
		if previous >= 0 && known && len(q.pairs) < maxTerms {
			q.pairs = append(q.pairs, [2]int32{previous, id})
		}
		previous = id
		if len(q.terms) < maxTerms && !slices.ContainsFunc(q.terms, func(t queryTerm) bool { return t.stem == stem }) {
			q.terms = append(q.terms, queryTerm{termOf(word, stem), word, stem, isName(word, at), id})
		}
	}
	q.isQuestion = len(q.terms) > 0 && q.terms[0].common || strings.ContainsAny(text, "?？؟")
	if slices.ContainsFunc(q.terms, func(t queryTerm) bool { return !t.common }) {
		q.terms = slices.DeleteFunc(q.terms, func(t queryTerm) bool { return t.common })
	}
	spaced := " " + strings.Join(strings.FieldsFunc(words.Fold(text), func(r rune) bool { return !words.InWord(r) }), " ") + " "
	says := func(phrase string) bool { return strings.Contains(spaced, phrase) }
	q.want = slices.IndexFunc(wants, func(w want) bool { return slices.ContainsFunc(w.phrases, says) })
	first, _, _ := strings.Cut(spaced[1:], " ")
	q.isYesNo = slices.Contains([]string{"is", "are", "do", "does", "did", "can", "was", "were", "will", "has", "have", "should"}, first)
	q.hasThey = says(" they ") || says(" their ") || says(" author")
	return q
}
