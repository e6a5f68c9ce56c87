package site_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func pageAt(r abi.Request, body string) abi.Answer {
	answer := htmlAnswer(body)
	answer.URL = r.URL
	return answer
}

// serveTickets has 100 tickets on two pages.
func serveTickets(r abi.Request) abi.Answer {
	if _, id, isDetail := strings.Cut(r.URL, "/t/"); isDetail {
		return pageAt(r, `<dl><dt>Due date<dd>day `+id+`</dl>`)
	}
	page := max(param(r, "p"), 1)
	body := `<table><tr><th>No.<th>Sum`
	for id := page*50 - 49; id <= page*50; id++ {
		body += fmt.Sprintf(`<tr><td><a href="/t/%d">%[1]d</a><td>$%d,000.50 %s`, id, id, strings.Repeat("&nbsp;", 200))
	}
	return pageAt(r, body+"</table>"+[]string{`<b>1</b> <a href="?p=2">2</a>`, `<a href="?p=1">1</a> <b>2</b>`}[page-1])
}

const listTickets = `{"as":"l","url":"/list","extract":"rows","paginate":true`

func TestAnHTMLListIsReadAsRowsWithEachDetail(t *testing.T) {
	w := withPlaybook(t)
	w.serve = serveTickets
	all := w.flow(`{"steps":[` + listTickets + `},{"forEach":"l","url":"{{item.link}}","extract":"fields","fields":["item.No.","Due date"]}]}`)
	all.want(t, "count", "100")
	all.want(t, "truncated", "false")
	for i, item := range all.Get("items").Items {
		if got, want := item.Get("Due date").Scalar(), fmt.Sprint("day ", i+1); got != want {
			t.Fatalf("item %d has %q", i, got)
		}
	}
	if len(w.batches) == 0 {
		t.Error("the details were read one by one")
	}
	w.flow(`{"steps":[`+listTickets+`,"where":{"Sum":{"lt":11000}},"sort":"-Sum","limit":2,"fields":["No."]}]}`).want(t, "items", `[{"No.":"10"},{"No.":"9"}]`)
	w.fails(site.Flow, `{"steps":[`+listTickets+`,"sort":"sum"}]}`, fault.InvalidArgs, "No., Sum")
	w.fails(site.Flow, `{"steps":[{"url":"/t/1","extract":{"fields":{"due":{"css":"dd"}}}}]}`, fault.InvalidArgs, `field "due"`)
	if warnings := w.flow(`{"steps":[{"url":"/t/1","extract":"fields"}]}`).String(); !strings.Contains(warnings, "only the values that have a label") {
		t.Errorf("nothing says that other text is left out: %s", warnings)
	}
	w.flow(`{"args":{"ids":[3,1]},"steps":[{"forEach":"args.ids","url":"/t/{{item}}","extract":{"fields":{"due":"dd"}}}]}`).want(t, "items[].due", `["day 3","day 1"]`)
}

func TestNothingIsCutWithoutTheWayToTheRest(t *testing.T) {
	w := withPlaybook(t)
	w.serve = serveTickets
	first := w.flow(`{"steps":[{"url":"/list","extract":"rows"}]}`)
	first.want(t, "truncated", "true")
	mustHave(t, first.text, `"paginate": true`)
	w.maxResult = 2000
	var numbers []string
	for offset := "0"; offset != ""; {
		got := w.flow(`{"offset":` + offset + `,"steps":[` + listTickets + `}]}`)
		for _, item := range got.Get("items").Items {
			numbers = append(numbers, item.Get("No.").Text)
		}
		if offset = got.Get("nextOffset").Scalar(); len(got.text) > w.maxResult || (offset != "") != (got.Get("truncated").Text == "true") {
			t.Fatalf("%d bytes: %s", len(got.text), got.text)
		}
	}
	if len(numbers) != 100 || numbers[99] != "100" {
		t.Errorf("the parts have %v", numbers)
	}

	file := "id,name\n" + strings.Repeat("1,"+strings.Repeat("名", 30)+"\n", 120) + "2,needle\n"
	w.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, Headers: typed("text/csv"), Body: file} }
	w.flow(`{"steps":[{"url":"/a.csv"}]}`).want(t, "truncated", "true")
	w.flow(`{"steps":[{"url":"/a.csv","extract":"rows"}]}`).want(t, "count", "121")
	mustHave(t, w.replayed(`{"url":"/a.csv","find":"needle"}`).text, "2,needle")
	text := ""
	for offset := "0"; offset != ""; {
		got := w.replayed(`{"url":"/a.csv","offset":` + offset + `}`)
		if text, offset = text+got.Get("excerpt").Text, got.Get("nextOffset").Scalar(); len(got.text) > w.maxResult {
			t.Fatalf("a part has %d bytes", len(got.text))
		}
	}
	if text != file {
		t.Errorf("the parts join to %d bytes, not %d", len(text), len(file))
	}
}

func TestSaveWritesAllItemsAndShowsAFew(t *testing.T) {
	w := withPlaybook(t)
	w.serve = serveTickets
	got := w.flow(`{"save":"csv","steps":[` + listTickets + `,"fields":["No."]}]}`)
	got.want(t, "items", `[{"No.":"1"},{"No.":"2"},{"No.":"3"}]`)
	got.want(t, "truncated", "false")
	mustHave(t, got.text, "/downloads/items")
	if lines := strings.Count(w.saved.String(), "\r\n"); lines != 101 {
		t.Errorf("the file has %d lines", lines)
	}
}

func TestJSONIsNeverAnsweredWrongly(t *testing.T) {
	w := withPlaybook(t, `{"id":"GET /r/{id}","response":{"shape":{"id":"integer","note":"string"}}}`, `{"id":"PUT /r","body":{"kind":"json","shape":{"id":"integer"}}}`)
	w.answers(`{"points":[` + strings.Repeat("[1,2],", 200_000) + `[3,4]],"after":1}`)
	w.fails(site.Replay, `{"url":"/p","select":"points[-1]"}`, fault.InvalidArgs, "only its start")
	w.fails(site.Flow, `{"steps":[{"as":"p","url":"/p","select":"$"},{"url":"/q?x={{p.points}}"}]}`, fault.InvalidArgs, "only the start")
	w.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("application/json"), Body: `{"a":1,"sum":12`, Cut: true}
	}
	w.fails(site.Replay, `{"url":"/p","select":"sum"}`, fault.InvalidArgs, "only its start")

	w.answers(`{"things":{"a1":{"id":725600000000000123},"b2":{"id":7}},"n":{"x":1}}`)
	w.flow(`{"steps":[{"url":"/p","select":"things.*"}]}`).want(t, "items", `[{"key":"a1","id":"725600000000000123"},{"key":"b2","id":7}]`)
	mustHave(t, w.replayed(`{"url":"/p","select":"n.*"}`).text, `[{"key":"x","value":1}]`)
	w.replayed(`{"endpoint":"PUT /r","body":{"id":"725600000000000123"},"allowWrite":true}`)
	mustHave(t, w.last().Body, `{"id":725600000000000123}`)

	w.answers(`{"errors":["not found"]}`)
	w.fails(site.Flow, `{"steps":[{"url":"/p"}]}`, fault.ProviderError, "not found")
	w.replayed(`{"url":"/p"}`).want(t, "failure", `"not found"`)
	w.answers(`{"data":{"a":1,"b":null},"errors":[{"message":"b is down"}]}`)
	w.flow(`{"steps":[{"url":"/p"}]}`).want(t, "truncated", "true")

	w.answers(`{"id":2}`)
	w.replayed(`{"endpoint":"GET /r/{id}","params":{"id":2}}`).want(t, "changes", "")
	w.endpoint("GET /r/{id}").want(t, "response.shape", `{"id":"integer","note?":"string"}`)
}

func TestWhatHasNoOrderIsNotOrderedSilently(t *testing.T) {
	w := withPlaybook(t)
	for _, values := range []string{`"31/01/2024","01/02/2024"`, `"12,5","9"`, `"Jan. 5, 2024","Feb. 1, 2024"`} {
		w.answers(`[{"v":` + strings.Replace(values, `","`, `"},{"v":"`, 1) + `}]`)
		mustHave(t, w.flow(`{"steps":[{"url":"/p","sort":"v"}]}`).text, "sorted as text")
		w.flow(`{"steps":[{"url":"/p","where":{"v":{"gt":"10"}}}]}`).want(t, "truncated", "true")
	}
}

func TestTheQuestionIsToldOfAListThatStoppedAtALimit(t *testing.T) {
	w := withPlaybook(t, `{"id":"DELETE /t/{id}"}`)
	w.serve = serveTickets
	for limit, want := range map[string]bool{`,"limit":3`: true, `,"limit":50`: true, `,"where":{"No.":5}`: false} {
		w.flow(`{"allowWrite":true,"steps":[` + listTickets + limit + `},{"forEach":"l","endpoint":"DELETE /t/{id}","params":{"id":"{{item.No.}}"}}]}`)
		if w.partial != want {
			t.Errorf("%s: partial is %t", limit, w.partial)
		}
	}
}

func TestAURLOrAnAddedEndpointNeedsNoRecon(t *testing.T) {
	w := withPlaybook(t, `{"id":"POST /api/a","source":"request","headers":{"x-app":"1"},"body":{"kind":"form"}}`)
	w.answers("{}")
	w.replayed(`{"url":"/s?a=%D5%C5&b=1#x","query":{"b":"x y"}}`)
	mustHave(t, w.last().URL+"$", "/s?a=%D5%C5&b=x%20y$")
	w.fails(site.Replay, `{"url":"https://other.test/"}`, fault.OriginNotAuthorized)
	w.fails(site.Replay, `{"url":"/s","body":{"a":1}}`, fault.InvalidArgs, "plain GET")
	w.fails(site.Replay, `{"endpoint":"POST /api/b"}`, fault.EndpointNotFound, "add")
	w.replayed(`{"endpoint":"POST /api/b","add":true,"body":{"k":"v"},"allowWrite":true}`)
	mustHave(t, w.last().Body+w.last().Headers["x-app"], "k=v1")
	w.endpoint("POST /api/b").want(t, "body.kind", `"form"`)
}

func TestCharsetsAreFollowedAndNeverGuessed(t *testing.T) {
	w := withPlaybook(t)
	w.serve = func(r abi.Request) abi.Answer {
		return abi.Answer{Status: 200, URL: r.URL, Headers: typed("text/html"), Body: `<meta charset=gbk><p>a`}
	}
	w.replayed(`{"url":"/s","query":{"q":"张伟"}}`)
	mustHave(t, w.last().URL, "q=%D5%C5%CE%B0")
	w.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("text/csv"), Body: "a\n\ufffd\ufffd"}
	}
	w.fails(site.Flow, `{"steps":[{"url":"/a.csv","extract":"rows"}]}`, fault.InvalidArgs, "declares no charset", "gb18030")
	mustHave(t, w.replayed(`{"url":"/a.csv"}`).text, "declares no charset")
}

func TestASheetIsReadAsRowsAndADocumentAsText(t *testing.T) {
	w := withPlaybook(t)
	w.serve = func(r abi.Request) abi.Answer {
		if r.Convert.Rows {
			return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "a,b\n1,2\n"}}
		}
		return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "# Plan", FirstPage: r.Convert.FirstPage, LastPage: 4, NextPage: 5, TotalPages: 9}}
	}
	w.flow(`{"steps":[{"url":"/a.xlsx","extract":"rows"}]}`).want(t, "items", `[{"a":"1","b":"2"}]`)
	got := w.replayed(`{"url":"/a.pdf","pages":"3-9"}`)
	got.want(t, "truncated", "true")
	mustHave(t, got.text, "# Plan", "pages 3 to 4", `"5-9"`)
}

func TestMenusDoNotCrowdOutAPagesContent(t *testing.T) {
	w := withPlaybook(t)
	menu := `<div id="app-nav"><ul>` + strings.Repeat(`<li><a href="/admin">An entry of the menu</a>`, 300) + "</ul></div>"
	content := "<main><p>" + strings.Repeat("The printer on the third floor is jammed. ", 20) + "</main>"
	for _, page := range []string{menu + content, "<h1>Found 1 ticket</h1>" + menu + content} {
		w.serve = func(r abi.Request) abi.Answer { return pageAt(r, "<title>Desk</title>"+page) }
		mustHave(t, w.replayed(`{"url":"/found"}`).text, "third floor", "offset 0")
	}
	w.serve = func(r abi.Request) abi.Answer {
		answer := pageAt(r, menu+"<main><p>No such ticket.</main>")
		answer.Status = 404
		return answer
	}
	if text := w.replayed(`{"url":"/gone"}`).text; len(text) > 1500 || !strings.Contains(text, "No such ticket") {
		t.Errorf("an error page gives %s", text)
	}
}

func TestASavedExportNamesWhatThePagesLinkHasAndTheCallLacks(t *testing.T) {
	w := withPlaybook(t, `{"id":"GET /export","source":"link","query":["columns","q"]}`)
	w.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, File: &abi.SavedFile{Path: "/export"}} }
	mustHave(t, w.replayed(`{"endpoint":"GET /export","query":{"q":"open"},"save":true}`).text, "also has columns,")
	w.replayed(`{"url":"/export?q=open","save":true}`).want(t, "notes", "")
}
