package tokens

// Warm has nothing to load.
func Warm() {}
