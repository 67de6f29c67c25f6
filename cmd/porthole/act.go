package main

import "github.com/spf13/cobra"

var liveSettings []setting

func (a *app) liveCommands() []*cobra.Command { return nil }
