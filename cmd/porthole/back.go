package main

import (
	"context"

	"github.com/spf13/cobra"

	"porthole"
)

func (a *app) backCommand() *cobra.Command {
	var size porthole.Size
	cmd := &cobra.Command{
		Use:               "back REF",
		Short:             "Return to the link that led to a page",
		Example:           "  porthole back turn1view0",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			return a.printWindow(b.Back(ctx, args[0], size))
		}),
	}
	sizeFlag(cmd, &size)
	return a.printing(cmd)
}
