// Package extract turns a document's bytes into a Page.
package extract

import (
	"bytes"
	"cmp"
	"context"
	"mime"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"porthole/internal/fault"
	"porthole/internal/page"
)

// A Source is a document as it was fetched or read.
type Source struct {
	URL string
	// ContentType is the declared type, or for a file the type of its ending. It may be empty.
	ContentType string
	Body        []byte
}

// A Redirect is returned as the error for a page that only sends its visitor on, by meta refresh.
type Redirect struct{ URL string }

func (r *Redirect) Error() string { return "the page redirects to " + r.URL }

// Page extracts a source. A script shell, a bot challenge or a binary file is an error.
func Page(_ context.Context, src Source) (*page.Page, error) {
	kind, label := typeOf(src)
	switch kind {
	case "text/html", "application/xhtml+xml":
		return fromHTML(src.URL, decode(src.Body, label))
	case "text/markdown", "text/x-markdown":
		return fromMarkdown(src.URL, decode(src.Body, label))
	}
	if strings.HasPrefix(kind, "text/") {
		return fromText(src.URL, decode(src.Body, label))
	}
	return nil, fault.New(fault.UnsupportedType, "look for an HTML or text version",
		"this is a binary file (%s, %d bytes)", kind, len(src.Body))
}

// typeOf returns a source's media type and the label of its charset. A declared text type beats
// sniffing, since an HTML fragment sniffs as plain text; binary bytes beat any declaration.
func typeOf(src Source) (kind, label string) {
	sniffed := mimetype.Detect(src.Body)
	kind, found, _ := mime.ParseMediaType(sniffed.String())
	declared, params, _ := mime.ParseMediaType(src.ContentType)
	label = params["charset"]
	if label == "" {
		label = found["charset"]
	}
	if !isText(sniffed) && !strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return kind, label
	}
	if strings.HasPrefix(declared, "text/") || declared == "application/xhtml+xml" {
		return declared, label
	}
	if !strings.HasPrefix(kind, "text/") {
		return "text/plain", label
	}
	return kind, label
}

func isText(m *mimetype.MIME) bool {
	for ; m != nil; m = m.Parent() {
		if m.Is("text/plain") {
			return true
		}
	}
	return false
}

// decode returns body as UTF-8, with no byte-order mark. Invalid bytes are left for appendClean.
func decode(body []byte, label string) []byte {
	encoding, name, _ := charset.DetermineEncoding(body, "text/plain;charset="+cmp.Or(label, "utf-8"))
	if name == "utf-8" {
		return bytes.TrimPrefix(body, []byte("\uFEFF"))
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), body) // decoders replace what they cannot read
	return text
}
