package forest

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestScoreAgreesWithWalkingEachTree(t *testing.T) {
	const width, rows = 9, 21
	random := rand.New(rand.NewPCG(1, 2))
	var file struct {
		Width   uint32
		Bias    float32
		Weights [width]float32
		Trees   [5]struct {
			Levels [depth]struct{ Feature, Threshold uint16 }
			Leaves [1 << depth]float32
		}
	}
	file.Width, file.Bias, file.Weights[3] = width, 7, 2
	for i := range file.Trees {
		tree := &file.Trees[i]
		for level := range tree.Levels {
			tree.Levels[level].Feature, tree.Levels[level].Threshold = uint16(random.IntN(width)), uint16(random.IntN(Max+1))
		}
		for leaf := range tree.Leaves {
			tree.Leaves[leaf] = float32(random.IntN(1000))
		}
	}
	var encoded bytes.Buffer
	if err := binary.Write(&encoded, binary.LittleEndian, file); err != nil {
		t.Fatal(err)
	}
	table := NewTable(rows)
	for range rows {
		var row Row
		row.Share(random.Float32(), random.Float32(), -1, 2)
		row.Count(random.IntN(1000), 1<<40)
		row.Odds(random.Float32()*20-10, 0)
		row.Flag(true)
		table.Add(row)
	}
	for n, got := range Load(encoded.Bytes()).Score(table) {
		row := table.Row(n)
		want := file.Bias + 2*float32(row[3])
		for _, tree := range file.Trees {
			leaf := 0
			for level, split := range tree.Levels {
				if uint16(row[split.Feature]) > split.Threshold {
					leaf |= 1 << level
				}
			}
			want += tree.Leaves[leaf]
		}
		if got != want {
			t.Errorf("row %d scores %v, want %v", n, got, want)
		}
	}
}
