package forest

import "math"

// Max is the largest value of a feature.
const Max = 127

// A Table holds features, a row for each thing to be scored. Every row has as many.
type Table struct {
	// cells holds one word for each feature of each eight rows.
	cells             []uint64
	width, rows, room int
}

// A Row is one thing's features, each from 0 to Max.
type Row []byte

// NewTable makes a table for so many rows.
func NewTable(rows int) *Table { return &Table{room: rows} }

// Beside returns a table with t's features and then other's, for the same rows.
func (t *Table) Beside(other *Table) *Table {
	both := &Table{cells: make([]uint64, 0, len(t.cells)+len(other.cells)), width: t.width + other.width, rows: t.rows}
	for group := range (t.rows + 7) / 8 {
		both.cells = append(append(both.cells, t.group(group)...), other.group(group)...)
	}
	return both
}

func (t *Table) group(n int) []uint64 { return t.cells[n*t.width:][:t.width] }

// Add appends a row.
func (t *Table) Add(r Row) {
	if t.rows == 0 {
		t.width, t.cells = len(r), make([]uint64, (t.room+7)/8*len(r))
	}
	cells, shift := t.group(t.rows / 8)[:len(r)], 8*(uint(t.rows)%8)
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
