package extract

import (
	"strings"

	"porthole/internal/content"
	"porthole/internal/page"
)

// ownText measures the text outside the site's frame and outside links.
func (w *walker) ownText() int {
	framed, size := content.Framed(w.boxes), 0
	for _, p := range w.places {
		if !framed[p.Box] {
			size += int(p.Size - max(p.Linked, p.Pictured))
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
	framed, size := content.Framed(w.boxes), 0
	for _, p := range w.places {
		if !framed[p.Box] {
			size += int(p.Size)
		}
	}
	if size >= nearlyEmpty || w.out.size >= 8*nearlyEmpty {
		return false // an index of links
	}
	return size == 0 && w.out.size-w.out.linked < nearlyEmpty || w.hasEmptyMount && w.mode == asServed || w.asksForScripts() ||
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
