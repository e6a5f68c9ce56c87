package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func typeInto(name, value string) object {
	return object{"action": "type", "name": name, "value": value}
}

// ask returns the question that the steps lead to, and approves it.
func (s *site) ask(t *testing.T, args object) string {
	t.Helper()
	result, question := s.agent.Approve(t, "web_page", rig.With(args, allowWrite))
	result.OK(t)
	return question
}

// inOrder fails unless the text has each part, after the one before.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
		rest = after
	}
}

func isShort(t *testing.T, question string, lines int) {
	t.Helper()
	if strings.Count(question, "\n") >= lines {
		t.Errorf("the question has over %d lines:\n%s", lines, question)
	}
}

func TestEveryBodyIsDecoded(t *testing.T) {
	s := newSite(t, "bodies.test")
	s.page(t, s.at("/bodies.html"))
	for i, way := range []string{"gzip", "deflate", "stream", "request", "blob", "part", "made file", "field", "string"} {
		t.Run(way, func(t *testing.T) {
			lab.Contains(t, s.ask(t, s.on(click("By "+way))), "to.name: Bob;")
			s.Saw(t, "POST /orders", i+1)
		})
	}
	t.Run("one that grows too long is held", func(t *testing.T) {
		before := len(s.To("POST /orders"))
		s.page(t, rig.With(s.on(click("By bomb"), object{"action": "wait", "ms": 500}), allowWrite))
		s.Saw(t, "POST /orders", before)
	})
	t.Run("a question starts with the page, the control, the record and the box", func(t *testing.T) {
		inOrder(t, s.ask(t, s.on(click("Bring back"))),
			"Open orders", `"Bring back"`, `"Blue kettle"`, `"Really restore?"`, "counts as a write because", "GET ")
	})
}

func TestTheChangeComesFirst(t *testing.T) {
	s := newSite(t, "changes.test")
	var fields strings.Builder
	small, large := object{"id": 1, "name": "Ann"}, object{"id": 2, "name": "Bea"}
	for i := range 60 {
		fmt.Fprintf(&fields, "<input name=f%d value=v%[1]d>", i)
		small[fmt.Sprint("f", i)], large[fmt.Sprint("f", i)] = fmt.Sprint("v", i), strings.Repeat("long ", 100)
	}
	s.Handle("GET /api/customers/1", lab.Page("application/json", rig.JSON(t, small)))
	s.Handle("GET /api/customers/2", lab.Page("application/json", rig.JSON(t, large)))
	s.HandleFunc("GET /tickets/{id}", func(w http.ResponseWriter, r *http.Request) {
		title := "Old"
		if sent := s.To("POST " + r.URL.Path); len(sent) > 0 && strings.Contains(sent[len(sent)-1].Body, "Moved") {
			title = "Moved"
		}
		fmt.Fprintf(w, `<!doctype html><meta charset=utf-8><title>Fault no. %s</title><h1>Change ticket</h1>
			<form method=post onsubmit="if (location.hash) this.owner.value = 'eve'">%s<input type=hidden name=owner value=ann>
			<label>Title <input name=title value=%s></label><button>Save</button></form>`, r.PathValue("id"), &fields, title)
	})

	t.Run("in a form, with what its script changes", func(t *testing.T) {
		s.page(t, s.at("/tickets/1#script", typeInto("Title", "New")))
		question := s.ask(t, s.on(click("Save")))
		inOrder(t, question, "Fault no. 1", `"Save"`, "CHANGES owner: ann → eve", "CHANGES Title (title): Old → New", "60 in all")
		isShort(t, question, 10)
	})
	s.Handle("GET /posts", lab.Page("text/html", `<!doctype html><title>Posts</title>
		<table hidden><tr><td>Compact view<td><input type=checkbox checked></table>
		<form id=list><input name=search><input name=month value=May><button type=button onclick="edit()">Edit</button></form>
		<form hidden><p id=row><label>Title <input name=title></label><input name=hour value=23><input type=hidden name=post>
			<input name=tags[]><input name=tags[]><button type=button onclick="save(this.parentNode)">Update</button></p></form>
		<script>
		function edit() {
			const [title, hour, post] = list.appendChild(row.cloneNode(true)).querySelectorAll("input");
			title.value = "Old", hour.value = 10, post.value = 7;
		}
		function save(part) {
			const entries = Array.from(part.querySelectorAll("input"), (input) => [input.name, input.value]);
			fetch("/posts", {method: "POST", body: new URLSearchParams(entries.slice(0, -1))});
		}
		</script>`))
	t.Run("in a row that a script opens in a list's form", func(t *testing.T) {
		s.page(t, s.at("/posts", click("Edit"), typeInto("Title", "New")))
		question := s.ask(t, s.on(click("Update")))
		lab.Contains(t, question, "CHANGES Title (title): Old → New", "keeps hour: 10", "keeps post: 7")
		lab.Lacks(t, question, "CHANGES tags", "month", "Compact view")
	})
	for id, old := range map[string]string{"1": "Ann", "2": "Bea"} {
		t.Run("in JSON, record "+id, func(t *testing.T) {
			s.page(t, s.at("/links.html"))
			question := s.ask(t, s.at("/record.html#/api/customers/"+id, typeInto("Name", "Cleo"), click("Save")))
			lab.Contains(t, question, "CHANGES name: "+old+" → Cleo", "→ slipped in", "60 in all")
			isShort(t, question, 10)
		})
	}
	t.Run("a long copy is not taken for its original, and can be approved", func(t *testing.T) {
		question := s.ask(t, s.on(click("Duplicate")))
		lab.Contains(t, question, "TYPED name: Cleo")
		lab.Lacks(t, question, "keeps")
		s.Saw(t, "POST /api/customers", 1)
	})
	t.Run("many records have their names", func(t *testing.T) {
		var rows []object
		for id := range 15 {
			rows = append(rows, object{"id": id + 1})
		}
		s.Handle("GET /api/tickets", lab.Page("application/json", rig.JSON(t, rows)))
		steps := []object{
			{"as": "list", "url": "/api/tickets"},
			{"forEach": "list", "endpoint": "POST /tickets/{id}", "params": object{"id": "{{item.id}}"}, "body": object{"Title": "Moved"}},
		}
		result, question := s.agent.Approve(t, "web_flow", object{"site": s.origin, "steps": steps, "allowWrite": true})
		result.OK(t)
		inOrder(t, question, "15 writes", "CHANGES Title (title): Old → Moved", `"Fault no. 1"`, `"Fault no. 15"`)
		isShort(t, question, 12)
	})
}
