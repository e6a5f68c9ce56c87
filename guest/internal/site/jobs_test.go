package site_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// office is a world whose host has the features for whole jobs.
type office struct {
	*world
	// liveForms holds each page's forms, by its URL less the origin.
	liveForms map[string][]abi.Form
	maxResult int

	batches []int
	read    []string
	partial bool
	saved   bytes.Buffer
}

func newOffice(t *testing.T, endpoints ...string) *office {
	o := &office{world: newWorld(t), liveForms: map[string][]abi.Form{}}
	o.file = []byte(`{"format":"airlock-playbook","version":1,"site":"` + origin + `","endpoints":[` + strings.Join(endpoints, ",") + `]}`)
	return o
}

func (o *office) Call(command abi.Command) (*abi.Result, error) {
	switch command.Name {
	case abi.CommandReplayAll:
		o.batches = append(o.batches, len(command.Requests))
		result := &abi.Result{}
		for _, request := range command.Requests[:min(len(command.Requests), 20)] {
			result.Answers = append(result.Answers, *o.replay(request).Answer)
		}
		return result, nil
	case abi.CommandReadForms:
		page := strings.TrimPrefix(command.URL, origin)
		o.read = append(o.read, page)
		return &abi.Result{Answer: new(o.serve(abi.Request{Method: "GET", URL: command.URL})), Forms: o.liveForms[page]}, nil
	case abi.CommandSave:
		o.saved.Write(command.Data)
		return &abi.Result{File: &abi.SavedFile{Path: "/downloads/items", Bytes: int64(o.saved.Len())}}, nil
	case abi.CommandApprove:
		o.partial = command.Partial
	}
	return o.world.Call(command)
}

func (o *office) with(run tool) tool {
	return func(in abi.SiteInput, _ site.Browser) (abi.Output, error) {
		in.Features = []string{abi.FeatureReplayAll, abi.FeatureForms, abi.FeatureFiles, abi.FeatureDocuments}
		in.MaxResultBytes = o.maxResult
		return run(in, o)
	}
}

func (o *office) flow(args string) result {
	o.t.Helper()
	return o.ok(o.with(site.Flow), args)
}

func (o *office) replayed(args string) result {
	o.t.Helper()
	return o.ok(o.with(site.Replay), args)
}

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
	o := newOffice(t)
	o.serve = serveTickets
	all := o.flow(`{"steps":[` + listTickets + `},{"forEach":"l","url":"{{item.link}}","extract":"fields","fields":["item.No.","Due date"]}]}`)
	all.want(t, "count", "100")
	all.want(t, "truncated", "false")
	for i, item := range all.Get("items").Items {
		if got, want := item.Get("Due date").Scalar(), fmt.Sprint("day ", i+1); got != want {
			t.Fatalf("item %d has %q", i, got)
		}
	}
	if len(o.batches) == 0 {
		t.Error("the details were read one by one")
	}
	o.flow(`{"steps":[`+listTickets+`,"where":{"Sum":{"lt":11000}},"sort":"-Sum","limit":2,"fields":["No."]}]}`).want(t, "items", `[{"No.":"10"},{"No.":"9"}]`)
	o.fails(o.with(site.Flow), `{"steps":[`+listTickets+`,"sort":"sum"}]}`, fault.InvalidArgs, "No., Sum")
	o.fails(o.with(site.Flow), `{"steps":[{"url":"/t/1","extract":{"fields":{"due":{"css":"dd"}}}}]}`, fault.InvalidArgs, `field "due"`)
	if warnings := o.flow(`{"steps":[{"url":"/t/1","extract":"fields"}]}`).String(); !strings.Contains(warnings, "only the values that have a label") {
		t.Errorf("nothing says that other text is left out: %s", warnings)
	}
	o.flow(`{"args":{"ids":[3,1]},"steps":[{"forEach":"args.ids","url":"/t/{{item}}","extract":{"fields":{"due":"dd"}}}]}`).want(t, "items[].due", `["day 3","day 1"]`)
}

func TestNothingIsCutWithoutTheWayToTheRest(t *testing.T) {
	o := newOffice(t)
	o.serve = serveTickets
	first := o.flow(`{"steps":[{"url":"/list","extract":"rows"}]}`)
	first.want(t, "truncated", "true")
	mustHave(t, first.text, `"paginate": true`)
	o.maxResult = 2000
	var numbers []string
	for offset := "0"; offset != ""; {
		got := o.flow(`{"offset":` + offset + `,"steps":[` + listTickets + `}]}`)
		for _, item := range got.Get("items").Items {
			numbers = append(numbers, item.Get("No.").Text)
		}
		if offset = got.Get("nextOffset").Scalar(); len(got.text) > o.maxResult || (offset != "") != (got.Get("truncated").Text == "true") {
			t.Fatalf("%d bytes: %s", len(got.text), got.text)
		}
	}
	if len(numbers) != 100 || numbers[99] != "100" {
		t.Errorf("the parts have %v", numbers)
	}

	file := "id,name\n" + strings.Repeat("1,"+strings.Repeat("名", 30)+"\n", 120) + "2,needle\n"
	o.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, Headers: typed("text/csv"), Body: file} }
	o.flow(`{"steps":[{"url":"/a.csv"}]}`).want(t, "truncated", "true")
	o.flow(`{"steps":[{"url":"/a.csv","extract":"rows"}]}`).want(t, "count", "121")
	mustHave(t, o.replayed(`{"url":"/a.csv","find":"needle"}`).text, "2,needle")
	text := ""
	for offset := "0"; offset != ""; {
		got := o.replayed(`{"url":"/a.csv","offset":` + offset + `}`)
		if text, offset = text+got.Get("excerpt").Text, got.Get("nextOffset").Scalar(); len(got.text) > o.maxResult {
			t.Fatalf("a part has %d bytes", len(got.text))
		}
	}
	if text != file {
		t.Errorf("the parts join to %d bytes, not %d", len(text), len(file))
	}
}

func TestSaveWritesAllItemsAndShowsAFew(t *testing.T) {
	o := newOffice(t)
	o.serve = serveTickets
	got := o.flow(`{"save":"csv","steps":[` + listTickets + `,"fields":["No."]}]}`)
	got.want(t, "items", `[{"No.":"1"},{"No.":"2"},{"No.":"3"}]`)
	got.want(t, "truncated", "false")
	mustHave(t, got.text, "/downloads/items")
	if lines := strings.Count(o.saved.String(), "\r\n"); lines != 101 {
		t.Errorf("the file has %d lines", lines)
	}
	o.fails(site.Flow, `{"save":"csv","steps":[{"url":"/list"}]}`, fault.InvalidArgs, "does not offer save")
}

func TestJSONIsNeverAnsweredWrongly(t *testing.T) {
	o := newOffice(t, `{"id":"GET /r/{id}","response":{"shape":{"id":"integer","note":"string"}}}`, `{"id":"PUT /r","body":{"kind":"json","shape":{"id":"integer"}}}`)
	o.answers(`{"points":[` + strings.Repeat("[1,2],", 200_000) + `[3,4]],"after":1}`)
	o.fails(site.Replay, `{"url":"/p","select":"points[-1]"}`, fault.InvalidArgs, "only its start")
	o.fails(site.Flow, `{"steps":[{"as":"p","url":"/p","select":"$"},{"url":"/q?x={{p.points}}"}]}`, fault.InvalidArgs, "only the start")
	o.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("application/json"), Body: `{"a":1,"sum":12`, Cut: true}
	}
	o.fails(site.Replay, `{"url":"/p","select":"sum"}`, fault.InvalidArgs, "only its start")

	o.answers(`{"things":{"a1":{"id":725600000000000123},"b2":{"id":7}},"n":{"x":1}}`)
	o.flow(`{"steps":[{"url":"/p","select":"things.*"}]}`).want(t, "items", `[{"key":"a1","id":"725600000000000123"},{"key":"b2","id":7}]`)
	mustHave(t, o.replayed(`{"url":"/p","select":"n.*"}`).text, `[{"key":"x","value":1}]`)
	o.replayed(`{"endpoint":"PUT /r","body":{"id":"725600000000000123"},"allowWrite":true}`)
	mustHave(t, o.last().Body, `{"id":725600000000000123}`)

	o.answers(`{"errors":["not found"]}`)
	o.fails(site.Flow, `{"steps":[{"url":"/p"}]}`, fault.ProviderError, "not found")
	o.replayed(`{"url":"/p"}`).want(t, "failure", `"not found"`)
	o.answers(`{"data":{"a":1,"b":null},"errors":[{"message":"b is down"}]}`)
	o.flow(`{"steps":[{"url":"/p"}]}`).want(t, "truncated", "true")

	o.answers(`{"id":2}`)
	o.replayed(`{"endpoint":"GET /r/{id}","params":{"id":2}}`).want(t, "changes", "")
	o.endpoint("GET /r/{id}").want(t, "response.shape", `{"id":"integer","note?":"string"}`)
}

func TestWhatHasNoOrderIsNotOrderedSilently(t *testing.T) {
	o := newOffice(t)
	for _, values := range []string{`"31/01/2024","01/02/2024"`, `"12,5","9"`, `"Jan. 5, 2024","Feb. 1, 2024"`} {
		o.answers(`[{"v":` + strings.Replace(values, `","`, `"},{"v":"`, 1) + `}]`)
		mustHave(t, o.flow(`{"steps":[{"url":"/p","sort":"v"}]}`).text, "sorted as text")
		o.flow(`{"steps":[{"url":"/p","where":{"v":{"gt":"10"}}}]}`).want(t, "truncated", "true")
	}
}

func TestTheQuestionIsToldOfAListThatStoppedAtALimit(t *testing.T) {
	o := newOffice(t, `{"id":"DELETE /t/{id}"}`)
	o.serve = serveTickets
	for limit, want := range map[string]bool{`,"limit":3`: true, `,"limit":50`: true, `,"where":{"No.":5}`: false} {
		o.flow(`{"allowWrite":true,"steps":[` + listTickets + limit + `},{"forEach":"l","endpoint":"DELETE /t/{id}","params":{"id":"{{item.No.}}"}}]}`)
		if o.partial != want {
			t.Errorf("%s: partial is %t", limit, o.partial)
		}
	}
}

func TestAURLOrAnAddedEndpointNeedsNoRecon(t *testing.T) {
	o := newOffice(t, `{"id":"POST /api/a","source":"request","headers":{"x-app":"1"},"body":{"kind":"form"}}`)
	o.answers("{}")
	o.replayed(`{"url":"/s?a=%D5%C5&b=1#x","query":{"b":"x y"}}`)
	mustHave(t, o.last().URL+"$", "/s?a=%D5%C5&b=x%20y$")
	o.fails(site.Replay, `{"url":"https://other.test/"}`, fault.OriginNotAuthorized)
	o.fails(site.Replay, `{"url":"/s","body":{"a":1}}`, fault.InvalidArgs, "plain GET")
	o.fails(site.Replay, `{"endpoint":"POST /api/b"}`, fault.EndpointNotFound, "add")
	o.replayed(`{"endpoint":"POST /api/b","add":true,"body":{"k":"v"},"allowWrite":true}`)
	mustHave(t, o.last().Body+o.last().Headers["x-app"], "k=v1")
	o.endpoint("POST /api/b").want(t, "body.kind", `"form"`)
}

func TestCharsetsAreFollowedAndNeverGuessed(t *testing.T) {
	o := newOffice(t)
	o.serve = func(r abi.Request) abi.Answer {
		return abi.Answer{Status: 200, URL: r.URL, Headers: typed("text/html"), Body: `<meta charset=gbk><p>a`}
	}
	o.replayed(`{"url":"/s","query":{"q":"张伟"}}`)
	mustHave(t, o.last().URL, "q=%D5%C5%CE%B0")
	o.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("text/csv"), Body: "a\n\ufffd\ufffd"}
	}
	o.fails(o.with(site.Flow), `{"steps":[{"url":"/a.csv","extract":"rows"}]}`, fault.InvalidArgs, "declares no charset", "gb18030")
	mustHave(t, o.replayed(`{"url":"/a.csv"}`).text, "declares no charset")
}

func TestASheetIsReadAsRowsAndADocumentAsText(t *testing.T) {
	o := newOffice(t)
	o.serve = func(r abi.Request) abi.Answer {
		if r.Convert.Rows {
			return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "a,b\n1,2\n"}}
		}
		return abi.Answer{Status: 200, Converted: &abi.Converted{Text: "# Plan", FirstPage: r.Convert.FirstPage, LastPage: 4, NextPage: 5, TotalPages: 9}}
	}
	o.flow(`{"steps":[{"url":"/a.xlsx","extract":"rows"}]}`).want(t, "items", `[{"a":"1","b":"2"}]`)
	got := o.replayed(`{"url":"/a.pdf","pages":"3-9"}`)
	got.want(t, "truncated", "true")
	mustHave(t, got.text, "# Plan", "pages 3 to 4", `"5-9"`)
}

func TestMenusDoNotCrowdOutAPagesContent(t *testing.T) {
	o := newOffice(t)
	menu := `<div id="app-nav"><ul>` + strings.Repeat(`<li><a href="/admin">An entry of the menu</a>`, 300) + "</ul></div>"
	content := "<main><p>" + strings.Repeat("The printer on the third floor is jammed. ", 20) + "</main>"
	for _, page := range []string{menu + content, "<h1>Found 1 ticket</h1>" + menu + content} {
		o.serve = func(r abi.Request) abi.Answer { return pageAt(r, "<title>Desk</title>"+page) }
		mustHave(t, o.replayed(`{"url":"/found"}`).text, "third floor", "offset 0")
	}
	o.serve = func(r abi.Request) abi.Answer {
		answer := pageAt(r, menu+"<main><p>No such ticket.</main>")
		answer.Status = 404
		return answer
	}
	if text := o.replayed(`{"url":"/gone"}`).text; len(text) > 1500 || !strings.Contains(text, "No such ticket") {
		t.Errorf("an error page gives %s", text)
	}
}

func TestASavedExportNamesWhatThePagesLinkHasAndTheCallLacks(t *testing.T) {
	o := newOffice(t, `{"id":"GET /export","source":"link","query":["columns","q"]}`)
	o.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, File: &abi.SavedFile{Path: "/export"}} }
	mustHave(t, o.replayed(`{"endpoint":"GET /export","query":{"q":"open"},"save":true}`).text, "also has columns,")
	o.replayed(`{"url":"/export?q=open","save":true}`).want(t, "notes", "")
}
