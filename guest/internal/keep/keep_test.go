package keep_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/keep"
	"airlock/guest/internal/page"
	"airlock/guest/internal/page/pagetest"
	"airlock/shared/abi"
)

// act is a step on the element whose id is "it".
type act struct {
	markup, action, value string
	writes                []keep.Write
}

var sent, held = []keep.Write{{IsSent: true}}, []keep.Write{{}}

func kept(t *testing.T, address string, acts ...act) string {
	trail := &keep.Trail{URL: "https://app.test" + address}
	var now *page.Page
	for _, a := range acts {
		now = page.FromSnapshot([]abi.Document{pagetest.Snapshot(1, a.markup)})
		target, _ := now.Select("#it")
		taken := trail.Describe(now, target, abi.Step{Action: a.action, Ref: "e1", Value: a.value})
		taken.Writes = a.writes
		trail.Add(taken)
	}
	flow, err := trail.Flow(&extract.Page{Page: now}, "https://app.test")
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(`"action":`, "", `"`, "", "args.", "").Replace(flow.Steps.String())
}

func TestAKeptFlowHasNoValueOfItsRecordAndNoFalseStart(t *testing.T) {
	const head = `<table><thead><tr><th>id</th><th>serial</th></tr></thead><tbody>`
	save := act{`<p>filled</p><button id="it">Save</button>`, "click", "", sent}
	field := func(label, value string) act {
		return act{`<input id="it" aria-label="` + label + `">`, "type", value, nil}
	}
	next := func(writes []keep.Write) act { return act{`<button id="it">Next</button>`, "click", "", writes} }
	for want, got := range map[string]string{
		"url:/post.php?post={{id}}&action=edit,": kept(t, "/post.php?post=14&action=edit&_wpnonce=ab12cd34ef", save),
		"{dblclick,role:cell,row:{{Find}},column:id,nth:2 of 2},{type,role:textbox,nth:1 of 1,value:{{serial}}}": kept(t, "/",
			field("Find", "14"), act{head + `<tr><td>14</td><td id="it">SN-518</td></tr></tbody></table>`, "dblclick", "", nil},
			act{`<textarea id="it"></textarea>`, "type", "A-14", sent}),
		"page:[{click,role:button,name:Open,row:Parties,": kept(t, "/", act{
			`<nav>` + head + `<tr><td>Parties</td><td><button id="it">Open</button></td></tr>` +
				`<tr><td>Users</td><td><button>Open</button></td></tr></tbody></table></nav>`, "click", "", nil}, save),
		"page:[{click,role:button,name:Save}]": kept(t, "/",
			act{`<div role="dialog">Error <button id="it">Close</button></div>`, "click", "", nil}, save),
		"page:[{type,role:textbox,name:A,value:{{A}}},{click,role:button,name:Next},{type,role:textbox,name:B,value:{{B}}},{click,role:button,name:Next}]": kept(t, "/",
			field("A", "1"), field("A", "2"), next(held), next(sent), field("B", "3"), next(sent)),
		"name:Tag,value:{{Tag 2}}": kept(t, "/", field("Tag", "x"), next(nil), field("Tag", "y"),
			act{`<p>two tags</p><button id="it">Next</button>`, "click", "", nil}, save),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %s\n  in %s", want, got)
		}
	}
}
