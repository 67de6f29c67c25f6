package main

import (
	"context"

	"github.com/spf13/cobra"

	"porthole"
)

func (a *app) citeCommand() *cobra.Command {
	var r porthole.CiteRequest
	cmd := &cobra.Command{
		Use:   "cite REF [LINES]",
		Short: "Get a passage's exact words and a link to them",
		Example: `  porthole cite turn0view0 8-12
  porthole cite turn0view0 --quote "are not comparable"
  porthole cite turn0view0 --id 7`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			if r.Ref = args[0]; len(args) > 1 {
				r.Lines = args[1]
			}
			citation, err := b.Cite(ctx, r)
			if err != nil {
				return err
			}
			return a.printReply(citation, citation.Text)
		}),
	}
	cmd.Flags().StringVar(&r.Lines, "lines", "", "a line or a `range`, such as 8-12")
	cmd.Flags().StringVar(&r.Quote, "quote", "", "`words` that must be in the page")
	cmd.Flags().IntVar(&r.ID, "id", 0, "give this link's address, without fetching it")
	return a.printing(cmd)
}
