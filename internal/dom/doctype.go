package dom

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// oldDoctypes are the starts of the public identifiers that ask for quirks mode (13.2.6.4.1). A
// maker whose every doctype does so is listed once.
var oldDoctypes = []string{
	"+//silmaril//", "-//advasoft ltd//", "-//as//", "-//ietf//dtd html", "-//metrius//", "-//microsoft//dtd internet explorer ",
	"-//netscape comm. corp.//", "-//o'reilly and associates//", "-//softquad", "-//spyglass//", "-//sq//",
	"-//sun microsystems corp.//", "-//w3c//dtd html 3", "-//w3c//dtd html 4.0 frameset//", "-//w3c//dtd html 4.0 transitional//",
	"-//w3c//dtd html experimental ", "-//w3c//dtd w3 html//", "-//w3o//", "-//webtechs//", "-/w3c/dtd html 4.0 transitional/en",
}

const (
	oldSystem = "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd"
	quotedID  = `\s*("[^"]*"?|'[^']*'?)?`
)

// doctypeParts matches the name, and the public and system identifiers or the system one alone.
var doctypeParts = regexp.MustCompile(`^\s*(\S*)\s*(?:(?i:public)` + quotedID + quotedID + `|(?i:system)` + quotedID + `)?`)

func (b *builder) addDoctype(data string) {
	parts := doctypeParts.FindStringSubmatch(data)
	n := b.newNode(html.DoctypeNode, strings.ToLower(parts[1]))
	b.attach(n)
	identifier := func(key, quoted string) string {
		if quoted == "" {
			return ""
		}
		id := strings.TrimSuffix(quoted[1:], quoted[:1])
		n.Attr = append(n.Attr, html.Attribute{Key: key, Val: id})
		return strings.ToLower(id)
	}
	public, system := identifier("public", parts[2]), identifier("system", parts[3]+parts[4])
	startsPublic := func(start string) bool { return strings.HasPrefix(public, start) }
	// As in x/net/html, a name in capitals or any public identifier alone asks for quirks mode too.
	// All that it changes is that a table does not end a p.
	b.quirks = parts[1] != "html" || !isBlank(data[len(parts[0]):]) || public == "html" || system == oldSystem ||
		slices.ContainsFunc(oldDoctypes, startsPublic) || parts[2] != "" && parts[3] == ""
}
