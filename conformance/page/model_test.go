package page_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// TestToolsAgree checks that fetch, page, replay and flow read one page alike.
func TestToolsAgree(t *testing.T) {
	s := newSite(t, "model.test")
	const styles = `<!doctype html><meta charset=utf-8><style>.d-none { display: none }
		.sr-only { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>`
	// All pages are one endpoint, which is learned once.
	const endpoint = "GET /doc"
	var current atomic.Pointer[[2]string]
	s.HandleFunc("/doc", func(w http.ResponseWriter, r *http.Request) {
		served := current.Load()
		lab.Page(served[0], served[1])(w, r)
	})
	serve := func(kind, body string) { current.Store(&[2]string{kind, body}) }
	show := func(markup string) { serve("text/html", styles+markup) }
	flow := func(t *testing.T, extract any) rig.Flow {
		t.Helper()
		return s.agent.Flow(t, s.origin, []object{{"endpoint": endpoint, "extract": extract}})
	}
	show("<p>A page with something to read.")
	s.agent.Recon(t, s.origin+"/doc").Has(t, endpoint)

	t.Run("on each cell and each label of random pages", func(t *testing.T) {
		for seed := range uint64(4) {
			drawn := drawPage(rand.New(rand.NewPCG(seed, 20)))
			show(drawn.markup)
			fetched := s.agent.Call(t, "net_fetch", object{"url": fmt.Sprint(s.origin, "/doc?", seed), "format": "full"}).Text
			view, rows := s.open(t, "/doc").View, flow(t, "rows")
			fields := flow(t, "fields").Items[0]
			for i, want := range drawn.rows {
				lab.Equal(t, "fetch's row", cellsOf(fetched, want[0]), strings.Join(want, "|"))
				lab.Equal(t, "page's row", cellsOf(view, want[0]), strings.Join(want, "|"))
				for j, column := range columns {
					cell := strings.ReplaceAll(rows.Column(column)[i], "\n", " ")
					lab.Equal(t, "flow's cell", cell, want[j])
				}
			}
			for label, value := range drawn.fields {
				lab.Contains(t, strings.Join(strings.Fields(emphasis.ReplaceAllString(fetched, "")), " "), label)
				lab.Contains(t, view, fmt.Sprintf("textbox %q = %q", label, value))
				lab.Equal(t, "flow's "+label, fmt.Sprint(fields[label]), value)
			}
			lab.Lacks(t, fetched+view+fmt.Sprint(fields), "unseen")
			if t.Failed() {
				t.Fatalf("the page of seed %d is %s", seed, drawn.markup)
			}
		}
	})

	t.Run("on what a label calls secret", func(t *testing.T) {
		show(`<table><tr><th>Password<td>hunter2<tr><td>API key<td>hunter3<tr><th>密码<td>hunter4<tr><th>Owner<td>Ann</table>
			<p>PIN: hunter5<h2>Recovery codes</h2><ul><li>hunter6<li>hunter7</ul>
			<table><tr><th>User<th>Passwort<tr><td>Bob<td>hunter8</table><label>Passphrase <input name=p value=hunter9></label>`)
		for _, text := range []string{
			s.open(t, "/doc").Text, s.agent.Call(t, "web_replay", rig.Target(s.origin, endpoint)).Text,
			fmt.Sprint(flow(t, "fields").Items, flow(t, "rows").Items),
			fmt.Sprint(flow(t, object{"each": "td, li, p, input"}).Items),
		} {
			lab.Lacks(t, text, "hunter")
			lab.Contains(t, text, "Ann", "Bob")
		}
		for kind, body := range map[string]string{
			"text/csv":         "user,password\nAnn,hunter2\n",
			"application/json": `{"user":"Ann","psk":"hunter2","otp_seed":"hunter3"}`,
		} {
			serve(kind, body)
			text := s.agent.Call(t, "web_replay", rig.Target(s.origin, endpoint)).Text
			lab.Lacks(t, text, "hunter")
			lab.Contains(t, text, "Ann")
		}
	})

	t.Run("on selectors", func(t *testing.T) {
		show(`<ul><li>Ann <button onclick="fetch('/api/ann')">Open</button><li>Bob <button onclick="fetch('/api/bob')">Open</button></ul>`)
		const bobs = `:is(ul, ol) > li:contains("Bob")`
		s.open(t, "/doc", object{"steps": []object{{"action": "click", "selector": bobs + " button"}}})
		s.Saw(t, "GET /api/bob", 1)
		s.Saw(t, "GET /api/ann", 0)
		lab.Equal(t, "the items", strings.Join(flow(t, object{"each": bobs}).Column("text"), ";"), "Bob Open")
	})

	t.Run("on what is a sign-in page", func(t *testing.T) {
		const form = `<form method=post><label>Benutzer <input name=u></label><label>Kennwort <input type=password name=p></label>`
		recon := func() shown { return decode(t, s.agent.Call(t, "web_recon", object{"url": s.origin + "/doc"})) }
		show("<h1>Login settings</h1>" + form + "<button>Save</button></form>")
		lab.Equal(t, "page's signedOut", s.open(t, "/doc").SignedOut, false)
		lab.Equal(t, "recon's signedOut", recon().SignedOut, false)
		s.agent.Replay(t, s.origin, endpoint)
		flow(t, "fields")

		show(form + "<button>Anmelden</button></form>")
		lab.Equal(t, "page's signedOut", s.open(t, "/doc").SignedOut, true)
		lab.Equal(t, "recon's signedOut", recon().SignedOut, true)
		s.agent.Call(t, "web_replay", rig.Target(s.origin, endpoint)).Fails(t, "SESSION_EXPIRED")
		s.agent.Call(t, "web_flow", object{"site": s.origin, "steps": []object{{"endpoint": endpoint}}}).Fails(t, "SESSION_EXPIRED")
	})
}

var (
	columns  = []string{"Id", "One", "Two"}
	emphasis = regexp.MustCompile("[*`]")
)

// cellsOf returns the cells of the row that starts with id, in Markdown or in a view.
func cellsOf(text, id string) string {
	_, row, _ := strings.Cut(text, "| "+id+" |")
	row, _, _ = strings.Cut(row, "\n")
	cells := []string{id}
	for cell := range strings.SplitSeq(strings.TrimSuffix(row, "|"), "|") {
		cell = strings.ReplaceAll(emphasis.ReplaceAllString(cell, ""), "<br>", " ")
		cells = append(cells, strings.Join(strings.Fields(cell), " "))
	}
	return strings.Join(cells, "|")
}

// drawnPage is markup, with the text of its cells and its fields' values by their labels.
type drawnPage struct {
	markup string
	rows   [][]string
	fields map[string]string
}

func drawPage(random *rand.Rand) drawnPage {
	// Each piece is markup and what it reads, with # for a word. The first ones stay within a line.
	const inline = 11
	pieces := [][2]string{
		{"#", "#"}, {" # ", " # "}, {"<b>#</b>", "#"}, {"<span>\n#&nbsp;</span>", " # "},
		{"<span hidden>unseen</span>#", "#"}, {`<span style="color: red; DISPLAY : none">unseen</span>#`, "#"},
		{`#<span style="visibility:hidden"><b>unseen</b></span>`, "#"}, {"<!-- unseen -->#<script>'unseen'</script>", "#"},
		{"<span><span aria-hidden=true>#</span><span class=sr-only># unseen</span></span>", "#"},
		{"<span><span class=sr-only>#</span></span>", " # "}, {"<template>unseen</template>#", "#"},
		{`<span class="key d-none">unseen</span>#`, "#"}, {"#<br>", "# "}, {"<div>#</div>", " # "},
		{"<p hidden>unseen</p>#", "#"}, {`<span style="display: block">#</span>`, " # "},
	}
	words := 0
	draw := func(from [][2]string) (markup, text string) {
		for range 1 + random.IntN(3) {
			words++
			piece, word := from[random.IntN(len(from))], fmt.Sprint([]string{"w", "ü", "字"}[random.IntN(3)], words)
			markup += strings.ReplaceAll(piece[0], "#", word)
			text += strings.ReplaceAll(piece[1], "#", word)
		}
		return markup, strings.Join(strings.Fields(text), " ")
	}
	p := drawnPage{markup: "<table><tr><th>" + strings.Join(columns, "<th>"), fields: map[string]string{}}
	for i := range 12 {
		row := []string{fmt.Sprint("r", i)}
		p.markup += "<tr><td>" + row[0]
		for range columns[1:] {
			markup, text := draw(pieces)
			p.markup, row = p.markup+"<td>"+markup, append(row, text)
		}
		p.rows = append(p.rows, row)
	}
	p.markup += "</table>"
	layouts := []string{
		"<p><label for=ID>LABEL</label> FIELD</p>", "<p><label>LABEL: FIELD</label></p>", "<dl><dt>LABEL<dd>FIELD</dl>",
		"<table><tr><th>LABEL<td>FIELD</table>", "<table><tr><td>LABEL<td>FIELD</table>", "<p><span>LABEL</span> FIELD</p>",
		"<div><div class=form-label>LABEL</div><div>FIELD</div></div>",
	}
	for i := range 8 {
		markup, label := draw(pieces[:inline])
		id := fmt.Sprint("f", i)
		p.fields[label] = "v" + id
		p.markup += strings.NewReplacer("ID", id, "LABEL", markup, "FIELD", "<input id="+id+" value=v"+id+">").
			Replace(layouts[random.IntN(len(layouts))])
	}
	return p
}
