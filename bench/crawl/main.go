// Crawl times an unpaced crawl and index of Debian's Python and PostgreSQL docs, beside peers that
// only crawl and extract. The time includes each program's start.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"porthole/bench/internal/rig"
)

func main() {
	scrapy := flag.String("scrapy", "python3", "the Python that has Scrapy and trafilatura")
	crawl4ai := flag.String("crawl4ai", "python3", "the Python that has Crawl4AI")
	flag.Parse()
	r := rig.New()
	defer r.Close()
	for _, folder := range []string{rig.PythonDocs, rig.PostgreSQLDocs} {
		site := rig.Serve(folder)
		name := filepath.Base(filepath.Dir(folder))
		summary, ours := rig.Run(r.Command(name, "crawl", site.URL))
		fmt.Printf("%s\n  porthole: %s pages, %v\n", name, strings.Fields(summary)[0], ours)
		for _, peer := range [][2]string{{*scrapy, "with_scrapy.py"}, {*crawl4ai, "with_crawl4ai.py"}} {
			cmd := exec.Command(peer[0], filepath.Join("crawl", peer[1]), site.URL+"/")
			cmd.Env = append(os.Environ(), "CRAWL4_AI_BASE_DIRECTORY="+r.Folder, "LITELLM_LOCAL_MODEL_COST_MAP=True")
			output, cost := rig.Run(cmd)
			fmt.Printf("  %s: %s pages, %v: %.1fx the time, %.1fx the CPU\n", peer[1], output[strings.LastIndexByte(output, '\n')+1:], cost,
				cost.Wall.Seconds()/ours.Wall.Seconds(), cost.CPU.Seconds()/ours.CPU.Seconds())
		}
		site.Close()
	}
}
