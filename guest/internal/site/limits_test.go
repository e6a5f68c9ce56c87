package site_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func numbers(count int) string { return "[" + strings.Repeat("1,", count-1) + "1]" }

func readEachOf(count int) string {
	return `{"args":{"ids":` + numbers(count) + `},"steps":[{"forEach":"args.ids","url":"/r/{{item}}"}]}`
}

func TestAFlowReportsTheHostsCountOfRequests(t *testing.T) {
	w := withPlaybook(t)
	w.serve = func(abi.Request) abi.Answer {
		answer := jsonAnswer(200, "{}")
		answer.Requests = 1 // a redirect
		return answer
	}
	w.flow(readEachOf(122)).want(t, "requests", "244")
}

func TestAFlowStopsAtExactlyItsLimitOnRequests(t *testing.T) {
	w := withPlaybook(t)
	w.answers("{}")
	got := w.flow(readEachOf(25_001))
	got.want(t, "requests", "25000")
	mustHave(t, got.text, "INCOMPLETE", "stopped after 25000 of 25001 calls")

	// The last read needs a retry, for which there is no room.
	w.serve = func(abi.Request) abi.Answer { return abi.Answer{Status: 200, Failed: w.requests == 24_999} }
	mustHave(t, w.flow(readEachOf(25_000)).text, "INCOMPLETE", "stopped after 24999 of 25000 calls")
}

func TestAFlowKeepsExactlyItsLimitOnItems(t *testing.T) {
	w := withPlaybook(t)
	for count, want := range map[int]string{25_000: "false", 25_001: "true"} {
		w.answers(numbers(count))
		got := w.flow(`{"save":"jsonl","steps":[{"url":"/all"}]}`)
		got.want(t, "count", "25000")
		got.want(t, "truncated", want)
	}
}

func TestARefusedRedirectNamesItsCause(t *testing.T) {
	w := withPlaybook(t)
	for problem, want := range map[string]string{
		"off-site": "apiOrigins", "too-many-redirects": "too many times", "write-not-resent": "write again", "not-http": "https",
	} {
		w.serve = func(abi.Request) abi.Answer {
			return abi.Answer{Failed: true, RefusedRedirect: origin + "/hop/11", RedirectProblem: problem}
		}
		_, err := w.try(site.Replay, `{"url":"/hop/0"}`)
		if !fault.Is(err, fault.RedirectBlocked) || strings.Contains(err.Error(), "apiOrigins") != (problem == "off-site") {
			t.Fatalf("%s: got %v", problem, err)
		}
		mustHave(t, fault.From(err).Hint, want)
	}
}

func TestABareKeyThatDiffersOnEachLoadIsDropped(t *testing.T) {
	for loads, want := range map[string]string{
		"hkskrgvo x7f3k2aq": "[]", "hkskrgvo zzqwrtpa": "[]", "aeionaku 0k3m9s2d": "[]", "hkskrgvo zzqwrtpa bcdfghjk": "[]",
		"uploads uploads": `["uploads"]`, "archived assigned": `["archived"]`, "archived archived&x7f3k2aq": `["archived"]`,
	} {
		w := newWorld(t)
		for key := range strings.FieldsSeq(loads) {
			w.exchanges = []abi.Exchange{get(fmt.Sprint("/api/by-chance?", key), "{}")}
			w.recon("")
		}
		w.endpoint("GET /api/by-chance").want(t, "query", want)
	}
}

func TestALinkOrAReadThatNamesAChangeIsLeftAlone(t *testing.T) {
	w := newWorld(t, get("/api/purge?all=1", "{}"), get("/api/vms", "[]"))
	w.elements = []element{link("Stop", "/vm/1/reboot"), link("×", "/vm?action=cancel&id=1"), link("Open", "/vm/1")}
	w.recon("").want(t, "newEndpoints", `["GET /vm/{id}"]`)
	w.answers("[]")
	w.ok(site.Verify, "{}").want(t, "ok", `["GET /api/vms"]`)
}
