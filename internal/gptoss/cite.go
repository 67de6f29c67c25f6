package gptoss

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An annotation's indices count code points from 0, and its end is exclusive.
type annotation struct {
	Type  string `json:"type"`
	Start int    `json:"start_index"`
	End   int    `json:"end_index"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

// normalize turns the citation marks of a model's text into links, and returns both as JSON. A mark
// stays as it is if it names a search, or a cursor or line that does not exist.
func (s *Session) normalize(ctx context.Context, text string) (string, error) {
	marks := regexp.MustCompile(`【(\d{1,9})†(?:L(\d{1,9})(?:-L?(\d{1,9}))?|[^†】]+)(?:†[^†】]+)?】`)
	var out strings.Builder
	annotations, done, length := []annotation{}, 0, 0
	write := func(text string) int {
		out.WriteString(text)
		length += utf8.RuneCountInString(text)
		return length
	}
	for _, at := range marks.FindAllStringIndex(text, maxCursors) {
		parts := marks.FindStringSubmatch(text[at[0]:at[1]])
		cursor, _ := strconv.Atoi(parts[1])
		last, _ := strconv.Atoi(cmp.Or(parts[3], parts[2]))
		if address := s.cited(ctx, cursor, last); address != "" {
			start, host := write(text[done:at[0]]), hostOf(address)
			end := write(" ([" + host + "](" + address + ")) ")
			annotations, done = append(annotations, annotation{"url_citation", start, end, host, address}), at[1]
		}
	}
	write(text[done:])
	reply, err := json.Marshal(map[string]any{"text": out.String(), "annotations": annotations})
	return string(reply), err
}

// cited returns the page's own address, for its matches too, or "".
func (s *Session) cited(ctx context.Context, cursor, row int) string {
	p, err := s.at(cursor)
	if err != nil {
		return ""
	}
	laid, whole, err := s.read(ctx, p)
	if err != nil || whole == nil || row >= len(laid.rows) {
		return ""
	}
	return whole.Page.URL
}
