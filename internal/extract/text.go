package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"porthole/internal/page"
)

// fromText reads plain text. Prose wrapped at a column is rejoined; anything else, such as code
// or a log, stays line for line.
func fromText(src Source) (*page.Page, error) {
	body, _ := src.text()
	text := cleanVerbatim(string(body))
	var blocks []block
	verbatimFrom := 0
	flushVerbatim := func(end int) {
		if code := text[verbatimFrom:end]; strings.TrimSpace(code) != "" {
			blocks = append(blocks, block{kind: page.Code, text: code})
		}
	}
	start, end := 0, 0
	endParagraph := func() {
		if isProse(text[start:end]) {
			flushVerbatim(start)
			blocks = append(blocks, block{text: clean(text[start:end])})
			verbatimFrom = end
		}
	}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			endParagraph()
			start = end + len(line)
		}
		end += len(line)
	}
	endParagraph()
	flushVerbatim(len(text))
	return layOut(&page.Page{URL: src.URL}, blocks, nil)
}

// isProse reports whether a paragraph is sentences, in one line or wrapped at a column.
func isProse(paragraph string) bool {
	const minWrappedWidth, maxWrappedWidth = 45, 120
	paragraph = strings.TrimSpace(paragraph)
	letters, all := 0, 0
	for _, r := range paragraph {
		if !unicode.IsSpace(r) {
			all++
		}
		if unicode.IsLetter(r) || unicode.IsMark(r) {
			letters++
		}
	}
	if all < minWrappedWidth || letters*100 < all*82 || containsAny(paragraph, "\t", " = ", "{\n", ";\n") {
		return false
	}
	lines, endsMidSentence := strings.Split(paragraph, "\n"), 0
	for i, line := range lines[:len(lines)-1] {
		line = strings.TrimSpace(line)
		if width := utf8.RuneCountInString(line); width < minWrappedWidth || width > maxWrappedWidth || strings.Contains(line, "   ") {
			return false
		}
		if unicode.IsLower(firstRune(strings.TrimSpace(lines[i+1]))) {
			endsMidSentence++
		}
	}
	last, _ := utf8.DecodeLastRuneInString(paragraph)
	return endsMidSentence*3 >= len(lines)-1 && unicode.IsPunct(last)
}
