package main

import (
	"context"

	"github.com/spf13/cobra"

	"porthole"
)

func (a *app) findCommand() *cobra.Command {
	var r porthole.FindRequest
	cmd := &cobra.Command{
		Use:     "find REF PATTERN",
		Short:   "Show the lines of a page that hold some words",
		Long:    "Show the lines of a page that hold some words, whatever their case, accents or quote style.",
		Example: `  porthole find turn0view0 "slice types"`,
		Args:    cobra.ExactArgs(2),
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			r.Target, r.Pattern = args[0], args[1]
			return a.printWindow(b.Find(ctx, r))
		}),
	}
	cmd.Flags().IntVar(&r.Part, "part", 0, "2, 3, ... for the next matches")
	sizeFlag(cmd, &r.Size)
	offlineFlag(cmd, &r.Offline)
	return a.printing(cmd)
}
