// Package forest runs boosted oblivious trees: every node of one level asks the same question,
// so eight rows go through a tree at once, a byte each.
package forest

import (
	"encoding/binary"
	"math"
)

// depth is that of every tree.
const depth = 6

// A Forest is a fitted model: a weighted sum of the features, and trees that correct it.
type Forest struct {
	bias    float32
	weights []float32
	trees   []tree
}

type tree struct {
	features [depth]uint16
	// Adding a lift to eight values sets the top bit of those above the level's threshold.
	lifts  [depth]uint64
	leaves [1 << depth]float32
}

const eachByte = 0x0101010101010101

// Load reads a forest as bench/fit writes it, in little-endian words of 32 bits: the number of
// weights, the bias, the weights, and the trees. A tree is six levels, each a feature and a
// threshold of 16 bits, and then its 64 leaves.
func Load(data []byte) *Forest {
	const treeSize = 4*depth + 4<<depth
	float := func(data []byte, word int) float32 {
		return math.Float32frombits(binary.LittleEndian.Uint32(data[4*word:]))
	}
	f := &Forest{bias: float(data, 1), weights: make([]float32, binary.LittleEndian.Uint32(data))}
	for i := range f.weights {
		f.weights[i] = float(data, 2+i)
	}
	data = data[4*(2+len(f.weights)):]
	f.trees = make([]tree, len(data)/treeSize)
	for i := range f.trees {
		t, data := &f.trees[i], data[i*treeSize:]
		for level := range depth {
			t.features[level] = binary.LittleEndian.Uint16(data[4*level:])
			t.lifts[level] = uint64(Max-data[4*level+2]) * eachByte
		}
		for leaf := range t.leaves {
			t.leaves[leaf] = float(data, depth+leaf)
		}
	}
	return f
}

// Score returns the model's score for each row.
func (f *Forest) Score(t *Table) []float32 {
	scores := make([]float32, (t.rows+7)/8*8)
	for group := range len(scores) / 8 {
		cells := t.group(group)
		s0, s1, s2, s3, s4, s5, s6, s7 := f.bias, f.bias, f.bias, f.bias, f.bias, f.bias, f.bias, f.bias
		for i, w := range f.weights {
			c := cells[i]
			s0, s1, s2, s3 = s0+w*float32(byte(c)), s1+w*float32(byte(c>>8)), s2+w*float32(byte(c>>16)), s3+w*float32(byte(c>>24))
			s4, s5, s6, s7 = s4+w*float32(byte(c>>32)), s5+w*float32(byte(c>>40)), s6+w*float32(byte(c>>48)), s7+w*float32(byte(c>>56))
		}
		for i := range f.trees {
			tree := &f.trees[i]
			const tops = 0x80 * eachByte
			at := (cells[tree.features[0]]+tree.lifts[0])&tops>>7 | (cells[tree.features[1]]+tree.lifts[1])&tops>>6 |
				(cells[tree.features[2]]+tree.lifts[2])&tops>>5 | (cells[tree.features[3]]+tree.lifts[3])&tops>>4 |
				(cells[tree.features[4]]+tree.lifts[4])&tops>>3 | (cells[tree.features[5]]+tree.lifts[5])&tops>>2
			s0 += tree.leaves[at&63]
			s1 += tree.leaves[at>>8&63]
			s2 += tree.leaves[at>>16&63]
			s3 += tree.leaves[at>>24&63]
			s4 += tree.leaves[at>>32&63]
			s5 += tree.leaves[at>>40&63]
			s6 += tree.leaves[at>>48&63]
			s7 += tree.leaves[at>>56&63]
		}
		copy(scores[8*group:], []float32{s0, s1, s2, s3, s4, s5, s6, s7})
	}
	return scores[:t.rows]
}
