package main

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"porthole"
	"porthole/internal/server"
	"porthole/internal/tools"
)

func (a *app) mcpCommand() *cobra.Command {
	var act bool
	dialect := "porthole"
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to an MCP client, on standard input and output",
		Example: `  {"mcpServers": {"porthole": {"command": "porthole", "args": ["mcp"]}}}`,
		Args: func(cmd *cobra.Command, args []string) error {
			if act && dialect == "gpt-oss" {
				return errors.New("the gpt-oss dialect has no act")
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: a.browsingWith(func(*porthole.Options) {}, func(ctx context.Context, b *porthole.Browser, _ []string) error {
			s := server.MCP(b, tools.Offered(act))
			if dialect == "gpt-oss" {
				s = server.GPTOSS(b)
			}
			if err := s.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&act, "act", false, "let the model open live tabs, and click and type in them")
	choiceFlag(cmd, &dialect, "dialect", "the tools' names and replies: our own, or those of gpt-oss's browser", "porthole", "gpt-oss")
	headedFlag(cmd)
	return cmd
}
