package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"porthole"
)

// A choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (c choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...string) {
	cmd.Flags().Var(choice[T]{value, words}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func sizeFlag(cmd *cobra.Command, size *porthole.Size) {
	choiceFlag(cmd, size, "size", "512, 1024 or 4096 tokens at most", "low", "medium", "high")
}

// queryFlag adds --for, which --query also names.
func queryFlag(cmd *cobra.Command, query *string) {
	cmd.Flags().StringVar(query, "for", "", "show the lines that answer this `query`")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "query" {
			return "for"
		}
		return pflag.NormalizedName(name)
	})
}

func offlineFlag(cmd *cobra.Command, offline *bool) {
	cmd.Flags().BoolVar(offline, "offline", false, "use only the cache, whatever its age")
}

func cacheFlags(cmd *cobra.Command, offline, fresh *bool) {
	offlineFlag(cmd, offline)
	cmd.Flags().BoolVar(fresh, "fresh", false, "fetch the page again")
	cmd.MarkFlagsMutuallyExclusive("offline", "fresh")
}

// printing gives a command --json.
func (a *app) printing(cmd *cobra.Command) *cobra.Command {
	cmd.PersistentFlags().BoolVar(&a.asJSON, "json", false, "print JSON")
	return cmd
}
