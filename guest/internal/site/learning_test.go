package site_test

import (
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
)

const typePayroll = `[{"action":"type","role":"textbox","name":"Name","value":"payroll"}]`

func learnWrite(t *testing.T, exchanges ...abi.Exchange) *world {
	w := newWorld(t)
	w.exchanges, w.elements = exchanges, []element{{"input", "", []string{"aria-label", "Name"}}}
	w.recon(typePayroll)
	return w
}

func TestTypedTextInAPathIsAParameter(t *testing.T) {
	for want, x := range map[string]abi.Exchange{
		"PUT /api/queues/{id}":         held("PUT", "/api/queues/payroll", `{"name":"payroll"}`),
		"PUT /api/queues/%2F/{id}":     held("PUT", "/api/queues/%2F/payroll", `{}`),
		"POST /api/queues/{id}/purge":  held("POST", "/api/queues/payroll/purge", `{"name":"payroll"}`),
		"POST /api/payroll":            held("POST", "/api/payroll", `{"title":"payroll"}`),
		"DELETE /api/queues/main/{id}": held("DELETE", "/api/queues/main/orders", `{"name":"orders"}`),
	} {
		learnWrite(t, x).ok(offline(site.Get), "{}").want(t, "endpoints[].id", encode([]string{want}))
	}
}

func TestAWriteKeepsItsConstantsAndNothingOfItsRecord(t *testing.T) {
	for name, c := range map[string]struct{ path, body, constants, required string }{
		"a key and its value": {"/notes/7", `{"key":"note.content","value":"payroll"}`, `{"key":"note.content"}`, `["id","value"]`},
		"a new record": {
			"/notes", `{"note":{"title":"<p>payroll</p>","kind":"memo","pinned":false,"tags":[]},"at":"2026-03-01T10:00:00Z"}`,
			`{"note":{"kind":"memo","pinned":false,"tags":[]}}`, `["note.title","at"]`,
		},
		"a whole record":       {"/notes/7", `{"title":"payroll","private":false,"state":"open"}`, "", `["id","title","private","state"]`},
		"a record in the body": {"/save", `{"noteId":7,"title":"payroll","private":false}`, "", `["noteId","title","private"]`},
		"a record by its name": {"/drop", `{"name":"orders"}`, "", `["name"]`},
		"one switch":           {"/notes/7", `{"done":true}`, `{"done":true}`, `["id"]`},
		"a selection":          {"/archive", `{"notes":["a","b"],"mode":"soft"}`, `{"mode":"soft"}`, `["notes"]`},
	} {
		t.Run(name, func(t *testing.T) {
			w := learnWrite(t, held("POST", c.path, c.body))
			e := w.endpoint(w.ok(offline(site.Get), "{}").At("endpoints[0].id").Text)
			if got := e.At("body.default"); got != nil || c.constants != "" {
				e.want(t, "body.default", c.constants)
			}
			e.want(t, "params[].name", c.required)
			mustLack(t, string(w.file), "payroll", "orders")
		})
	}
}

func TestAMutationNeedsOnlyWhatNamesItsRecord(t *testing.T) {
	w := learnWrite(t, held("POST", "/graphql", `{"query":"mutation Edit($in: Note!) { edit(in: $in) { id } }",`+
		`"variables":{"in":{"id":"7","title":"payroll","private":false}}}`))
	w.endpoint("POST /graphql Edit").want(t, "params", `[{"name":"in.id","in":"body","type":"string","required":true},`+
		`{"name":"in.title","in":"body","type":"string","label":"Name","typed":true},`+
		`{"name":"in.private","in":"body","type":"boolean"}]`)
}

func TestAWriteSaysWhichFieldTookTheTypedText(t *testing.T) {
	form := held("POST", "/rename", "hash=8c212779b4abde7c6bc608063a0d008b7e40ce32&name=payroll")
	form.Headers = typed("application/x-www-form-urlencoded")
	w := learnWrite(t, held("POST", "/set", `{"key":"note.content","value":"payroll"}`), form)
	w.endpoint("POST /set").want(t, "params", `[{"name":"value","in":"body","type":"string","required":true,"label":"Name","typed":true}]`)
	w.endpoint("POST /rename").want(t, "params", `[{"name":"hash","in":"form","type":"string","required":true},`+
		`{"name":"name","in":"form","type":"string","required":true,"label":"Name","typed":true}]`)

	w.answers(`{}`)
	w.ok(site.Replay, `{"endpoint":"POST /set","body":{"value":"travel"},"allowWrite":true}`)
	if got := w.last().Body; got != `{"key":"note.content","value":"travel"}` {
		t.Errorf("sent %s", got)
	}
}

func TestTemplatesOfAnyTypeAreLeftOut(t *testing.T) {
	template := get("/js/tmpl/queue.ejs?0.4417", "")
	template.ResponseHeaders = typed("application/octet-stream")
	newWorld(t, template, get("/api/queues", "[]")).recon("").want(t, "endpoints[].id", `["GET /api/queues"]`)
}

func TestAFormRecordsItsPageWithoutItsRecord(t *testing.T) {
	for _, c := range []struct{ page, action, hidden, want string }{
		{"issues/7/edit", "/issues/7", "", "/issues/{id}/edit"},
		{"admin/note/7/change/?_filters=p%3D2&back=/list", "/admin/note/7/change/", "", "/admin/note/{id}/change/"},
		{"doku.php?id=start&do=edit", "/doku.php", "start", "/doku.php?id={id}&do=edit"},
		{"edit.php?note=31", "/save.php", "31", "/edit.php?note={id}"},
		{"projects/12/issues/new?_=1772359200000", "/issues", "", "/projects/{page}/issues/new"},
	} {
		w := newWorld(t)
		w.page = c.page
		w.forms = []abi.Form{{Method: "POST", Action: origin + c.action, Controls: []abi.Control{{Name: "id", Type: "hidden", Value: c.hidden}}}}
		w.endpoint(w.recon("").At("endpoints[0].id").Text).want(t, "formPages", encode([]string{c.want}))
	}
}
