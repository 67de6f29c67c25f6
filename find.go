package porthole

import "context"

// A FindRequest asks for the lines of a page that hold some words.
type FindRequest struct {
	// Target is as in OpenRequest.
	Target string `json:"ref_id"`
	// Pattern is plain text. Case, accents, quote style, line breaks and link markers do not matter.
	Pattern string `json:"pattern"`
	Part    int    `json:"part,omitempty"`
	Size    Size   `json:"size,omitempty"`
	Offline bool   `json:"offline,omitempty"`
}

// Find returns the matching lines under their headings. No match is not an error.
func (b *Browser) Find(ctx context.Context, r FindRequest) (*Window, error) {
	if err := checkWords("pattern", r.Pattern, r.Part); err != nil {
		return nil, err
	}
	size, err := r.Size.tokens(Low)
	if err != nil {
		return nil, err
	}
	v, err := b.visitNamed(ctx, r.Target, way{offline: r.Offline})
	if err != nil {
		return nil, err
	}
	view, matches, err := v.Find(r.Pattern, max(r.Part, 1), size)
	if err != nil {
		return nil, err
	}
	w, err := b.show(ctx, v, view)
	if err != nil {
		return nil, err
	}
	w.Matches = matches
	return w, nil
}
