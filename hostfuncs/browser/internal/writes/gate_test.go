package writes

import (
	"net/http"
	"testing"

	"airlock/shared/effect"
)

// everyCase visits each combination of source, moment, method, effect, history, flags and answer.
func everyCase(visit func(Facts)) {
	effects := map[string][]effect.Effect{
		"GET":  {effect.SafeMethod, effect.MethodOverride, effect.GraphQLMutation},
		"POST": {effect.UnsafeMethod, effect.MethodOverride, effect.GraphQLMutation, effect.GraphQLQuery},
	}
	for _, method := range []string{"PUT", "PATCH", "DELETE", "PROPFIND", "MKCOL"} {
		effects[method] = []effect.Effect{effect.UnsafeMethod}
	}
	for method, kinds := range effects {
		for _, kind := range kinds {
			for n := range 3 * 4 * 4 << 6 {
				bit := func(at int) bool { return n>>at&1 == 1 }
				visit(Facts{
					Method: method, Effect: kind, Source: Source(n >> 6 % 3), Moment: Moment(n >> 6 / 3 % 4), Answer: Answer(n >> 6 / 12),
					OnSite: bit(0), AllowWrite: bit(1), Standing: bit(2), HeldBefore: bit(3), HasFile: bit(4), Unshowable: bit(5),
				})
			}
		}
	}
}

func TestPromises(t *testing.T) {
	isLoad := func(f Facts) bool { return f.Source == Page && f.Moment == Loading }
	agreed := func(f Facts) bool {
		return f.AllowWrite && f.OnSite && (f.Answer == Yes || f.Standing && f.Answer != No)
	}
	// Each says whether the promise holds for a write that is sent.
	promises := map[string]func(Facts) bool{
		"a frozen page sends nothing": func(f Facts) bool { return f.Moment != Frozen },
		"only the user's own hand and a load need no consent": func(f Facts) bool {
			return f.Source == Window || isLoad(f) || agreed(f)
		},
		"no PUT, PATCH, DELETE or override passes unasked": func(f Facts) bool {
			boots := f.Effect != effect.MethodOverride && (f.Method == http.MethodPost || f.Method == http.MethodGet || f.Method == "PROPFIND")
			return f.Source == Window || boots || agreed(f)
		},
		"before any step, a held write is sent only after a yes of its own": func(f Facts) bool {
			return !f.HeldBefore || !isLoad(f) && f.Moment != Waking || agreed(f) && f.Answer == Yes
		},
		"the sign-in window never sends a held write": func(f Facts) bool { return !f.HeldBefore || f.Source != Window },
		"no standing approval covers a file": func(f Facts) bool {
			return !f.HasFile || f.Source == Window || isLoad(f) || f.Answer == Yes
		},
		"what cannot be shown is not approved": func(f Facts) bool { return !f.Unshowable || f.Source == Window || isLoad(f) },
	}
	actions := map[Action]int{}
	everyCase(func(f Facts) {
		verdict := Decide(f)
		actions[verdict.Action()]++
		switch {
		case verdict.Reason() == "":
			t.Fatalf("no reason for %+v", f)
		case f.Effect.IsRead() && f.Moment != Frozen && verdict.Action() != Send:
			t.Fatalf("a read is not sent: %+v", f)
		case verdict.Action() == Ask && (!f.AllowWrite || !f.OnSite || f.Answer != Unasked):
			t.Fatalf("the user is asked in vain: %+v", f)
		}
		for promise, holds := range promises {
			if verdict.Action() == Send && (!f.Effect.IsRead() || f.Moment == Frozen) && !holds(f) {
				t.Fatalf("%s, but this is sent as %s: %+v", promise, verdict.Reason(), f)
			}
		}
	})
	if len(actions) != 4 {
		t.Errorf("the cases reach only %v", actions)
	}
}

func TestVerdicts(t *testing.T) {
	const write = effect.UnsafeMethod
	for want, f := range map[Verdict]Facts{
		{Hold, NoFlag}:              {},
		{Send, PageLoad}:            {Moment: Loading, Method: "POST", Effect: write},
		{Hold, "held-before"}:       {Moment: Loading, Method: "POST", Effect: write, HeldBefore: true},
		{Hold, "load-write"}:        {Moment: Loading, Method: "PUT", Effect: write},
		{Ask, "not-approved"}:       {Moment: Loading, Method: "PUT", Effect: write, AllowWrite: true, OnSite: true},
		{Hold, "off-site"}:          {Method: "POST", Effect: write, AllowWrite: true, Answer: Yes},
		{Hold, Denied}:              {Method: "POST", Effect: write, AllowWrite: true, OnSite: true, Answer: No},
		{Hold, "not-approved"}:      {Method: "POST", Effect: write, AllowWrite: true, OnSite: true, Answer: Unanswered},
		{Send, Approved}:            {Source: Replay, Method: "DELETE", Effect: write, AllowWrite: true, OnSite: true, Answer: Yes},
		{Send, "standing-approval"}: {Source: Replay, Method: "POST", Effect: write, AllowWrite: true, OnSite: true, Standing: true},
		{Send, "sign-in-window"}:    {Source: Window, Method: "POST", Effect: write},
		{Wait, "frozen"}:            {Moment: Frozen, Method: "GET", Effect: effect.SafeMethod},
	} {
		if got := Decide(f); got != want {
			t.Errorf("%+v: got %v, want %v", f, got, want)
		}
	}
}
