package content

import "porthole/internal/forest"

// A mass is some text, and how much of it the first forest takes for main content.
type mass struct{ main, all float32 }

func (m *mass) add(other mass) { m.main, m.all = m.main+other.main, m.all+other.all }

// beside returns the share that is main, leaving one block out.
func (m mass) beside(own mass) float32 { return (m.main - own.main + 5) / (m.all - own.all + 10) }

// secondFeatures adds, to each block's first features, the first scores of the text around it and like it.
func (l *layout) secondFeatures(first *forest.Table, odds []float32) *forest.Table {
	own, inBox := make([]mass, len(l.Blocks)), make([]mass, len(l.boxes))
	underHeading, onPath := make([]mass, len(l.Blocks)+1), map[uint32]mass{}
	chances := make([]float32, len(l.Blocks))
	for i, b := range l.Blocks {
		chances[i] = chanceOf(odds[i])
		own[i] = mass{chances[i] * float32(b.Size), float32(b.Size)}
		inBox[b.Box].add(own[i])
		underHeading[l.blocks[i].heading+1].add(own[i])
		alike := onPath[l.boxes[b.Box].path]
		alike.add(own[i])
		onPath[l.boxes[b.Box].path] = alike
	}
	for i := len(inBox) - 1; i > 0; i-- {
		inBox[l.Boxes[i].Parent].add(inBox[i])
	}
	var cores [2]int32 // the deepest boxes with most, and nearly all, of the main text
	for i, m := range inBox {
		for c, least := range [...]float32{0.6, 0.9} {
			if m.main > least*inBox[0].main && l.boxes[i].blocks > 1 {
				cores[c] = int32(i)
			}
		}
	}
	near := l.around(0.6, func(i int) (value, weight float32) { return chances[i], min(own[i].all, 200) })
	far := l.around(0.92, func(i int) (value, weight float32) { return chances[i], own[i].all })

	t := forest.NewTable(len(l.Blocks))
	var row forest.Row
	var before float32
	for i, b := range l.Blocks {
		row = row[:0]
		for other := i - 2; other <= i+2; other++ {
			row.Odds(odds[min(max(other, 0), len(odds)-1)])
		}
		row.Share(near[i].before, near[i].after, far[i].before, far[i].after, min(near[i].before, near[i].after),
			share(before, inBox[0].main), share(inBox[0].main, inBox[0].all), share(own[i].main, inBox[0].main))
		alike, section := onPath[l.boxes[b.Box].path], underHeading[l.blocks[i].heading+1]
		row.Share(alike.beside(own[i]), share(alike.main, inBox[0].main), section.beside(own[i]), underHeading[i+1].beside(mass{}),
			chances[max(l.blocks[i].heading, 0)])
		up := l.ancestors(i)
		for _, box := range [...]int32{up[0], up[1], up[2], up[3], l.boxes[b.Box].branch} {
			row.Share(inBox[box].beside(own[i]), share(inBox[box].main, inBox[0].main))
		}
		for _, core := range cores {
			row.Flag(l.boxes[core].holds(i))
			row.Share(share(inBox[core].main, inBox[core].all))
		}
		row.Count(int(inBox[0].main) / 8)
		t.Add(row)
		before += own[i].main
	}
	return t.Beside(first)
}
