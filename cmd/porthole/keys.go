package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"porthole"
)

func (a *app) keysCommand() *cobra.Command {
	list := a.browsing(func(ctx context.Context, b *porthole.Browser, _ []string) error {
		keys, err := b.Keys(ctx)
		if err != nil {
			return err
		}
		return a.print(map[string]any{"keys": keys}, describeKeys(keys))
	})
	cmd := &cobra.Command{
		Use:     "keys",
		Short:   "Make, list and revoke the keys of \"porthole serve\"",
		Example: "  porthole keys make research --rate 50\n  porthole keys revoke research",
		Args:    cobra.NoArgs,
		RunE:    list,
	}
	cmd.AddCommand(a.makeKeyCommand(),
		&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{
			Use:   "revoke NAME|ID",
			Short: "Remove a key, with its references, index and crawls",
			Args:  cobra.ExactArgs(1),
			RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
				if err := b.RevokeKey(ctx, args[0]); err != nil {
					return err
				}
				return a.print(map[string]string{"revoked": args[0]}, "revoked "+args[0])
			}),
		},
	)
	return a.printing(cmd)
}

func (a *app) makeKeyCommand() *cobra.Command {
	var wanted porthole.Key
	cmd := &cobra.Command{
		Use:   "make NAME",
		Short: "Make a key, and print its secret this once",
		Args:  cobra.ExactArgs(1),
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			wanted.Name = args[0]
			key, secret, err := b.MakeKey(ctx, wanted)
			if err != nil {
				return err
			}
			if !a.asJSON {
				fmt.Fprintf(a.stderr, "made %s (%s); its secret is not shown again\n", key.Name, key.ID)
			}
			return a.print(struct {
				porthole.Key
				Secret string `json:"secret"`
			}{key, secret}, secret)
		}),
	}
	// This --rate takes the place of the global one, which making a key has no use for.
	cmd.Flags().Float64Var(&wanted.Rate, "rate", 20, "most `calls` a second, 0 for no limit")
	cmd.Flags().BoolVar(&wanted.Act, "act", false, "let it open live tabs and act in them")
	return cmd
}

func describeKeys(keys []porthole.Key) string {
	if len(keys) == 0 {
		return `no keys ("porthole keys make NAME" makes one)`
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "ID\tNAME\tCALLS A SECOND\tMAY\tMADE")
	for _, k := range keys {
		rate, may := fmt.Sprint(k.Rate), "read"
		if k.Rate == 0 {
			rate = "no limit"
		}
		if k.Act {
			may = "read, act"
		}
		fmt.Fprintf(table, "\n%s\t%s\t%s\t%s\t%s", k.ID, k.Name, rate, may, k.Created.Local().Format("2006-01-02 15:04"))
	}
	table.Flush()
	return b.String()
}
