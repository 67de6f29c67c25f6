package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"porthole/internal/page"
	"porthole/internal/words"
)

// An Index is a page made ready for queries. It is safe for concurrent use.
type Index struct {
	page  *page.Page
	terms []term
	ids   map[string]int32 // of terms, by stem
	// text is the page as term ids; line n is text[starts[n]:starts[n+1]].
	text   []int32
	starts []int32
	lines  []line
	// The lines grouped into paragraphs, and into sections between headings.
	blocks, sections groups
}

// A term is all the words with one stem.
type term struct {
	grams           grams
	meaning         *meaning // nil if none is known
	lines           int32    // how many it stands in
	last            int32    // 1 + the last of those
	weight          float32  // from 0 to 1, by how rare it is here and in English
	cues            cue
	common, inTitle bool
}

// A line holds what can be known of a line without the query.
type line struct {
	cues          cue
	names, linked uint8 // how many capitalised words and links it has
}

// groups divides the lines into runs.
type groups struct {
	of     []int32 // the group of each line
	starts []int32 // the first line of each group, and then the count of lines
	words  []int32 // the length of each group
}

func (g *groups) add(line int, words int32, isNew bool) {
	if isNew || line == 0 {
		g.starts, g.words = append(g.starts, int32(line)), append(g.words, 0)
	}
	g.of = append(g.of, int32(len(g.starts)-1))
	g.words[len(g.words)-1] += words
}

// NewIndex reads a page's words.
func NewIndex(p *page.Page) *Index {
	x := &Index{page: p, ids: map[string]int32{}, lines: make([]line, len(p.Lines))}
	spelled := make(map[string]int32, min(4*len(p.Lines), 1<<12))
	idOf := func(word string) int32 {
		id, ok := spelled[word]
		if !ok {
			id = x.addTerm(word)
			spelled[word] = id
		}
		return id
	}
	for n, source := range p.Lines {
		x.starts = append(x.starts, int32(len(x.text)))
		text, l := source.Plain(), &x.lines[n]
		for at, word := range words.All(text) {
			id := idOf(word)
			t := &x.terms[id]
			if t.last != int32(n+1) {
				t.lines, t.last = t.lines+1, int32(n+1)
			}
			x.text, l.cues = append(x.text, id), l.cues|t.cues
			if first, _ := utf8.DecodeRuneInString(word); at == 0 {
				l.cues |= openingCue(word)
			} else if unicode.IsUpper(first) && l.names < 255 {
				l.names++
			}
		}
		l.cues |= signCues(text)
		l.linked = uint8(min(strings.Count(source.Text, string(page.LinkOpen)), 255))
		size := int32(len(x.text)) - x.starts[n]
		x.blocks.add(n, size, source.Join == page.NewBlock || source.Kind == page.Row && source.Join == page.NewLine)
		x.sections.add(n, size, source.Kind == page.Heading || source.Kind == page.Term || n == p.Main)
	}
	x.starts = append(x.starts, int32(len(x.text)))
	x.blocks.starts = append(x.blocks.starts, int32(len(p.Lines)))
	x.sections.starts = append(x.sections.starts, int32(len(p.Lines)))
	for _, word := range words.All(p.Title) {
		id := idOf(word)
		x.terms[id].inTitle = true
	}
	for id := range x.terms {
		if t := &x.terms[id]; t.meaning != nil {
			t.weight = t.meaning.rarity() * rarity(float32(t.lines), len(p.Lines)) / rarity(0, len(p.Lines))
		}
	}
	return x
}

func (x *Index) addTerm(word string) int32 {
	stem := words.Stem(word, x.page.Language)
	id, ok := x.ids[stem]
	if !ok {
		id = int32(len(x.terms))
		x.ids[stem], x.terms = id, append(x.terms, termOf(word, stem))
	}
	return id
}

func termOf(word, stem string) term {
	t := term{cues: wordCues(word, stem), common: words.IsCommon(word)}
	if !t.common {
		t.grams, t.meaning = gramsOf(stem), meaningOf(stem)
	}
	return t
}

func (x *Index) wordsOf(line int) []int32 { return x.text[x.starts[line]:x.starts[line+1]] }
