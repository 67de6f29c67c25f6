package live

import "context"

// choose picks an option of a select element or of a custom drop-down.
func (r *run) choose(ctx context.Context, s Step) error {
	h, err := r.control(ctx, s.ID)
	var kind string
	if err == nil {
		err = h.ask(ctx, &kind, "kindOf", h.element)
	}
	switch {
	case err != nil:
		return err
	case kind == "select":
		return r.chooseNative(ctx, h, s.Text)
	case kind == "picker" || kind == "slider":
		return r.write(ctx, s)
	}
	return r.chooseCustom(ctx, h, s.Text)
}

func (r *run) chooseNative(ctx context.Context, h handle, words string) error {
	var choice struct {
		Index, Row     int
		Key            string
		Done, Multiple bool
	}
	_, err := aim(ctx, h, true)
	if err == nil {
		err = h.ask(ctx, &choice, "prime", h.element, words)
	}
	if err != nil || choice.Done {
		return err
	}
	r.verify = func(ctx context.Context) error { return h.ask(ctx, nil, "chose", h.element, choice.Index) }
	if choice.Multiple {
		return r.tap(ctx, handle{h.frame, choice.Row}, strokes["control"], true)
	} else if choice.Row != 0 {
		return r.tap(ctx, handle{h.frame, choice.Row}, plainClick, true)
	}
	if r.sent = true; choice.Key != "" {
		if err := r.tab.strike(ctx, keyFor(rune(choice.Key[0]))); err != nil {
			return err
		}
	}
	return h.ask(ctx, nil, "choose", h.element, choice.Index)
}

type option struct {
	ID    int    `json:"id"`
	Label string `json:"label"`
}

// chooseCustom opens a drop-down unless the option is already offered, and failing that, types to filter it.
func (r *run) chooseCustom(ctx context.Context, h handle, words string) error {
	attempts := []func() error{
		func() error { return h.ask(ctx, nil, "noteShown") },
		func() error { return r.tap(ctx, h, plainClick, false) },
		func() error {
			var f *field
			if err := h.ask(ctx, &f, "ready", h.element, false); err != nil || f == nil {
				return context.Cause(ctx)
			}
			return r.tab.enterText(ctx, words, f, false)
		},
	}
	var found *option
	for i := 0; found == nil; i++ {
		err := attempts[i]()
		if err == nil && i > 0 {
			_, err = r.tab.settle(ctx, nil)
		}
		if err == nil {
			err = h.ask(ctx, &found, "option", h.element, words, i == len(attempts)-1)
		}
		if err != nil {
			return err
		}
	}
	if err := h.ask(ctx, nil, "begin"); err != nil {
		return err
	}
	r.expects, r.verify = h.frame, func(ctx context.Context) error { return h.ask(ctx, nil, "shows", h.element, found) }
	return r.tap(ctx, handle{h.frame, found.ID}, plainClick, true)
}
