package live

import (
	"cmp"
	"context"
	"strings"

	"porthole/internal/chromium"
	"porthole/internal/fault"
)

// maxPresses is how often a press that did not reach its element is repeated.
const maxPresses = 3

// A point is in CSS pixels of a viewport.
type point struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Scrolled bool    `json:"scrolled"`
}

// aim brings an element into view, and finds where in the tab the pointer would be on it.
func aim(ctx context.Context, h handle, pressing bool) (p point, err error) {
	err = h.ask(ctx, &p, "aim", h.element, pressing)
	for f := h.frame; err == nil && f.parent != nil; f = f.parent {
		err = f.parent.ask(ctx, &p, "through", f.host, p)
	}
	return p, err
}

func mouse(kind string, p point, button string, clicks int) chromium.Params {
	return chromium.Params{"type": kind, "x": p.X, "y": p.Y, "button": button, "clickCount": clicks}
}

// A stroke is a way to click.
type stroke struct {
	button    string
	clicks    int
	modifiers int
}

var (
	plainClick = stroke{button: "left", clicks: 1}
	strokes    = map[string]stroke{"": plainClick, "double": {button: "left", clicks: 2}, "right": {button: "right", clicks: 1},
		"shift": {"left", 1, shift}, "control": {"left", 1, shortcut}}
)

// tap clicks an element, and checks that the click arrived there. If it is the step's last input, last is set.
func (r *run) tap(ctx context.Context, h handle, s stroke, last bool) error {
	for range maxPresses {
		p, err := aim(ctx, h, true)
		if err == nil {
			err = h.ask(ctx, nil, "expect", h.element)
		}
		if err != nil {
			return err
		}
		r.sent = last
		events := []chromium.Params{mouse("mouseMoved", p, "none", 0)}
		for n := 1; n <= s.clicks; n++ {
			events = append(events, mouse("mousePressed", p, s.button, n), mouse("mouseReleased", p, s.button, n))
		}
		for _, ev := range events {
			ev["modifiers"] = s.modifiers
		}
		if err := r.tab.dispatch(ctx, "Input.dispatchMouseEvent", events); err != nil {
			return err
		}
		// A document that is being left answers nothing until its successor comes.
		arrived := locked(r.tab.Engine, r.tab.isLeaving)
		if !arrived {
			err = h.ask(ctx, &arrived, "landed")
		}
		if arrived || err != nil {
			return err
		}
		r.sent = false
		if _, err := r.tab.settle(ctx, nil); err != nil {
			return err
		}
		h.tell("begin")
	}
	return fault.New(fault.NoEffect, "look at the page again", "the click did not reach it")
}

// dispatch sends input events in order, and waits for the page to take the last.
func (t *tab) dispatch(ctx context.Context, method string, events []chromium.Params) error {
	for _, ev := range events[:len(events)-1] {
		t.conn.Post(t.session, method, ev)
	}
	return t.call(ctx, method, events[len(events)-1], nil)
}

// target finds a step's element by its id, or with none, by the words that it shows.
func (r *run) target(ctx context.Context, s Step) (found handle, err error) {
	if s.ID != 0 {
		return r.control(ctx, s.ID)
	} else if strings.TrimSpace(s.Text) == "" {
		return found, fault.New(fault.BadRequest, "add it", "it needs an id")
	}
	count := 0
	for _, f := range r.tab.allFrames() {
		var elements []int
		if f.parent == nil && f.id != r.tab.target || f.ask(ctx, &elements, "named", s.Text) != nil || len(elements) == 0 {
			continue
		}
		found, count = handle{f, elements[0]}, count+len(elements)
	}
	if count != 1 {
		return found, cmp.Or(context.Cause(ctx), error(fault.New(fault.NotFound, "give an id", "%d things in the page say %.60q", count, s.Text)))
	}
	return found, nil
}

func (r *run) click(ctx context.Context, s Step) error {
	how := plainClick
	if s.ID != 0 {
		// Any other text is the control's name, which models like to repeat.
		how = cmp.Or(strokes[strings.ToLower(s.Text)], plainClick)
	}
	h, err := r.target(ctx, s)
	var before string
	if err == nil {
		err = h.ask(ctx, &before, "checked", h.element)
	}
	if err != nil {
		return err
	}
	if r.expects = h.frame; before != "" && how == plainClick {
		r.verify = func(ctx context.Context) error { return h.ask(ctx, nil, "toggled", h.element, before) }
	}
	return r.tap(ctx, h, how, true)
}

func (r *run) hover(ctx context.Context, s Step) error {
	h, err := r.target(ctx, s)
	if err != nil {
		return err
	}
	p, err := aim(ctx, h, false)
	if err != nil {
		return err
	}
	r.sent = true
	return r.tab.call(ctx, "Input.dispatchMouseEvent", mouse("mouseMoved", p, "none", 0), nil)
}
