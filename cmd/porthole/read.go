package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"porthole"
	"porthole/internal/tools"
)

func (a *app) readCommand() *cobra.Command {
	r := porthole.ReadRequest{Format: porthole.Markdown}
	cmd := &cobra.Command{
		Use:   "read TARGET...",
		Short: "Print the whole main text of URLs, files or references",
		Long: "Print the whole main text of URLs, files or references, in the order given.\n" +
			"With several, each has a \"==> TARGET <==\" line above it, or with --json is one line.",
		Example: `  porthole read https://go.dev/ref/mem
  porthole read --format text --json saved/*.html`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, targets []string) error {
			return a.readAll(ctx, b, r, targets)
		}),
	}
	choiceFlag(cmd, &r.Format, "format", "how to print it", "markdown", "text")
	cmd.Flags().BoolVar(&r.All, "all", false, "add the navigation and footer")
	cacheFlags(cmd, &r.Offline, &r.Fresh)
	return a.printing(cmd)
}

type reading struct {
	document *porthole.Document
	err      error
}

// readAll reads on all cores and prints in order. A target that fails does not stop the rest.
func (a *app) readAll(ctx context.Context, b *porthole.Browser, r porthole.ReadRequest, targets []string) (failure error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead := 4 * runtime.GOMAXPROCS(0)
	results := make([]chan reading, len(targets))
	start := func(i int) {
		if i < len(targets) {
			r := r
			r.Target, results[i] = targets[i], make(chan reading, 1)
			go func() {
				document, err := b.Read(ctx, r)
				results[i] <- reading{document, err}
			}()
		}
	}
	for i := range ahead {
		start(i)
	}
	for i, target := range targets {
		result := <-results[i]
		if len(targets) == 1 && result.err != nil || result.err != nil && ctx.Err() != nil {
			return result.err
		}
		start(i + ahead)
		if result.err != nil {
			named := *tools.Explain(result.err)
			named.What = fmt.Sprintf("%q: %s", target, named.What)
			a.printError(&named)
			failure = errReported
			continue
		}
		text := result.document.Text
		if len(targets) > 1 {
			text = fmt.Sprintf("==> %s <==\n%s\n", target, text)
		}
		if err := a.print(result.document, text); err != nil {
			return err
		}
		if note := result.document.Note; note != "" {
			fmt.Fprintf(a.stderr, "note: %q: %s\n", target, note)
		}
	}
	return failure
}
