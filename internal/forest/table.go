package forest

import "math"

// Max is the largest value of a feature.
const Max = 127

// A Table holds features, a row for each thing to be scored. Every row has as many.
type Table struct {
	// cells holds one word for each feature of each eight rows.
	cells       []uint64
	width, rows int
}

// A Row is one thing's features, each from 0 to Max.
type Row []byte

// Add appends a row.
func (t *Table) Add(r Row) {
	if t.width = len(r); t.rows%8 == 0 {
		t.cells = append(t.cells, make([]uint64, len(r))...)
	}
	cells, shift := t.cells[len(t.cells)-len(r):], 8*(uint(t.rows)%8)
	for i, value := range r {
		cells[i] |= uint64(value) << shift
	}
	t.rows++
}

// Row returns a row as it was added.
func (t *Table) Row(n int) Row {
	r := make(Row, t.width)
	for i := range r {
		r[i] = byte(t.cells[n/8*t.width+i] >> (8 * (n % 8)))
	}
	return r
}

// Share adds values from 0 to 1.
func (r *Row) Share(values ...float32) {
	for _, v := range values {
		b := byte(0) // NaN too
		if v >= 1 {
			b = Max
		} else if v > 0 {
			b = byte(v*(Max-1)) + 1
		}
		*r = append(*r, b)
	}
}

// Count adds counts, on a logarithmic scale of eight steps to each doubling.
func (r *Row) Count(values ...int) {
	for _, v := range values {
		bits := math.Float32bits(float32(max(v, 0) + 1))
		*r = append(*r, byte(min(bits>>20-127<<3, Max)))
	}
}

// Flag adds truth values.
func (r *Row) Flag(values ...bool) {
	for _, v := range values {
		b := byte(0)
		if v {
			b = 1
		}
		*r = append(*r, b)
	}
}

// Odds adds log odds, from -8 to 8.
func (r *Row) Odds(values ...float32) {
	for _, v := range values {
		r.Share(v/16 + 0.5)
	}
}
