//go:build linux

package dsh

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"airlock/conformance/lab"
)

// webUI speaks to the web profile as DSH's own page does, in one session.
type webUI struct {
	*run
	origin  string
	session string
	events  *websocket.Conn
}

// frame is one message of the event stream.
type frame struct {
	RPCID   string
	Payload struct {
		Type, ApprovalID, Reason, Outcome string
		Event                             struct{ Type string }
	}
}

var listeningAt = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// web starts the web profile and a turn in a session of this preset.
func (p *profile) web(t *testing.T, preset string) *webUI {
	t.Helper()
	ui := &webUI{run: p.start(t, "--no-open", "--host", "127.0.0.1", "--port", "0")}
	eventually(t, "DSH listens", func() bool {
		ui.origin = listeningAt.FindString(ui.output(t))
		return ui.origin != "" || len(ui.exited) > 0
	})
	var err error
	ui.events, err = websocket.Dial("ws"+strings.TrimPrefix(ui.origin, "http")+"/api/events.mux", "", ui.origin)
	lab.Check(t, err)
	t.Cleanup(func() { _ = ui.events.Close() })

	ui.session = ui.rpc(t, "session.create", lab.Object{"cwd": t.TempDir(), "agentPreset": preset})["sessionId"].(string)
	ui.prompt(t)
	return ui
}

func (ui *webUI) post(t *testing.T, path string, body lab.Object, reply any) {
	t.Helper()
	encoded, err := json.Marshal(body)
	lab.Check(t, err)
	client := http.Client{Timeout: patience}
	response, err := client.Post(ui.origin+"/api/"+path, "application/json", bytes.NewReader(encoded))
	lab.Check(t, err)
	defer response.Body.Close()
	lab.Check(t, json.NewDecoder(response.Body).Decode(reply))
}

func (ui *webUI) rpc(t *testing.T, method string, payload lab.Object) lab.Object {
	t.Helper()
	var reply struct {
		Result struct{ Value, Error lab.Object }
	}
	ui.post(t, method, lab.Object{"type": "client-request", "rpcId": rand.Text(), "method": method, "payload": payload}, &reply)
	if reply.Result.Error != nil {
		t.Fatalf("%s: %v", method, reply.Result.Error)
	}
	return reply.Result.Value
}

func (ui *webUI) prompt(t *testing.T) {
	t.Helper()
	ui.rpc(t, "session.prompt", lab.Object{
		"sessionId": ui.session, "mode": "queue", "content": []lab.Object{{"type": "text", "text": "Follow the script."}},
	})
}

// await skips frames until one of this type, or one that carries a session event of this type.
func (ui *webUI) await(t *testing.T, kind string) frame {
	t.Helper()
	lab.Check(t, ui.events.SetReadDeadline(time.Now().Add(patience)))
	for {
		var f frame
		lab.Check(t, websocket.JSON.Receive(ui.events, &f))
		if f.Payload.Type == kind || f.Payload.Event.Type == kind {
			return f
		}
	}
}

// decide presses a button of an approval.
func (ui *webUI) decide(t *testing.T, asked frame, outcome string) {
	t.Helper()
	value := lab.Object{"sessionId": ui.session, "approvalId": asked.Payload.ApprovalID, "outcome": outcome}
	var receipt struct{ Accepted bool }
	ui.post(t, "respond", lab.Object{"type": "client-response", "rpcId": asked.RPCID, "result": lab.Object{"ok": true, "value": value}}, &receipt)
	if !receipt.Accepted {
		t.Fatal("DSH did not take the answer")
	}
}

// cancel presses Stop, and starts the next turn once this one has ended.
func (ui *webUI) cancel(t *testing.T) {
	t.Helper()
	ui.rpc(t, "session.cancel", lab.Object{"sessionId": ui.session})
	ui.await(t, "turn/end")
	ui.prompt(t)
}

// finish ends the turn, then DSH.
func (ui *webUI) finish(t *testing.T) {
	t.Helper()
	ui.endTurn(t)
	ui.await(t, "turn/end")
	lab.Check(t, ui.process.Signal(syscall.SIGTERM))
	ui.wantCleanExit(t)
}
