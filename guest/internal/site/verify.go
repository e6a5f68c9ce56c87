package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

type finding struct {
	ID      string   `json:"id"`
	Reason  string   `json:"reason,omitempty"`
	Changes []string `json:"changes,omitempty"`
}

type verification struct {
	Site    string    `json:"site"`
	Checked int       `json:"checked"`
	OK      []string  `json:"ok"`
	Stale   []finding `json:"stale"`
	Changed []finding `json:"changed"`
	Failed  []finding `json:"failed"`
	Skipped []finding `json:"skipped"`

	client *replay.Client
	// expired is the first sign of a lost session. One endpoint may give it just for lack of a permission.
	expired error
	// signedIn says that an endpoint that needs the session has worked.
	signedIn bool
}

// Verify calls the reads that need no arguments, and marks those that have changed or gone. It deletes nothing.
func Verify(in abi.SiteInput, browser Browser) (abi.Output, error) {
	_, p, err := openExisting[struct{}](in)
	if err != nil {
		return abi.Output{}, err
	}
	v := verification{Site: p.Site, client: newClient(in, browser, false)}
	for _, e := range p.Endpoints {
		if call, reason := v.plan(p, e); reason != "" {
			v.Skipped = append(v.Skipped, finding{ID: e.ID, Reason: reason})
		} else if err := v.check(call); err != nil {
			return storeReplayed(in, p, v.client), err
		}
	}
	// Signed out, an app may answer anything, so nothing is marked.
	if v.expired != nil && (!v.signedIn || len(v.Failed) > len(v.OK)+len(v.Changed)) {
		return abi.Output{}, v.expired
	}
	return answer(storeReplayed(in, p, v.client), v.text(), v)
}

func (v *verification) plan(p *playbook.Playbook, e *playbook.Endpoint) (call *replay.Call, whyNot string) {
	call, err := v.client.Build(p, e, replay.Args{})
	switch {
	case fault.Is(err, fault.OriginNotAuthorized):
		return nil, "its origin is not authorised"
	case err == nil && namesChange(call):
		return nil, "its name suggests a side effect"
	case err == nil && !call.IsRead, err != nil && e.Effect == "write":
		return nil, "a write"
	case err != nil, call.IsForm():
		return nil, "needs arguments"
	case e.Unanswered:
		return nil, "may be a long poll"
	case call.IsPresumed && mayHaveActed(e):
		return nil, "a click caused it, and nothing shows that it only reads"
	case (e.Source == playbook.FromLink || e.Source == playbook.FromForm) && e.LastWorked == "":
		return nil, "a " + e.Source + " that was never used"
	case v.client.Room() == 0:
		return nil, "over the limit on requests"
	}
	return call, ""
}

func namesChange(call *replay.Call) bool {
	u, err := weburl.Parse(call.Request.URL)
	return call.Endpoint.IsGet() && (err != nil || effect.URLNamesChange(u)) ||
		call.IsRead && effect.NamesChange(call.Endpoint.Operation)
}

// mayHaveActed reports whether a step that sends things caused e, which neither gave a list nor is named like a read.
func mayHaveActed(e *playbook.Endpoint) bool {
	action, _, _ := strings.Cut(e.Trigger, " ")
	gaveList := e.Paging != nil || e.Response != nil && slices.Contains(e.Response.Shape, '[')
	return action != "" && !prose.OneOf(action, "type hover scroll back wait") && !gaveList &&
		!effect.NamesRead(cmp.Or(e.Operation, e.Path))
}

func (v *verification) check(call *replay.Call) error {
	e := call.Endpoint
	reply, err := v.client.Send(call)
	v.Checked++
	if failure := fault.From(err); failure != nil {
		ofEndpoint := []fault.Code{fault.SessionExpired, fault.ProviderError, fault.RedirectBlocked}
		if !slices.Contains(ofEndpoint, failure.Code) && !errors.Is(err, replay.ErrNoRoom) {
			return err
		}
		if failure.Code == fault.SessionExpired && v.expired == nil {
			v.expired = err
		}
		v.Failed = append(v.Failed, finding{ID: e.ID, Reason: failure.Message})
		return nil
	}
	v.signedIn = v.signedIn || reply.Worked() && e.Auth != "none"
	switch gone := replay.Gone(call, reply); {
	case gone != "":
		v.Stale = append(v.Stale, finding{ID: e.ID, Reason: gone})
	case !reply.Worked():
		reason := fmt.Sprintf("answered %d %s", reply.Status, reply.Complaint())
		v.Failed = append(v.Failed, finding{ID: e.ID, Reason: strings.TrimSpace(reason)})
	case len(reply.Changes) > 0:
		v.Changed = append(v.Changed, finding{ID: e.ID, Changes: reply.Changes})
	default:
		v.OK = append(v.OK, e.ID)
	}
	return nil
}

func (v *verification) text() string {
	section := func(heading string, findings []finding, size int) string {
		var lines []string
		for _, f := range findings {
			lines = append(lines, f.ID+": "+f.Reason+strings.Join(f.Changes, ", "))
		}
		return prose.Section(heading, lines, size)
	}
	return fmt.Sprintf("%s: checked %d; %d unchanged, %d changed, %d stale, %d failed; skipped %d\n",
		v.Site, v.Checked, len(v.OK), len(v.Changed), len(v.Stale), len(v.Failed), len(v.Skipped)) +
		section("Stale:", v.Stale, summarySize) + section("Changed:", v.Changed, summarySize) +
		section("Failed:", v.Failed, summarySize) + section("Skipped:", v.Skipped, summarySize/3)
}
