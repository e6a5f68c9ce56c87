package recon_test

import (
	"fmt"
	"html"
	"math/rand/v2"
	"mime"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// formMaker writes random forms in one charset.
type formMaker struct {
	*rand.Rand
	// words are those that the charset has.
	words []string
}

func (m formMaker) one(of ...string) string { return of[m.IntN(len(of))] }

func (m formMaker) text() string {
	var text string
	for range m.IntN(4) {
		text += m.one(append([]string{" ", "a&b=c", `"q"`, "<b>", "+", "%41", "\n", "\r\n", "\t", "007", "null"}, m.words...)...)
	}
	return html.EscapeString(text) + m.one("", "", "", "&#x1F600;", "&#13;", "&nbsp;")
}

func (m formMaker) options() (options string) {
	for i := range 1 + m.IntN(4) {
		options += fmt.Sprintf("<option %s %s> %d %s", m.one("", fmt.Sprintf(`value="%d%s"`, i, m.text())), m.one("", "", "selected", "disabled"), i, m.text())
	}
	return options
}

func (m formMaker) field() string {
	name := ` name="` + m.one("a", "b", "c[]", "d[e]", "action", "submit", "secret", "with space", m.words[0]) + `" ` + m.one("", "", "", "", "disabled", "readonly")
	value, checked := ` value="`+m.text()+`" `, m.one("", " checked")
	switch m.IntN(12) {
	case 0:
		return "<input type=hidden" + name + " value=0><input type=checkbox" + name + " value=1" + checked + ">"
	case 1:
		return "<input type=checkbox" + name + m.one("", value) + checked + ">"
	case 2:
		return "<input type=radio" + name + value + checked + "><input type=radio" + name + " value=other" + m.one("", " checked") + ">"
	case 3, 4:
		return "<select" + name + m.one("", " multiple", " size=3") + ">" + m.options() + "<optgroup " + m.one("", "disabled") + ">" + m.options() + "</select>"
	case 5, 6:
		return "<textarea" + name + ">" + m.one("", "\n", "\n\n") + m.text() + "\n" + m.text() + "</textarea>"
	case 7:
		return "<fieldset " + m.one("", "disabled") + "><legend><input" + name + value + "></legend>" + m.field() + "</fieldset>"
	case 8:
		return m.one("<input type=file"+name+">", "<input type=hidden name=_charset_>", "<input type=reset"+name+">", "<input"+value+">",
			"<input"+name+value+"dirname=direction>", "<noscript><input name=scriptless></noscript>", "<input form=other"+name+value+">")
	case 9:
		return "<input type=" + m.one("number", "date", "color", "range", "email", "url") + name + " value=" + m.one("1.50", "2030-12-31", "#AABBCC", "x") + ">"
	}
	return "<input type=" + m.one("text", "hidden", "password", "search") + name + value + ">"
}

// page has a form that submits itself, by its first button, when it is in a frame.
func (m formMaker) page(action string) string {
	page := fmt.Sprintf(`<form id=f method=post novalidate action=%s enctype=%s %s>`, action,
		m.one("application/x-www-form-urlencoded", "application/x-www-form-urlencoded", "multipart/form-data", "text/plain"),
		m.one("", "", "", "accept-charset=utf-8", "accept-charset=iso-8859-2"))
	for range 2 + m.IntN(8) {
		page += m.field()
	}
	page += m.one("<button id=first>Save</button>", `<input id=first type=submit name=go value="`+m.words[0]+`">`, "<button id=first name=go value=1>Save</button>")
	page += m.one("", "<input type=submit name=again value=Again>", "<button name=go value=2>Next</button>") + "</form>" + m.one("", "<input form=f name=outside value=1>")
	return page + `<script>if (top != self) document.getElementById("first").click()</script>`
}

func TestAnUnchangedFormIsSentAsChromiumSendsIt(t *testing.T) {
	const forms, perPage = 30, 10
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "random-forms.test")
	charsets := [][]string{{"utf-8", "张伟", "é"}, {"gbk", "张伟", "€"}, {"shift_jis", "表ソ", "ｱ"}, {"windows-1252", "é", "€"}, {"big5", "許功", "蓋"}}
	names, pages := make([]string, forms), make([]string, forms)
	for i := range forms {
		label, words := charsets[i%len(charsets)][0], charsets[i%len(charsets)][1:]
		names[i] = string([]rune{'a' + rune(i/26), 'a' + rune(i%26)})
		pages[i] = formMaker{rand.New(rand.NewPCG(13, uint64(i))), words}.page("/save-" + names[i])
		contentType, start := "text/html; charset="+label, "<!doctype html>"
		if i%2 == 0 {
			contentType, start = "text/html", start+"<meta charset="+label+">"
		}
		encoding, _ := charset.Lookup(label)
		encoded, err := encoding.NewEncoder().String(start + pages[i])
		lab.Check(t, err)
		a.Handle("/edit-"+names[i], lab.Page(contentType, encoded))
		a.HandleFunc("/save-"+names[i], func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })

	}

	sent := func(request rig.Request) string {
		mediaType, parameters, err := mime.ParseMediaType(request.Header.Get("Content-Type"))
		lab.Check(t, err)
		return mediaType + "\n" + strings.ReplaceAll(request.Body, "--"+parameters["boundary"], "--")
	}
	for i, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Logf("%q", pages[i])
			route := "POST /save-" + name
			if i%perPage == 0 {
				frames := "<iframe src=/edit-" + strings.Join(names[i:i+perPage], "></iframe><iframe src=/edit-") + "></iframe>"
				agent.Call(t, "web_page", object{"url": a.show("/frames-"+name, frames)}).OK(t)
			}
			own := a.Last(t, route)
			before := len(a.To(route))
			result, question := agent.Approve(t, "web_replay", rig.Target(a.origin, route, object{"add": true, "form": "/edit-" + name}, allowWrite))
			result.OK(t)
			a.Saw(t, route, before+1)
			lab.Lacks(t, question, "CHANGES")
			if got := sent(a.Last(t, route)); got != sent(own) {
				t.Errorf("Chromium sent %q\n  replay sent %q", sent(own), got)
			}
		})
	}
}
