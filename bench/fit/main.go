// Fit prepares samples for the scripts beside it, and judges the models that they fit. See refit.sh.
package main

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/net/publicsuffix"

	"porthole/bench/internal/data"
)

// folds is how many parts the sites are split into for cross-validation.
const folds = 8

func main() {
	commands := map[string]func(sets, work string){
		"stems": writeStems, "line-samples": writeLineSamples, "judge-ranker": judgeRanker,
		"lexicons": writeLexicons, "first-samples": blockSamples("first", 0), "second-samples": blockSamples("second", 1),
		"judge-content": judgeContent, "judge-bylines": judgeBylines,
	}
	if len(os.Args) != 4 || commands[os.Args[1]] == nil {
		log.Fatal("usage: fit COMMAND DATA WORK")
	}
	commands[os.Args[1]](os.Args[2], os.Args[3])
}

// foldOf puts all of a site's pages, or a lone document, in one fold.
func foldOf(address string) int { return int(crc32.ChecksumIEEE([]byte(siteOf(address))) % folds) }

// siteOf takes example.com and shop.example.co.uk for one site.
func siteOf(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		address = u.Hostname()
		if site, err := publicsuffix.EffectiveTLDPlusOne(address); err == nil {
			address, _, _ = strings.Cut(site, ".")
		}
	}
	return address
}

// A sampleFile holds rows of features, and beside them rows of facts as float32.
type sampleFile struct {
	files           [2]*os.File
	features, facts *bufio.Writer
}

func createSamples(work, name string) *sampleFile {
	s := &sampleFile{}
	for i, ending := range []string{".features", ".facts"} {
		s.files[i] = data.Must(os.Create(filepath.Join(work, name+ending)))
	}
	s.features, s.facts = bufio.NewWriter(s.files[0]), bufio.NewWriter(s.files[1])
	return s
}

func (s *sampleFile) add(features []byte, facts ...float32) {
	data.Must(s.features.Write(features))
	data.Must(0, binary.Write(s.facts, binary.LittleEndian, facts))
}

func (s *sampleFile) close() {
	for i, w := range []*bufio.Writer{s.features, s.facts} {
		data.Must(0, w.Flush())
		data.Must(0, s.files[i].Close())
	}
}
