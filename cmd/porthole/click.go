package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"porthole"
)

func (a *app) clickCommand() *cobra.Command {
	var r porthole.ClickRequest
	cmd := &cobra.Command{
		Use:     "click REF ID",
		Short:   "Follow the link shown as [text](ID)",
		Example: `  porthole click turn0view0 7 --for "what does it cost?"`,
		Args: cobra.MatchAll(cobra.ExactArgs(2), func(_ *cobra.Command, args []string) (err error) {
			if r.ID, err = strconv.Atoi(args[1]); err != nil {
				return fmt.Errorf("%q is not a link's number", args[1])
			}
			return nil
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			r.Ref = args[0]
			return a.printWindow(b.Click(ctx, r))
		}),
	}
	queryFlag(cmd, &r.Query)
	sizeFlag(cmd, &r.Size)
	offlineFlag(cmd, &r.Offline)
	return a.printing(cmd)
}
