package mcpserver

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// CallKey names a value in a call's _meta that each of its questions echoes, since MCP does not say
// which call a question belongs to.
const CallKey = "airlock/call"

const approveField = "approve"

// answerSchema has a field because Codex's bypass mode accepts, unseen, a form that has none. The field is
// optional for clients that accept with no content, and has no default that a client could send by itself.
var answerSchema = map[string]any{
	"type": "object",
	"properties": map[string]any{
		approveField: map[string]any{"type": "boolean", "title": "Approve"},
	},
}

var errUnanswered = errors.New("the client closed the question with no answer")

func asker(request *mcp.CallToolRequest) func(context.Context, string) (bool, error) {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return nil
	}
	return func(ctx context.Context, question string) (bool, error) {
		params := &mcp.ElicitParams{Message: question, RequestedSchema: answerSchema}
		if call, ok := request.Params.Meta[CallKey]; ok {
			params.Meta = mcp.Meta{CallKey: call}
		}
		answer, err := request.Session.Elicit(ctx, params)
		if err != nil {
			return false, err
		}
		switch answer.Action {
		case "accept":
			approved, given := answer.Content[approveField]
			return !given || approved == true, nil
		case "decline":
			return false, nil
		}
		return false, errUnanswered // as a client does that runs with no person
	}
}
