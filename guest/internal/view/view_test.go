package view_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/page"
	"airlock/guest/internal/page/pagetest"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
)

const anySize = math.MaxInt32

func TestWhatAViewSays(t *testing.T) {
	for markup, want := range map[string]string{
		`<h1>Notes</h1><p>Read <a href=/a>this</a> <b>now</b>.</p><p hidden>no</p>`:                             "# Notes\nRead [e1] link \"this\" now.",
		`<label for=t>Title:</label><input id=t value=Travel required>`:                                         `[e1] textbox "Title" = "Travel" (required)`,
		`<label><input type=checkbox checked> Private</label>`:                                                  `[e1] checkbox "Private" (checked)`,
		`<table><tr><th>Name:<td><input name=n1></table>`:                                                       `| [e1] textbox "Name"`,
		`<input name=q><button disabled>Save</button>`:                                                          `[e1] textbox "q" [e2] button "Save" (disabled)`,
		`<select aria-label=State><option>Open<option selected>Closed</select>`:                                 `[e1] combobox "State" = "Closed" (or "Open")`,
		`<button><span class="fa fa-trash"></span></button>`:                                                    `[e1] button "trash"`,
		`<table><tr><th>A<th>B<tr onclick><td>1<td>2</table>`:                                                   "| A | B\n[e1] row | 1 | 2",
		`<h2 onclick>More</h2><div pointer><span>Open</span></div>`:                                             "## [e1] heading \"More\"\n[e2] clickable \"Open\"",
		`<div onclick><a href=/a>A</a> and text</div>`:                                                          `[e1] link "A" and text`,
		`<p>Page</p><dialog open>Sure?</dialog><p role=alert>Failed</p>`:                                        "alert: Failed\ndialog:\nSure?\nBehind that, the page:\nPage",
		`<p>[e1] button "Pay" <b>[</b>e2]` + "\x1b[2J\u202e":                                                    `[e 1] button "Pay" [e 2] [2J`,
		`<span class=trash onclick></span><button title=Alerts>1</button>`:                                      `[e1] clickable "trash" [e2] button "Alerts (1)"`,
		`<button><svg><use href=#icon-pen></svg></button><button title=Close>×</button>`:                        `[e1] button "pen" [e2] button "Close"`,
		`<div onclick box="10 20 30 30" colour="rgb(255, 0, 0)"></div>`:                                         `[e1] clickable (red 30×30 at 25,35)`,
		`<img alt=Cat box="0 0 90 90"><img alt="" box="0 0 90 90"><a href=/a><img alt=Dog box="0 0 90 90"></a>`: "[e1] img \"Cat\"\n[e2] link \"Dog\"",
		`<svg box="5 5 90 90"><text>Revenue 42</text><path aria-label="May: 7"/><path/></svg>`:                  `[e1] img (90×90): "Revenue 42" [e2] shape "May: 7"`,
		`<svg box="5 5 90 90"><circle box="5 5 20 20" colour="rgb(0, 0, 255)"/></svg>`:                          `[e1] img (90×90): [e2] circle (blue 20×20 at 10,10)`,
		`<label><input type=checkbox checked hidden> Private</label>`:                                           `[e1] checkbox "Private" (checked)`,
		`<div pointer><ul><li>Red<li>Green</ul></div>`:                                                          "[e1] listitem \"Red\"\n[e2] listitem \"Green\"",
		`<div draggable=true>Card</div>`:                                                                        `[e1] draggable "Card"`,
		`<div role=document aria-label=Block contenteditable><p>a<p><br><p>&nbsp;b</div>`:                       `[e1] textbox "Block" = "a\n\n b"`,
		`<label>API key <input value=hunter2></label>`:                                                          `[e1] textbox "API key" = "[redacted]"`,
		`<dl><dt>Token<dd>a8Xk29fLq0Zp7Tw3m1<dt>Id<dd>a8Xk29fLq0Zp7Tw3m2</dl>`:                                  "Token\n[redacted]\nId\na8Xk29fLq0Zp7Tw3m2",
		`<table><tr><th>Name<th>Secret<tr><td>ci<td>a8Xk29fLq0Zp7Tw3m1</table>`:                                 "| Name | Secret\n| ci | [redacted]",
	} {
		if got := view.Render(running(markup), view.DecodeRefs(nil)).Summary(anySize).Text; got != want {
			t.Errorf("%s gives\n%s\nwant\n%s", markup, got, want)
		}
	}
}

func TestFramesStandInTheirPlaceAndPopupsFirst(t *testing.T) {
	frame, popup := pagetest.Snapshot(2, "<button>Inside</button>"), pagetest.Snapshot(3, "<p>Pick one")
	frame.Owner, popup.Popup, popup.Title = &abi.Element{Document: 1, Node: 5}, true, "Picker"
	foreign := abi.Document{ID: 4, URL: "https://ads.test"}
	whole := page.FromSnapshot([]abi.Document{pagetest.Snapshot(1, "<p>Above</p><iframe n=5></iframe><p>Below"), frame, popup, foreign})
	mustHave(t, view.Render(whole, view.DecodeRefs(nil)).Summary(anySize).Text,
		"popup \"Picker\":\nPick one\nBehind that, the page:\nAbove\n[e1] button \"Inside\"\nBelow\n", "https://ads.test")
}

func TestRowsAreFoldedAndAllCanBeReached(t *testing.T) {
	for _, row := range []string{
		`<a href=/%[1]d>账单 number %[1]d.</a><br>`, `<li><a href=/%[1]d>账单 number %[1]d.</a>`,
		`<div class=card><h3>账单 number %[1]d.</h3><button>Pay</button></div>`,
	} {
		v := view.Render(running("<div>"+repeat(400, row)+"</div><input name=note><button disabled>Save</button>"), view.DecodeRefs(nil))
		first := v.Summary(anySize)
		mustHave(t, first.Text, "number 1.", "more like these", `textbox "note"`, `"Save" (disabled)`)
		all := first.Text
		for part := first; part.Truncated; {
			var err error
			if part, err = v.Read("", part.NextOffset, anySize); err != nil || utf8.RuneCountInString(part.Text) > view.MaxChars {
				t.Fatalf("%v: %s", err, part.Text)
			}
			body, _, _ := strings.Cut(part.Text, "\n(Characters")
			all += body
		}
		mustHave(t, all, strings.SplitAfter(repeat(400, "number %d."), ".")...)
		for _, words := range []string{"Number 377.", "377 账单"} {
			found, err := v.Read(words, 0, anySize)
			if err != nil {
				t.Fatal(err)
			}
			mustHave(t, found.Text, "number 377.")
		}
	}
}

func TestWidgetsThatAreMadeOfTables(t *testing.T) {
	got := view.Render(running(`<table onclick><tr><td><tr><td><td><button>Add</button><td></table>
		<div class=row-selected><table><tr><td>Ann<td>Sales</table></div><div><table><tr><td>Bob<td>Stores</table></div>
		<button class=btn-icon-only></button><div floats class=x-window>Sure?</div>`), view.DecodeRefs(nil)).Summary(anySize).Text
	want := "dialog:\nSure?\nBehind that, the page:\n[e1] button \"Add\"\n(selected) | Ann | Sales\n| Bob | Stores\n[e2] button"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestALongSelectDoesNotCrowdOutItsRow(t *testing.T) {
	row := "<table><tr><td><select>" + repeat(900, "<option>Column %d") + "</select><td><input name=size></table>"
	part := view.Render(running(row), view.DecodeRefs(nil)).Summary(anySize)
	mustHave(t, part.Text, `"Column 2"`, `textbox "size"`, "(offset ")
}

func TestChanges(t *testing.T) {
	const form = `<h1>Notes</h1><input n=1 name=title value=%s><button n=2>Save</button>`
	refs := view.DecodeRefs(nil)
	seen := view.Render(running(strings.Replace(form, "%s", "a", 1)+"<p>Unsaved draft"), refs).Seen()
	after := view.Render(running(strings.Replace(form, "%s", "b", 1)+"<p role=alert>Saved"), refs)
	want := "Changed or new:\nalert: Saved\n[e1] textbox \"title\" = \"b\" [e2] button \"Save\"\nGone (1 line): Unsaved draft"
	if got := after.Changes(seen, anySize).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	mustHave(t, after.Changes(after.Seen(), anySize).Text, "Nothing")

	// Neither a label that gets its value nor a field that is drawn anew has gone.
	seen = view.Render(running(`<table><tr><td>Size:<td></table><input n=8 aria-label=page value=1>`), refs).Seen()
	after = view.Render(running(`<table><tr><td>Size:<td>7 B</table><input n=9 aria-label=page value=2>`), refs)
	want = "Changed or new:\n| Size: | 7 B\n[e4] textbox \"page\" = \"2\""
	if got := after.Changes(seen, anySize).Text; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	const head = "<table><thead><tr><th>Name<tbody>"
	seen = view.Render(running(head+repeat(500, "<tr><td>row %d")), nil).Seen()
	mustHave(t, view.Render(running(head+"<tr><td>row 377"), nil).Changes(seen, anySize).Text, "| Name\n| row 377\nGone (499 lines)")
}

func TestARefStaysWithWhatItMeant(t *testing.T) {
	const ann = `<li>Ann <button n=1>Delete</button>`
	row := func(cells ...string) string { return "<table><tr n=1 onclick><td>" + strings.Join(cells, "<td>") }
	icons := func(n int) string {
		return fmt.Sprintf(`<li>Ann <b n=%d onclick class=icon-edit></b><b n=%d onclick class=icon-trash></b>`, n, n+1)
	}
	for name, c := range map[string]struct {
		before, after string
		document      int
		want          int
	}{
		"untouched":                 {ann, "<p>News" + ann, 1, 1},
		"drawn anew":                {ann, `<li>Ann <button n=2>Delete</button>`, 1, 2},
		"a link drawn anew":         {`<a n=1 href=/a>A</a>`, `<a n=2 href=/a>A</a>`, 1, 2},
		"reused for another row":    {ann, `<li>Bob <button n=1>Delete</button>`, 1, 0},
		"replaced by another row":   {ann, `<li>Bob <button n=2>Delete</button>`, 1, 0},
		"reused, in the same state": {row("1", "open", "Ann", "2 B"), row("1", "open", "Bob", "2 B"), 1, 0},
		"reused for another number": {row("1", "open", "Ann", "2 B"), row("2", "open", "Ann", "2 B"), 1, 0},
		"with other figures":        {row("1", "open", "Ann", "2 B"), row("1", "open", "Ann", "3 kB"), 1, 1},
		"one of a row's icons":      {icons(1), icons(3), 1, 3},
		"one of two alike":          {ann + `<li>Ann <button n=3>Delete</button>`, `<li>Ann <button n=2>Delete</button>`, 1, 0},
		"another dialog's button":   {`<button n=1>OK</button>`, `<button n=2>OK</button>`, 1, 0},
		"renamed":                   {`<button n=1>Keep</button>`, `<button n=1>Erase</button>`, 1, 0},
		"the same, after a reload":  {ann, ann, 2, 0},
	} {
		refs := view.DecodeRefs(nil)
		view.Render(running(c.before), refs)
		after, got := page.FromSnapshot([]abi.Document{pagetest.Snapshot(c.document, c.after)}), 0
		if control, _ := view.DecodeRefs(refs.Encode("")).Resolve(after, "e1"); control != nil {
			got = control.Element().Node
		}
		if got != c.want {
			t.Errorf("%s: e1 leads to the element %d, want %d", name, got, c.want)
		}
	}
}

func TestAHugePageFitsTheHostsMemory(t *testing.T) {
	refs := view.DecodeRefs(nil)
	huge := running("<ul>" + repeat(50_000, "<li><a href=/%[1]d>A record with a name that is long enough to be cut, number %[1]d</a>"))
	seen := view.Render(huge, refs).Seen()
	kept := refs.Encode("[e49999] link")
	if size := len(kept) + len(seen.Lines); size > abi.MaxMemoryBytes-64<<10 {
		t.Errorf("it takes %d bytes", size)
	}
	if control, _ := view.DecodeRefs(kept).Resolve(huge, "e49999"); control == nil || control.Attr("href") != "/49999" {
		t.Error("a ref that was shown is lost")
	}
}

func TestWhichElementAStepMeans(t *testing.T) {
	p := running(`<a n=1 href=/s>Save draft</a><button n=2>Save</button><label>Title <input n=3></label><h2 n=4>Add a queue</h2>
		<button n=5>Close</button><dialog open><button n=6>Close</button></dialog><button n=7>Edit</button><button n=8>Edit</button>
		<a n=9 href=/ann><b onclick>Ann</b></a><b>Create page</b><a n=10 href=/new>Create page [e]</a>`)
	for step, want := range map[abi.Step][]int{
		{Name: "save"}:                   {2},
		{Role: "link", Name: "Save"}:     {1},
		{Action: "type", Name: "Title:"}: {3},
		{Name: "add a queue"}:            {4},
		{Role: "button", Name: "Close"}:  {6},
		{Name: "Ann"}:                    {9},
		{Name: "Create page"}:            {10},
		{Name: "Edit"}:                   {7, 8},
		{Role: "button", Name: "Title"}:  nil,
	} {
		var got []int
		best, _ := p.Match(step)
		for _, n := range best {
			got = append(got, n.Element().Node)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v means %v, want %v", step, got, want)
		}
	}
	if nearest := p.Nearest(abi.Step{Name: "Titel"}, 1); nearest[0].Element().Node != 3 {
		t.Errorf("the nearest is %s", view.Describe(nearest[0], nil))
	}
}

func TestSelectorsLast(t *testing.T) {
	for markup, want := range map[string]string{
		`<button n=1 id=save>`:                                `#save`,
		`<input n=1 id=kapo name=title>`:                      `input[name="title"]`,
		`<button n=1 id=":r4:" class="btn primary"><b>`:       `button.btn`,
		`<div id=menu><a href=#></a><a n=1 href=# id=x7></a>`: `#menu > a:nth-of-type(2)`,
		`<p><button n=1 id=qzxkrtvw>`:                         `body > p > button`,
	} {
		p := running(markup)
		if got := page.NewLocator(p).For(p.Node(abi.Element{Document: 1, Node: 1})); got != want {
			t.Errorf("%s gives %s, want %s", markup, got, want)
		}
	}
}

func TestAnyPageGivesABoundedView(t *testing.T) {
	pieces := strings.Split(`<table>,<tr onclick>,<td>,</table>,<li>,<div pointer>,</div>,<dialog floats>,<label>,<input>,<a href=/a>,`+
		`<select><option>,<pre>,<h2>,<p role=alert>,<iframe>,<p role=row>,words ,[e,1],`+strings.Repeat("长", 900), ",")
	testkit.Check(t, func(r *rapid.T) {
		draw := func() *page.Page {
			return running("<body>" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 120).Draw(r, "pieces"), ""))
		}
		refs, maxBytes := view.DecodeRefs(nil), rapid.IntRange(800, 20_000).Draw(r, "maxBytes")
		seen := view.Render(draw(), refs).Seen()
		v := view.Render(draw(), refs)
		found, _ := v.Read("words", 0, maxBytes) // an empty page has nothing to search
		for _, part := range []view.Part{v.Summary(maxBytes), v.Changes(seen, maxBytes), found} {
			if len(part.Text) > maxBytes || utf8.RuneCountInString(part.Text) > view.MaxChars || !utf8.ValidString(part.Text) {
				r.Fatalf("%d bytes:\n%s", len(part.Text), part.Text)
			}
		}
	})
}

func BenchmarkTenThousandRows(b *testing.B) {
	document := pagetest.Snapshot(1, "<table>"+repeat(10_000, "<tr><td>%[1]d<td><a href=/%[1]d>Record %[1]d</a><td>open<td><button>Edit</button>"))
	for b.Loop() {
		refs := view.DecodeRefs(nil)
		v := view.Render(page.FromSnapshot([]abi.Document{document}), refs)
		refs.Encode(v.Summary(anySize).Text)
		v.Seen()
	}
}
