package pdf

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"porthole/internal/page"
)

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || r >= 0x3000 && r <= 0x30FF || r >= 0xFF00 && r <= 0xFFEF
}

func isRightToLeft(r rune) bool {
	return r >= 0x0590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana)
}

// fold keeps only letters and digits, in lower case, so that two printings of a phrase compare equal.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// startsMidSentence reports whether text starts with a letter that is not a capital.
func startsMidSentence(text string) bool {
	r := firstRune(text)
	return unicode.IsLetter(r) && !unicode.IsUpper(r)
}

// endsSentence looks past closing quotes and a footnote mark.
func endsSentence(text string) bool {
	if lastRune(text) == page.RaisedOpen+1 {
		text = text[:max(0, strings.LastIndexByte(text, page.RaisedOpen))]
	}
	return strings.ContainsRune(".!?:。！？؟।", lastRune(strings.TrimRight(text, `"'”’)»」 `)))
}

const bullets = "•◦▪▫‣⁃●○■□◆◇►▶➢✓·∙-–*"

var numbering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,3}[.)]|\(?([a-z]|[ivx]{2,4}|\d{1,2})\)|[a-z]\.|\[\d{1,3}\])$`)
})

func isBullet(text string) bool {
	return utf8.RuneCountInString(text) == 1 && strings.Contains(bullets, text)
}

// isMarker reports whether a word may be a list item's bullet or number.
func isMarker(text string) bool {
	return isBullet(text) || len(text) <= 6 && numbering().MatchString(text)
}

// isSectionNumber reports whether a word is like "2", "2.1." or "A.3".
func isSectionNumber(text string) bool {
	first := firstRune(text)
	return (first >= '0' && first <= '9' || first >= 'A' && first <= 'Z') && strings.Trim(text[1:], "0123456789.IVX") == ""
}

// A vocabulary is the words that a document uses, in lower case.
type vocabulary map[string]bool

func bare(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !isWordRune(r) }))
}

// join appends a paragraph's next line to its text. A hyphen at the break stays if it belongs to
// the word, as far as the rest of the document shows.
func (v vocabulary) join(text []byte, next string) []byte {
	const reach = 64
	tail := string(text[max(0, len(text)-reach):])
	tail = tail[strings.LastIndexByte(tail, ' ')+1:]
	last := lastRune(tail)
	switch stem := strings.TrimSuffix(tail, string(last)); {
	case stem != "" && (last == '-' || last == '‐'):
		rest, _, _ := strings.Cut(next, " ")
		if rest == "and" || rest == "or" || rest == "und" || rest == "oder" { // as in "pre- and post-war"
			text = append(text, ' ')
		} else if v.isOneWord(stem, rest) {
			text = text[:len(text)-utf8.RuneLen(last)]
		}
	case stem != "" && (last == '—' || last == '–' || last == '/'), isUnspaced(last) && isUnspaced(firstRune(next)):
	case strings.Contains(tail, "://") && strings.ContainsRune("._=?&", last) && !unicode.IsUpper(firstRune(next)):
	default:
		text = append(text, ' ')
	}
	return append(text, next...)
}

func (v vocabulary) isOneWord(stem, rest string) bool {
	if !unicode.IsLetter(lastRune(stem)) || !unicode.IsLetter(firstRune(rest)) || strings.Contains(stem, "/") {
		return false
	}
	a, b := bare(stem), bare(rest)
	if v[a+b] || v[a+"-"+b] {
		return v[a+b]
	}
	const shortWord = 3
	isCompound := len(a) > shortWord && v[b] && v[a] || strings.Contains(a+b, "-") || a == "well" || a == "self" || a == "non"
	return !isCompound && unicode.IsUpper(firstRune(rest)) == unicode.IsUpper(lastRune(stem)) && (unicode.IsLower(firstRune(rest)) || len(a) > shortWord)
}
