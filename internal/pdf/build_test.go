package pdf

import (
	"bytes"
	"crypto/md5"
	"crypto/rc4"
	"fmt"
	"strings"
)

// The fonts of a built PDF. In the first, the byte 1 is the ligature "fi".
const regular, bold, courier = "/R", "/B", "/C"

// A draft is a PDF to build, of letter-sized pages.
type draft struct {
	pages     []string // content streams
	info      string   // entries of the information dictionary
	pageExtra string   // more entries for each page
	bookmarks []string // the last leads back to the first
	// forms are drawn by "/X0 Do" and so on.
	forms []string
	// With an owner's password the file is encrypted.
	userPassword, ownerPassword string
}

// show draws text with its baseline y points from the top.
func show(font string, size, x, y float64, text string) string {
	text = strings.NewReplacer("(", `\(`, ")", `\)`).Replace(text)
	return fmt.Sprintf("BT %s %g Tf %g %g Td (%s) Tj ET\n", font, size, x, 792-y, text)
}

// column draws lines of 10-point text, 12 points apart.
func column(x, y float64, lines ...string) string {
	var b strings.Builder
	for i, text := range lines {
		b.WriteString(show(regular, 10, x, y+12*float64(i), text))
	}
	return b.String()
}

const scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"

func pagesOf(contents ...string) []byte { return draft{pages: contents}.build() }

func (d draft) build() []byte {
	objects := []string{"", "", "", "<<" + d.info + ">>"} // catalog, pages, resources, information
	add := func(object string) string {
		objects = append(objects, object)
		return fmt.Sprint(len(objects), " 0 R ")
	}
	key, encryption := d.encryption()
	stream := func(entries, data string) string {
		if n := len(objects) + 1; key != nil {
			sum := md5.Sum(append(bytes.Clone(key), byte(n), byte(n>>8), 0, 0, 0))
			data = string(crypt(sum[:10], []byte(data)))
		}
		return add(fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data))
	}
	var kids, forms, outline string
	for _, content := range d.pages {
		kids += add("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources 3 0 R/Contents " + stream("", content) + d.pageExtra + ">>")
	}
	for i, content := range d.forms {
		forms += fmt.Sprintf("/X%d %s", i, stream("/Subtype/Form/BBox[0 0 612 792]/Resources 3 0 R", content))
	}
	first := len(objects) + 1
	for i, title := range d.bookmarks {
		add(fmt.Sprintf("<</Title(%s)/Next %d 0 R>>", title, first+(i+1)%len(d.bookmarks)))
		outline = fmt.Sprintf("/Outlines<</First %d 0 R>>", first)
	}
	objects[0] = "<</Type/Catalog/Pages 2 0 R" + outline + ">>"
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(d.pages))
	const font = "<</Type/Font/Subtype/Type1/BaseFont/"
	objects[2] = "<</XObject<<" + forms + ">>/Font<</R" + font + "Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>/B" + font + "Helvetica-Bold>>/C" + font + "Courier>>>>>>"

	file := []byte("%PDF-1.4\n")
	xref := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		xref += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root 1 0 R/Info 4 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", xref, len(objects)+1, encryption, len(file))
}

// encryption follows revision 2 of the standard security handler (ISO 32000-1, 7.6.3), with
// copying forbidden.
func (d draft) encryption() (key []byte, entries string) {
	if d.ownerPassword == "" {
		return nil, ""
	}
	const padding = "\x28\xBF\x4E\x5E\x4E\x75\x8A\x41\x64\x00\x4E\x56\xFF\xFA\x01\x08\x2E\x2E\x00\xB6\xD0\x68\x3E\x80\x2F\x0C\xA9\xFE\x64\x53\x69\x7A"
	pad := func(password string) []byte { return []byte(password + padding)[:32] }
	ownerKey := md5.Sum(pad(d.ownerPassword))
	owner := crypt(ownerKey[:5], pad(d.userPassword))
	sum := md5.Sum([]byte(string(pad(d.userPassword)) + string(owner) + "\xC0\xFF\xFF\xFF" + "id"))
	return sum[:5], fmt.Sprintf("/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -64/O<%x>/U<%x>>>", owner, crypt(sum[:5], pad("")))
}

func crypt(key, data []byte) []byte {
	cipher, _ := rc4.NewCipher(key)
	cipher.XORKeyStream(data, data)
	return data
}
