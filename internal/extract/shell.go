package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"porthole/internal/page"
)

// inFrame reports, for each box, whether it is in the site's header, navigation or footer.
func (w *walker) inFrame() []bool {
	framed := make([]bool, len(w.boxes))
	for i, b := range w.boxes {
		tag := b.node.DataAtom
		framed[i] = framed[b.parent] || tag == atom.Nav || tag == atom.Header || tag == atom.Footer
	}
	return framed
}

// ownText measures the text outside the site's frame and outside links.
func (w *walker) ownText() int {
	framed, size := w.inFrame(), 0
	for _, p := range w.places {
		if !framed[p.box] {
			size += int(p.size - max(p.linked, p.imageSize))
		}
	}
	return size
}

// says reports whether a block starts with one of the phrases, or with anywhere set, holds one.
func (w *walker) says(anywhere bool, phrases ...string) bool {
	for _, b := range w.blocks {
		text := strings.ToLower(page.Line{Text: b.text}.Plain())
		for _, phrase := range phrases {
			if anywhere && strings.Contains(text, phrase) || strings.HasPrefix(text, phrase) && len(text) < len(phrase)+25 && b.kind != page.Heading {
				return true
			}
		}
	}
	return false
}

func (w *walker) asksForScripts() bool {
	return w.says(true, "javascript") && w.says(true, "enable", "requir", "disabled", "turn on", "need", "aktivier", "activ", "habilit")
}

// isShell reports whether the page has no content until its scripts run.
func (w *walker) isShell() bool {
	own := w.ownText()
	if !w.hasScript || own >= nearlyEmpty {
		return false
	}
	framed, content := w.inFrame(), 0
	for _, p := range w.places {
		if !framed[p.box] {
			content += int(p.size)
		}
	}
	if content >= nearlyEmpty || w.out.size >= 8*nearlyEmpty {
		return false // an index of links
	}
	return content == 0 && w.out.size-w.out.linked < nearlyEmpty || w.hasEmptyMount || w.asksForScripts() ||
		w.says(false, "loading", "fetching", "please wait")
}

// isChallenge reports whether the page is a test for bots. An article about such tests is longer,
// and a short page needs both their words and a script or form to take the test with.
func (w *walker) isChallenge() bool {
	const longestChallenge = 1200
	if w.out.size > longestChallenge {
		return false
	}
	switch strings.ToLower(strings.TrimRight(clean(w.head.title), ".…!")) {
	case "just a moment", "attention required! | cloudflare", "pardon our interruption", "robot or human?", "are you a robot?",
		"access to this page has been denied", "making sure you're not a bot", "ddos-guard", "vercel security checkpoint",
		"robot check", "client challenge", "human verification", "bot verification":
		return true
	case "access denied":
		return w.says(true, "reference #", "permission to access")
	}
	if w.says(true, "incapsula incident", "enable javascript and cookies to continue", "not a robot. for best results") {
		return true
	}
	for _, script := range w.head.scripts {
		if code := attr(script, "src") + textOf(script); w.out.size < nearlyEmpty && containsAny(code, "_cf_chl_opt", "captcha-delivery.com", "px-captcha", "_Incapsula_Resource", "AwsWafIntegration") {
			return true
		}
	}
	return w.hasScript && w.says(true, "verify you are human", "verify you are a human", "verify that you are human", "verifying you are human",
		"checking your browser", "checking if the site connection is secure", "unusual traffic from your", "confirm you are a human", "prove you are human")
}
