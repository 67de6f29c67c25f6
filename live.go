package porthole

// LiveOptions set up Chromium.
type LiveOptions struct{}

func liveOptionsFrom(func(string) string) (LiveOptions, error) { return LiveOptions{}, nil }
