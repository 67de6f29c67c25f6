package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The names that SVG and MathML write with capitals (13.2.6.1, 13.2.6.5), by their lower case.
var (
	svgTags = byLowerCase(`altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath feBlend
		feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight
		feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology feOffset fePointLight
		feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient radialGradient textPath`)
	svgKeys = byLowerCase(`attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits diffuseConstant edgeMode
		filterUnits glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength keyPoints keySplines keyTimes
		lengthAdjust limitingConeAngle markerHeight markerUnits markerWidth maskContentUnits maskUnits numOctaves pathLength
		patternContentUnits patternTransform patternUnits pointsAtX pointsAtY pointsAtZ preserveAlpha preserveAspectRatio
		primitiveUnits refX refY repeatCount repeatDur requiredExtensions requiredFeatures specularConstant specularExponent
		spreadMethod startOffset stdDeviation stitchTiles surfaceScale systemLanguage tableValues targetX targetY textLength
		viewBox viewTarget xChannelSelector yChannelSelector zoomAndPan`)
	mathKeys = byLowerCase("definitionURL")
)

func byLowerCase(names string) map[string]string {
	written := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		written[strings.ToLower(name)] = name
	}
	return written
}

// isForeign reports whether a token falls under the rules for SVG and MathML (13.2.6).
func (b *builder) isForeign(t *token) bool {
	if len(b.open.elements) == 0 || b.open.top().class&foreign == 0 {
		return false
	}
	switch top := b.open.top(); {
	case t.kind != startTag && t.kind != text:
		return t.kind != endOfPage
	case top.class&mathPoint != 0:
		return t.atom == atom.Mglyph || t.atom == atom.Malignmark
	default:
		return top.class&htmlPoint == 0 && (t.atom != atom.Svg || top.class&scope == 0) // what is left with scope is annotation-xml
	}
}

// inForeign is 13.2.6.5.
func (b *builder) inForeign(t *token) bool {
	switch {
	case t.kind == text:
		b.hasContent = b.hasContent || !isBlank(b.dropNUL(t.data))
		b.addText(b.tokens.replaceNUL(t.data))
	case t.kind == comment:
		b.addComment(t)
	case t.startsAny(leavesForeign) || t.ends(atom.P) || t.ends(atom.Br) || t.starts(atom.Font) && slices.ContainsFunc(t.attr, stylesFont):
		for b.open.top().class&(foreign|htmlPoint|mathPoint) == foreign {
			b.open.pop()
		}
		return b.mode(b, t)
	case t.kind == startTag:
		b.insertForeign(t, b.open.top().node.Namespace)
	case t.kind == endTag:
		slot := slotOf(t.data)
		for i := len(b.open.elements) - 1; b.open.counts[slot] > 0 && b.open.elements[i].class&foreign != 0; i-- {
			if e := &b.open.elements[i]; e.slot == slot && strings.EqualFold(e.node.Data, t.data) {
				return b.open.closeFrom(i)
			}
		}
		return b.mode(b, t)
	}
	return true
}

func stylesFont(a html.Attribute) bool { return a.Key == "color" || a.Key == "face" || a.Key == "size" }

func (b *builder) insertForeign(t *token, namespace string) {
	keys := mathKeys
	if namespace == "svg" {
		keys = svgKeys
		if name, ok := svgTags[t.data]; ok {
			t.data, t.atom = name, atom.Lookup([]byte(name))
		}
	}
	for i := range t.attr {
		switch a := &t.attr[i]; a.Key {
		case "xlink:actuate", "xlink:arcrole", "xlink:href", "xlink:role", "xlink:show", "xlink:title", "xlink:type",
			"xml:lang", "xml:space", "xmlns:xlink":
			a.Namespace, a.Key, _ = strings.Cut(a.Key, ":")
		default:
			if key, ok := keys[a.Key]; ok {
				a.Key = key
			}
		}
	}
	n := b.addElement(t)
	n.Namespace = namespace
	if !t.selfClosing {
		b.open.push(n, 0, foreignClass(n))
	}
}

func foreignClass(n *html.Node) class {
	const boundary = foreign | special | scope
	switch n.DataAtom {
	case atom.ForeignObject, atom.Desc, atom.Title:
		if n.Namespace == "svg" {
			return boundary | htmlPoint
		}
	case atom.Mi, atom.Mo, atom.Mn, atom.Ms, atom.Mtext:
		if n.Namespace == "math" {
			return boundary | mathPoint
		}
	case atom.AnnotationXml:
		switch {
		case n.Namespace != "math":
		case hasValue(n.Attr, "encoding", "text/html") || hasValue(n.Attr, "encoding", "application/xhtml+xml"):
			return boundary | htmlPoint
		default:
			return boundary
		}
	}
	return foreign
}
