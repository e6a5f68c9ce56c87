package site_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const editEndpoint = `{"id":"POST /issues/{id} patch","source":"form","body":{"kind":"multipart"}`

func editForm(id int) abi.Form {
	return abi.Form{ID: id, Method: "POST", Action: fmt.Sprint(origin, "/issues/", id), Enctype: "multipart/form-data", Controls: []abi.Control{
		{Name: "_method", Type: "hidden", Value: "patch"},
		{Name: "issue[title]", Type: "text", Label: "Title *", Value: "Old"},
		{Name: "private", Type: "hidden", Value: "0"},
		{Name: "private", Type: "checkbox", Label: "Private", Value: "1", Checked: true},
		{Name: "state", Type: "select", Options: []abi.Option{{Value: "1", Label: "Open", Selected: true}, {Value: "2", Label: "已关闭"}}},
		{Name: "tags[]", Type: "checkbox", Value: "a", Label: "Red", Checked: true},
		{Name: "tags[]", Type: "checkbox", Value: "b", Label: "Blue"},
		{Name: "lock_version", Type: "hidden", Value: "4"},
		{Name: "author", Type: "text", Value: "ann", Locked: true},
		{Name: "doc", Type: "file", Label: "Attachment"},
		{Name: "delete", Type: "submit", Value: "Delete"},
		{Name: "commit", Type: "submit", Value: "Save"},
	}}
}

// tracker has the edit form of issue 7, beside a form that deletes it, and accepts whatever is sent.
func tracker(t *testing.T, endpoints ...string) *world {
	w := withPlaybook(t, endpoints...)
	remove := abi.Form{ID: 99, Method: "POST", Action: origin + "/issues/7", Controls: []abi.Control{{Name: "_method", Type: "hidden", Value: "delete"}}}
	w.liveForms["/issues/7/edit"] = []abi.Form{remove, editForm(7)}
	w.serve = func(r abi.Request) abi.Answer {
		answer := pageAt(r, "<p>A page")
		answer.Redirected = r.Method == "POST"
		return answer
	}
	return w
}

func edit(more string) string {
	return `{"endpoint":"POST /issues/{id} patch","params":{"id":7},"allowWrite":true,` + more + "}"
}

func TestOnlyTheGivenFieldsOfTheRecordsOwnFormChange(t *testing.T) {
	w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"],"params":[{"name":"lock_version","in":"form","default":"1"}]}`)
	for more, want := range map[string]string{
		`"body":{"issue[title]":"New"}`:                    "{7 [{2 [New] false <nil>}] 12}",
		`"body":{"issue":{"title":"New"},"private":true}`:  "{7 [{2 [New] false <nil>}] 12}",
		`"body":{"title":"New","author":"ann"}`:            "{7 [{2 [New] false <nil>}] 12}",
		`"body":{"Private":"0","state":"已关闭"}`:             "{7 [{4 [] false <nil>} {5 [2] false <nil>}] 12}",
		`"body":{"tags":["Blue"]}`:                         "{7 [{6 [] false <nil>} {7 [] true <nil>}] 12}",
		`"body":{"Blue":true,"Title":null,"Delete":false}`: "{7 [{7 [] true <nil>} {2 [] false <nil>}] 12}",
		`"body":{"delete":"Delete"}`:                       "{7 [] 11}",
		`"files":{"Attachment":"/a.txt"}`:                  "{7 [] 12}",
	} {
		w.replayed(edit(more))
		if got := fmt.Sprint(*w.last().Form); got != want {
			t.Errorf("%s submits %s, want %s", more, got, want)
		}
	}
	if pages := slices.Compact(w.read); !slices.Equal(pages, []string{"/issues/7/edit"}) {
		t.Errorf("read %q", pages)
	}
	w.replayed(`{"endpoint":"POST /issues/{id} patch","form":"/issues/7/edit","files":{"doc":"/a.txt"},"allowWrite":true}`)
	mustHave(t, fmt.Sprint(w.last().URL, w.last().Files), "/issues/7", "doc:/a.txt")
}

func TestAFormThatCannotBeFilledIsNotSent(t *testing.T) {
	w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"]}`)
	for more, want := range map[string]string{
		`"body":{"titel":"x"}`:       "issue[title] (Title *), private (Private), state",
		`"body":{"state":"Done"}`:    "1 (Open), 2 (已关闭)",
		`"body":{"private":"maybe"}`: "0 options",
		`"body":{"author":"bo"}`:     "cannot be changed",
		`"body":{"lock_version":1}`:  "another record's",
		`"body":{"doc":"/a.txt"}`:    "Give it in files",
		`"files":{"state":"/a.txt"}`: "no file field",
	} {
		w.fails(site.Replay, edit(more), fault.InvalidArgs, want)
	}
	w.fails(site.Replay, strings.Replace(edit(`"body":{}`), "7", "8", 1), fault.ProviderError, "/issues/8/edit has no such form", "Nothing was sent")
	w.fails(site.Replay, strings.Replace(edit(`"form":"/issues/7/edit"`), "7", "8", 1), fault.ProviderError, "no such form")
	if len(w.questions)+len(w.sent) > 0 {
		t.Errorf("asked %v and sent %v", w.questions, w.sent)
	}
}

func TestAHiddenIDPicksAmongTheFormsOfOnePage(t *testing.T) {
	w := tracker(t, `{"id":"POST /save","source":"form","formPages":["/list"],"body":{"kind":"form"}}`)
	for id := 1; id <= 2; id++ {
		w.liveForms["/list"] = append(w.liveForms["/list"], abi.Form{ID: id, Method: "POST", Action: origin + "/save",
			Controls: []abi.Control{{Name: "id", Type: "hidden", Value: fmt.Sprint(id)}, {Name: "a", Type: "text"}}})
	}
	const save = `{"endpoint":"POST /save","allowWrite":true,"body":`
	w.replayed(save + `{"id":2,"a":"x"}}`)
	mustHave(t, fmt.Sprint(*w.last().Form), "{2 [{2 [x] false <nil>}] 0}")
	w.fails(site.Replay, save+`{"a":"x"}}`, fault.InvalidArgs, "several forms")
	w.fails(site.Replay, save+`{"id":3,"a":"x"},"form":"/list"}`, fault.InvalidArgs, "another record's")
}

func TestAPlaybookOfTheReleaseFindsItsFormsPage(t *testing.T) {
	w := tracker(t, editEndpoint+"}")
	w.fails(site.Replay, edit(`"body":{}`), fault.InvalidArgs, "not known", "web_recon")
	w.site.Tokens = []abi.Token{{Origin: origin, In: abi.InForm, Name: "csrf", Path: "/issues/3", Source: abi.TokenSource{Page: origin + "/issues/3/edit"}}}
	w.replayed(edit(`"body":{"title":"New"}`))

	visited := tracker(t, editEndpoint+"}", `{"id":"GET /","source":"page"}`, `{"id":"GET /issues/{id}/edit","source":"page"}`, `{"id":"GET /issues/{id}","source":"link"}`)
	visited.replayed(edit(`"body":{"title":"New"}`))
	if read := slices.Compact(slices.Concat(w.read, visited.read)); !slices.Equal(read, []string{"/issues/7/edit"}) {
		t.Errorf("read %q", read)
	}
}

func TestARejectedFormIsAFailureWithThePagesMessage(t *testing.T) {
	const banner, fields = `<p class=alert-danger>Your licence ends soon</p>`, `<input name="issue[title]"><input name=private><select name=state></select>`
	for _, c := range []struct {
		status     int
		redirected bool
		page, want string
	}{
		{200, false, `<div id=errorExplanation><ul><li>Title is too long</ul></div>` + fields, "Title is too long"},
		{200, false, `<p>记录已被他人修改</p>` + fields, "记录已被他人修改"},
		{200, false, `<font color=red>Conflict</font>`, "Conflict"},
		{200, false, fields, "no clear sign"},
		{200, true, `<div class="flash error">Locked</div>`, "Locked"},
		{422, false, `<p>No good`, "No good"},
		{200, false, `<p class=success>Fertig</p>` + fields, ""},
		{200, false, `<p>Your changes were saved</p>` + fields, ""},
		{200, true, `<span class=text-danger>Overdue</span>`, ""},
		{404, true, `<p>Gone`, ""},
	} {
		w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"]}`)
		w.serve = func(r abi.Request) abi.Answer {
			if r.Method == "GET" {
				return pageAt(r, banner+fields)
			}
			answer := pageAt(r, banner+c.page)
			answer.Status, answer.Redirected = c.status, c.redirected
			return answer
		}
		if c.want == "" {
			w.replayed(edit(`"body":{"title":"New"}`))
			continue
		}
		w.fails(site.Replay, edit(`"body":{"title":"New"}`), fault.ProviderError, c.want)
		w.fails(site.Flow, `{"allowWrite":true,"steps":[{"endpoint":"POST /issues/{id} patch","params":{"id":7},"body":{"title":"New"}}]}`,
			fault.ProviderError, c.want, "Done (0)")
	}
}

func TestAFormThatComesBackSilentlyIsReadAgain(t *testing.T) {
	w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"]}`)
	w.serve = func(r abi.Request) abi.Answer {
		if r.Method == "POST" {
			w.liveForms["/issues/7/edit"][1].Controls[1].Value = "New"
		}
		return pageAt(r, `<input name="issue[title]"><input name=private><input name=state>`)
	}
	w.replayed(edit(`"body":{"title":"New"}`)).want(t, "status", "200")
}

func TestAnEditNeverPressesDeleteUnasked(t *testing.T) {
	w := tracker(t, editEndpoint+`,"formPages":["/issues/{id}/edit"]}`)
	form := editForm(7)
	form.Controls = form.Controls[:len(form.Controls)-1] // a script works its Save button
	w.liveForms["/issues/7/edit"] = []abi.Form{form}
	w.fails(site.Replay, edit(`"body":{"title":"New"}`), fault.InvalidArgs, "no button", "web_page")
	if len(w.questions)+len(w.sent) > 0 {
		t.Errorf("asked %v and sent %v", w.questions, w.sent)
	}
	w.replayed(edit(`"body":{"title":"New","delete":true}`))
}
