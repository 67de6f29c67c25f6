package page

import (
	"strconv"
	"strings"
)

// Quote returns the exact words of lines, joined as they stood in the source.
func Quote(lines []Line) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString(line.separator("\n"))
		}
		b.WriteString(line.Plain())
	}
	return b.String()
}

// separator returns what stands between the line and the one before it.
func (l Line) separator(betweenBlocks string) string {
	switch l.Join {
	case AfterSpace:
		return " "
	case Directly:
		return ""
	case NewLine:
		return strings.Repeat("\n", 1+int(l.Gap))
	default:
		return betweenBlocks
	}
}

// Text returns lines as plain text, without link addresses or image descriptions.
func Text(lines []Line) string {
	var b strings.Builder
	separator := ""
	for i, line := range lines {
		if b.Len() > 0 && (separator == "" || line.Join == NewBlock) {
			separator = line.separator(blockBreak(lines[i-1], line))
		}
		words := line.plain(false)
		if words == "" {
			continue
		}
		b.WriteString(separator)
		if line.Kind == Item {
			b.WriteString(line.Prefix)
		}
		b.WriteString(words)
		separator = ""
	}
	return b.String()
}

func blockBreak(before, after Line) string {
	if before.Kind == Item && after.Kind == Item {
		return "\n"
	}
	return "\n\n"
}

var addressEscaper = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E")

// Markdown returns lines of the page as a Markdown document, with real addresses in its links.
func (p *Page) Markdown(lines []Line) string {
	address := func(id string) string {
		n, _ := strconv.Atoi(id)
		url, _ := p.Link(n)
		return addressEscaper.Replace(url)
	}
	var b strings.Builder
	for start, end := 0, 0; start < len(lines); start = end {
		for end = start + 1; end < len(lines) && lines[end].Join != NewBlock; {
			end++
		}
		if start > 0 {
			b.WriteString(blockBreak(lines[start-1], lines[start]))
		}
		if lines[start].Kind == Code {
			b.WriteString(fenced(Quote(lines[start:end])))
		} else {
			writeBlock(&b, lines[start:end], address)
		}
	}
	return b.String()
}

func fenced(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return fence + "\n" + code + "\n" + fence
}

// escapeTags keeps a page's words from becoming HTML where the Markdown is rendered.
func escapeTags(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	var b strings.Builder
	verbatim := false
	for i := range len(text) {
		switch c := text[i]; {
		case c == CodeOpen || c == MathOpen:
			verbatim = true
		case c == CodeOpen+1 || c == MathOpen+1:
			verbatim = false
		case c == '<' && !verbatim && i+1 < len(text) && startsTag(text[i+1]):
			b.WriteString("&lt;")
			continue
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func startsTag(c byte) bool {
	return c == '/' || c == '!' || c == '?' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func writeBlock(b *strings.Builder, lines []Line, address func(id string) string) {
	ruled, cells := false, 0
	for i, line := range lines {
		if i > 0 {
			b.WriteString(line.separator(""))
		}
		line.Text = escapeTags(line.Text)
		b.WriteString(line.marked(address))
		// A Markdown table needs a rule under its first row, header or not.
		cells += strings.Count(line.Text, string(CellEnd))
		if cells > 0 && !ruled && !line.Split {
			b.WriteString("\n|" + strings.Repeat(" --- |", cells))
			ruled = true
		}
	}
}
