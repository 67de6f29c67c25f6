// Package words says when two pieces of text are the same to a reader: it folds, splits and stems.
package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns text without case, accents or styles of quote and dash.
func Fold(text string) string {
	folded := make([]byte, 0, len(text))
	for _, r := range text {
		folded = AppendFolded(folded, r)
	}
	return string(folded)
}

// AppendFolded appends what Fold makes of one character, which may be nothing or several.
func AppendFolded(folded []byte, r rune) []byte {
	switch {
	case r == '"':
		return append(folded, '\'')
	case 'A' <= r && r <= 'Z':
		return append(folded, byte(r)|0x20)
	case r < utf8.RuneSelf:
		return append(folded, byte(r))
	case r >= 0x3400 && r <= 0x9FFF:
		return utf8.AppendRune(folded, r)
	}
	if plain, ok := plainForms[r]; ok {
		return append(folded, plain...)
	}
	var buf [utf8.UTFMax]byte
	parts := norm.NFKD.Properties(utf8.AppendRune(buf[:0], r)).Decomposition()
	if parts == nil {
		return appendLower(folded, r)
	}
	for _, part := range string(parts) {
		folded = appendLower(folded, part)
	}
	return folded
}

// appendLower drops the marks that writers leave out at will. Those of Thai and the Indic scripts are letters.
func appendLower(folded []byte, r rune) []byte {
	isAccent := r >= 0x300 && r <= 0x36F || r >= 0x591 && r <= 0x670 && unicode.Is(unicode.Mn, r)
	if isAccent {
		return folded
	}
	return utf8.AppendRune(folded, unicode.ToLower(r))
}

// plainForms holds the characters that Unicode does not decompose.
var plainForms = map[rune]string{
	'ß': "ss", 'ẞ': "ss", 'æ': "ae", 'Æ': "ae", 'œ': "oe", 'Œ': "oe", 'ø': "o", 'Ø': "o", 'ł': "l", 'Ł': "l",
	'đ': "d", 'Đ': "d", 'ı': "i", 'ς': "σ",
	'‘': "'", '’': "'", '‚': "'", '‛': "'", '“': "'", '”': "'", '„': "'", '«': "'", '»': "'", '‹': "'", '›': "'",
	'´': "'", '′': "'", '″': "'", 'ʼ': "'",
	'‐': "-", '‑': "-", '‒': "-", '–': "-", '—': "-", '―': "-", '−': "-",
	'\u00ad': "", '\u200b': "", '\u200c': "", '\u200d': "", '\u0640': "", '\ufe0f': "",
}
