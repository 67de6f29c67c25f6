package content

import "strings"

// A role is a part of a page that class names often tell of. What it means for the text depends on
// the page: comments are a forum's content, and not an article's.
type role uint32

// roleNames holds the names of each role. The first pageRoles also describe the page as a whole.
var roleNames = [...]string{
	"comment comments reply replies respond disqus kommentare",
	"message messages thread topic forum bb bbp postbit posts cooked",
	"product products pdp sku",
	"review reviews rating ratings yotpo bv okendo oke jdgm stamped",
	"card cards tile item teaser result results listing",
	"entry article post story prose markdown rte richtext wysiwyg",
	"docs doc documentation sphinx api reference",
	"elementor et vc fl fusion wixui sqs hero",
	"description desc details detail spec specs specification specifications features overview",
	"faq faqs accordion collapse collapsible tab tabs answer question",
	"related recommended recommendations recommendation similar popular trending upsell recent more",
	"sidebar widget aside rail",
	"share social sharing newsletter subscribe signup cta promo banner ad ads",
	"modal popup drawer overlay dialog cookie consent cart popover tooltip",
	"menu nav navigation navbar breadcrumb breadcrumbs pagination toc dropdown",
	"footer bottom copyright legal disclaimer",
	"author byline meta date time user username tags bio signature",
	"filter filters facet facets sort variant swatch option options",
	"carousel slider slide swiper slick gallery testimonial testimonials",
	"hidden hide none sr mobile",
	"quote caption credit",
	"admonition callout warning caution tip important danger",
}

// Sets of roles, by their places in roleNames.
const (
	pageRoles      = 10
	sideRoles role = 1<<0 | 1<<3 | 0b111111<<10 // comments, reviews, and from "related" to "footer"
	callOut   role = 1 << 21
)

func (l Lexicon) addRoles() {
	for i, names := range roleNames {
		for name := range strings.FieldsSeq(names) {
			e := l[hashOf(Name, name)]
			e.roles |= 1 << i
			l[hashOf(Name, name)] = e
		}
	}
}
