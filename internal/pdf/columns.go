package pdf

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	// A page is divided this many times over at most, trying this many gutters each time.
	maxDivisions, maxGutters = 8, 12
	// minColumn is the width of the narrowest column of text, in ems.
	minColumn = 9
)

// columnsOf divides rows into stretches of one column each, in reading order.
func columnsOf(rows []row, divisions int) [][]row {
	if len(rows) == 0 {
		return nil
	}
	var best band
	for _, x := range gutters(rows) {
		for _, b := range bandsBeside(rows, x) {
			if b.score > best.score {
				best = b
			}
		}
	}
	if best.score == 0 || divisions == maxDivisions {
		return [][]row{rows}
	}
	left, right := sides(rows[best.from:best.to], best.gutter)
	var columns [][]row
	for _, part := range [][]row{rows[:best.from], rowsOf(left), rowsOf(right), rows[best.to:]} {
		columns = append(columns, columnsOf(part, divisions+1)...)
	}
	return columns
}

// gutters returns places just left of where the most text starts, from the left.
func gutters(rows []row) []float32 {
	starts := map[float32]float32{}
	for _, r := range rows {
		for _, part := range r.runs {
			starts[float32(math.Floor(float64(part.left)/2))*2-2] += part.width()
		}
	}
	places := slices.SortedFunc(maps.Keys(starts), func(a, b float32) int { return cmp.Or(cmp.Compare(starts[b], starts[a]), cmp.Compare(a, b)) })
	places = places[:min(len(places), maxGutters)]
	slices.Sort(places)
	return places
}

// A band is rows[from:to], which stand in columns on either side of a gutter.
type band struct {
	from, to int
	gutter   float32
	score    int
}

// bandsBeside finds the bands of a gutter. The cells of a table leave gutters too, but they are
// drawn row by row, and hold no running text.
func bandsBeside(rows []row, x float32) []band {
	var bands []band
	crosses := func(r row) bool {
		return slices.ContainsFunc(r.runs, func(part run) bool { return part.left < x && part.right > x })
	}
	for from, to := 0, 0; from < len(rows); from = to + 1 {
		for to = from; to < len(rows) && !crosses(rows[to]); {
			to++
		}
		left, right := sides(rows[from:to], x)
		if len(left) < 2 || len(right) == 0 {
			continue
		}
		if turns := turnsAcross(left, right); 2*turns > to-from && isProse(left) && isProse(right) {
			bands = append(bands, band{from, to, x, to - from})
			continue
		}
		start := from
		for _, n := range drawnTogether(rows[from:to]) {
			const minRows = 5
			left, right := sides(rows[start:start+n], x)
			turns := turnsAcross(left, right)
			if isProse(left) && (isProse(right) || n > 2 && isWide(right)) || n >= minRows && turns <= 1+n/4 && isWide(left) && isWide(right) {
				bands = append(bands, band{start, start + n, x, max(1, 2*n-turns)})
			}
			start += n
		}
	}
	return bands
}

func sides(rows []row, x float32) (left, right []run) {
	for _, r := range rows {
		for _, part := range r.runs {
			if part.left < x {
				left = append(left, part)
			} else {
				right = append(right, part)
			}
		}
	}
	return left, right
}

// turnsAcross counts how often the drawing goes from one side to the other.
func turnsAcross(left, right []run) int {
	orders := make([]int, 0, len(left)+len(right))
	for side, runs := range [][]run{left, right} {
		for _, r := range runs {
			orders = append(orders, 2*r.order+side)
		}
	}
	slices.Sort(orders)
	turns := 0
	for i := 1; i < len(orders); i++ {
		turns += (orders[i] ^ orders[i-1]) & 1
	}
	return turns
}

// drawnTogether cuts rows wherever all above was drawn before all below, and returns the parts' lengths.
func drawnTogether(rows []row) []int {
	firstBelow := make([]int, len(rows)+1)
	firstBelow[len(rows)] = math.MaxInt
	for i, r := range slices.Backward(rows) {
		firstBelow[i] = firstBelow[i+1]
		for _, part := range r.runs {
			firstBelow[i] = min(firstBelow[i], part.order)
		}
	}
	var lengths []int
	last, from := 0, 0
	for i, r := range rows {
		for _, part := range r.runs {
			last = max(last, part.order)
		}
		if last < firstBelow[i+1] {
			lengths, from = append(lengths, i+1-from), i+1
		}
	}
	return lengths
}

func isWide(runs []run) bool {
	return slices.ContainsFunc(runs, func(r run) bool { return r.width() >= minColumn*r.size })
}

// isProse reports whether runs are mostly lines of running text: wide, and often starting in the
// middle of a sentence, or else wider than the cells of a table tend to be.
func isProse(runs []run) bool {
	wide, veryWide, runOn := 0, 0, 0
	for _, r := range runs {
		if r.width() < minColumn*r.size || share(r.words, isMono) == 1 {
			continue
		}
		if wide++; r.width() >= 1.6*minColumn*r.size {
			veryWide++
		}
		if startsMidSentence(r.words[0].text) {
			runOn++
		}
	}
	return wide >= 2 && (5*wide >= 3*len(runs) && 4*runOn >= wide || veryWide >= 3 && 5*veryWide >= 4*len(runs))
}
