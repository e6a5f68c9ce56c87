package site_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

func heldAs(kind effect.Effect, resource, method, target, body string) abi.Exchange {
	x := held(method, target, body)
	x.Type, x.Effect, x.Reason = resource, string(kind), "no-write-flag"
	return x
}

// servePages answers with the page for each address, at which a redirect "-> /path" may stand.
func (w *world) servePages(page func(target string) string) {
	w.serve = func(r abi.Request) abi.Answer {
		target := strings.TrimPrefix(r.URL, origin)
		next, isRedirect := strings.CutPrefix(page(target), "-> ")
		if isRedirect {
			target = next
		}
		answer := htmlAnswer(page(target))
		answer.URL, answer.Redirected = origin+target, isRedirect
		return answer
	}
}

// rowsOf is a table of the records from first to last, each with a link that has its number.
func rowsOf(first, last int, link string) string {
	table := "<table><tr><th>Name<th>State"
	for n := first; n <= last; n++ {
		table += fmt.Sprintf(`<tr><td><a href="%s%d">Record %[2]d</a><td>open`, link, n)
	}
	return table + "</table>"
}

func TestGetsAndMessagesAreReportedWithTheirEvidence(t *testing.T) {
	beat := heldAs(effect.UnsafeMethod, "Fetch", "POST", "/beat", "")
	beat.Reason = "not-caused-by-a-step"
	w := newWorld(t)
	w.exchanges = []abi.Exchange{
		heldAs(effect.AfterBox, "Document", "GET", "/c/3", ""), heldAs(effect.ControlActs, "Image", "GET", "/p/3.gif", ""),
		heldAs(effect.UnsafeMethod, "WebSocket", "WS", "/live", `{"op":"zap"}`), beat,
	}
	r := w.recon("")
	mustHave(t, r.text, "GET /c/{id}: held", "follows a confirm box", "GET /p/", "its control", "WS /live zap: held",
		"Held quietly, since no step sent them: POST /beat")
	mustLack(t, r.text, "POST /beat: held", "readEndpoints")
	w.fails(site.Replay, `{"endpoint":"WS /live zap"}`, fault.InvalidArgs, "web_page")
}

func TestAGetThatActedStaysAWrite(t *testing.T) {
	w := newWorld(t, heldAs(effect.AfterBox, "Fetch", "GET", "/c/3", ""), get("/list", `[]`),
		heldAs(effect.AfterBox, "Fetch", "GET", "/list?x=3", ""))
	w.exchanges = []abi.Exchange{get("/c/4", `{"id":4}`)}
	w.recon("")
	w.answers(`{"id":1}`)
	for _, args := range []string{`{"url":"/c/9"}`, `{"endpoint":"GET /c/{id}","params":{"id":9}}`, `{"url":"/list?x=9"}`} {
		w.fails(site.Replay, args, fault.ApprovalRequired)
	}
	w.replayed(`{"url":"/list?page=2"}`)
	w.replayed(`{"url":"/c/9","allowWrite":true}`)
	if len(w.sent) != 2 || len(w.questions) != 1 || !w.last().IsWrite {
		t.Errorf("sent %+v after %d questions", w.sent, len(w.questions))
	}
}

func TestOneCallMakesAnRPCAppReadable(t *testing.T) {
	call := func(method string) string { return `{"id":1,"method":"` + method + `","params":[]}` }
	w := newWorld(t)
	w.exchanges = []abi.Exchange{
		post("/rpc", call("ui.view.fields_view_get"), `{"id":1,"result":{}}`),
		heldAs(effect.UnsafeMethod, "Fetch", "POST", "/rpc", call("party.search_count")),
		heldAs(effect.NamedChange, "Fetch", "POST", "/rpc", call("party.delete")),
		heldAs(effect.UnsafeMethod, "Fetch", "POST", "/rpc", call("sale.checkout")),
	}
	mustHave(t, w.recon("").text, `web_site_authorize {"origin":"https://app.test","readEndpoints":["POST /rpc *.search*",`+
		`"POST /rpc *_get","POST /rpc *.read","POST /rpc *.get*","POST /rpc *.list"]}`)
}

func TestVerifyNeedsEvidenceOfReading(t *testing.T) {
	clicked := func(target, response string) abi.Exchange {
		x := get(target, response)
		x.Step = 1
		return x
	}
	w := newWorld(t)
	w.exchanges = []abi.Exchange{clicked("/api/purge?all=1", `{}`), clicked("/api/tidy", `{"n":3}`), clicked("/api/rows", `[{"id":1}]`)}
	w.recon(`"#go"`)
	w.answers(`[{"id":1}]`)
	w.ok(site.Verify, `{}`).want(t, "ok", `["GET /api/rows"]`)
	if len(w.sent) != 1 {
		t.Errorf("sent %+v", w.sent)
	}
}

func TestOneLinkIsTriedBeforeTheRest(t *testing.T) {
	const export = `{"steps":[{"as":"list","url":"/list","extract":"rows"},{"forEach":"list","url":"{{item.link}}","extract":"fields"}]}`
	for _, answer := range []string{"-> /list", `<div class="alert alert-success">Done with it</div>`} {
		w := withPlaybook(t)
		w.servePages(func(target string) string {
			if target == "/list" {
				return rowsOf(1, 5, "/go/")
			}
			return answer
		})
		w.fails(site.Flow, export, fault.ApprovalRequired, "may have changed something", "other 4")
		w.fails(site.Flow, export, fault.ApprovalRequired, "counts as a write")
		if len(w.sent) != 3 {
			t.Errorf("%s: sent %+v", answer, w.sent)
		}
	}
}

func TestANextThatActsIsNotFollowed(t *testing.T) {
	for link, most := range map[string]int{"/queue/next": 1, "/queue?next=1": 1, "/queue?do=next": 1, "/queue/call?n=7": 2} {
		w := withPlaybook(t)
		w.servePages(func(target string) string {
			if target != "/queue" {
				return "-> /queue"
			}
			return rowsOf(len(w.sent), len(w.sent)+3, "/c/") + `<a rel=next href="` + link + `">Next</a>`
		})
		w.flow(`{"steps":[{"url":"/queue","extract":"rows","paginate":true}]}`).want(t, "truncated", "true")
		if len(w.sent) != most {
			t.Errorf("%s: %d requests", link, len(w.sent))
		}
	}
}

func TestAStoredIdMayLackItsRoutingValue(t *testing.T) {
	w := withPlaybook(t, `{"id":"GET /index.php rows","params":[{"name":"action","in":"query","default":"rows"},`+
		`{"name":"route","in":"query","default":"/table"}]}`)
	w.answers(`[]`)
	w.replayed(`{"endpoint":"GET /index.php rows"}`)
	mustHave(t, w.last().URL, "action=rows", "route=%2Ftable")
}
