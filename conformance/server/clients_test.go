package server_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/lab"
)

func TestOnlyAnAnswerThatSaysYesApproves(t *testing.T) {
	site := lab.NewSiteAt(t, "wiki.test", lab.PrivateIP(), hello)
	for _, revision := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		var answer mcp.ElicitResult
		session := connectAt(t, lab.NewHome(t, nil), revision, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				form, err := json.Marshal(request.Params.RequestedSchema)
				lab.Contains(t, string(form), `"approve":{`, `"boolean"`) // Codex accepts an empty form by itself
				lab.Lacks(t, string(form), "required", "default")
				return &answer, err
			},
		})
		args := lab.Object{"url": "http://wiki.test", "allowPrivate": true}
		fetch := func(given mcp.ElicitResult) lab.Result {
			answer = given
			return session.Call(t, "net_fetch", args)
		}
		before := site.Connections()
		fetch(mcp.ElicitResult{Action: "cancel"}).Fails(t, "APPROVAL_REQUIRED", "nobody can be asked")
		fetch(mcp.ElicitResult{Action: "decline"}).Fails(t, "APPROVAL_DENIED")
		fetch(mcp.ElicitResult{Action: "accept", Content: lab.Object{"approve": false}}).Fails(t, "APPROVAL_DENIED")
		// In the newest revision, the client's own library fails the call.
		answer = mcp.ElicitResult{Action: "accept", Content: lab.Object{"approve": "false"}}
		if result, err := session.Try(t.Context(), "net_fetch", args); err == nil {
			result.Fails(t, "APPROVAL_REQUIRED")
		}
		lab.Equal(t, "connections", site.Connections(), before)
		for _, content := range []lab.Object{nil, {}, {"approve": true}} {
			fetch(mcp.ElicitResult{Action: "accept", Content: content}).OK(t)
		}
	}
}

// serveLines starts a server, and returns a function that sends it a line and reads the next that it writes.
func serveLines(t *testing.T) (exchange func(line string) string) {
	server := lab.NewHome(t, nil).Command(t, "serve")
	in, err := server.StdinPipe()
	lab.Check(t, err)
	out, err := server.StdoutPipe()
	lab.Check(t, err)
	lab.Check(t, server.Start())
	replies := bufio.NewReader(out)
	t.Cleanup(func() {
		lab.Check(t, in.Close())
		lab.Check(t, server.Wait())
	})
	return func(line string) string {
		_, err := io.WriteString(in, line+"\n")
		lab.Check(t, err)
		reply, err := replies.ReadString('\n')
		lab.Check(t, err)
		return reply
	}
}

func TestAClientMayDiscoverAndThenFallBack(t *testing.T) {
	lab.Resolve(t, "back.test", lab.PrivateIP())
	exchange := serveLines(t)
	lab.Contains(t, exchange(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{`+
		`"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`),
		`"resultType":"complete"`, `"supportedVersions":["2026-07-28","2025-11-25"`, `"name":"airlock"`)
	lab.Contains(t, exchange(`{"jsonrpc":"2.0","id":2,"method":"initialize","params":{"protocolVersion":"2026-07-28",`+
		`"capabilities":{"elicitation":{}},"clientInfo":{"name":"lab","version":"1"}}}`), `"protocolVersion":"2025-11-25"`)
	lab.Contains(t, exchange(`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":`+
		`{"name":"net_fetch","arguments":{"url":"http://back.test","allowPrivate":true}}}`),
		`"id":1,"method":"elicitation/create"`)
	lab.Contains(t, exchange(`{"jsonrpc":"2.0","id":1,"result":{"action":"decline"}}`), "APPROVAL_DENIED")
}

func TestTheServerAnswersABrokenLineAndGoesOn(t *testing.T) {
	exchange := serveLines(t)
	const (
		ping       = `{"jsonrpc":"2.0","id":2,"method":"ping"}`
		initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
			`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"lab","version":"1"}}}`
	)
	lab.Contains(t, exchange("\uFEFF"+initialize), `"serverInfo"`)
	for _, line := range []string{"hello", `{"a":1}`, "[" + ping + "]", `{"id":true}`, `"` + strings.Repeat("x", 20<<20) + `"`} {
		lab.Contains(t, exchange(line), `"error"`)
		lab.Contains(t, exchange(ping), `"result"`)
	}
}
