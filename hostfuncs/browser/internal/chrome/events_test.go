package chrome

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/relay"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// FuzzEvents feeds the browser's handlers whatever the pipe might carry. None may panic, though the pipe would survive it.
func FuzzEvents(f *testing.F) {
	event := func(method, params string) string {
		return `{"method":"` + method + `","sessionId":"s","params":` + params + "}\x00"
	}
	request := `"requestId":"1","frameId":"p","request":{"method":"POST","url":"http://a.test/u/1",` +
		`"headers":{"Content-Type":"multipart/form-data; boundary=b"},"postDataEntries":[{"bytes":"LS1iDQoNCngNCi0tYi0t"},{}]}`
	f.Add(event("Fetch.requestPaused", "{"+request+"}") +
		event("Fetch.requestPaused", "{"+request+`,"responseStatusCode":302,"responseHeaders":[{"name":"Location","value":"/"}]}`))
	f.Add(event("Target.attachedToTarget", `{"sessionId":"s","targetInfo":{"targetId":"p","type":"page"}}`) +
		event("Page.javascriptDialogOpening", `{"message":"Sure?"}`) + event("Page.fileChooserOpened", `{"backendNodeId":1}`) +
		event("Target.targetCrashed", `{"targetId":"p"}`) + event("Target.targetDestroyed", `{"targetId":"p"}`))
	f.Add(event("Browser.downloadWillBegin", `{"guid":"../g"}`) + event("Browser.downloadProgress", `{"guid":"../g","state":"completed"}`))
	f.Add(event("Fetch.authRequired", `{"authChallenge":{"source":"Proxy"}}`) + `{"id":1,"error":7}` + "\x00\x00")
	f.Fuzz(func(t *testing.T, pipe string) {
		watch := func(p *Paused) {
			gate.MarkOf(p.Request)
			p.Send(gate.Decide(p.Request, gate.Facts{Effect: effect.SafeMethod}).Permit, func(r Response) { r.Deliver() })
		}
		c := newChrome(cdp.NewConn(io.Discard), &relay.Relay{}, Options{Profile: NewProfile("profile"), Logins: &Logins{}, Watch: watch})
		c.conn.Read(strings.NewReader(pipe), 1<<16, func(event cdp.Event) {
			defer func() {
				if bug := recover(); bug != nil {
					t.Errorf("%s: %v", event.Method, bug)
				}
			}()
			c.handle(event)
		})
	})
}

// FuzzSnapshot lets a page choose every string of a snapshot. Its shape is Chrome's.
func FuzzSnapshot(f *testing.F) {
	f.Add("INPUT", "type", "password", "hunter2")
	f.Add("DIV\x1e", "a\x1fb", "\x1e", "\x1f")
	f.Fuzz(func(t *testing.T, tag, name, value, text string) {
		s := snapshot{Strings: []string{tag, name, value, text, "visible"}}
		var d snapshotDocument
		err := cdp.Decode([]byte(`{"nodes":{"parentIndex":[-1,0,1],"nodeType":[9,1,3],"nodeName":[-1,0,-1],"nodeValue":[-1,-1,3],
			"backendNodeId":[1,2,3],"attributes":[[],[1,2],[]],"inputValue":{"index":[1],"value":[3]}},
			"layout":{"nodeIndex":[1,2],"styles":[[-1,4,-1,-1,-1,-1,4],[-1,4,-1,-1,-1,-1,4]],"bounds":[[0,0,9,9],[0,0,9,9]]}}`), &d)
		if err != nil {
			t.Fatal(err)
		}
		var written abi.Document
		s.write(&d, maxSnapshotBytes, &written)
		nodes := written.Nodes
		if bytes.Count([]byte(nodes), []byte{abi.NodeEnd}) > 2 {
			t.Errorf("the page has forged a node: %q", nodes)
		}
		if tag == "INPUT" && name == "type" && value == "password" && strings.Split(nodes, string(abi.FieldEnd))[9] != "" {
			t.Errorf("a password shows: %q", nodes)
		}
	})
}
