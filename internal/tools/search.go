package tools

// Searching returns the search tool.
func Searching() []Tool { return nil }
