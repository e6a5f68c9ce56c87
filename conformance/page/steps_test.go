package page_test

import (
	"os"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestSteps(t *testing.T) {
	s := newSite(t, "steps.test")

	t.Run("the answer is what changed", func(t *testing.T) {
		page := s.open(t, "/controls.html")
		for _, c := range []struct{ action, effect string }{
			{"hover", "A hint"}, {"dblclick", "Opened twice"}, {"rightclick", `"Rename"`},
		} {
			changed := s.do(t, page.step(t, c.action, "row | Ann"))
			lab.Contains(t, changed.View, c.effect)
			lab.Lacks(t, changed.View, "Details")
		}
		lab.Contains(t, s.do(t, page.step(t, "check", `checkbox "Urgent"`)).View, `"Urgent" (checked)`)
		lab.Contains(t, s.do(t, page.step(t, "check", `checkbox "Urgent"`)).View, "Nothing")
		lab.Contains(t, s.do(t, page.step(t, "uncheck", `checkbox "Urgent"`)).View, `"Urgent" (unchecked)`)
		lab.Contains(t, s.do(t, page.step(t, "choose", `combobox "State"`, "Closed")).View, `= "Closed"`)
		lab.Contains(t, s.do(t, object{"action": "scroll", "value": "bottom"}).View, "The end")
		lab.Contains(t, s.do(t).View, "Details", "The end")

		s.agent.Call(t, "web_page", s.on(page.step(t, "type", `textbox "PIN"`, "1234"))).
			Fails(t, "INVALID_ARGS", "password")
		s.agent.Call(t, "web_page", s.on(clickOn("Arhcive"))).
			Fails(t, "INVALID_ARGS", "["+page.ref(t, `clickable "Archive"`)+"]")

		lab.Contains(t, s.do(t, clickOn("Invoices")).View, "Quarterly invoice 1")
		s.agent.Call(t, "web_page", s.on(page.step(t, "click", `heading "Details"`))).Fails(t, "INVALID_ARGS", "stale")
		s.agent.Call(t, "web_page", s.on(clickOn("Save"))).Fails(t, "INVALID_ARGS", "disabled")
		lab.Contains(t, s.do(t, object{"action": "back"}).View, "Details")
		s.agent.Call(t, "web_page", s.on(object{"action": "back"})).Fails(t, "INVALID_ARGS", "no earlier page")
		s.Saw(t, "GET /api/heading", 0)
	})

	t.Run("a ref does not follow its element to another record", func(t *testing.T) {
		page := s.open(t, "/notes.html")
		s.agent.Call(t, "web_page", s.on(clickOn("Next"), page.step(t, "click", `button "Show"`))).
			Fails(t, "INVALID_ARGS", "stale", "Steps taken before that: 1", "Bob")
		s.Saw(t, "GET /api/people/Bob", 0)
	})

	t.Run("a click saves a download", func(t *testing.T) {
		s.Handle("/export.csv", lab.Page("text/csv", "a,b\n"))
		s.open(t, "/notes.html")
		page := s.do(t, clickOn("Export"))
		if len(page.Downloads) != 1 {
			t.Fatal(page.Text)
		}
		content, err := os.ReadFile(page.Downloads[0].Path)
		lab.Check(t, err)
		lab.Equal(t, "the file", string(content), "a,b\n")
		lab.Contains(t, page.Text, page.Downloads[0].Path)
	})

	t.Run("one command takes the URL and all its steps", func(t *testing.T) {
		s.agent.Call(t, "web_browser_close", nil).OK(t)
		steps := rig.JSON(t, []object{{"action": "check", "name": "Urgent"}})
		lab.Contains(t, s.agent.Home.Run(t, "page", s.origin+"/controls.html", "--steps", steps).Want(t, 0).Stdout,
			"Details", `"Urgent" (checked)`)
	})
}

func TestFormsInFramesAndPopups(t *testing.T) {
	s := newSite(t, "frames.test")
	for _, kind := range []string{"frame", "frameset", "popup"} {
		s.Handle("/forms/"+kind+"/7", lab.Page("text/html", `<form method=post action=/save/`+kind+`/7>
			<label>Title <input name=title></label>
			<label>State <select name=state><option value=1>Open<option value=2>Closed</select></label>
			<button>Store</button></form>`))
		s.Handle("/save/"+kind+"/7", lab.Page("text/html", "<p>Stored."))
	}
	s.Handle("/frame", lab.Page("text/html", `<h1>Outer</h1><iframe src=/forms/frame/7></iframe>`))
	s.Handle("/frameset", lab.Page("text/html",
		`<frameset cols="20%,*"><frame src=/rows.html><frame src=/forms/frameset/7></frameset>`))
	s.Handle("/popup", lab.Page("text/html", `<button onclick="window.open('/forms/popup/7')">Edit</button>`))

	for _, kind := range []string{"frame", "frameset", "popup"} {
		t.Run(kind, func(t *testing.T) {
			page, endpoint := s.open(t, "/"+kind), "POST /save/"+kind+"/{id}"
			if kind == "popup" {
				page = s.do(t, clickOn("Edit"))
			}
			lab.Contains(t, rig.JSON(t, page.NewEndpoints), endpoint)
			saved := s.approve(t, page.step(t, "type", `textbox "Title"`, "Trip"),
				page.step(t, "click", `button "Store"`))
			saved.wrote(t, write{endpoint, "sent", 200})
			lab.Contains(t, saved.View, "Stored.")
			s.Saw(t, "POST /save/"+kind+"/7", 1)
			lab.Contains(t, s.agent.Describe(t, s.origin, endpoint), "/forms/"+kind+"/{id}", `"2":"Closed"`,
				`"label":"Title"`)
		})
	}
}
