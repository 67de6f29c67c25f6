package rank

import (
	_ "embed"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"sort"
	"sync"
	"unicode"
	"unicode/utf8"

	"porthole/internal/words"
)

// grams is a set of a stem's letter triples, hashed to bits. It finds what stemming misses in any
// language: compounds, prefixes, misspellings, and the endings of languages with no stemmer.
type grams struct {
	bits  [4]uint64
	count int32
}

func gramsOf(stem string) (g grams) {
	if first, _ := utf8.DecodeRuneInString(stem); unicode.IsDigit(first) || words.IsUnspaced(first) {
		return g
	}
	a, b := rune(0), '^'
	for _, c := range stem {
		if a != 0 {
			hash := (uint32(a)*0x9E3779B1 ^ uint32(b)*0x85EBCA6B ^ uint32(c)*0xC2B2AE35) * 0x27D4EB2F >> 24
			g.bits[hash>>6] |= 1 << (hash & 63)
			g.count++
		}
		a, b = b, c
	}
	return g
}

// likeness is from 0, for stems that share too little to be related, to 1.
func (g *grams) likeness(h *grams) float32 {
	shared := 0
	for i := range g.bits {
		shared += bits.OnesCount64(g.bits[i] & h.bits[i])
	}
	if shared < 3 {
		return 0
	}
	const unrelated = 0.45
	cosine := float32(shared) / float32(math.Sqrt(float64(g.count*h.count)))
	return max(0, cosine-unrelated) / (1 - unrelated)
}

// A meaning is the signs of an English stem's embedding: related words differ in few bits.
// Its last byte is how rare the stem is in English.
type meaning [signs/8 + 1]byte

const signs = 384

// rarity is from 0.25, for words that are on every page, to 1.
func (m *meaning) rarity() float32 {
	if m == nil {
		return 1
	}
	return 0.25 + 0.75*float32(m[signs/8])/255
}

// meanings holds the sorted CRC-32 of each stem, and then each stem's meaning. bench/fit writes it.
//
//go:embed meanings.bin
var meanings []byte

func meaningOf(stem string) *meaning {
	const keySize, size = 4, len(meaning{})
	count, key := len(meanings)/(keySize+size), crc32.ChecksumIEEE([]byte(stem))
	keyAt := func(i int) uint32 { return binary.LittleEndian.Uint32(meanings[keySize*i:]) }
	i := sort.Search(count, func(i int) bool { return keyAt(i) >= key })
	if i == count || keyAt(i) != key {
		return nil
	}
	return (*meaning)(meanings[keySize*count+size*i:])
}

// cosines gives the cosine of two embeddings for each number of signs that differ.
var cosines = sync.OnceValue(func() *[signs + 1]float32 {
	var table [signs + 1]float32
	for differing := range table {
		table[differing] = float32(math.Cos(math.Pi * float64(differing) / signs))
	}
	return &table
})

func (m *meaning) distance(n *meaning) (differing int) {
	for i := 0; i < signs/8; i += 8 {
		differing += bits.OnesCount64(binary.LittleEndian.Uint64(m[i:]) ^ binary.LittleEndian.Uint64(n[i:]))
	}
	return differing
}
