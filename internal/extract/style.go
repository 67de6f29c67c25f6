package extract

import (
	"strconv"
	"strings"
)

// A look is the set of things that CSS does to an element and that change how it is read.
type look uint16

const (
	undisplayed look = 1 << iota // display: none, visibility: hidden, or no room at all
	offScreen                    // moved or clipped out of sight, as labels for screen readers are
	transparent
	sizeless // font-size: 0
	displayed
	opaque
	sized
	asBlock
	asInline
	asBox  // inline-block and the like: set apart, on the same line
	asFlex // its children are set apart
	struck
	keepsLines // white-space: pre-wrap and the like
)

// lookOf reads a list of CSS declarations.
func lookOf(declarations string) look {
	var l look
	var positioned, far, flat, clips, moves bool
	var color, background string
	for declarations != "" {
		var declaration string
		declaration, declarations, _ = strings.Cut(declarations, ";")
		property, raw, _ := strings.Cut(declaration, ":")
		value := func() string {
			v, _, _ := strings.Cut(raw, "!")
			return strings.ToLower(strings.TrimSpace(v))
		}
		switch strings.ToLower(strings.TrimSpace(property)) {
		case "display":
			l = l&^(undisplayed|asBlock|asInline|asBox|asFlex) | displayLook(value())
		case "visibility":
			l |= either(value() == "visible", displayed, undisplayed)
		case "opacity":
			l |= either(isZero(value()), transparent, opaque)
		case "font-size":
			l |= either(isZero(value()), sizeless, sized)
		case "position":
			positioned = value() != "static"
		case "left", "top", "right":
			far = far || isFar(value())
		case "text-indent", "margin-left":
			l |= either(isFar(value()), offScreen, 0)
		case "clip", "clip-path":
			l |= either(containsAny(value(), "rect(0", "rect(1px", "inset(50%)", "inset(100%)"), offScreen, 0)
		case "height", "max-height", "width", "max-width":
			flat = flat || isZero(value())
		case "overflow", "overflow-y":
			clips = value() == "hidden"
		case "transition", "transform", "animation", "animation-name", "will-change", "padding-bottom", "padding-top", "background-clip", "-webkit-background-clip":
			moves = true
		case "text-decoration", "text-decoration-line":
			l |= either(strings.Contains(raw, "line-through"), struck, 0)
		case "white-space":
			l |= either(strings.HasPrefix(value(), "pre"), keepsLines, 0)
		case "color":
			color = value()
		case "background", "background-color":
			background = value()
		}
	}
	l |= either(positioned && far, offScreen, 0)
	l |= either(flat && clips && !moves, undisplayed, 0)
	l |= either(color != "" && (color == background && color != "inherit" && color != "initial" && color != "unset" || color == "transparent"), sizeless, 0) &^ either(moves, sizeless, 0)
	if moves { // what fades or slides in is seen
		l &^= transparent
	}
	return l
}

func displayLook(value string) look {
	switch value {
	case "none":
		return undisplayed
	case "block", "list-item", "flow-root", "table", "table-row", "-webkit-box":
		return displayed | asBlock
	case "flex", "grid":
		return displayed | asBlock | asFlex
	case "inline-flex", "inline-grid":
		return displayed | asBox | asFlex
	case "inline-block", "table-cell":
		return displayed | asBox
	case "inline":
		return displayed | asInline
	}
	return displayed
}

func either(condition bool, yes, no look) look {
	if condition {
		return yes
	}
	return no
}

func length(value string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%"), 64)
	return n, err == nil
}

func isZero(value string) bool {
	if value == "" || value[0] != '0' {
		return false
	}
	n, ok := length(value)
	return ok && n == 0
}

func isFar(value string) bool {
	if value == "" || value[0] != '-' {
		return false
	}
	n, _ := length(value)
	return n <= -999 || n <= -99 && strings.HasSuffix(value, "em")
}
