package main

import (
	"context"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"porthole"
)

// Keys have no flags, which other users of the machine could read.
var searchSettings = []setting{
	{"search", "`back ends` to search: local, wikipedia, searxng, brave, tavily, exa"},
	{"searxng-url", "`address` of a SearXNG instance to search"},
	{"database-url", "`URL` of a PostgreSQL database to hold the store instead"},
}

func (a *app) searchCommands() []*cobra.Command {
	return []*cobra.Command{a.searchCommand(), a.crawlCommand(), a.keysCommand()}
}

func (a *app) searchCommand() *cobra.Command {
	var r porthole.SearchRequest
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Search the web, and the pages that you have opened or crawled",
		Long: "Search the pages that you have opened or crawled, and Wikipedia. For the whole web, set\n" +
			"PORTHOLE_SEARXNG_URL, PORTHOLE_BRAVE_KEY, PORTHOLE_TAVILY_KEY or PORTHOLE_EXA_KEY.",
		Example: `  porthole search "are slices comparable?" --domains go.dev
  porthole open turn0search0`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.browsing(func(ctx context.Context, b *porthole.Browser, args []string) error {
			r.Query = strings.Join(args, " ")
			results, err := b.Search(ctx, r)
			if err != nil {
				return err
			}
			text := results.Text
			if wantsColor(a.stdout) {
				text = regexp.MustCompile(`(?m)^turn.*`).ReplaceAllString(text, "\x1b[1m$0\x1b[0m")
			}
			return a.printReply(results, text)
		}),
	}
	cmd.Flags().IntVar(&r.Count, "count", 5, "how many results, up to 20")
	cmd.Flags().StringSliceVar(&r.Domains, "domains", nil, "search only these `domains`")
	cmd.Flags().IntVar(&r.Recency, "recency", 0, "only pages from the last so many `days`")
	cmd.Flags().BoolVar(&r.Offline, "offline", false, "search only the local index")
	return a.printing(cmd)
}
