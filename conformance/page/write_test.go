package page_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// replayAsTold sends the call that a result showed, with other text in place of what was typed.
func (s *site) replayAsTold(t *testing.T, told shown, typed, other string) {
	t.Helper()
	_, example, _ := strings.Cut(told.Text, "web_replay ")
	example, _, _ = strings.Cut(example, "\n")
	var args object
	if err := json.Unmarshal([]byte(strings.ReplaceAll(example, typed, other)), &args); err != nil {
		t.Fatalf("%v in:\n%s", err, told.Text)
	}
	result, _ := s.agent.Approve(t, "web_replay", args)
	result.OK(t)
}

func TestTheWayToRepeatAWrite(t *testing.T) {
	s := newSite(t, "repeating.test")

	t.Run("is the write that took the text, and says that there were others", func(t *testing.T) {
		s.Handle("/talk", lab.Page("text/html", `<input id=words aria-label=Comment><button>Send</button>
			<form method=post action=/go-back><input type=hidden name=to value=talk></form><script>
			document.querySelector("button").onclick = () =>
				fetch("/api/comments", {method: "POST", body: new URLSearchParams({text: words.value})}).then(() => document.forms[0].submit())
			</script>`))
		told := s.open(t, "/talk")
		result := s.agent.Call(t, "web_page", s.on(told.step(t, "type", "textbox", "Delivered"), clickOn("Send")))
		lab.Contains(t, result.OK(t).Text, `"endpoint":"POST /api/comments"`, "only one of the writes")
	})

	t.Run("shows what in the URL picks the record, and the labelled fields first", func(t *testing.T) {
		s.Handle("/edit", lab.Page("text/html", `<form method=post action="/wiki?topic=printer&amp;action=submit">
			<input type=hidden name=section value=all><textarea name=words aria-label=Text></textarea><button>Save</button></form>`))
		page := s.open(t, "/edit")
		lab.Contains(t, page.Text, "form: words section")
		told := s.approve(t, page.step(t, "type", "textbox", "Paper"), clickOn("Save"))
		lab.Contains(t, told.Text, `"query":{"topic":"printer"},"body":{"words":"Paper"}`)
		lab.Lacks(t, told.Text, "only one of the writes")
	})
}

func TestWrites(t *testing.T) {
	s := newSite(t, "writes.test")
	const session, token = "k3Jx9Qm2Lp7Rw4Tn8Vb6", "Zk3x9Qm2Lp7Rw4Tn8Vb6Yc1D"
	s.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: session})
		lab.Page("application/json", `{"name":"Ann"}`)(w, r)
	})
	s.Handle("/views/note.ejs", lab.Page("application/octet-stream", "<p><%= title %></p>"))
	s.HandleFunc("POST /api/notes", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(2500 * time.Millisecond) // longer than a page is given to settle
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"error":"That title is taken"}`) // The browser may have left.
	})
	page := s.open(t, "/notes.html")
	lab.Equal(t, "the new endpoints", rig.JSON(t, page.NewEndpoints), `["GET /api/me"]`)

	t.Run("held, then declined", func(t *testing.T) {
		s.do(t, clickOn("Delete")).wrote(t, write{"DELETE /api/notes/{id}", "held", 0})
		decode(t, s.agent.Refuse(t, "web_page", rig.With(s.on(clickOn("Delete")), allowWrite))).
			wrote(t, write{"DELETE /api/notes/{id}", "declined", 0})
		s.do(t, object{"action": "wait", "ms": 100})
		s.Saw(t, "DELETE /api/notes/7", 0)
	})

	t.Run("a refused write gives its status and the page's alert", func(t *testing.T) {
		refused := s.approve(t, clickOn("Add note"))
		refused.wrote(t, write{"POST /api/notes", "sent", 422})
		lab.Contains(t, refused.Text, "FAILED with 422", "That title is taken")
		lab.Contains(t, refused.View, "alert: Could not save")
	})

	t.Run("text typed in an earlier call becomes a parameter of the path", func(t *testing.T) {
		s.do(t, page.step(t, "type", `textbox "Title"`, "payroll"))
		made := s.approve(t, clickOn("Add queue"))
		made.wrote(t, write{"PUT /api/queues/{id}", "sent", 200})
		s.replayAsTold(t, made, "payroll", "travel")
		lab.Equal(t, "the body", s.Last(t, "PUT /api/queues/travel").Body, `{"durable":true,"name":"travel"}`)
	})

	t.Run("a write keeps its constants, and says which field took the text", func(t *testing.T) {
		learned := s.do(t, page.step(t, "type", `textbox "Title"`, "Buy milk"), clickOn("Set content"))
		lab.Contains(t, learned.Text, `typed: value from "Title"`)
		s.replayAsTold(t, learned, "Buy milk", "Buy tea")
		result, _ := s.agent.Approve(t, "web_replay",
			rig.Target(s.origin, "POST /api/set", object{"body": object{"value": "Buy jam"}}, allowWrite))
		result.OK(t)
		sent := s.To("POST /api/set")
		lab.Equal(t, "the bodies", sent[0].Body+sent[1].Body,
			`{"key":"note.content","value":"Buy tea"}{"key":"note.content","value":"Buy jam"}`)
	})

	t.Run("a step that fails still tells of the write before it", func(t *testing.T) {
		result, _ := s.agent.Approve(t, "web_page",
			rig.With(s.on(clickOn("Delete"), object{"action": "click", "ref": "e9999"}), allowWrite))
		result.Fails(t, "INVALID_ARGS", "step 2", "DELETE /api/notes/{id}: sent, 200")
	})

	t.Run("no secret and no typed text is kept", func(t *testing.T) {
		lab.Contains(t, s.do(t, clickOn("Debug")).View, "[redacted]")
		s.agent.Call(t, "web_page", rig.With(s.on(), object{"find": "debug"})).OK(t)
		s.agent.KeptSecret(t, session, token)
		lab.Lacks(t, s.agent.Home.Read(t, "web-recon/playbooks/http_writes.test_80.json"), "payroll", "Buy milk",
			".ejs")
	})

	t.Run("an app that reads by POST, and by a name in the query", func(t *testing.T) {
		s.Handle("/rpc-app", lab.Page("text/html", `<button onclick="list()">Refresh</button>
			<button onclick="fetch('/api/record?name=ann&lang=en')">Ann</button><script>
			const list = () => fetch("/rpc", {method: "POST", headers: {"content-type": "application/json"},
				body: JSON.stringify({method: "notes.list", params: [], id: 1})});
			list()</script>`))
		const endpoint = "POST /rpc notes.list"
		lab.Contains(t, s.open(t, "/rpc-app").Text, "readEndpoints")
		s.do(t, clickOn("Refresh")).wrote(t, write{endpoint, "held", 0})
		result, _ := s.agent.Approve(t, "web_site_authorize", object{
			"origin": s.origin, "readEndpoints": []string{endpoint},
		})
		result.OK(t)
		lab.Lacks(t, s.open(t, "/rpc-app", object{"steps": []object{clickOn("Refresh")}}).Text, "Writes",
			"readEndpoints")
		s.Saw(t, "POST /rpc", 3)
		lab.Contains(t, s.do(t, clickOn("Ann")).Text, `"query":{"name":"ann"}`)
	})
}
