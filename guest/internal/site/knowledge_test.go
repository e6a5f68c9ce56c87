package site_test

import (
	"os"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestNotesAreKeptOnTheSiteEndpointsAndParameters(t *testing.T) {
	w, note := newWorld(t, get("/a?sort=name", "{}"), held("PUT", "/b", `{"size":1}`)), offline(site.Note)
	for _, args := range []string{
		`{"note":"Prices are in cents; api_key=MARKER123"}`, `{"note":"Slow","endpoint":"GET /a"}`, `{"note":"Slow","endpoint":"GET /a"}`,
		`{"note":"name or date","endpoint":"GET /a","param":"sort"}`, `{"note":"In MB","endpoint":"PUT /b","param":"size"}`,
	} {
		w.ok(note, args)
	}
	w.fails(note, `{"note":" "}`, fault.InvalidArgs)
	w.fails(note, `{"note":"x","param":"sort"}`, fault.InvalidArgs, "without endpoint")
	w.fails(note, `{"note":"x","endpoint":"GET /a","param":"srot"}`, fault.InvalidArgs, "It has: sort")
	mustHave(t, w.recon("").text, "Prices are in cents", "Slow")
	mustLack(t, string(w.file), "MARKER")
	w.endpoint("GET /a").want(t, "notes", `["Slow"]`)
	w.endpoint("GET /a").want(t, "params[0].notes", `["name or date"]`)
	w.endpoint("PUT /b").want(t, "params", `[{"name":"size","in":"body","notes":["In MB"]}]`)
}

func TestTwoWritersLoseNothing(t *testing.T) {
	w := newWorld(t, get("/a", "{}"))
	slow, err := site.Note(w.input(`{"note":"from the slow writer","endpoint":"GET /a"}`))
	if err != nil {
		t.Fatal(err)
	}
	w.exchanges = []abi.Exchange{get("/b", "{}")}
	w.recon("")
	in := w.input("")
	in.Update = slow.Update
	merged, err := site.Merge(in)
	if err != nil {
		t.Fatal(err)
	}
	mustHave(t, merged.Playbook, "from the slow writer", "GET /b")
}

func TestABrokenPlaybookIsReportedAndLeftAlone(t *testing.T) {
	w := newWorld(t, get("/a", "{}"))
	out, err := site.List(abi.ListInput{Playbooks: []abi.File{{Name: "bad.json", Content: []byte("{,")}, {Content: w.file}}})
	if err != nil {
		t.Fatal(err)
	}
	mustHave(t, out.JSON, `"playbooks":[{"site":"https://app.test","endpoints":1,"updatedAt":"`+now+`"}]`)
	mustHave(t, out.Text, "bad.json: line 1, column 2")

	w.file = []byte("{,")
	if w.fails(site.Recon, `{"url":"https://app.test/"}`, fault.PlaybookInvalid); string(w.file) != "{," {
		t.Error("the file was overwritten")
	}
}

func TestTheExportIsValidOpenAPI(t *testing.T) {
	w := serverRendered(t)
	withToken := get("/items?page=1&f=a&f=b&on=true", `{"items":[{"id":1,"tags":[],"at":null,"x":1},{"id":2,"x":"a","at":"b"}],"by":{"17":1.5}}`)
	withToken.Tokens = []abi.TokenUse{{In: "header", Name: "authorization"}}
	w.exchanges = []abi.Exchange{withToken, get("https://api.test/items", "[]"), get("/a/1/b/2.json", "{}"), held("PROPFIND", "/dav", ""),
		post("/graphql", `{"query":"query A { a }"}`, `{"data":{"a":1}}`), post("/graphql", `{"query":"query B { b }"}`, `{"data":{"b":1}}`),
		post("/rpc", `{"method":"list"}`, "{}"), held("DELETE", "/notes/3", `{"why":"x"}`), get("/a-b", "{}"), get("/a_b", "{}")}
	w.recon("")
	w.ok(offline(site.Note), `{"note":"From one","endpoint":"GET /items","param":"page"}`)
	document := w.ok(offline(site.Export), "{}")
	document.want(t, `paths["/graphql"].post.requestBody.content.application/json.schema.anyOf[].title`, `["A","B"]`)
	document.want(t, "x-airlock-omitted", `["PROPFIND /dav"]`)
	mustHave(t, document.text, "From one", "https://api.test")

	documents := []string{document.text}
	for _, name := range []string{"version1.json", "version1-minimal.json"} {
		var err error
		if w.file, err = os.ReadFile("../playbook/testdata/" + name); err != nil {
			t.Fatal(err)
		}
		documents = append(documents, w.ok(offline(site.Export), "{}").text)
	}
	for _, text := range documents {
		loaded, err := openapi3.NewLoader().LoadFromData([]byte(text))
		if err == nil {
			err = loaded.Validate(t.Context())
		}
		if err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}
