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
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the tools to an MCP client, on standard input and output",
		Example: `  {"mcpServers": {"porthole": {"command": "porthole", "args": ["mcp"]}}}`,
		Args:    cobra.NoArgs,
		RunE: a.browsingWith(func(*porthole.Options) {}, func(ctx context.Context, b *porthole.Browser, _ []string) error {
			if err := server.MCP(b, append(tools.Searching(), tools.Reading()...)).Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
}
