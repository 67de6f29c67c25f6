package main

import (
	"context"

	"github.com/spf13/cobra"

	"porthole"
	"porthole/internal/daemon"
)

func (a *app) openCommand() *cobra.Command {
	var r porthole.OpenRequest
	cmd := &cobra.Command{
		Use:   "open TARGET",
		Short: "Show a window of a URL, file or reference",
		Example: `  porthole open https://go.dev/ref/spec --for "are slices comparable?"
  porthole open turn0view0 --for "are slices comparable?" --part 2
  porthole open turn0view0 --lineno 120 --size high`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if r.Target = args[0]; r.Live {
				return a.inBackground(func(ctx context.Context, o porthole.Options) error { return a.printWindow(daemon.Open(ctx, o, r)) })(cmd, args)
			}
			return a.browsing(func(ctx context.Context, b *porthole.Browser, _ []string) error { return a.printWindow(b.Open(ctx, r)) })(cmd, args)
		},
	}
	cmd.Flags().BoolVar(&r.Live, "live", false, "open it in a Chromium tab, for act; or look at a reference's tab again")
	headedFlag(cmd)
	queryFlag(cmd, &r.Query)
	cmd.Flags().IntVar(&r.Part, "part", 0, "with --for: 2, 3, ... for the next best lines")
	cmd.Flags().IntVar(&r.Line, "lineno", 0, "start at this line")
	sizeFlag(cmd, &r.Size)
	cacheFlags(cmd, &r.Offline, &r.Fresh)
	return a.printing(cmd)
}
