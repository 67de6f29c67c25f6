package content

import (
	"hash/maphash"
	"strings"

	"golang.org/x/net/html/atom"

	"porthole/internal/page"
)

// A layout is what can be measured of a page before any block is scored.
type layout struct {
	*Page
	blocks []blockFacts
	boxes  []boxFacts
	// title is the block that best repeats the page's title, or -1.
	title int
	// cores are the deepest boxes that hold half, three quarters and nine tenths of the prose.
	cores [3]int32
	// landmarks are those that the page has anywhere.
	landmarks landmark
	bodyRoles role
}

type blockFacts struct {
	words, names verdict
	roles        role
	// declared is set if the page's description of itself has this text.
	declared bool
	// prose is the size of its own words, if they read as sentences.
	prose                        int32
	digits, capitals, stops      int32 // in its start
	read                         int32 // how many bytes that was
	endsSentence, endsCut, price bool
	ofTitle, ofSummary           float32 // the share of its words that those have
	earlier, later               int32   // blocks with the same text
	heading                      int32   // the last one before it, or -1
}

// totals are sums over the blocks in a box.
type totals struct{ size, linked, prose, blocks, headings, prices, pictured int32 }

type boxFacts struct {
	totals
	first, last int32 // blocks
	// wider is the nearest box above with more blocks, and branch the highest box above that is not
	// on the way to the page's prose.
	wider, branch int32
	depth, lists  int32
	within        landmark
	onSpine       bool
	// roles are those of the boxes above that hold only part of the page.
	roles role
	names verdict // of the box, and of those around it that hold nothing else
	// worst is the lowest that any name above scored, on a box that holds under most of the prose.
	worst, worstMean, best, pathSum float32
	worstShare                      float32
	signature                       uint32 // a hash of its tag and first name
	path                            uint32 // a hash of the tags and names down to it
	twins                           int32  // boxes with its path
	wordSum                         float32
}

func layoutOf(p *Page, lexicon Lexicon) *layout {
	l := &layout{Page: p, blocks: make([]blockFacts, len(p.Blocks)), boxes: make([]boxFacts, len(p.Boxes)), title: -1}
	l.readBlocks(lexicon)
	l.sumBoxes()
	l.descend(lexicon)
	return l
}

// wordSet is a Bloom filter of one hash.
type wordSet [32]uint64

func wordSetOf(text string) (s wordSet) {
	split(text[:min(len(text), 2*mostText)], func(word string) bool {
		bit := hashOf(0, word) >> 21
		s[bit>>6] |= 1 << (bit & 63)
		return true
	})
	return s
}

func (s *wordSet) has(hash uint32) int32 { return int32(s[hash>>27] >> (hash >> 21 & 63) & 1) }

var textSeed = maphash.MakeSeed()

func (l *layout) readBlocks(lexicon Lexicon) {
	const probe, mostProbed = 20, 5000 // bytes of a block, and blocks
	title, summary := wordSetOf(l.Title), wordSetOf(l.Summary)
	seen, hashes := make(map[uint64]int32, len(l.Blocks)), make([]uint64, len(l.Blocks))
	heading, bestTitle := int32(-1), float32(0.5)
	for i := range l.Blocks {
		b, f := &l.Blocks[i], &l.blocks[i]
		f.readText(b)
		var long, ofTitle, ofSummary int32
		kind, words := b.Words()
		for word := range words {
			f.words.add(lexicon[hashOf(kind, word)].odds)
			if len(word) > 3 {
				hash := hashOf(0, word)
				long, ofTitle, ofSummary = long+1, ofTitle+title.has(hash), ofSummary+summary.has(hash)
			}
		}
		f.ofTitle, f.ofSummary, f.heading = share(ofTitle, long), share(ofSummary, long), heading
		if b.Parent != nil && b.Parent != l.Boxes[b.Box].Node {
			f.names, f.roles, _ = lexicon.judgeNames(b.Parent)
		}
		if text := bare(b.Text); len(text) >= probe && len(l.Blocks) < mostProbed {
			f.declared = strings.Contains(l.Declared, text[:probe])
		}
		hashes[i] = maphash.String(textSeed, bare(b.Text))
		f.earlier = seen[hashes[i]]
		seen[hashes[i]]++
		if b.Kind == page.Heading {
			heading = int32(i)
			fit := f.ofTitle * min(1, 2*share(b.Size, int32(len(l.Title))))
			if b.Level == 1 {
				fit += 0.7 - 0.3*share(b.Linked, b.Size)
			}
			if fit > bestTitle {
				l.title, bestTitle = i, fit
			}
		}
	}
	for i := range l.blocks {
		l.blocks[i].later = seen[hashes[i]] - l.blocks[i].earlier - 1
	}
}

// bare returns the text of a block that is one link without its marks.
func bare(text string) string {
	if inner, ok := strings.CutPrefix(text, string(page.LinkOpen)); ok && text[len(text)-1] == page.LinkClose {
		return inner[:strings.LastIndexByte(inner, page.LinkID)]
	}
	return text
}

func (f *blockFacts) readText(b *Block) {
	const leastProse = 60
	text := bare(b.Text)
	start := text[:min(len(text), 2*mostText)]
	for i := range len(start) {
		switch c := start[i]; {
		case c-'a' < 26 || c == ' ':
		case c-'0' < 10:
			f.digits++
		case c-'A' < 26:
			f.capitals++
		case c == ',' || c == '.':
			f.stops++
		}
	}
	f.read = int32(len(start))
	f.price = f.digits > 0 && len(text) < mostText && strings.ContainsAny(text, "$€£¥₹")
	text = strings.TrimRight(text, `"')”’»`)
	f.endsCut = strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…") || strings.HasSuffix(text, "…]")
	for _, stop := range [...]string{".", "!", "?", ":", "。", "！", "？", "।", "؟"} {
		f.endsSentence = f.endsSentence || strings.HasSuffix(text, stop)
	}
	if own := b.Size - max(b.Linked, b.Pictured); own >= leastProse && 2*own > b.Size && (b.Parent == nil || b.Parent.DataAtom != atom.Select) {
		f.prose = own
	}
}

func (l *layout) sumBoxes() {
	for i := range l.boxes {
		l.boxes[i].first = int32(len(l.Blocks))
	}
	for i := range l.Blocks {
		b, f := &l.Blocks[i], &l.blocks[i]
		own := totals{size: b.Size, linked: b.Linked, prose: f.prose, blocks: 1, pictured: b.Pictured}
		if b.Kind == page.Heading {
			own.headings = 1
		}
		if f.price {
			own.prices = 1
		}
		l.boxes[b.Box].add(own, int32(i), int32(i), f.words.mean())
	}
	for i := len(l.boxes) - 1; i > 0; i-- {
		box := &l.boxes[i]
		l.boxes[l.Boxes[i].Parent].add(box.totals, box.first, box.last, box.wordSum)
	}
}

func (b *boxFacts) add(t totals, first, last int32, wordSum float32) {
	b.totals = totals{b.size + t.size, b.linked + t.linked, b.prose + t.prose, b.blocks + t.blocks, b.headings + t.headings, b.prices + t.prices, b.pictured + t.pictured}
	b.first, b.last, b.wordSum = min(b.first, first), max(b.last, last), b.wordSum+wordSum
}

// descend passes landmarks and names down the tree.
func (l *layout) descend(lexicon Lexicon) {
	twins := make(map[uint32]int32, len(l.boxes)/2)
	l.boxes[0].onSpine = true
	for i := 1; i < len(l.boxes); i++ {
		node, up := l.Boxes[i].Node, l.Boxes[i].Parent
		box, parent := &l.boxes[i], &l.boxes[up]
		names, roles, signature := lexicon.judgeNames(node)
		if node.DataAtom == atom.Body { // its names tell of the whole page
			names, roles, l.bodyRoles = verdict{}, 0, roles
		}
		box.depth, box.lists, box.within = parent.depth+1, parent.lists, parent.within|landmarkOf(node)
		if node.DataAtom == atom.Li {
			box.lists++
		}
		box.signature, box.path, box.wider, box.names = signature, parent.path*31+signature, up, names
		if parent.blocks == box.blocks {
			box.wider = parent.wider
			box.names = verdict{min(names.least, parent.names.least), max(names.most, parent.names.most), names.sum + parent.names.sum, names.count + parent.names.count}
		}
		proseShare := share(box.prose, l.boxes[0].prose)
		box.onSpine, box.branch = proseShare > 0.5, parent.branch
		if parent.onSpine {
			box.branch = int32(i)
		}
		for c, least := range [...]float32{0.5, 0.75, 0.9} {
			if proseShare > least && box.blocks > 1 {
				l.cores[c] = int32(i)
			}
		}
		box.worst, box.worstMean, box.worstShare = parent.worst, parent.worstMean, parent.worstShare
		box.best, box.pathSum = max(parent.best, names.most), parent.pathSum+names.mean()
		if box.roles = parent.roles; 10*box.size < 8*l.boxes[0].size {
			box.roles |= roles
		}
		if proseShare < 0.9 {
			if box.worstMean = min(box.worstMean, names.mean()); names.least < box.worst {
				box.worst, box.worstShare = names.least, proseShare
			}
		}
		l.landmarks |= box.within
		twins[box.path]++
	}
	for i := range l.boxes {
		l.boxes[i].twins = twins[l.boxes[i].path]
	}
}

// ancestors returns the boxes around a block that hold ever more blocks, starting with more than one.
func (l *layout) ancestors(block int) (up [4]int32) {
	box := l.Blocks[block].Box
	if l.boxes[box].blocks == 1 {
		box = l.boxes[box].wider
	}
	for i := range up {
		up[i], box = box, l.boxes[box].wider
	}
	return up
}

func (b *boxFacts) holds(block int) bool { return int(b.first) <= block && block <= int(b.last) }
