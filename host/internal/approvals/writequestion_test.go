package approvals

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/hostfuncs/browser"
	"airlock/shared/effect"
)

const site = "https://desk.example"

func fields(pairs ...string) (list []browser.Field) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, browser.Field{Name: pairs[i], Value: pairs[i+1]})
	}
	return list
}

func TestWhatAQuestionSays(t *testing.T) {
	for want, w := range map[string]browser.Write{
		`text in it: Delete row 7;`:    {Method: effect.MethodSocket, Binary: true, Bytes: []byte("\x0a\x0cDelete row 7\x10\xff")},
		`On the page "a\n1. \"GET\"";`: {Method: "POST", Context: browser.Context{Page: "a\n1. \"GET\""}},
		`(listed as "Kettle")`:         {Method: "DELETE", Listed: "Kettle"},
		`may empty: note;`:             {Method: "PUT", Before: fields("a", "1", "note", "x"), Fields: fields("a", "2")},
		`CHANGES tags.1: y → "";`:      {Method: "PATCH", Before: fields("tags.0", "x", "tags.1", "y"), Fields: fields("tags.0", "x")},
		`ADDS role: admin;`:            {Method: "PUT", Before: fields("a", "1"), Fields: fields("a", "1", "role", "admin")},
		`[x, y] → [x] [y];`:            {Method: "POST", Before: fields("c", "x, y"), Fields: fields("c", "x", "c", "y")},
	} {
		w.URL = site + "/a"
		if got := Writes(site, nil, []browser.Write{w}).text; !strings.Contains(got, want) {
			t.Errorf("%s is missing from:\n%s", want, got)
		}
	}
}

func TestTheGuestsValuesAreNeverCutToFit(t *testing.T) {
	long := strings.Repeat("x", maxQuestionChars)
	w := browser.Write{Method: "POST", URL: site, Fields: fields("text", long)}
	if !strings.Contains(Writes(site, nil, []browser.Write{w}).text, long) {
		t.Error("the value was cut")
	}
}

func TestTwoThousandChangesFitAQuestion(t *testing.T) {
	var writes []browser.Write
	for id := range 2000 {
		name := fmt.Sprint("A fault of printer no. ", id)
		writes = append(writes, browser.Write{
			Method: "PUT", URL: fmt.Sprint(site, "/tickets/", id), Context: browser.Context{Heading: name},
			Before: fields("title", name, "state", fmt.Sprint(id%3)), Fields: fields("title", name, "state", "closed"),
		})
	}
	q := Writes(site, nil, writes)
	got := q.text
	if utf8.RuneCountInString(got) > maxQuestionChars+q.moreChars || !strings.Contains(got, "closed;") ||
		!strings.Contains(got, " 1999") {
		t.Errorf("%d bytes: %.500s", len(got), got)
	}
}
