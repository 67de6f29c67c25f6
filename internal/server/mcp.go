// Package server offers a Browser's tools to other programs.
package server

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"porthole"
	"porthole/internal/tools"
)

// MCP returns a Model Context Protocol server with these tools.
func MCP(b *porthole.Browser, offered []tools.Tool) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "porthole", Version: porthole.Version}, &mcp.ServerOptions{Instructions: tools.Instructions})
	for _, tool := range offered {
		annotations := &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly}
		if tool.Local {
			annotations.OpenWorldHint = new(false)
		}
		s.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema, Annotations: annotations},
			func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := call(ctx, b, tool, request.Params.Arguments)
				if err != nil {
					text = tools.Explain(err).Error()
				}
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
			})
	}
	return s
}

// call keeps a fault in one call from ending the session.
func call(ctx context.Context, b *porthole.Browser, tool tools.Tool, arguments []byte) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed: %v", tool.Name, cause)
		}
	}()
	return tool.Call(ctx, b, arguments)
}
