package mcpserver

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/host/settings"
)

// client is how an MCP client shows results to its model. The zero client shows all of one.
type client struct {
	// hidesText is set where the model gets only structuredContent, if a result has any.
	hidesText bool
	// maxResultBytes is the most text that reaches the model whole.
	maxResultBytes int
}

// knownClients are by the name that each gives. conformance/clients checks them against the real programs.
var knownClients = map[string]client{
	// Above 50,000 characters the model gets a file's name or an error.
	"claude-code": {hidesText: true, maxResultBytes: 48_000},
	// For a model that it does not know, Codex drops the middle of what is above 12,000 bytes.
	"codex-mcp-client": {hidesText: true, maxResultBytes: 10_000},
}

func clientName(request *mcp.CallToolRequest) string {
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		return info.Name
	}
	return "an MCP client"
}

func (c client) getsStructured(results string) bool {
	return results == settings.ResultsBoth || results == settings.ResultsAuto && !c.hidesText
}
