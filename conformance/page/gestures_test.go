package page_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// withWidgets serves the packages of .ci/npm/widgets.
func (s *site) withWidgets(t *testing.T) *site {
	t.Helper()
	dir := filepath.Join(os.Getenv("AIRLOCK_DEV"), "widgets", "node_modules")
	if _, err := os.Stat(dir); err != nil {
		lab.Missing(t, "the widgets that .ci/setup installs")
	}
	s.Handle("/npm/", http.StripPrefix("/npm/", http.FileServer(http.Dir(dir))))
	return s
}

func named(action, name, value string, more ...object) object {
	return rig.With(object{"action": action, "name": name, "value": value}, more...)
}

func atFocus(action, value string) object { return object{"action": action, "value": value} }

func TestEditors(t *testing.T) {
	s := newSite(t, "editors.test").withWidgets(t)
	ready := object{"steps": []object{{"action": "wait", "name": "Ready", "ms": 30_000}}}
	holds := func(t *testing.T, want string, steps ...object) {
		t.Helper()
		s.do(t, append(steps, clickOn("Report"))...)
		got := s.Last(t, "GET /api/state").Query.Get("is")
		lab.Equal(t, "the editor's own text", strings.ReplaceAll(got, "\u00a0", " "), want)
	}

	for _, editor := range []string{"monaco", "codemirror5", "codemirror6", "quill", "tinymce", "plain"} {
		t.Run(editor, func(t *testing.T) {
			lab.Contains(t, s.open(t, "/editors.html?"+editor, ready).View, `textbox "Text" = "one\ntwo"`)
			text := "def f(a):\n    if a < 1:\n        return [\"é\"]\nend"
			if editor == "monaco" || strings.HasPrefix(editor, "codemirror") { // more than they draw
				text += strings.Repeat("\n\n\tpass", 150)
			}
			holds(t, text, named("type", "Text", text))
			holds(t, strings.Replace(text, "a < 1", "a > 2", 1)+"!",
				named("type", "Text", "a > 2", object{"old": "a < 1"}), atFocus("press", "Control+End"), atFocus("type", "!"))
			s.agent.Call(t, "web_page", s.on(named("type", "Text", "x", object{"old": "f"}))).
				Fails(t, "INVALID_ARGS", "more than once")
			holds(t, "", named("type", "Text", ""))
		})
	}

	t.Run("one that changes the text is an error", func(t *testing.T) {
		s.open(t, "/editors.html?stubborn", ready)
		s.agent.Call(t, "web_page", s.on(named("type", "Text", "quiet"))).Fails(t, "WEB_PROVIDER_ERROR", "exactly", "QUIET")
	})

	t.Run("a terminal", func(t *testing.T) {
		s.open(t, "/editors.html?terminal", ready)
		holds(t, "ls -A ~/é\r\x03", clickOn("$"), atFocus("type", "ls -A ~/é\n"), atFocus("press", "Control+c"))
	})
}

func TestGestures(t *testing.T) {
	s := newSite(t, "gestures.test").withWidgets(t)
	page := s.open(t, "/gestures.html")
	says := func(t *testing.T, want string, steps ...object) {
		t.Helper()
		lab.Contains(t, s.do(t, steps...).View, "Said: "+want+".")
	}
	fails := func(t *testing.T, words string, steps ...object) {
		t.Helper()
		s.agent.Call(t, "web_page", s.on(steps...)).Fails(t, "INVALID_ARGS", words)
	}
	drag := func(name, to string) object { return object{"action": "drag", "name": name, "to": to} }

	t.Run("a drag is native or by pointer events, and meets the gate", func(t *testing.T) {
		moved := s.do(t, drag("Paint", "Done"))
		lab.Contains(t, moved.View, "Said: Sand,Glue|Paint.")
		moved.wrote(t, write{"POST /api/board", "held", 0})
		says(t, "Glue,Sand|Paint", drag("Glue", "Sand"))
		says(t, "Rope,Map,Tent|", drag("Tent", "Map"))
		s.Saw(t, "POST /api/board", 0)
		s.approve(t, drag("Rope", "Left")).wrote(t, write{"POST /api/board", "sent", 200})
		lab.Equal(t, "the board", s.Last(t, "POST /api/board").Body, "Map,Tent|Rope")
	})

	t.Run("points, sliders and selections", func(t *testing.T) {
		says(t, "20/10", named("click", "Pad", "", object{"at": []int{20, 10}}))
		says(t, "budget 5000", named("type", "Budget", "5000"))
		says(t, "budget 0", named("type", "Budget", "0"))
		says(t, "budget 10000", named("drag", "Budget", "", object{"toAt": []int{200, 5}}))
		fails(t, "does not take", named("type", "Budget", "5050"))
		fails(t, "takes no text", named("type", "Volume", "5"))
		says(t, "selected these words", named("drag", "Select these", "these words"))
	})

	t.Run("keys", func(t *testing.T) {
		send := atFocus("press", "Control+Enter")
		says(t, "sent red teal blue", named("type", "Note", "teal", object{"old": "green"}), send)
		says(t, "sent A+b", named("press", "Note", "Control+a"), atFocus("type", "A+"), atFocus("press", "b"), send)
		says(t, "sent A", atFocus("press", "Home"), atFocus("press", "ArrowRight"), atFocus("press", "Shift+End"),
			atFocus("press", "Delete"), send)
		fails(t, "not a key", atFocus("press", "Hyper+x"))
		s.agent.Call(t, "web_page", s.on(named("type", "Code", "12345"))).Fails(t, "WEB_PROVIDER_ERROR", "exactly")
	})

	t.Run("no password is typed", func(t *testing.T) {
		for _, field := range []string{"PIN", "Inner"} {
			fails(t, "password", clickOn(field), atFocus("type", "guess"))
			fails(t, "password", atFocus("press", "g"))
			fails(t, "password", atFocus("press", "Control+z"))
			fails(t, "password", named("drag", "Note", "A"), drag("Note", field))
		}
		fails(t, "password", clickOn("Lure"), atFocus("type", "guess"))
		fails(t, "clipboard", named("press", "Note", "Control+v"))
		fails(t, "clipboard", named("press", "Note", "Shift+Insert"))
		lab.Lacks(t, s.do(t).View, "leaked")
	})

	t.Run("boxes, waiting, and a step that does nothing", func(t *testing.T) {
		says(t, "folder Tax", named("click", "Folder", "", object{"answer": "Tax"}))
		says(t, "folder New", clickOn("Folder"))
		says(t, "sure false", named("click", "Ask", "", object{"answer": "cancel"}))
		says(t, "all finished", clickOn("Slow"), named("wait", "Said: all finished", ""))
		fails(t, "has not shown", named("wait", "never", "", object{"ms": 100}))
		lab.Contains(t, s.do(t, clickOn("Idle"), clickOn("Pad")).Text, "Step 1 (click) changed nothing")
	})

	t.Run("an ARIA combobox", func(t *testing.T) {
		choose := object{"action": "choose", "selector": "span[role=combobox]"}
		says(t, "Lima", rig.With(choose, object{"value": "lima"}))
		fails(t, "does not offer", rig.With(choose, object{"value": "Rome"}))
		s.do(t, atFocus("press", "Escape"), clickOn("Idle"))
		fails(t, "not a CSS selector", object{"action": "click", "selector": "a:hover"})
	})

	t.Run("uploads", func(t *testing.T) {
		a, b := lab.WriteFile(t, "a.txt", "A"), lab.WriteFile(t, "b.txt", "B")
		upload := func(step object) string { return s.approve(t, step).View }
		upload(named("upload", "Photos", a))
		lab.Contains(t, upload(named("upload", "Photos", b)), "Said: a.txt+b.txt.")
		lab.Contains(t, upload(named("upload", "Drop files", a)), "Said: dropped a.txt.")
		lab.Contains(t, upload(object{"action": "upload", "selector": "#unseen", "value": b}), "Said: unseen b.txt.")
		lab.Contains(t, page.View, `] file "import"`)
	})

	t.Run("nothing is invisible", func(t *testing.T) {
		lab.NewSite(t, "other-sights.test", lab.Page("text/html", "<p>Elsewhere"))
		page := s.open(t, "/sights.html")
		lab.Contains(t, page.View, `] button "Alerts (1)"`, `] button "Share"`, `"Revenue 42"`, `] shape "May: 7"`,
			"] circle (red 20×20 at 30,20)", "] canvas (80×40)", "| June | 19", `] img "A harbour"`, "apiOrigins")
		lab.Contains(t, s.do(t, page.step(t, "check", `checkbox "Private" (unchecked)`)).View, `"Private" (checked)`)
		lab.Contains(t, s.do(t, page.step(t, "click", `clickable "Size 47"`), clickOn("Create page")).URL, "#made")
		s.Saw(t, "GET /api/size/47", 1)
		s.do(t, object{"action": "hover", "selector": "[onclick*=icon]"}, page.step(t, "click", `clickable "trash"`)).
			wrote(t, write{"GET /api/icon", "held", 0})
	})

	t.Run("a page that has more to come says so", func(t *testing.T) {
		rows := "<!doctype html><ul>" + strings.Repeat("<li><a href=/r>Record</a>", 90) + "</ul>"
		s.Handle("/feed", lab.Page("text/html", rows))
		s.Handle("/marked", lab.Page("text/html", rows+"<div id=sentinel></div><p aria-busy=true>Wait"))
		lab.Contains(t, s.open(t, "/feed", object{"find": "Later"}).View, "More may load")
		lab.Contains(t, s.open(t, "/marked").Text, "More may load", "still at work")
	})
}
