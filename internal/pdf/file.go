package pdf

import (
	"context"
	"errors"
	"strings"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"porthole/internal/fault"
)

const (
	// An outline may be circular, so only this many of its entries are read.
	maxOutline = 5000
	maxLevel   = 6
	// maxField bounds a title or name, in bytes.
	maxField = 500
)

// A file is what PDFium tells of a document.
type file struct {
	title, author string
	pages         int
	sheets        []*sheet
	// outline gives the depth, from 1, of each bookmark's folded title.
	outline map[string]uint8
	// The numbers of the pages whose text is missing, by cause.
	scanned, unmapped, damaged []int
}

// A loader asks one PDFium about one document.
type loader struct {
	file
	lib   pdfium.Pdfium
	doc   references.FPDF_DOCUMENT
	clean func(string) string

	faces            map[glyphKey]face
	words, bookmarks int
}

func load(ctx context.Context, data []byte, clean func(string) string) (*file, error) {
	lib, release, err := start(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	opened, err := lib.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return nil, err
	}
	l := loader{lib: lib, doc: opened.Document, clean: clean, faces: map[glyphKey]face{}}
	count, err := lib.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: l.doc})
	if err != nil {
		return nil, err
	}
	if l.pages = count.PageCount; l.pages > maxPages {
		return nil, tooLarge(maxPages, "pages")
	}
	for number := 1; number <= l.pages; number++ {
		if err := l.readPage(number); errors.Is(err, pdfiumerrors.ErrPage) {
			l.damaged = append(l.damaged, number)
		} else if err != nil {
			return nil, err
		}
	}
	l.title, l.author, l.outline = l.metadata("Title"), l.metadata("Author"), map[string]uint8{}
	l.readOutline(nil, 1)
	return &l.file, nil
}

func tooLarge(limit int, what string) error {
	return fault.New(fault.TooLarge, "look for a smaller part of it", "the PDF has more than %d %s", limit, what)
}

func (l *loader) metadata(tag string) string {
	text, err := l.lib.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: l.doc, Tag: tag})
	if err != nil || len(text.Value) > maxField {
		return ""
	}
	return l.clean(text.Value)
}

// readOutline takes what it can: without an outline, headings are still known by their size.
func (l *loader) readOutline(parent *references.FPDF_BOOKMARK, depth uint8) {
	first, err := l.lib.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: l.doc, Bookmark: parent})
	if err != nil || depth > maxLevel {
		return
	}
	for mark := first.Bookmark; mark != nil && l.bookmarks < maxOutline; {
		l.bookmarks++
		if text, err := l.lib.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: *mark}); err == nil && len(text.Title) <= maxField {
			if key := outlineKey(text.Title); key != "" && l.outline[key] == 0 {
				l.outline[key] = depth
			}
		}
		l.readOutline(mark, depth+1)
		next, err := l.lib.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: l.doc, Bookmark: *mark})
		if err != nil {
			return
		}
		mark = next.Bookmark
	}
}

// outlineKey leaves out a section's number, which bookmarks may lack.
func outlineKey(title string) string { return strings.TrimLeft(fold(title), "0123456789") }

func (l *loader) readPage(number int) error {
	// PDFium keeps the page last asked for by index, and closes the one before.
	p := requests.Page{ByIndex: &requests.PageByIndex{Document: l.doc, Index: number - 1}}
	bounds, err := l.lib.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: p})
	if err != nil {
		return err
	}
	text, err := l.lib.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p})
	if err != nil {
		return err
	}
	chars, err := l.readChars(text.TextPage)
	if err != nil {
		return err
	}
	paper := boxOf(bounds.Rect)
	words, err := l.readWords(text.TextPage, chars, paper)
	if err != nil {
		return err
	}
	if l.words += len(words); l.words > maxWords {
		return tooLarge(maxWords, "words")
	}
	sheets := sheetsOf(number, words, paper)
	if isUnmapped(chars) {
		l.unmapped, sheets = append(l.unmapped, number), nil
	} else if len(words) <= stampWords && l.isPicture(p, paper, len(words) == 0) {
		l.scanned = append(l.scanned, number)
		for _, s := range sheets {
			s.setStampAside()
		}
	}
	l.sheets = append(l.sheets, sheets...)
	_, err = l.lib.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text.TextPage})
	return err
}

// isPicture reports whether an image covers most of a page, or a page without words holds one or
// many drawings, as it does when letters were turned to outlines. Invisible text is what OCR
// has read from the picture.
func (l *loader) isPicture(p requests.Page, paper box, wordless bool) bool {
	const manyDrawings = 20
	objects, err := l.lib.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: p})
	if err != nil {
		return false
	}
	found := wordless && objects.Count > manyDrawings
	for i := range min(objects.Count, manyDrawings) {
		object, err := l.lib.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: p, Index: i})
		if err != nil {
			continue
		}
		mode, err := l.lib.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: object.PageObject})
		if err == nil && !wordless && mode.TextRenderMode == enums.FPDF_TEXTRENDERMODE_INVISIBLE {
			return false
		}
		kind, err := l.lib.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE && (kind.Type != enums.FPDF_PAGEOBJ_FORM || !wordless) {
			continue
		}
		b, err := l.lib.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		found = found || wordless || err == nil && (b.Right-b.Left)*(b.Top-b.Bottom) > 0.7*paper.width()*(paper.bottom-paper.top)
	}
	return found
}
