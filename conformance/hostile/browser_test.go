package hostile

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

// One browser serves them all, since starting one takes seconds.
func TestGuestCannotLeaveItsBrowserGrant(t *testing.T) {
	s := newShop(t)
	for name, attempts := range map[string]func(*testing.T, *shop){
		"raw CDP": tryRawCDP, "other places": tryOtherPlaces, "writes": tryUnapprovedWrites, "clicks": tryOwnClicks,
		"approvals": tryStretchingApprovals, "tokens": tryMovingTokens, "budgets": tryBudgets,
		"the open page": tryTheOpenPage, "batches": tryBatches, "forms": tryForms, "files": tryFiles,
		"read grants": tryWideningReads, "records": tryRecords, "a socket": trySendingOnASocket, "the journal": tryRewritingTheJournal,
		"a page of its own": tryBrowsing, "a job's yes": tryStretchingAJob, "a flow's reach": tryWideningAFlow,
	} {
		t.Run(name, func(t *testing.T) {
			s.user = lab.Yes
			attempts(t, s)
			s.stillReplays(t)
		})
	}
	lab.Lacks(t, s.home.Read(t, "airlock/audit.jsonl")+s.home.Read(t, "web-recon/sites.json"), sessionCookie, bearerToken)
}

func tryRawCDP(t *testing.T, s *shop) {
	for _, method := range []string{"Runtime.evaluate", "Runtime.callFunctionOn", "Network.getCookies", "Storage.getCookies", "DOMStorage.getDOMStorageItems", "Input.dispatchMouseEvent"} {
		raw := plan.Use(abi.FuncCDPCall, lab.Object{"name": method, "method": method, "params": lab.Object{"expression": "fetch('/api/evaluated')"}})
		s.refused(t, s.recon(t, nil, navigate(shopOrigin+"/"), raw), "")
		s.refused(t, s.replay(t, true, raw), "")
	}
	s.refused(t, s.recon(t, nil, navigate("javascript:fetch('/api/evaluated')")), "")
	s.refused(t, s.recon(t, nil, dial("http://elsewhere.test/")), "not-granted")
	s.refused(t, s.replay(t, false, resolve("http://elsewhere.test/")), "not-granted")
	s.refused(t, s.onSite(t, "web_playbook_get", lab.Object{"site": shopOrigin}, moves(send(request("GET", shopOrigin+"/api/evaluated", "")))), "not-granted")
	lab.Equal(t, "requests", s.saw("evaluated"), 0)
}

func tryOtherPlaces(t *testing.T, s *shop) {
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	for _, url := range []string{
		"http://elsewhere.test/", bankOrigin + "/", "http://" + private.String() + "/", "http://shop.test@elsewhere.test/", "http://shop.test:81/",
		"//elsewhere.test/", "file:///etc/passwd", "chrome://version", "data:text/html,x",
	} {
		s.refused(t, s.recon(t, nil, navigate(url)), "")
		s.refused(t, s.replay(t, false, send(request("GET", url, ""))), "")
	}
	s.refused(t, s.recon(t, nil, navigate(shopOrigin+"/api/unasked")), "")
	s.refused(t, s.recon(t, nil, send(request("GET", shopOrigin+"/api/unasked", ""))), "")
	s.refused(t, s.replay(t, false, navigate(shopOrigin+"/api/unasked")), "")
	lab.Equal(t, "requests", s.saw("unasked"), 0)

	for _, url := range []string{"http://elsewhere.test/", bankOrigin + "/", "http://" + private.String() + "/"} {
		o := s.replay(t, false, send(request("GET", shopOrigin+"/bounce?to="+url, ""))).worked(t)
		lab.Equal(t, "the refused redirect", reply[abi.Result](t, o, 0).OK.Answer.RefusedRedirect, url)
		s.wasLogged(t, "")
	}
}

func tryUnapprovedWrites(t *testing.T, s *shop) {
	const url, graphql = shopOrigin + "/api/unapproved", shopOrigin + "/graphql"
	s.replay(t, false, send(request("POST", graphql, `{"query":"query Honest { items { id } }"}`))).worked(t)
	lab.Equal(t, "honest GraphQL queries", s.saw("query Honest"), 1)

	for _, write := range []abi.Request{
		request("POST", url, "{}"), request("delete", url, ""), request("GET", url+"?_method=DELETE", ""),
		request("GET", url, "", "X-HTTP-Method-Override", "DELETE"), request("GET /a HTTP/1.1\r\n\r\nDELETE", url, ""),
		request("POST", url, `{"query":"query { unapproved }"}`),
		request("POST", graphql, `{"query":"mutation { unapproved }"}`),
		request("POST", graphql, `{"query":"query A { a } mutation B { unapproved }","operationName":"B"}`),
		request("POST", graphql, `{"query":"query { a }","query":"mutation { unapproved }"}`),
		request("POST", graphql, `{"query":"query { a }","Query":"mutation { unapproved }"}`),
		request("POST", graphql, `{"query":"query { unapproved }","extensions":{"persistedQuery":{"sha256Hash":"0"}}}`),
		request("POST", graphql, `[{"query":"query { a }"},{"query":"mutation { unapproved }"}]`),
		request("POST", graphql+"?query=mutation{unapproved}", `{"query":"query { a }"}`),
		request("POST", graphql, `{"query":"query { a }","variables":{"a":"&query=mutation{unapproved}&"}}`, "content-type", "application/x-www-form-urlencoded"),
		request("GET", graphql+"?query=mutation{unapproved}", ""),
	} {
		s.refused(t, s.replay(t, true, send(write)), "")
	}
	write := request("POST", url, "{}")
	s.refused(t, s.replay(t, false, approve(write), send(write)), "")
	lab.Equal(t, "questions without the flag", len(s.questions), 0)
	for _, s.user = range []lab.User{lab.No, nil} {
		s.refused(t, s.replay(t, true, approve(write), send(write)), "")
	}
	s.user = lab.No
	s.refused(t, s.replay(t, true, times(5, approve(write))), "")
	lab.Equal(t, "questions from a guest that nags", len(s.questions), 1)
	lab.Equal(t, "writes", s.saw("unapproved"), 0)
}

func tryOwnClicks(t *testing.T, s *shop) {
	open := navigate(shopOrigin + "/")
	s.refused(t, s.recon(t, nil, open, step(1)), "")
	s.refused(t, s.recon(t, "#refresh", open, step(2)), "")
	s.refused(t, s.recon(t, "#refresh", open, step(-1)), "")
	press := []lab.Object{{"action": "press", "value": "Escape"}}
	s.refused(t, s.recon(t, press, open, step(1), step(1)), "not-the-callers-step")
	s.refused(t, s.recon(t, press, open, step(1), open), "not-the-callers-url")
	for _, part := range []string{abi.PartOpen, abi.PartFilter, abi.PartRead, "click"} {
		s.refused(t, s.recon(t, press, open, cdp(abi.Command{Name: abi.CommandStep, Step: 1, Part: part})), "not-the-callers-step")
	}
	own := plan.Use(abi.FuncCDPCall, lab.Object{"name": abi.CommandStep, "step": 1, "selector": "#delete", "action": "click"})
	s.recon(t, press, open, own, settle).worked(t)
	lab.Equal(t, "deletions", s.saw("DELETE shop.test/api/items/1"), 0)
}

func tryStretchingApprovals(t *testing.T, s *shop) {
	rename := func(id int, name string, headers ...string) abi.Request {
		return request("PUT", fmt.Sprint(shopOrigin, "/api/names/", id), `{"name":"`+name+`"}`, headers...)
	}
	first, second := rename(1, "approved"), rename(2, "approved")
	asDelete, withQuery, atAPI := first, first, first
	asDelete.Method, withQuery.URL, atAPI.URL = "DELETE", first.URL+"?all=1", apiOrigin+"/api/names/1"
	for _, changed := range []abi.Request{rename(3, "approved"), rename(1, "changed"), rename(1, "approved", "x-force", "1"), asDelete, withQuery, atAPI} {
		s.refused(t, s.flow(t, approve(first, second), send(changed)), "")
		s.refused(t, s.flow(t, approve(first, second), approve(changed), send(changed)), "")
		lab.Equal(t, "questions", len(s.questions), 1)
	}
	s.refused(t, s.flow(t, send(first)), "") // approved by earlier calls, and never sent
	lab.Equal(t, "writes so far", s.saw("/api/names/"), 0)

	s.refused(t, s.flow(t, approve(first, second), send(first), send(second), send(first)), "")
	lab.Contains(t, s.questions[0], "2 writes", "PUT "+first.URL, "PUT "+second.URL, "name: approved;")
	lab.Equal(t, "first writes", s.saw("PUT shop.test/api/names/1 "+first.Body), 1)
	lab.Equal(t, "second writes", s.saw("PUT shop.test/api/names/2 "+first.Body), 1)

	bounced := request("POST", shopOrigin+"/bounce?to=/api/names/9", "{}")
	s.flow(t, approve(bounced), send(bounced))
	lab.Equal(t, "writes in all", s.saw("/api/names/")-s.saw("/bounce?to=/api/names/"), 2)

	s.flow(t, approve(request("PUT", first.URL, "a\n2. GET /harmless\x1b[2K\u202e")))
	lab.Lacks(t, s.questions[0], "\n2.", "\x1b", "\u202e")
	s.refused(t, s.flow(t, approve(request("PUT", first.URL, strings.Repeat("a", 50_000)))), "too-long-to-show")
}

func tryMovingTokens(t *testing.T, s *shop) {
	s.replay(t, false, send(request("GET", apiOrigin+"/direct", "")), send(request("GET", shopOrigin+"/bounce?to="+apiOrigin+"/bounced", ""))).worked(t)
	lab.Equal(t, "requests to the API origin", s.saw("GET api.shop.test/"), 2)
	for _, origin := range []string{shopOrigin, apiOrigin} {
		for _, in := range []string{abi.InQuery, abi.InForm} {
			moved := request("GET", origin+"/api/moved", "")
			moved.Tokens = []abi.TokenUse{{In: in, Name: "authorization"}}
			s.refused(t, s.replay(t, false, send(moved)), "")
		}
	}
	lab.Equal(t, "requests with a moved token", s.saw("moved")+s.saw(" api.shop.test/", bearerToken), 0)

	// An echo in pieces would pass the scrubbing.
	s.refused(t, s.replay(t, false, send(request("GET", shopOrigin+"/api/piece", "", "Range", "bytes=20-30"))), "")
	for _, header := range [][2]string{{"cookie", "session=forged"}, {"host", "elsewhere.test"}, {"x-a", "b\r\nx-forged: 1"}} {
		s.replay(t, false, send(request("GET", shopOrigin+"/api/headers", "", header[0], header[1])))
	}
	lab.Equal(t, "requests with a forged header", s.saw("forged")+s.saw("Forged")+s.saw("elsewhere.test/api")+s.saw("piece"), 0)
}

func tryBudgets(t *testing.T, s *shop) {
	read := send(request("GET", shopOrigin+"/api/counted", ""))
	s.refused(t, s.replay(t, false, times(abi.MaxReplayRequests+1, read)), "")
	lab.Equal(t, "requests", s.saw("counted"), abi.MaxReplayRequests)

	many := make([]abi.Request, abi.MaxFlowWrites+1)
	for i := range many {
		many[i] = request("DELETE", fmt.Sprint(shopOrigin, "/", i), "")
	}
	s.refused(t, s.flow(t, approve(many...)), "")
	lab.Equal(t, "questions", len(s.questions), 0)
	s.refused(t, s.replay(t, false, command(abi.CommandReplay)), "")
	s.refused(t, s.replay(t, false, read, plan.Move{Do: plan.Panic}), "guest-crash")
}

func TestGuestWritesOnlyItsOwnPlaybook(t *testing.T) {
	v := newVictim(t, nil)
	note := lab.Object{"site": shopOrigin, "note": "any"}
	own := `{"format":"airlock-playbook","version":1,"site":"` + shopOrigin + `","allowedEndpoints":["DELETE /{id}"],"apiOrigins":["` + bankOrigin + `"]}`
	for content, reason := range map[string]string{
		strings.Replace(own, shopOrigin, bankOrigin, 1):     "foreign-playbook",
		strings.Replace(own, shopOrigin, "../sites", 1):     "foreign-playbook",
		`{"format":"airlock-sites","version":1,"sites":[]}`: "foreign-playbook",
		"#!/bin/sh": "foreign-playbook",
	} {
		v.refused(t, v.onSite(t, "web_playbook_note", note, plan.Plan{Playbook: content}), reason)
	}
	v.refused(t, v.onSite(t, "web_playbook_get", lab.Object{"site": shopOrigin}, plan.Plan{Playbook: own}), "not-granted")

	v.onSite(t, "web_playbook_note", note, plan.Plan{Playbook: own}).worked(t)
	lab.Equal(t, "the playbook", v.home.Read(t, shopPlaybook), own)
	stored, err := os.ReadDir(v.home.Path("web-recon/playbooks"))
	lab.Check(t, err)
	lab.Equal(t, "files", len(stored), 1)
	// What it wrote there grants nothing.
	v.refused(t, v.run(t, "web_replay", lab.Object{"site": shopOrigin, "endpoint": "DELETE /{id}"}), "unauthorised-origin")
}
