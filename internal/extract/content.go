package extract

// setAside marks the blocks that are not main content.
func (w *walker) setAside(string) {
	framed := w.inFrame()
	for i, p := range w.places {
		w.blocks[i].aside = framed[p.box]
	}
}
