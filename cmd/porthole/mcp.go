package main

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"porthole"
	"porthole/internal/server"
	"porthole/internal/tools"
)

func (a *app) mcpCommand() *cobra.Command {
	var act bool
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to an MCP client, on standard input and output",
		Example: `  {"mcpServers": {"porthole": {"command": "porthole", "args": ["mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: a.browsingWith(func(*porthole.Options) {}, func(ctx context.Context, b *porthole.Browser, _ []string) error {
			offered := tools.Reading
			if act {
				offered = tools.Acting
			}
			if err := server.MCP(b, append(tools.Searching(), offered()...)).Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&act, "act", false, "let the model open live tabs, and click and type in them")
	headedFlag(cmd)
	return cmd
}
