package porthole_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"porthole"
)

// exampleBrowser returns a Browser with a store of its own, and the URL of a site for it to read.
func exampleBrowser() (b *porthole.Browser, url string, done func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<h1>Gull Rock</h1><p>The ferry leaves at nine.</p><p>See the <a href="/fares">fares</a>.</p>`)
	}))
	home, err := os.MkdirTemp("", "porthole")
	if err == nil {
		b, err = porthole.New(porthole.Options{Home: home, AllowPrivate: []string{"127.0.0.1"}})
	}
	if err != nil {
		log.Fatal(err)
	}
	return b, site.URL, func() {
		b.Close()
		site.Close()
		os.RemoveAll(home)
	}
}

func Example() {
	b, url, done := exampleBrowser()
	defer done()
	ctx := context.Background()

	window, err := b.Open(ctx, porthole.OpenRequest{Target: url, Query: "when does the ferry leave?"})
	if err != nil {
		panic(err)
	}
	// Give window.Text to the model. When it cites a passage, check it:
	citation, err := b.Cite(ctx, porthole.CiteRequest{Ref: window.Ref, Quote: "ferry leaves at nine"})
	if err != nil {
		panic(err)
	}
	fmt.Println(citation.Mark, citation.Quote)
	// Output: [turn0view0:L1] ferry leaves at nine
}

func ExampleBrowser_Find() {
	b, url, done := exampleBrowser()
	defer done()

	window, err := b.Find(context.Background(), porthole.FindRequest{Target: url, Pattern: "the FARES"})
	if err != nil {
		panic(err)
	}
	for _, line := range window.Lines {
		fmt.Println(line.Number, line.Text)
	}
	// Output: 2 See the [fares](1).
}

func ExampleError() {
	b, url, done := exampleBrowser()
	defer done()

	_, err := b.Open(context.Background(), porthole.OpenRequest{Target: url, Offline: true})
	if failure, ok := errors.AsType[*porthole.Error](err); ok {
		fmt.Println(failure.Code, "-", failure.Try)
	}
	// Output: not_cached - open it once without offline
}
