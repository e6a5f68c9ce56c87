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

type askFunc = func(ctx context.Context, question string) (yes bool, err error)

// hasForms reports whether the client can ask. One that names no kind of elicitation has forms.
func hasForms(request *mcp.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	return capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil
}

// asker asks in mid-call, as revisions before 2026-07-28 allow.
func asker(request *mcp.CallToolRequest) askFunc {
	return func(ctx context.Context, question string) (bool, error) {
		answer, err := request.Session.Elicit(ctx, form(request, question))
		if err != nil {
			return false, err
		}
		return saysYes(answer)
	}
}

func form(request *mcp.CallToolRequest, question string) *mcp.ElicitParams {
	params := &mcp.ElicitParams{Message: question, RequestedSchema: answerSchema}
	if call, ok := request.Params.Meta[CallKey]; ok {
		params.Meta = mcp.Meta{CallKey: call}
	}
	return params
}

// saysYes reads an answer, which may be nil.
func saysYes(answer *mcp.ElicitResult) (bool, error) {
	switch {
	case answer == nil:
	case answer.Action == "accept":
		approved, given := answer.Content[approveField]
		return !given || approved == true, nil
	case answer.Action == "decline":
		return false, nil
	}
	return false, errUnanswered // as a client does that runs with no person
}
