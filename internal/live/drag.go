package live

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"porthole/internal/chromium"
	"porthole/internal/fault"
)

const (
	// dragMoves is how many moves a drag is made of.
	dragMoves = 8
	// A sortable list gives way only once the pointer is past an item's middle, by this many pixels.
	overshoot = 3
)

// drag serves both pages that follow the pointer and those that use the browser's drag and drop.
func (r *run) drag(ctx context.Context, s Step) error {
	var by point
	if n, _ := fmt.Sscan(strings.ReplaceAll(s.Text, ",", " "), &by.X, &by.Y); (n == 2) == (s.To != 0) {
		return fault.New(fault.BadRequest, `give to, or as text the pixels right and down, such as "40,-10"`, "it is not clear where to")
	}
	t := r.tab
	h, err := r.control(ctx, s.ID)
	var goal handle
	if err == nil && s.To != 0 {
		goal, err = r.control(ctx, s.To)
	}
	if err != nil {
		return err
	}
	from, to, err := endsOfDrag(ctx, h, goal, by)
	if err != nil {
		return err
	}
	t.conn.Post(t.session, "Input.setInterceptDrags", chromium.Params{"enabled": true})
	defer t.conn.Post(t.session, "Input.setInterceptDrags", chromium.Params{"enabled": false})
	err = t.dispatch(ctx, "Input.dispatchMouseEvent", []chromium.Params{mouse("mouseMoved", from, "none", 0), mouse("mousePressed", from, "left", 1)})
	for i := 1.0; i <= dragMoves+1 && err == nil; i++ {
		if i == 2 && to.Scrolled { // the goal has moved, perhaps out of view
			to, err = aim(ctx, goal, false)
		}
		share := min(i/dragMoves, 1)
		err = cmp.Or(err, t.dragTo(ctx, point{X: from.X + (to.X-from.X)*share, Y: from.Y + (to.Y-from.Y)*share}, "dragEnter", "dragOver"))
	}
	r.sent, r.expects = err == nil, h.frame
	if err == nil && locked(t.Engine, func() bool { return t.dragged != nil }) {
		err = t.dragTo(ctx, to, "drop")
	}
	return cmp.Or(err, t.call(ctx, "Input.dispatchMouseEvent", mouse("mouseReleased", to, "left", 1), nil))
}

// endsOfDrag finds both ends before a drag starts, since what is dragged then covers things.
func endsOfDrag(ctx context.Context, h, goal handle, by point) (from, to point, err error) {
	if goal.frame != nil {
		if goal.frame == h.frame {
			goal.tell("carry", h.element)
		}
		to, err = aim(ctx, goal, false)
		goal.tell("carry", 0)
	}
	if err == nil {
		from, err = aim(ctx, h, true)
	}
	if to.Scrolled = from.Scrolled; goal.frame == nil {
		to = point{X: from.X + by.X, Y: from.Y + by.Y}
	} else if across, down := to.X-from.X, to.Y-from.Y; math.Abs(down) > math.Abs(across) {
		to.Y += math.Copysign(overshoot, down)
	} else {
		to.X += math.Copysign(overshoot, across)
	}
	return from, to, err
}

// dragTo moves the pointer, or once the browser has taken the drag over, sends these events.
func (t *tab) dragTo(ctx context.Context, p point, kinds ...string) error {
	t.mu.Lock()
	data := t.dragged
	t.mu.Unlock()
	if data == nil {
		return t.call(ctx, "Input.dispatchMouseEvent", mouse("mouseMoved", p, "left", 0), nil)
	}
	var events []chromium.Params
	for _, kind := range kinds {
		events = append(events, chromium.Params{"type": kind, "x": p.X, "y": p.Y, "data": data})
	}
	return t.dispatch(ctx, "Input.dispatchDragEvent", events)
}
