// Package extract turns a document's bytes into a Page.
package extract

import (
	"bytes"
	"context"
	"mime"
	"strings"
	"unicode/utf8"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/net/html/charset"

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
func Page(ctx context.Context, src Source) (*page.Page, error) {
	kind := typeOf(src)
	switch kind {
	case "text/html", "application/xhtml+xml":
		return fromHTML(ctx, src)
	case "text/markdown", "text/x-markdown":
		return fromMarkdown(ctx, src)
	}
	if strings.HasPrefix(kind, "text/") {
		return fromText(src)
	}
	return nil, fault.New(fault.UnsupportedType, "look for an HTML or text version",
		"this is a binary file (%s, %d bytes)", kind, len(src.Body))
}

// TypeOfFile returns the content type that a file's ending declares, or "".
func TypeOfFile(ending string) string {
	switch strings.ToLower(ending) {
	case ".html", ".htm", ".xhtml":
		return "text/html"
	case ".md", ".markdown":
		return "text/markdown"
	case ".txt":
		return "text/plain"
	}
	return ""
}

// typeOf returns a source's media type. A declared text type beats sniffing, since an HTML
// fragment sniffs as plain text; binary bytes beat any declaration.
func typeOf(src Source) string {
	sniffed := mimetype.Detect(src.Body)
	kind, _, _ := mime.ParseMediaType(sniffed.String())
	declared, params, _ := mime.ParseMediaType(src.ContentType)
	if !isText(sniffed) && !strings.HasPrefix(strings.ToLower(params["charset"]), "utf-16") {
		return kind
	}
	if strings.HasPrefix(declared, "text/") || declared == "application/xhtml+xml" {
		return declared
	}
	if !strings.HasPrefix(kind, "text/") {
		return "text/plain"
	}
	return kind
}

func isText(m *mimetype.MIME) bool {
	for ; m != nil; m = m.Parent() {
		if m.Is("text/plain") {
			return true
		}
	}
	return false
}

// text returns the body as UTF-8, and whether its encoding was only a default.
func (src Source) text() (text []byte, guessed bool) {
	encoding, name, certain := charset.DetermineEncoding(src.Body, src.ContentType)
	text = src.Body
	if name != "utf-8" && (certain || name == "iso-2022-jp" || !utf8.Valid(text)) {
		text, _ = encoding.NewDecoder().Bytes(text) // a decoder replaces what it cannot read
		guessed = !certain && name == "windows-1252"
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), guessed
}
