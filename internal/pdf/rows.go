package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"porthole/internal/page"
)

// wideGap, in ems, is more than the space between words and less than that between columns.
const wideGap = 0.8

// stampWords is the most words in a stamp, such as scanners and archives put in a margin.
const stampWords = 12

// A run is words that were drawn one after another along a line, with no wide gap.
type run struct {
	extent
	words []word
	order int // in which it was drawn
}

// A row is the runs that share a baseline, from the left.
type row struct {
	extent
	runs []run
}

// A sheet is the text of a page that runs in one direction, turned upright. Right-to-left text
// is mirrored too, so that all later steps read from the left.
type sheet struct {
	number      int
	paper       box
	mirrored    bool
	rows, aside []row
}

func sheetsOf(number int, words []word, paper box) []*sheet {
	var byTurn [slanted + 1][]word
	for _, w := range words {
		byTurn[w.turn] = append(byTurn[w.turn], w)
	}
	var sheets []*sheet
	for turn, group := range byTurn {
		if len(group) == 0 {
			continue
		}
		s := &sheet{number: number, paper: paper.turned(uint8(turn)), mirrored: mirror(group)}
		if s.rows = rowsOf(runsOf(group)); turn != 0 && len(group) <= stampWords && 2*len(group) < len(words) {
			s.rows, s.aside = nil, s.rows
		}
		sheets = append(sheets, s)
	}
	return sheets
}

// mirror flips words if most are right-to-left, and reports whether it did.
func mirror(words []word) bool {
	lead := 0
	for _, w := range words {
		lead += direction(w.text)
	}
	for i := 0; lead < 0 && i < len(words); i++ {
		words[i].left, words[i].right = -words[i].right, -words[i].left
	}
	return lead < 0
}

// direction is 1 for a left-to-right word, -1 for a right-to-left one, and 0 without letters.
func direction(text string) int {
	switch i := strings.IndexFunc(text, unicode.IsLetter); {
	case i < 0:
		return 0
	case isRightToLeft(firstRune(text[i:])):
		return -1
	}
	return 1
}

func runsOf(words []word) []run {
	for i := 1; i < len(words); i++ { // a drop cap belongs to the first of the lines beside it
		if c, next := &words[i-1], words[i]; utf8.RuneCountInString(c.text) == 1 && unicode.IsUpper(firstRune(c.text)) &&
			c.size > 1.8*next.size && c.y-next.y > next.size/2 && c.y-next.y < c.size && abs(next.left-c.right) < next.size && len(next.text) > 1 {
			c.y, c.size, c.right, words[i].spaced = next.y, next.size, next.left, false
		}
	}
	var runs []run
	for len(words) > 0 {
		e, n := words[0].extent, 1
		for ; n < len(words); n++ {
			w := words[n]
			size := max(e.size, w.size)
			if abs(w.y-e.y) > 0.6*size || max(w.left-e.right, e.left-w.right) > wideGap*size {
				break
			}
			if e.left, e.right = min(e.left, w.left), max(e.right, w.right); w.size > e.size {
				e.y, e.size = w.y, w.size
			}
		}
		runs = append(runs, newRun(words[:n:n], len(runs)))
		words = words[n:]
	}
	return runs
}

// newRun takes its baseline and size from the most of its text, not counting small raised text.
func newRun(words []word, order int) run {
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.left, b.left) })
	r := run{extent: words[0].extent, words: words, order: order}
	lead := 0
	for _, w := range words {
		r.right = max(r.right, w.right)
		switch shifted := abs(w.y-r.y) > 0.12*max(w.size, r.size); {
		case abs(w.size-r.size) < 0.05*r.size:
			lead += len(w.text)
		case shifted && w.size < r.size:
		case len(w.text) > lead || shifted && w.size < 1.8*r.size:
			r.y, r.size, lead = w.y, w.size, len(w.text)
		default:
			lead -= len(w.text)
		}
	}
	return r
}

// rowsOf groups runs into rows, from the top.
func rowsOf(runs []run) []row {
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a.y, b.y) })
	var rows []row
	for len(runs) > 0 {
		widest, n := runs[0].extent, 1
		for ; n < len(runs) && runs[n].y-widest.y < 0.6*min(widest.size, runs[n].size); n++ {
			if runs[n].width() > widest.width() {
				widest = runs[n].extent
			}
		}
		r := row{widest, runs[:n:n]}
		slices.SortStableFunc(r.runs, func(a, b run) int { return cmp.Compare(a.left, b.left) })
		for _, part := range r.runs {
			r.left, r.right = min(r.left, part.left), max(r.right, part.right)
		}
		rows, runs = append(rows, r), runs[n:]
	}
	return rows
}

func wordsOf(runs []run) []word {
	if len(runs) == 1 {
		return runs[0].words
	}
	var words []word
	for _, r := range runs {
		words = append(words, r.words...)
	}
	return words
}

// textOf joins words that stand on one line, marking those above or below it.
func textOf(words []word, line extent, mirrored bool) string {
	var b []byte
	var open byte
	words, hasBoth := inReadingOrder(words, mirrored)
	for i, w := range words {
		var mark byte
		touches := i > 0 && gapBetween(words[i-1], w) < 0.15*line.size || i+1 < len(words) && gapBetween(w, words[i+1]) < 0.15*line.size
		if shift := line.y - w.y; abs(shift) > 0.12*line.size && (w.size < 0.9*line.size || touches && shift > 0.25*line.size) && !isBullet(w.text) {
			if mark = page.RaisedOpen; shift < 0 {
				mark = page.LowerOpen
			}
		}
		if open != 0 && mark != open {
			b = append(b, open+1)
		}
		if i > 0 {
			gap := gapBetween(words[i-1], w)
			if gap > 0.2*line.size || (w.spaced || hasBoth) && gap > 0.05*line.size || w.spaced && mark == open && !hasBoth {
				b = append(b, ' ')
			}
		}
		if mark != 0 && mark != open {
			b = append(b, mark)
		}
		b, open = append(b, w.text...), mark
	}
	if open != 0 {
		b = append(b, open+1)
	}
	return string(b)
}

func gapBetween(a, b word) float32 { return max(b.left-a.right, a.left-b.right) }

// inReadingOrder reverses each stretch of words that runs against its sheet, and reports whether
// right-to-left text is in play.
func inReadingOrder(words []word, mirrored bool) ([]word, bool) {
	against := -1
	if mirrored {
		against = 1
	}
	if !slices.ContainsFunc(words, func(w word) bool { return direction(w.text) == against }) {
		return words, mirrored
	}
	words = slices.Clone(words)
	for i := 0; i < len(words); i++ {
		last := i
		for j := i; direction(words[i].text) == against && j < len(words) && direction(words[j].text) != -against; j++ {
			if direction(words[j].text) == against {
				last = j
			}
		}
		slices.Reverse(words[i : last+1])
		i = last
	}
	return words, true
}

// share returns the part of the words' text, from 0 to 1, that has a quality.
func share(words []word, has func(word) bool) float32 {
	some, all := 0, 0
	for _, w := range words {
		if all += len(w.text); has(w) {
			some += len(w.text)
		}
	}
	return float32(some) / float32(max(all, 1))
}

func isBold(w word) bool { return w.bold }
func isMono(w word) bool { return w.mono }
