// Package fleet checks two "porthole serve" processes on one throwaway PostgreSQL, killing them and
// restarting it as they work. Run it with "go test -v ./fleet".
package fleet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"porthole/bench/internal/data"
	"porthole/bench/internal/rig"
	"porthole/internal/pgtest"
)

const pages = 1000 // of each crawl

// A site has any number of folders, each a tree of pages that have a word of their own.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []time.Time
}

func newSite(t *testing.T) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		folder, name, _ := strings.Cut(r.URL.Path[1:], "/")
		var n int
		if _, err := fmt.Sscanf(name, "%d.html", &n); err != nil {
			http.NotFound(w, r)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, time.Now())
		s.mu.Unlock()
		time.Sleep(20 * time.Millisecond)
		fmt.Fprintf(w, `<html><p>This is %s%d. <a href="%d.html">Left</a> <a href="%d.html">Right</a>`, folder, n, (2*n+1)%pages, (2*n+2)%pages)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) seen() []time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

type fleet struct {
	rig              *rig.Rig
	database, secret string
}

type replica struct {
	*exec.Cmd
	addr, secret string
}

// A reply has the fields of every endpoint that are looked at here.
type reply struct {
	Ref             string `json:"ref_id"`
	Text, ID, State string
	Pages           int
	Results         []struct{ URL string }
}

// start gives the replica a folder of its own, so that only the database is shared.
func (f fleet) start(t *testing.T, flags ...string) *replica {
	listener := data.Must(net.Listen("tcp", "127.0.0.1:0"))
	r := &replica{addr: listener.Addr().String(), secret: f.secret}
	listener.Close()
	r.Cmd = f.rig.Command(r.addr, append(flags, "serve", "--addr", r.addr, "--database-url", f.database)...)
	data.Must(0, r.Start())
	t.Cleanup(r.kill)
	await(t, r.isReady)
	return r
}

func (r *replica) kill() {
	_ = r.Process.Kill()
	_ = r.Wait()
}

func (r *replica) isReady() bool {
	_, err := r.call("GET", "/readyz", nil)
	return err == nil
}

func (r *replica) call(method, path string, arguments map[string]any) (got reply, err error) {
	request := data.Must(http.NewRequest(method, "http://"+r.addr+path, bytes.NewReader(data.Must(json.Marshal(arguments)))))
	request.Header = http.Header{"Authorization": {"Bearer " + r.secret}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return got, err
	}
	defer response.Body.Close()
	body := data.Must(io.ReadAll(response.Body))
	if response.StatusCode/100 != 2 {
		return got, fmt.Errorf("%s: %s", response.Status, body)
	}
	return got, json.Unmarshal(body, &got)
}

func (r *replica) open(target string) reply {
	return data.Must(r.call("POST", "/v1/open", map[string]any{"ref_id": target}))
}

func await(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited two minutes")
		}
	}
}

// crawl starts a crawl on one replica, calls upset a third of the way in, and looks for every page on the other.
func crawl(t *testing.T, one, other *replica, folder string, upset func()) {
	s := newSite(t)
	job := data.Must(one.call("POST", "/v1/crawls", map[string]any{"url": s.URL + "/" + folder + "/0.html"}))
	await(t, func() bool { return len(s.seen()) > pages/3 })
	upset()
	upsetAt := time.Now()
	await(t, func() bool {
		time.Sleep(200 * time.Millisecond)
		job = data.Must(other.call("GET", "/v1/crawls/"+job.ID, nil))
		return job.State != "running"
	})
	took, found := time.Since(upsetAt), 0
	for n := range pages {
		hits := data.Must(other.call("POST", "/v1/search", map[string]any{"query": fmt.Sprint(folder, n), "count": 1})).Results
		if len(hits) > 0 && hits[0].URL == fmt.Sprintf("%s/%s/%d.html", s.URL, folder, n) {
			found++
		}
	}
	t.Logf("%s %.1f s later: %d of %d pages found by search, after %d requests", job.State, took.Seconds(), found, pages, len(s.seen()))
	if job.State != "done" || job.Pages != pages || found != pages {
		t.Errorf("%+v", job)
	}
}

func TestFleet(t *testing.T) {
	t.Chdir("..") // the rig builds from bench/
	// A failed build ends the process, which would leave a database running.
	f := fleet{rig: rig.New()}
	t.Cleanup(f.rig.Close)
	server := pgtest.Start(t)
	f.database = server.Database(t)
	f.secret, _ = rig.Run(f.rig.Command("keys", "keys", "make", "fleet", "--rate", "0", "--database-url", f.database))

	t.Run("a reference opens on the other", func(t *testing.T) {
		s, one, two := newSite(t), f.start(t), f.start(t)
		made := one.open(s.URL + "/shared/7.html")
		if got := two.open(made.Ref); !strings.Contains(got.Text, "shared7") || two.open(s.URL+"/shared/7.html").Ref != made.Ref || len(s.seen()) != 1 {
			t.Errorf("%+v after %d requests", got, len(s.seen()))
		}
	})
	t.Run("two are as polite as one", func(t *testing.T) {
		const rate, opens = 10, 40
		s, replicas := newSite(t), []*replica{f.start(t, "--rate", fmt.Sprint(rate)), f.start(t, "--rate", fmt.Sprint(rate))}
		var opening sync.WaitGroup
		for n := range opens {
			opening.Go(func() { replicas[n%2].open(fmt.Sprintf("%s/paced/%d.html", s.URL, n)) })
		}
		opening.Wait()
		seen := s.seen()
		got := (opens - 1) / seen[opens-1].Sub(seen[0]).Seconds()
		if t.Logf("%.1f requests a second at --rate %d", got, rate); got > rate*1.1 {
			t.Fail()
		}
	})
	t.Run("kill -9 in mid-crawl", func(t *testing.T) {
		// The other starts only then, so that the one killed has every batch under way.
		one, two := f.start(t), new(replica)
		crawl(t, one, two, "killed", func() {
			one.kill()
			*two = *f.start(t)
		})
	})
	t.Run("kill -9 of one of two at work", func(t *testing.T) {
		one, two := f.start(t), f.start(t)
		crawl(t, one, two, "halved", one.kill)
	})
	t.Run("a database restart in mid-crawl", func(t *testing.T) {
		one, two := f.start(t), f.start(t)
		made := one.open(newSite(t).URL + "/before/1.html")
		crawl(t, one, two, "restarted", func() {
			server.Stop(t)
			await(t, func() bool { return !one.isReady() && !two.isReady() })
			time.Sleep(3 * time.Second)
			server.Resume(t)
			await(t, func() bool { return one.isReady() && two.isReady() })
		})
		if one.open(made.Ref).Ref != two.open(made.Ref).Ref {
			t.Error("the replicas differ")
		}
	})
}
