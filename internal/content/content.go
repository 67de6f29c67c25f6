// Package content decides which blocks of a web page are its main content.
//
// A lexicon scores words and class names, a first forest scores each block from its text and its
// place in the tree, and a second corrects that from the scores around it. bench/fit fits all three.
package content

import (
	_ "embed"
	"math"
	"sync"

	"golang.org/x/net/html"

	"porthole/internal/forest"
	"porthole/internal/page"
)

// A Page is a web page's text as blocks, in the boxes that hold them.
type Page struct {
	// Blocks are in page order. Boxes are too, so a box comes after its parent; the first is the root.
	Blocks []Block
	Boxes  []Box
	// Title and Summary are what the page says that it is about, and Genre what it says that it is.
	Title, Summary, Genre string
	// Declared is the text of its descriptions for search engines.
	Declared string
}

// A Box is a block-level element that holds text.
type Box struct {
	Node   *html.Node
	Parent int32
}

// A Block is a paragraph, heading, list item, table row or piece of code.
type Block struct {
	Text  string // with the marks of package page
	Kind  page.Kind
	Level uint8
	Place
}

// A Place says where a block stood and how much text it has. Sizes are in letters or their like.
type Place struct {
	Box    int32
	Parent *html.Node // of its first text, or nil
	// Linked and Pictured are the parts of Size that are in links, and that describe pictures.
	Size, Linked, Pictured int32
	// Folded is set if it takes a click to see it.
	Folded bool
}

// A Model is the three fitted parts.
type Model struct {
	Lexicon       Lexicon
	First, Second *forest.Forest
}

var (
	//go:embed lexicon.txt
	lexiconFile string
	//go:embed first.bin
	firstFile []byte
	//go:embed second.bin
	secondFile []byte

	fitted = sync.OnceValue(func() *Model {
		return &Model{LoadLexicon(lexiconFile), forest.Load(firstFile), forest.Load(secondFile)}
	})
)

// maxScored is the most blocks that the model scores. A page with more goes by its landmarks.
const maxScored = 100_000

// Main reports, for each block, whether it is main content. It also returns the page's posts, if it has a thread.
func Main(p *Page) ([]bool, []Post) { return fitted().Main(p) }

// Main is the package's Main with another model, to judge one on pages that it was not fitted on.
func (m *Model) Main(p *Page) ([]bool, []Post) {
	if len(p.Blocks) == 0 || len(p.Blocks) > maxScored {
		framed := Framed(p.Boxes)
		inside := make([]bool, len(p.Blocks))
		for i, b := range p.Blocks {
			inside[i] = !framed[b.Box]
		}
		return inside, nil
	}
	l := layoutOf(p, m.Lexicon)
	first := l.firstFeatures()
	chances := m.Second.Score(l.secondFeatures(first, m.First.Score(first)))
	for i, odds := range chances {
		chances[i] = chanceOf(odds)
	}
	posts := l.posts()
	return l.choose(chances, posts), posts
}

// Features returns what the first forest is fitted on, or if the model has that one, the second.
func (m *Model) Features(p *Page) *forest.Table {
	l := layoutOf(p, m.Lexicon)
	first := l.firstFeatures()
	if m.First == nil {
		return first
	}
	return l.secondFeatures(first, m.First.Score(first))
}

func chanceOf(odds float32) float32 { return float32(1 / (1 + math.Exp(float64(-odds)))) }

func share[T int32 | float32](part, whole T) float32 {
	if whole <= 0 {
		return 0
	}
	return float32(part) / float32(whole)
}
