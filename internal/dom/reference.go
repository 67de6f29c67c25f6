package dom

import (
	"strings"

	"golang.org/x/net/html"
)

const decodedInSlab = 4096

// unescape decodes character references (13.2.5.72).
func (z *tokenizer) unescape(s string, inAttribute bool) string {
	at := strings.IndexByte(s, '&')
	if at < 0 {
		return s
	}
	out := &z.decoded
	if out.Cap()-out.Len() < len(s) {
		out.Reset()
		out.Grow(max(len(s), decodedInSlab))
	}
	start := out.Len()
	for ; at >= 0; at = strings.IndexByte(s, '&') {
		end := at + 1
		for end < len(s) && (isLetter(s[end]) || s[end]-'0' < 10 || s[end] == '#' && end == at+1) {
			end++
		}
		if end < len(s) && s[end] == ';' {
			end++
		}
		out.WriteString(s[:at])
		out.WriteString(decode(s[at:end], s[end:], inAttribute))
		s = s[end:]
	}
	out.WriteString(s)
	return out.String()[start:]
}

// decode returns what a reference stands for, or itself.
func decode(reference, after string, inAttribute bool) string {
	switch reference { // the commonest, without allocating
	case "&", "&amp;", "&#038;":
		return "&"
	case "&quot;", "&#34;":
		return `"`
	case "&#39;", "&#039;", "&#x27;":
		return "'"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&nbsp;":
		return "\u00a0"
	}
	if !inAttribute || reference[1] == '#' {
		return html.UnescapeString(reference)
	}
	// In an address, "&copy=1" and "&notice" stay as they are.
	last := reference[len(reference)-1]
	if last != ';' && strings.HasPrefix(after, "=") {
		return reference
	}
	if decoded := html.UnescapeString(reference); len(decoded) == 1 || decoded[len(decoded)-1] != last {
		return decoded
	}
	return reference
}
