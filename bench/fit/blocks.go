package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"porthole/bench/internal/data"
	"porthole/internal/content"
	"porthole/internal/forest"
)

// heldOutModels returns, for each fold, the parts of a model fitted on the other folds.
func heldOutModels(work string, forests int) (models [folds]content.Model) {
	for fold := range models {
		read := func(name string) []byte { return data.Must(os.ReadFile(filepath.Join(work, fmt.Sprintf(name, fold)))) }
		m := &models[fold]
		m.Lexicon = content.LoadLexicon(string(read("lexicon%d.txt")))
		if forests > 0 {
			m.First = forest.Load(read("first%d.bin"))
		}
		if forests > 1 {
			m.Second = forest.Load(read("second%d.bin"))
		}
	}
	return models
}

// blockSamples writes the samples for the forest after so many. The facts are fold, label and weight.
// Blocks that count for little are sampled, and weigh more for it.
func blockSamples(name string, forests int) func(sets, work string) {
	return func(sets, work string) {
		const alwaysKept = 0.008
		out, models, random := createSamples(work, name), heldOutModels(work, forests), rand.New(rand.NewPCG(1, uint64(forests)))
		defer out.close()
		for p := range labelledPages(sets) {
			if len(p.Blocks) == 0 {
				continue
			}
			features := models[p.fold].Features(p.Page)
			for i, weight := range p.weights {
				if random.Float32()*alwaysKept < weight {
					out.add(features.Row(i), float32(p.fold), p.labels[i], max(weight, alwaysKept))
				}
			}
		}
	}
}

// judgeContent prints F1, with each page's model fitted on other sites.
func judgeContent(sets, work string) {
	models := heldOutModels(work, 2)
	var web, world, best data.Score
	for p := range labelledPages(sets) {
		var chosen, labelled []string
		choice, _ := models[p.fold].Main(p.Page)
		for i, main := range choice {
			if main {
				chosen = append(chosen, p.texts[i])
			}
			if p.labels[i] > 0.5 {
				labelled = append(labelled, p.texts[i])
			}
		}
		if p.set == "world" {
			world.Add(p.truth, strings.Join(chosen, "\n"))
			continue
		}
		web.Add(p.truth, strings.Join(chosen, "\n"))
		best.Add(p.truth, strings.Join(labelled, "\n"))
	}
	fmt.Printf("web    F1 %.4f (%s); the labels themselves: %.4f\nworld  F1 %.4f\n", web.F1(), web.ByType(), best.F1(), world.F1())
}
