// Serve measures "porthole serve" on Debian's Python docs, with a key and its log on. The load and
// the site come from this process, on the same cores. It needs Linux.
//
//	go run ./serve cached|uncached|memory
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
)

var (
	length = flag.Duration("for", 0, "how long each load lasts (default 10s, and for memory 5m)")
	peer   = flag.String("fetch", "mcp-server-fetch", "the peer's program")
)

func main() {
	flag.Parse()
	measure := map[string]func(*server, string){"cached": cached, "uncached": uncached, "memory": memory}[flag.Arg(0)]
	if measure == nil || flag.NArg() != 1 {
		log.Fatal("usage: serve [--for TIME] [--fetch PROGRAM] cached|uncached|memory")
	}
	r := rig.New()
	defer r.Close()
	site := rig.Serve(rig.PythonDocs)
	defer site.Close()
	s := start(r)
	defer s.stop()
	measure(s, site.URL+"/")
}

// A server is a running "porthole serve".
type server struct {
	*exec.Cmd
	url, key string
}

func start(r *rig.Rig) *server {
	s := &server{Cmd: r.Command("store", "serve", "--addr", "127.0.0.1:0")}
	s.key, _ = rig.Run(r.Command("store", "keys", "make", "bench", "--rate", "0"))
	logged := data.Must(os.Create(filepath.Join(r.Folder, "log")))
	s.Stderr, s.SysProcAttr = logged, &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := s.Start(); err != nil {
		log.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); s.url == ""; time.Sleep(20 * time.Millisecond) {
		var first struct{ URL string }
		text := data.Must(os.ReadFile(logged.Name()))
		if json.Unmarshal(text, &first) != nil && time.Now().After(deadline) {
			log.Fatalf("the server did not start: %s", text)
		}
		s.url = first.URL
	}
	return s
}

func (s *server) stop() {
	_ = s.Process.Signal(syscall.SIGTERM) // Wait tells
	if err := s.Wait(); err != nil {
		log.Print(err)
	}
}

// cpuOf returns the processor time so far of a process and its ended children.
func cpuOf(pid int) (used time.Duration) {
	_, stat, _ := strings.Cut(string(data.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	for _, ticks := range strings.Fields(stat)[11:15] {
		used += time.Duration(data.Must(strconv.Atoi(ticks))) * 10 * time.Millisecond
	}
	return used
}

// megabytesOf reads a figure such as VmRSS.
func megabytesOf(pid int, figure string) (kilobytes int) {
	_, rest, _ := strings.Cut(string(data.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), figure+":")
	data.Must(fmt.Sscan(rest, &kilobytes))
	return kilobytes >> 10
}

// A question is one of the search benchmark's, with the first page that answers it.
type question struct{ text, page string }

func questions() (all []question) {
	file := data.Must(os.Open("search/questions.tsv"))
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		text, pages, _ := strings.Cut(lines.Text(), "\t")
		if page, _, _ := strings.Cut(pages, " "); strings.Contains(page, "/") { // PostgreSQL's pages are in no folder
			all = append(all, question{text, page})
		}
	}
	return all
}

// libraryPages lists the standard library's reference, some 300 pages.
func libraryPages() (pages []string) {
	for _, path := range data.Must(filepath.Glob(filepath.Join(rig.PythonDocs, "library", "*.html"))) {
		pages = append(pages, "library/"+filepath.Base(path))
	}
	return pages
}
