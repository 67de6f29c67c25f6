//go:build unix

package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"porthole"
	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
	"porthole/internal/tokens"
)

// peerQuestions is the most questions of a set that the gpt-oss browser is asked, since it is slow.
const peerQuestions = 700

// A cost is what was read until the evidence was shown, or else until the page ran out.
type cost struct {
	Tokens, Calls int
	Shown         bool
}

// A reply is a whole reply and the page's lines in it. One with no new line ends the reading.
type reply struct {
	text  string
	lines []porthole.Line
}

func tokensTable() {
	home := data.Must(os.MkdirTemp("", "porthole-bench"))
	defer os.RemoveAll(home)
	header("Tokens before the evidence is shown", "Set", "Reader", "Questions", "Mean tokens", "Done in one call", "Never shown", "Porthole's lead")
	for _, name := range []string{"web", "qasper", "squad", "xquad"} {
		set := filepath.Join(*sets, name)
		questions := sample(data.Rows[data.Question](set, "questions"), *most)
		ours := askPorthole(set, filepath.Join(home, name), questions)
		report := func(reader string, theirs, ours []cost) {
			total, atOnce, never := sum(theirs)
			ourTotal, _, _ := sum(ours)
			n := float64(len(theirs))
			row(name, reader, fmt.Sprint(n), fmt.Sprintf("%.0f", total/n), fmt.Sprintf("%.0f%%", 100*atOnce/n), fmt.Sprint(never), fmt.Sprintf("%.1fx", total/ourTotal))
		}
		report("Porthole", ours, ours)
		report("Plain BM25", askBM25(set, questions), ours)
		scrolling, finding := askGPTOSS(set, sample(questions, peerQuestions))
		report("gpt-oss, open then find", finding, sample(ours, peerQuestions))
		report("gpt-oss, scrolling", scrolling, sample(ours, peerQuestions))
	}
	note("Whole replies are charged, in o200k_base tokens. The gpt-oss browser is asked an even sample of at most %d questions of a set; "+
		"each lead is over the same questions. Porthole's are no held-out figures on questions that its ranker was fitted on.", peerQuestions)
}

func sum(costs []cost) (total, atOnce, never float64) {
	for _, c := range costs {
		total += float64(c.Tokens)
		if !c.Shown {
			never++
		} else if c.Calls == 1 {
			atOnce++
		}
	}
	return total, atOnce, never
}

var linkMarker = regexp.MustCompile(`\[((?:\\.|[^\]\\])*)\]\(\d+\)`)

// letters leaves what all readers' texts have in common.
func letters(text string) string {
	return strings.Join(strings.FieldsFunc(cases.Fold().String(norm.NFKC.String(text)), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }), "")
}

// readParts asks for part 1, 2, ... until neighbouring lines that were shown hold an answer.
func readParts(q data.Question, part func(int) reply) (c cost) {
	shown := map[int]string{}
	for !c.Shown {
		c.Calls++
		r, before := part(c.Calls), len(shown)
		c.Tokens += tokens.Count(r.text)
		for _, line := range r.lines {
			shown[line.Number] = letters(linkMarker.ReplaceAllString(line.Text, "$1"))
		}
		if len(shown) == before {
			break
		}
		var runs strings.Builder
		for _, n := range slices.Sorted(maps.Keys(shown)) {
			if _, follows := shown[n-1]; !follows {
				runs.WriteByte('|')
			}
			runs.WriteString(shown[n])
		}
		c.Shown = slices.ContainsFunc(q.Answers, func(answer string) bool { return strings.Contains(runs.String(), letters(answer)) })
	}
	return c
}

func askPorthole(set, home string, questions []data.Question) (costs []cost) {
	site, b := serve(set), newBrowser(home)
	defer site.Close()
	defer b.Close()
	for _, q := range questions {
		target := site.URL + "/" + q.Page + ".html"
		costs = append(costs, readParts(q, func(part int) reply {
			w, err := b.Open(context.Background(), porthole.OpenRequest{Target: target, Query: q.Question, Part: part})
			if err != nil {
				return reply{text: err.Error()}
			}
			target = w.Ref
			return reply{w.Text, w.Lines}
		}))
	}
	return costs
}

// askGPTOSS keeps its results under a hash of the questions, the script and the versions.
func askGPTOSS(set string, questions []data.Question) (scrolling, finding []cost) {
	const script = "with_gpt_oss.py"
	var asked []map[string]any
	for _, q := range questions {
		asked = append(asked, map[string]any{"page": q.Page, "answers": q.Answers, "words": terms(q.Question)})
	}
	input := data.Must(json.Marshal(asked))
	key := sha256.Sum256(slices.Concat(input, data.Must(os.ReadFile("read/"+script)), data.Must(os.ReadFile("read/requirements.txt"))))
	kept := filepath.Join(*cache, fmt.Sprintf("gpt-oss-%s-%x.json", filepath.Base(set), key[:8]))
	if _, err := os.Stat(kept); err != nil || *redo {
		cmd := python(script, set, *cache)
		cmd.Stdin = bytes.NewReader(input)
		output, _ := rig.Run(cmd)
		writeFile(kept, []byte(output))
	}
	costs := data.Decode[map[string][]cost](data.Must(os.ReadFile(kept)))[0]
	return costs["scrolling"], costs["finding"]
}
