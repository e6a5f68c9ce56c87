package gate

import (
	"net/http"
	"testing"

	"airlock/shared/effect"
	"airlock/shared/weburl"
)

// sending is all that the gate decides by.
type sending struct {
	Method string
	Facts
}

func requestOf(method string) Request {
	u, _ := weburl.Parse("https://app.test/items/7")
	return Request{Request: effect.Request{Method: method, URL: u, Headers: map[string]string{}}}
}

func (s sending) decide() Verdict { return Decide(requestOf(s.Method), s.Facts) }

// everyCase visits each combination of source, moment, method, effect, history, flags and answer.
func everyCase(visit func(sending)) {
	effects := map[string][]effect.Effect{
		"WS":   {effect.UnsafeMethod, effect.Routine, effect.NamedChange},
		"GET":  {effect.SafeMethod, effect.AfterBox, effect.MethodOverride, effect.GraphQLMutation},
		"POST": {effect.UnsafeMethod, effect.SessionRenewal, effect.NamedChange, effect.MethodOverride, effect.GraphQLMutation, effect.GraphQLQuery},
	}
	for _, method := range []string{"PUT", "PATCH", "DELETE", "PROPFIND", "MKCOL"} {
		effects[method] = []effect.Effect{effect.UnsafeMethod}
	}
	for method, kinds := range effects {
		for _, kind := range kinds {
			for n := range 3 * 5 * 4 << 7 {
				bit := func(at int) bool { return n>>at&1 == 1 }
				visit(sending{method, Facts{
					Effect: kind, Source: Source(n >> 7 % 3), Moment: Moment(n >> 7 / 3 % 5), Answer: Answer(n >> 7 / 15), Uncaused: bit(6),
					OnSite: bit(0), AllowWrite: bit(1), Standing: bit(2), HeldBefore: bit(3), HasFile: bit(4), Unshowable: bit(5),
				}})
			}
		}
	}
}

func TestPromises(t *testing.T) {
	isLoad := func(f sending) bool { return f.Source == Page && f.Moment.IsLoad() }
	agreed := func(f sending) bool {
		return f.AllowWrite && f.OnSite && (f.Answer == Yes || f.Standing && f.Answer != No)
	}
	// Each says whether the promise holds for a write that is sent.
	promises := map[string]func(sending) bool{
		"a frozen page sends nothing": func(f sending) bool { return f.Moment != Frozen },
		"only the user's own hand and a load need no consent": func(f sending) bool {
			return f.Source == Window || isLoad(f) || agreed(f)
		},
		"nothing that shows a change passes unasked, and a load of the host's own only renews its session": func(f sending) bool {
			boots := f.Effect == effect.SessionRenewal ||
				f.Effect == effect.UnsafeMethod && f.Moment == Loading && (f.Method == http.MethodPost || f.Method == "WS" || f.Method == "PROPFIND")
			return f.Source == Window || boots || agreed(f)
		},
		"before any step, a held write is sent only after a yes of its own": func(f sending) bool {
			return !f.HeldBefore || !isLoad(f) && f.Moment != Waking || agreed(f) && f.Answer == Yes
		},
		"the sign-in window never sends a held write": func(f sending) bool { return !f.HeldBefore || f.Source != Window },
		"no standing approval covers a file": func(f sending) bool {
			return !f.HasFile || f.Source == Window || isLoad(f) || f.Answer == Yes
		},
		"what cannot be shown is not approved": func(f sending) bool { return !f.Unshowable || f.Source == Window || isLoad(f) },
	}
	actions := map[Action]int{}
	everyCase(func(f sending) {
		verdict := f.decide()
		actions[verdict.Action]++
		switch {
		case (verdict.Permit != nil) != (verdict.Action == Send):
			t.Fatalf("a permit does not go with %+v", verdict)
		case verdict.Reason == "":
			t.Fatalf("no reason for %+v", f)
		case f.Effect.IsRead() && f.Moment != Frozen && verdict.Action != Send:
			t.Fatalf("a read is not sent: %+v", f)
		case verdict.Action == Ask && (!f.AllowWrite || !f.OnSite || f.Answer != Unasked || f.Uncaused):
			t.Fatalf("the user is asked in vain: %+v", f)
		}
		for promise, holds := range promises {
			if verdict.Action == Send && (!f.Effect.IsRead() || f.Moment == Frozen) && !holds(f) {
				t.Fatalf("%s, but this is sent as %s: %+v", promise, verdict.Reason, f)
			}
		}
	})
	if len(actions) != 4 {
		t.Errorf("the cases reach only %v", actions)
	}
}

func TestVerdicts(t *testing.T) {
	type outcome struct {
		action Action
		reason string
	}
	const write = effect.UnsafeMethod
	for want, f := range map[outcome]sending{
		{Hold, NoFlag}:              {},
		{Send, PageLoad}:            {"POST", Facts{Moment: Loading, Effect: write}},
		{Hold, "held-before"}:       {"POST", Facts{Moment: Loading, Effect: write, HeldBefore: true}},
		{Hold, "load-write"}:        {"PUT", Facts{Moment: Loading, Effect: write}},
		{Ask, "not-approved"}:       {"PUT", Facts{Moment: Loading, Effect: write, AllowWrite: true, OnSite: true}},
		{Hold, "off-site"}:          {"POST", Facts{Effect: write, AllowWrite: true, Answer: Yes}},
		{Hold, Denied}:              {"POST", Facts{Effect: write, AllowWrite: true, OnSite: true, Answer: No}},
		{Hold, "not-approved"}:      {"POST", Facts{Effect: write, AllowWrite: true, OnSite: true, Answer: Unanswered}},
		{Send, Approved}:            {"DELETE", Facts{Source: Replay, Effect: write, AllowWrite: true, OnSite: true, Answer: Yes}},
		{Send, "standing-approval"}: {"POST", Facts{Source: Replay, Effect: write, AllowWrite: true, OnSite: true, Standing: true}},
		{Send, "sign-in-window"}:    {"POST", Facts{Source: Window, Effect: write}},
		{Wait, "frozen"}:            {"GET", Facts{Moment: Frozen, Effect: effect.SafeMethod}},
	} {
		if got := f.decide(); (outcome{got.Action, got.Reason}) != want {
			t.Errorf("%+v: got %v, want %v", f, got, want)
		}
	}
}

func TestAPermitIsForOneSendingOfItsOwnRequest(t *testing.T) {
	request := requestOf("DELETE")
	permit := Decide(request, Facts{AllowWrite: true, OnSite: true, Answer: Yes}).Permit
	request.URL.Path = "/items/8"
	permit.Request().Headers["x-changed"] = "later"
	if permit.Use(request) || permit.Use(requestOf("PUT")) || (*Permit)(nil).Use(request) {
		t.Error("another request may leave")
	}
	if !permit.Use(requestOf("DELETE")) || permit.Use(requestOf("DELETE")) {
		t.Error("its own request may not leave exactly once")
	}
}
