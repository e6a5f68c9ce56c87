package site_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const exportTickets = `{"save":"csv","steps":[` + listTickets + `},{"forEach":"l","url":"{{item.link}}","extract":"fields"}]}`

func TestCompleteSaysWhyAListIsWhole(t *testing.T) {
	shop(t).flow(`{"steps":[{"endpoint":"GET /items","paginate":true}]}`).want(t, "complete", `"its count meets the stated total of 95"`)
	shop(t).flow(`{"steps":[{"endpoint":"GET /items","paginate":true,"limit":5}]}`).want(t, "complete", "")
	w := withPlaybook(t)
	w.serve = serveTickets
	mustHave(t, w.flow(exportTickets).Get("complete").Scalar(), "all 100", "the pager has ended")
	w.servePages(func(string) string { return rowsOf(1, 20, "/r/") })
	w.flow(`{"steps":[`+listTickets+`}]}`).want(t, "complete", `"the answer shows no sign of more"`)
}

func TestASignOfMoreMakesAListTruncated(t *testing.T) {
	w := withPlaybook(t)
	for _, sign := range []string{"<p>1 to 20 of 200", "<p>Page 1 of 10", "<button>Next</button>", "<div class=infinite-scroll></div>"} {
		w.servePages(func(string) string { return rowsOf(1, 20, "/r/") + sign })
		for _, paginate := range []string{"", `,"paginate":true`} {
			got := w.flow(`{"steps":[{"url":"/l","extract":"rows"` + paginate + `}]}`)
			got.want(t, "truncated", "true")
			got.want(t, "complete", "")
			mustHave(t, got.text, `"paginate"`)
		}
	}
	for _, sign := range []string{`"total":200`, `"count":200`, `"has_more":true`, `"totalPages":10`, `"limit":20`} {
		w.answers(`{"items":` + rows(0) + "," + sign + "}")
		w.flow(`{"steps":[{"url":"/l"}]}`).want(t, "truncated", "true")
	}
}

func TestAnAnswerUnlikeItsSiblingsIsNoItem(t *testing.T) {
	for _, stranger := range []abi.Answer{
		htmlAnswer("<h1>Your session timed out</h1>"), htmlAnswer("<form><input name=u><input type=password><button>Log in</button></form>"),
		jsonAnswer(200, `{"message":"no"}`), jsonAnswer(500, "{}"), {Failed: true},
	} {
		w := withPlaybook(t)
		w.serve = func(r abi.Request) abi.Answer {
			if number(path.Base(r.URL)) >= 50 {
				return stranger
			}
			return serveTickets(r)
		}
		got := w.flow(exportTickets)
		got.want(t, "count", "49")
		mustHave(t, got.text, "INCOMPLETE", "kept what was read")
		mustLack(t, got.text, "has all")
	}
	for _, stranger := range []string{`{"code":429,"data":[]}`, `{"code":10001,"data":[]}`, `{"message":"slow down"}`} {
		w := withPlaybook(t, `{"id":"DELETE /r/{id}"}`)
		w.serve = func(r abi.Request) abi.Answer {
			if param(r, "page") == 3 {
				return jsonAnswer(200, stranger)
			}
			return jsonAnswer(200, `{"code":0,"data":`+rows((param(r, "page")-1)*perPage)+"}")
		}
		const list = `{"as":"l","url":"/l?page=1","paginate":true}`
		got := w.flow(`{"steps":[` + list + `]}`)
		got.want(t, "count", "40")
		mustHave(t, got.text, "INCOMPLETE", "page=3 gave no item")
		w.fails(site.Flow, `{"allowWrite":true,"steps":[`+list+`,{"forEach":"l","endpoint":"DELETE /r/{id}","params":{"id":"{{item.id}}"}}]}`,
			fault.ProviderError, "nothing was written")
	}
}

func TestAColumnThatGoesEmptyIsNoticed(t *testing.T) {
	w := withPlaybook(t)
	w.serve = func(r abi.Request) abi.Answer {
		if number(path.Base(r.URL)) >= 50 {
			return pageAt(r, `<dl><dt>Due date<dd></dl>`)
		}
		return serveTickets(r)
	}
	mustHave(t, w.flow(exportTickets).text, "INCOMPLETE", `"Due date" is filled in the first 49`)
}

func TestABusySiteIsWaitedFor(t *testing.T) {
	for retryAfter, want := range map[string]string{"1": "100", "3600": "89"} {
		w, waited := withPlaybook(t), 0
		w.serve = func(r abi.Request) abi.Answer {
			waited += r.WaitMs
			if strings.HasSuffix(r.URL, "/t/90") && waited < 1000 {
				return abi.Answer{Status: 429, Headers: map[string]string{"retry-after": retryAfter}}
			}
			return serveTickets(r)
		}
		w.flow(exportTickets).want(t, "count", want)
	}
}

func TestARecordThatIsListedTwiceComesOnce(t *testing.T) {
	w := withPlaybook(t)
	w.servePages(func(target string) string {
		if target == "/list" {
			return rowsOf(1, 20, "/r/") + `<a rel=next href="?p=2">Next</a>`
		}
		return rowsOf(20, 30, "/r/")
	})
	got := w.flow(`{"steps":[` + listTickets + `}]}`)
	got.want(t, "count", "30")
	mustHave(t, got.text, "1 item came twice")
	w.serve = func(r abi.Request) abi.Answer { return jsonAnswer(200, rows((param(r, "page")-1)*(perPage-2))) }
	w.flow(`{"steps":[{"url":"/l?page=1","paginate":true}]}`).want(t, "count", "95")
}

func TestMatchTakesPartOfAField(t *testing.T) {
	w := withPlaybook(t)
	w.answers(`[{"a":{"b":"by Ann, 12 kg"}},{"a":{"b":"by Bo, 3 kg"}},{"a":{"b":"lost"}}]`)
	const step = `{"steps":[{"url":"/l","match":{"a.b":"(\\d+) kg"}`
	got := w.flow(step + `}]}`)
	got.want(t, "items[].a", `[{"b":"12"},{"b":"3"},{"b":null}]`)
	mustHave(t, got.text, `as with "lost"`)
	w.flow(step+`,"where":{"a.b":{"gt":5}}}]}`).want(t, "count", "1")
	w.fails(site.Flow, `{"steps":[{"url":"/l","match":{"a":"("}}]}`, fault.InvalidArgs, "cannot be read")
}

func TestSiblingRecordsWithNamesAreOneEndpoint(t *testing.T) {
	var people, sections []abi.Exchange
	for letter := 'a'; letter < 'a'+18; letter++ {
		people = append(people, get(fmt.Sprintf("/api/people/%cnn", letter), `{"age":7,"town":"Ulm"}`))
		sections = append(sections, get(fmt.Sprintf("/api/admin/%cs", letter), fmt.Sprintf(`{"items":[{"%c":1}]}`, letter)))
	}
	newWorld(t, people...).ok(offline(site.Get), "{}").want(t, "endpoints[].id", `["GET /api/people/{id}"]`)
	if got := newWorld(t, sections...).ok(offline(site.Get), "{}").Get("endpoints"); len(got.Items) != 18 {
		t.Errorf("18 different lists are %d endpoints", len(got.Items))
	}
}

func TestPositionalParametersGiveACallThatWorks(t *testing.T) {
	const body = `{"id":4,"method":"party.search","params":[[["name","like","%a%"]],0,20,{"language":"en"}]}`
	w := newWorld(t, heldAs("unsafe-method", "Fetch", "POST", "/rpc", body))
	w.endpoint("POST /rpc party.search").want(t, "body.shape.params", `[[["string"]],"integer","integer",{"language":"string"}]`)
	w.site.Rules.Reads = []string{"POST " + origin + "/rpc *.search"}
	w.answers(`{"id":4,"result":[1]}`)
	w.replayed(`{"endpoint":"POST /rpc party.search"}`)
	mustHave(t, w.last().Body, body)
}
