package page_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestViews(t *testing.T) {
	s := newSite(t, "views.test")

	t.Run("a page with nothing but text, and an app that throws as it starts", func(t *testing.T) {
		s.Handle("/expired", lab.Page("text/html", "<p>Your licence has expired."))
		s.Handle("/broken", lab.Page("text/html",
			`<div id=app></div><script>throw new Error("no config for tenant")</script>`))
		lab.Equal(t, "the view", s.open(t, "/expired").View, "Your licence has expired.")
		lab.Contains(t, s.open(t, "/broken").Text, "no config for tenant", "shows nothing")
		lab.Contains(t, s.agent.Recon(t, s.origin+"/expired").Text, "Your licence has expired.")
		lab.Contains(t, s.agent.Recon(t, s.origin+"/broken").Text, "no config for tenant")
	})

	t.Run("a list that is empty because its request failed", func(t *testing.T) {
		s.Handle("/orders", lab.Page("text/html",
			`<p>No orders.<script>fetch("/api/orders"); fetch("/api/me")</script>`))
		s.HandleFunc("/api/orders", func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "the database is down", http.StatusServiceUnavailable)
		})
		lab.Contains(t, s.open(t, "/orders").Text, "Reads that failed: GET /api/orders (503 the database is down)\n")
	})

	t.Run("rows are folded, and find and offset reach them", func(t *testing.T) {
		page := s.open(t, "/rows.html")
		lab.Contains(t, page.View, "invoice 1\"", "more like these", "] textbox", `button "Save" (disabled)`)
		lab.Lacks(t, page.View, "invoice 77\"")
		all := page.View
		for page.Truncated {
			page = decode(t, s.agent.Call(t, "web_page", rig.With(s.on(), object{"offset": page.NextOffset})))
			body, _, _ := strings.Cut(page.View, "\n(Characters")
			all += body
		}
		lab.Contains(t, all, "invoice 11\"", "invoice 77\"", "invoice 100\"")

		found := decode(t, s.agent.Call(t, "web_page", rig.With(s.on(), object{"find": "invoice 77"})))
		lab.Contains(t, found.View, "| Title")
		lab.Lacks(t, found.View, "invoice 78")
		s.agent.Call(t, "web_page", s.on(object{"action": "click", "role": "link", "name": "invoice"})).
			Fails(t, "INVALID_ARGS", "100 elements match", `] link "Quarterly invoice 1"`)
		s.do(t, found.step(t, "click", `link "Quarterly invoice 77"`))
		s.Saw(t, "GET /invoices/77", 1)
	})

	t.Run("rows that a panel has scrolled away are still shown", func(t *testing.T) {
		s.Handle("/panel", lab.Page("text/html", `<div style="height: 200px; overflow: auto"><p>First
			<p style="position: absolute; left: -999em"><b>Aside</b><p style="margin-top: 2000px"><button>Last</button></div>
			<div style="position: fixed; left: -300px; width: 300px; overflow: auto"><p>A closed drawer</div>`))
		s.open(t, "/panel", object{"steps": []object{clickOn("Last")}})
		page := s.do(t)
		lab.Equal(t, "the view", page.View, "First\n["+page.ref(t, "button")+`] button "Last"`)
	})

	t.Run("a list that draws only the rows on screen says so", func(t *testing.T) {
		const warning = "draw only some rows"
		page := s.open(t, "/long.html")
		lab.Contains(t, page.View, "Record 1\n", warning)
		lab.Contains(t, s.agent.Call(t, "web_page", rig.With(s.on(), object{"find": "Record 900"})).Text,
			"No line has", warning)
		s.agent.Call(t, "web_page", s.on(clickOn("Record 900"))).Fails(t, "INVALID_ARGS", warning)
		lab.Contains(t, s.do(t, object{"action": "scroll", "name": "Record 1", "value": "bottom"}).View, "Record 1000",
			warning)
		lab.Lacks(t, s.open(t, "/long.html?all").View, warning)

		rows := "<ul>" + strings.Repeat("<li><a href=/r>Record</a> open", 12) + "</ul>"
		count := 0
		for page, isPartial := range map[string]bool{
			`<div style="height: 9000px">` + rows + `</div><p>Footer`:                                                       true,
			`<style>html { overflow-y: scroll }</style><div style="padding-top: 9000px">` + rows:                            true,
			`<div style="height: 300px; overflow: auto">` + rows + `<p style="margin-top: 9000px">Footer`:                   true,
			`<div style="display: flex"><nav>` + rows + `</nav><p style="width: 5em">` + strings.Repeat("word ", 900):       false,
			`<body style="height: 100vh; overflow-y: scroll">` + rows + `<h2 style="position: absolute; top: -9999px">Menu`: false,
			`<body style="height: 100vh; overflow-y: scroll">` + strings.Repeat(rows, 20):                                   false,
			rows + `<canvas height=9000></canvas><p style="position: absolute; top: -9999px">Skip`:                          false,
			rows + `<div style="height: 9px; overflow: hidden"><p style="margin-top: 9000px">Clipped`:                       false,
		} {
			count++
			path := "/tall-" + strconv.Itoa(count)
			s.Handle(path, lab.Page("text/html", "<!doctype html>"+page))
			lab.Equal(t, "whether it warns of "+page[:60], strings.Contains(s.open(t, path).View, warning), isPartial)
		}
	})

	t.Run("recon lists what is past the rows, by selectors that work at the next load", func(t *testing.T) {
		pass := s.agent.Recon(t, s.origin+"/rows.html")
		lab.Contains(t, pass.Text, `input[name="remark"]`, `button "Save"`, "(disabled)")
		again := s.agent.Recon(t, s.origin+"/rows.html", object{"interact": []object{
			{"action": "type", "selector": `input[name="remark"]`, "value": "paid"},
		}})
		lab.Equal(t, "the remark", s.Last(t, "GET /api/remark").Query.Get("text"), "paid")
		lab.Contains(t, again.Text, "GET /api/remark")
		lab.Lacks(t, again.Text, `input[name="remark"] (`, "GET /invoices/{id}", `button "Save"`)
	})

	t.Run("all that a person could click is listed, and nothing that they cannot see", func(t *testing.T) {
		page := s.open(t, "/controls.html")
		lab.Lacks(t, page.View, "folded away", "transparent", "off the screen", "s3cret-word")
		lab.Contains(t, page.View, `textbox "PIN" (password)`, `combobox "State" = "Open" (or "Closed")`)
		for words, route := range map[string]string{
			"row | Ann": "row", `heading "Details"`: "heading", `clickable "Archive"`: "pointer",
			`button "In the shadow"`: "shadow",
		} {
			s.do(t, page.step(t, "click", words))
			s.Saw(t, "GET /api/"+route, 1)
		}
		var names []string
		for _, control := range s.agent.Recon(t, s.origin+"/controls.html").Controls {
			names = append(names, control.Name)
			if control.Name == "In the shadow" {
				s.agent.Recon(t, s.origin+"/controls.html", object{"interact": control.Selector})
			}
		}
		lab.Contains(t, strings.Join(names, ";"), "Ann", "Details", "Archive")
		s.Saw(t, "GET /api/shadow", 2)
	})
}
