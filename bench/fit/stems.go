package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"porthole/bench/internal/data"
	"porthole/internal/extract"
	"porthole/internal/words"
)

// leastPages is how many pages must use a stem for it to get a meaning.
const leastPages = 4

// writeStems lists the common English stems, each with its most common word and how often pages use it.
func writeStems(sets, work string) {
	pagesWith := map[string]int{}
	for _, set := range []string{"web", "qasper", "squad"} {
		for _, file := range data.Must(filepath.Glob(filepath.Join(sets, set, "html", "*"))) {
			p, err := extract.Page(context.Background(), data.Source(filepath.Join(sets, set), strings.TrimSuffix(filepath.Base(file), ".html.gz")))
			if err != nil {
				continue
			}
			seen := map[string]bool{}
			for _, line := range p.Lines {
				for _, word := range words.All(strings.ToLower(line.Plain())) {
					if !seen[word] && len(word) > 1 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" {
						seen[word] = true
						pagesWith[word]++
					}
				}
			}
		}
	}
	total, usual := map[string]int{}, map[string]string{}
	for _, word := range slices.Sorted(maps.Keys(pagesWith)) {
		stem := words.Stem(word, "en")
		if total[stem] += pagesWith[word]; pagesWith[word] > pagesWith[usual[stem]] {
			usual[stem] = word
		}
	}
	var list strings.Builder
	for _, stem := range slices.Sorted(maps.Keys(total)) {
		if total[stem] >= leastPages {
			fmt.Fprintln(&list, stem, usual[stem], total[stem])
		}
	}
	data.Must(0, os.WriteFile(filepath.Join(work, "stems.txt"), []byte(list.String()), 0o644))
}
