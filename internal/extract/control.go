package extract

// control writes e if it is a control of a live tab.
func (w *walker) control(element) bool { return false }
