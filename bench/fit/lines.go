package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"hash/crc32"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"porthole/bench/internal/data"
	"porthole/internal/extract"
	"porthole/internal/forest"
	"porthole/internal/page"
	"porthole/internal/rank"
	"porthole/internal/tokens"
	"porthole/internal/window"
	"porthole/internal/words"
)

// written is the set of model-labelled questions on other pages of web. Each one's evidence is
// given as the length and CRC-32 of its letters, so that no page's text is kept here.
const written = "written"

//go:embed questions.jsonl
var writtenQuestions []byte

var questionSets = []string{"web", written, "qasper", "squad", "xquad"}

type asking struct {
	data.Question
	Evidence [][2]uint32 `json:"evidence"`
}

// An askedPage is a page with its questions.
type askedPage struct {
	*page.Page
	fold      int
	questions []question
}

type question struct {
	text string
	// spans are the ranges of lines, inclusive, that each hold an answer.
	spans [][2]int
}

func askedPages(sets, name string) iter.Seq[askedPage] {
	set, questions := filepath.Join(sets, "web"), data.Decode[asking](writtenQuestions)
	if name != written {
		set = filepath.Join(sets, name)
		questions = data.Rows[asking](set, "questions")
	}
	addresses := map[string]string{}
	if filepath.Base(set) == "web" {
		for _, truth := range data.Rows[data.Truth](set, "truth") {
			addresses[truth.ID] = truth.URL
		}
	}
	asked, ids := map[string][]asking{}, []string{}
	for _, q := range questions {
		if asked[q.Page] = append(asked[q.Page], q); len(asked[q.Page]) == 1 {
			ids = append(ids, q.Page)
		}
	}
	return func(yield func(askedPage) bool) {
		for _, id := range ids {
			p := askedPage{Page: data.Must(extract.Page(context.Background(), data.Source(set, id))), fold: foldOf(addresses[id] + "#" + id)}
			var all strings.Builder
			var starts []int
			for _, line := range p.Lines {
				starts = append(starts, all.Len())
				all.WriteString(letters(line.Prefix + line.Plain()))
			}
			for _, q := range asked[id] {
				p.questions = append(p.questions, question{q.Question.Question, spansOf([]byte(all.String()), starts, q)})
			}
			if !yield(p) {
				return
			}
		}
	}
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if words.InWord(r) {
			return r
		}
		return -1
	}, strings.ToLower(norm.NFKC.String(text)))
}

func spansOf(all []byte, starts []int, q asking) (spans [][2]int) {
	lineAt := func(offset int) int {
		n, _ := slices.BinarySearch(starts, offset+1)
		return n - 1
	}
	for _, evidence := range q.Evidence {
		for i, size := 0, int(evidence[0]); i+size <= len(all); i++ {
			if crc32.ChecksumIEEE(all[i:i+size]) == evidence[1] {
				spans = append(spans, [2]int{lineAt(i), lineAt(i + size - 1)})
			}
		}
	}
	for _, text := range q.Answers {
		answer := []byte(letters(text))
		for from := 0; len(answer) > 0; {
			i := bytes.Index(all[from:], answer)
			if i < 0 {
				break
			}
			spans, from = append(spans, [2]int{lineAt(from + i), lineAt(from + i + len(answer) - 1)}), from+i+len(answer)
		}
	}
	return spans
}

// keywords turns a question into what a searcher would type: a few of its content words.
func keywords(text string, random *rand.Rand) string {
	kept := slices.DeleteFunc(strings.Fields(strings.TrimRight(text, "? ")), words.IsCommon)
	for most := 2 + random.IntN(4); len(kept) > most; {
		i := random.IntN(len(kept))
		kept = slices.Delete(kept, i, i+1)
	}
	return strings.ToLower(strings.Join(kept, " "))
}

// writeLineSamples writes, for each question, its answering lines and a sample of the others.
// The facts are: set, fold, question, share of the answer, and how many lines the sample stands for.
func writeLineSamples(sets, work string) {
	out, random, group := createSamples(work, "lines"), rand.New(rand.NewPCG(1, 2)), 0
	defer out.close()
	for kind, set := range questionSets {
		for p := range askedPages(sets, set) {
			index := rank.NewIndex(p.Page)
			for _, q := range p.questions {
				texts := []string{q.text}
				switch draw := random.IntN(8); {
				case set == "squad" && draw < 4 || set == "xquad" && draw < 3: // it would swamp the other sets
					continue
				case set == "squad" && draw == 4:
					texts[0] = keywords(q.text, random)
				case set == "qasper" && draw < 4:
					texts = append(texts, keywords(q.text, random))
				}
				for _, text := range texts {
					group++
					addLineSamples(out, index.Candidates(text), q, random, float32(kind), float32(p.fold), float32(group))
				}
			}
		}
	}
}

func addLineSamples(out *sampleFile, c *rank.Candidates, q question, random *rand.Rand, facts ...float32) {
	const kept = 24 // of the first lines all are kept, and ever fewer of the rest
	shares, sum := make([]float32, len(c.Lines)), float32(0)
	for i, n := range c.Lines {
		for _, span := range q.spans {
			if length := float32(span[1] - span[0] + 1); span[0] <= int(n) && int(n) <= span[1] {
				shares[i] = max(shares[i], 1/(length*length))
			}
		}
		sum += shares[i]
	}
	for i := range c.Lines {
		standsFor := max(1, float32(i)/kept)
		if shares[i] > 0 {
			standsFor = 1
		}
		if sum > 0 && random.Float32()*standsFor < 1 {
			out.add(c.Features.Row(i), slices.Concat(facts, []float32{shares[i] / sum, standsFor})...)
		}
	}
}

// judgeRanker reads part after part until an answer is shown, with each page's model fitted on other sites.
func judgeRanker(sets, work string) {
	var models []*forest.Forest
	for fold := range folds {
		models = append(models, forest.Load(data.Must(os.ReadFile(filepath.Join(work, fmt.Sprintf("ranker%d.bin", fold))))))
	}
	for _, set := range questionSets {
		var asked, spent, atOnce, weak, strangers, weakStrangers int
		var previous []question
		for p := range askedPages(sets, set) {
			index, reader := rank.NewIndex(p.Page), window.NewReader(p.Page)
			for i, q := range p.questions {
				if set == "squad" && i%4 > 0 || set == written && len(q.spans) == 0 {
					continue
				}
				ranking := index.RankWith(models[p.fold], q.text)
				cost, calls := costOf(reader, ranking, q)
				asked, spent, atOnce, weak = asked+1, spent+cost, atOnce+one(calls == 1), weak+one(ranking.Weak)
			}
			for _, q := range previous[:min(len(previous), 20)] {
				strangers, weakStrangers = strangers+1, weakStrangers+one(index.RankWith(models[p.fold], q.text).Weak)
			}
			previous = p.questions
		}
		fmt.Printf("%-7s %4d tokens, %.1f%% in one call; called weak: %d%% of its questions, %d%% of another page's\n",
			set, spent/asked, 100*float64(atOnce)/float64(asked), 100*weak/asked, 100*weakStrangers/strangers)
	}
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func costOf(reader *window.Reader, ranking rank.Ranking, q question) (cost, calls int) {
	shown := make([]bool, len(reader.Page.Lines))
	for calls = 1; ; calls++ {
		view, err := reader.ForRanking(ranking, window.Query{Text: q.text, Part: calls}, 512)
		if err != nil {
			fmt.Println("never shown:", reader.Page.URL, q.text)
			return cost, calls
		}
		cost += tokens.Count(reader.Print(window.Stamp{Ref: "turn10view0"}, view))
		for _, line := range view.Lines {
			shown[line.Number] = true
		}
		if slices.ContainsFunc(q.spans, func(span [2]int) bool { return !slices.Contains(shown[span[0]:span[1]+1], false) }) {
			return cost, calls
		}
	}
}
