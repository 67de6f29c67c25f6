package data

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Words splits text as WCXB's formula does.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// Squash makes each run of white space one space.
func Squash(text string) string { return strings.Join(strings.Fields(norm.NFC.String(text)), " ") }

// F1 compares two texts as bags of words.
func F1(truth, got string) float64 {
	wanted, found := Words(truth), Words(got)
	if len(wanted)+len(found) == 0 {
		return 1
	}
	left, shared := map[string]int{}, 0
	for _, word := range wanted {
		left[word]++
	}
	for _, word := range found {
		if left[word]--; left[word] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(wanted)+len(found))
}

// A Score is the F1 of one set: the mean over pages where the whole text is known (WCXB's formula),
// and else that of all the snippets together (trafilatura's).
type Score struct {
	byType               map[string][]float64
	right, wrong, wanted int
}

// Add scores the text that was found for a page.
func (s *Score) Add(truth Truth, got string) {
	if truth.Type != "" {
		if s.byType == nil {
			s.byType = map[string][]float64{}
		}
		s.byType[truth.Type] = append(s.byType[truth.Type], F1(truth.Main, got))
		return
	}
	got = Squash(got)
	count := func(snippets []string) (n int) {
		for _, snippet := range snippets {
			if strings.Contains(got, Squash(snippet)) {
				n++
			}
		}
		return n
	}
	s.right, s.wrong, s.wanted = s.right+count(truth.With), s.wrong+count(truth.Without), s.wanted+len(truth.With)
}

// F1 returns the score so far.
func (s *Score) F1() float64 {
	if s.byType == nil {
		return 2 * float64(s.right) / float64(s.right+s.wrong+s.wanted)
	}
	return mean(slices.Concat(slices.Collect(maps.Values(s.byType))...))
}

// ByType lists the score for each type of page.
func (s *Score) ByType() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(s.byType)) {
		parts = append(parts, fmt.Sprintf("%s %.3f", kind, mean(s.byType[kind])))
	}
	return strings.Join(parts, ", ")
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
