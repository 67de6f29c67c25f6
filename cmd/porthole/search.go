package main

import "github.com/spf13/cobra"

var searchSettings []setting

func (a *app) searchCommands() []*cobra.Command { return nil }
