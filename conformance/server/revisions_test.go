package server_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/lab"
)

func connectAt(t *testing.T, home *lab.Home, revision string, options *mcp.ClientOptions) *lab.Session {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "lab", Version: "1"}, options).Connect(t.Context(),
		&mcp.CommandTransport{Command: home.Command(t, "serve")}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	lab.Check(t, err)
	t.Cleanup(func() { lab.Check(t, session.Close()) })
	lab.Equal(t, "the revision", session.InitializeResult().ProtocolVersion, revision)
	return &lab.Session{ClientSession: session}
}

func TestAQuestionsStateIsSignedAndUsedOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "rounds.test", nil)
	options := &mcp.ClientOptions{
		MultiRoundTrip:     &mcp.MultiRoundTripOptions{Disabled: true},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) { panic("not in rounds") },
	}
	session, other := connectAt(t, d.home, "2026-07-28", options), connectAt(t, d.home, "2026-07-28", options)
	yes := mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept"}}
	call := func(s *lab.Session, tool string, args lab.Object, state string, answers mcp.InputResponseMap) (string, string) {
		t.Helper()
		result, err := s.CallTool(t.Context(),
			&mcp.CallToolParams{Name: tool, Arguments: args, RequestState: state, InputResponses: answers})
		lab.Check(t, err)
		if result.NeedsInput() {
			return result.InputRequests["approval"].(*mcp.ElicitParams).Message, result.RequestState
		}
		return result.Content[0].(*mcp.TextContent).Text, ""
	}
	refused := func(s *lab.Session, tool string, args lab.Object, state string) {
		t.Helper()
		text, _ := call(s, tool, args, state, yes)
		lab.Contains(t, text, "APPROVAL_REQUIRED", "the answer is refused")
	}

	question, state := call(session, "web_replay", d.closing(1), "", nil)
	lab.Contains(t, question, "open → closed")
	for _, forged := range []string{"", "x", state + "0", "x" + state} {
		refused(session, "web_replay", d.closing(1), forged)
	}
	refused(session, "web_replay", d.closing(2), state)
	refused(session, "web_flow", d.closing(1), state)
	refused(other, "web_replay", d.closing(1), state)
	d.wasClosed(t, 1, 0)
	call(session, "web_replay", d.closing(1), state, yes)
	refused(session, "web_replay", d.closing(1), state)
	d.wasClosed(t, 1, 1)

	// A state with no answer is used up too.
	_, state = call(session, "web_replay", d.closing(2), "", nil)
	text, _ := call(session, "web_replay", d.closing(2), state, nil)
	lab.Contains(t, text, "APPROVAL_REQUIRED")
	refused(session, "web_replay", d.closing(2), state)
	d.wasClosed(t, 2, 0)

	// A call goes on where it stopped, so its first write is not repeated for its second question.
	both := d.clicking("Archive", "Notify")
	_, first := call(session, "web_page", both, "", nil)
	question, second := call(session, "web_page", both, first, yes)
	lab.Contains(t, question, "/api/notify")
	refused(session, "web_page", both, first)
	call(session, "web_page", both, second, yes)
	d.Saw(t, "POST /api/archive", 1)
	d.Saw(t, "POST /api/notify", 1)

	// A question that the client has dropped does not keep the browser.
	_, state = call(session, "web_page", d.clicking("Notify"), "", nil)
	session.Call(t, "web_browser_close", nil).OK(t)
	lab.Eventually(t, "the browser to be free", func() bool {
		return !session.Call(t, "web_page", lab.Object{"url": d.origin}).IsError
	})
	call(session, "web_page", d.clicking("Notify"), state, yes)
	d.Saw(t, "POST /api/notify", 1)

	// Nor does it keep the server from ending.
	call(session, "web_page", d.clicking("Archive"), "", nil)
}

func TestEveryToolHasATitleAndTrueHints(t *testing.T) {
	listed, err := lab.NewHome(t, nil).Serve(t, nil).ListTools(t.Context(), nil)
	lab.Check(t, err)
	among := func(name, names string) bool { return slices.Contains(strings.Fields(names), name) }
	for _, tool := range listed.Tools {
		name, hints := tool.Name, tool.Annotations
		if tool.Title == "" || hints.DestructiveHint == nil || hints.OpenWorldHint == nil {
			t.Fatalf("%s has the title %q and the hints %+v", name, tool.Title, hints)
		}
		lab.Equal(t, name+" only reads", hints.ReadOnlyHint,
			among(name, "web_fetch net_fetch net_proxy_status web_site_list web_playbook_list web_playbook_get"))
		lab.Equal(t, name+" is destructive", *hints.DestructiveHint,
			among(name, "web_recon web_page web_replay web_flow web_site_authorize web_site_revoke"))
		lab.Equal(t, name+" stays on the machine", !*hints.OpenWorldHint,
			strings.HasPrefix(name, "web_playbook") || among(name, "web_site_list web_site_revoke web_browser_close"))
	}
}
