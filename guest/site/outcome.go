package site

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"airlock/guest/site/infer"
	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// write is what became of the requests of one kind that may change something.
type write struct {
	Endpoint string `json:"endpoint"`
	Outcome  string `json:"outcome"`
	Status   int    `json:"status,omitzero"`
	// Reason is the write gate's, and Message what the site answered to a failure.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Count is set where there were several.
	Count  int `json:"count,omitzero"`
	failed bool
}

// whyHeld puts the write gate's reasons into words.
func whyHeld(reason string) string {
	switch reason {
	case "held-before":
		return "it was held or declined before, and the page tried again by itself"
	case "load-write":
		return "the page sends it as it loads; if the app needs that to start, allowWrite asks the user"
	case "off-site":
		return "it goes to an origin that is not the site's"
	case "body-not-text":
		return "its body cannot be shown to the user"
	case "not-approved":
		return "the user could not be asked"
	}
	return "allowWrite asks the user"
}

// outcomeOf also judges for a host of the release, which only marks what it held.
func outcomeOf(c infer.Call) string {
	switch {
	case c.Outcome != "":
		return c.Outcome
	case c.Held:
		return abi.OutcomeHeld
	case c.ID == 0 && c.Endpoint.Effect == "write":
		return abi.OutcomeSent
	}
	return ""
}

func writesOf(calls []infer.Call, known *playbook.Playbook, site abi.Site) (writes []write) {
	for _, c := range calls {
		w := write{Endpoint: c.Endpoint.Route().Text(site.Origin), Outcome: outcomeOf(c), Reason: c.Reason}
		if w.Outcome == "" {
			continue
		}
		if stored := known.Lookup(c.Endpoint.Route()); stored != nil {
			w.Endpoint = stored.ID
		}
		if w.Outcome == abi.OutcomeSent {
			w.Status, w.failed = c.Status, c.Status >= 400 || infer.IsFailure(c.Answer)
		}
		if w.failed {
			w.Message = failureMessage(c)
		}
		at := slices.IndexFunc(writes, func(other write) bool {
			other.Count = 0
			return other == w
		})
		if at < 0 {
			writes = append(writes, w)
		} else {
			writes[at].Count = max(writes[at].Count, 1) + 1
		}
	}
	// What the caller did, and above all what failed, must not be crowded out by a page's own chatter.
	rank := func(w write) int {
		switch {
		case w.Reason == "page-load" || w.Reason == "off-site":
			return 2
		case w.failed:
			return 0
		}
		return 1
	}
	slices.SortStableFunc(writes, func(a, b write) int { return rank(a) - rank(b) })
	return writes
}

func failureMessage(c infer.Call) string {
	const size = 240
	text := c.Response
	if c.Answer != nil {
		text = redact.Value(c.Answer).String()
	} else if strings.HasPrefix(strings.TrimSpace(text), "<") { // the view shows a page's words
		return ""
	}
	return prose.Line(redact.Text(text), size)
}

func (w write) String() string {
	text := w.Endpoint + ": "
	switch {
	case w.Outcome == abi.OutcomeDeclined:
		text += "declined by the user, not sent"
	case w.Outcome == abi.OutcomeHeld:
		text += "held, not sent (" + whyHeld(w.Reason) + ")"
	case w.Status == 0:
		text += "sent, with no answer so far"
	case w.failed:
		text += strings.TrimSpace(fmt.Sprintf("sent, and FAILED with %d %s", w.Status, w.Message))
	default:
		text += fmt.Sprintf("sent, %d", w.Status)
	}
	if w.Reason == "page-load" {
		text += " (by the page as it loaded)"
	}
	if w.Count > 1 {
		text += fmt.Sprintf(", %d times", w.Count)
	}
	return text
}

// soundsLikeRead reports whether a POST is named like a search or a list.
func soundsLikeRead(endpoint string) bool {
	id, err := effect.ParseID("", endpoint)
	name := cmp.Or(id.Operation, id.Path[strings.LastIndexByte(strings.TrimSuffix(id.Path, "/"), '/')+1:])
	return err == nil && id.Method == "POST" &&
		prose.Mentions(name, "get", "list", "search", "query", "find", "read", "fetch", "count")
}

// adviceOnReads is for an app that reads by POST, which stops working once those are held.
func (p *pass) adviceOnReads(writes []write) string {
	const advice = "Give the ids of those that only read to web_site_authorize in readEndpoints"
	wasHeld := func(w write) bool { return w.Reason == "no-write-flag" && soundsLikeRead(w.Endpoint) }
	willBeHeld := func(w write) bool { return w.Reason == "page-load" && soundsLikeRead(w.Endpoint) }
	switch {
	case slices.ContainsFunc(writes, wasHeld):
		return "Some held POSTs may be reads. " + advice + ", then open the page again.\n"
	case p.refs != nil && len(p.Capture.Site.Rules.Reads) == 0 && slices.ContainsFunc(writes, willBeHeld):
		return "This app seems to read by POST, and after its load each POST is held. " + advice + " first.\n"
	}
	return ""
}

// happenings says what a pass did and met, the most important first.
func (p *pass) happenings(l learned) string {
	var lines, downloads []string
	for _, w := range l.writes {
		lines = append(lines, w.String())
	}
	text := prose.Section("Writes:", lines, 900)
	text += p.adviceOnReads(l.writes)
	for _, file := range p.Capture.Downloads {
		downloads = append(downloads, fmt.Sprintf("%s (%d bytes)", file.Path, file.Bytes))
	}
	text += prose.Section("Saved:", downloads, 700) + prose.Section("Airlock:", p.Capture.Notes, 700) +
		listLine("The page said, and was answered OK", redacted(p.Capture.Dialogs))
	switch {
	case l.SignedOut || p.status == 401:
		text += "The page seems to be signed out. Call web_browser_login, then open it again.\n"
	case p.status >= 400:
		text += fmt.Sprintf("The page itself answered %d.\n", p.status)
	}
	return text + listLine("Reads that failed", failedReads(l.Calls)) +
		listLine("Script errors", redacted(p.Capture.Errors)) +
		listLine("Refused, as private or denied", p.Capture.Refused)
}

// failedReads explains a page that looks complete and lacks its data. A read that worked later is left out.
func failedReads(calls []infer.Call) (failed []string) {
	latest := map[string]string{}
	for _, c := range calls {
		switch {
		case c.Pending || c.Type == "Document" || outcomeOf(c) != "":
		case c.Status == 0:
			latest[c.Endpoint.ID] = "no answer"
		case c.Status >= 400 || infer.IsFailure(c.Answer):
			latest[c.Endpoint.ID] = strings.TrimSpace(fmt.Sprint(c.Status, " ", prose.Clip(failureMessage(c), 80)))
		default:
			delete(latest, c.Endpoint.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		failed = append(failed, id+" ("+latest[id]+")")
	}
	return failed
}

func redacted(texts []string) (masked []string) {
	for _, text := range texts {
		if text = redact.Text(text); !slices.Contains(masked, text) {
			masked = append(masked, text)
		}
	}
	return masked
}

// failure adds to an error what the call had done by then, so that nobody sends a write twice.
func (p *pass) failure(err error, l learned, more string) error {
	failure, done := fault.From(err), ""
	if p.taken > 0 {
		done = fmt.Sprintf("Steps taken before that: %d.\n", p.taken)
	}
	return failure.Fix("%s", strings.TrimSpace(failure.Hint+"\n"+done+p.happenings(l)+more))
}

// example is the arguments of web_replay that would make a call again.
func example(c infer.Call, e *playbook.Endpoint, site abi.Site) string {
	const wholeBody, size = 300, 700
	args := new(tree.Value).With("site", tree.Text(site.Origin)).With("endpoint", tree.Text(e.ID))
	add := func(name string, value *tree.Value) {
		if value != nil && len(value.Items) > 0 {
			args = args.With(name, redact.Value(value))
		}
	}
	// A person may have renamed the path's parameters.
	if names := e.PathParams(); len(names) == len(c.Params.Items) {
		add("params", &tree.Value{Kind: tree.Object, Keys: names, Items: c.Params.Items})
	}
	add("query", withoutDefaults(c.Query, e, playbook.InQuery))
	switch {
	case e.Body == nil:
	case c.Type == "Document":
		add("body", c.Sent.Map(func(name string, value *tree.Value) *tree.Value {
			if param := e.Param(playbook.InForm, name); param == nil || !param.Typed {
				return nil
			}
			return value
		}))
	case e.Body.Kind == playbook.BodyForm || e.Body.Kind == playbook.BodyMultipart:
		add("body", withoutDefaults(c.Sent, e, playbook.InForm))
	case c.Sent != nil && len(c.Sent.String()) <= wholeBody:
		add("body", c.Sent)
	default:
		changed := differences(c.Sent, e.Body.Default)
		// An RPC's id only numbers the call.
		if changed != nil && e.Operation != "" && slices.Equal(changed.Keys, []string{"id"}) {
			changed = nil
		}
		add("body", changed)
	}
	if outcomeOf(c) != "" {
		args = args.With("allowWrite", &tree.Value{Kind: tree.Boolean, Text: "true"})
	}
	if text := args.String(); len(text) <= size {
		return "To do it again without the page: web_replay " + prose.Line(text, size) + "\n"
	}
	return fmt.Sprintf("To do it again without the page: web_replay with %q, whose fields web_playbook_get shows.\n",
		e.ID)
}

func withoutDefaults(values *tree.Value, e *playbook.Endpoint, in string) *tree.Value {
	return values.Map(func(name string, value *tree.Value) *tree.Value {
		param := e.Param(in, name)
		// What picks the record is what the next caller will change, so it is shown even where it is the default.
		text := value.Scalar()
		picksRecord := text != "" && infer.IsKeyName(name)
		if param == nil || param.Default != nil && param.Default.Scalar() == text && !picksRecord {
			return nil
		}
		// Ids are mostly hexadecimal, and other random text is more likely a key.
		if redact.Pair(name, text) || secret.Opaque(text) && strings.Trim(text, "0123456789abcdef-|,") != "" {
			return tree.Text(secret.Mask)
		}
		return value
	})
}

// differences returns what must be laid over base to give value.
func differences(value, base *tree.Value) *tree.Value {
	if base != nil && value.String() == base.String() {
		return nil
	}
	if !value.Is(tree.Object) {
		return value
	}
	return value.Map(func(key string, member *tree.Value) *tree.Value { return differences(member, base.Get(key)) })
}

// lesson names the new endpoints, and shows how to make the most useful call of the pass again.
func (l learned) lesson(stored *playbook.Playbook, site abi.Site, size int) string {
	var added []*playbook.Endpoint
	for _, e := range l.Endpoints {
		if kept := stored.Lookup(e.Route()); kept != nil && slices.Contains(l.newEndpoints, e.ID) {
			added = append(added, kept)
		}
	}
	worth := func(c infer.Call) int {
		isNew := slices.Contains(l.newEndpoints, c.Endpoint.ID)
		switch {
		case c.Outcome == abi.OutcomeDeclined || stored.Lookup(c.Endpoint.Route()) == nil:
			return 0
		case c.Step > 0 && outcomeOf(c) != "" && c.Type == "Document": // the last form, and not what previews it
			return 1<<30 + c.Step
		case c.Step > 0 && outcomeOf(c) != "":
			return 1 << 30
		case isNew && c.Status/100 == 2 && c.Step > 0:
			return 1<<20 + len(c.Response)
		case isNew && c.Status/100 == 2:
			return 1 + len(c.Response)
		}
		return 0
	}
	// What a step caused matters more than what a page loads.
	slices.SortStableFunc(added, func(a, b *playbook.Endpoint) int {
		return min(len(b.Trigger), 1) - min(len(a.Trigger), 1)
	})
	text := prose.Section("New endpoints:", endpointLines(added, site), size)
	if len(l.Calls) > 0 {
		if best := slices.MaxFunc(l.Calls, func(a, b infer.Call) int { return worth(a) - worth(b) }); worth(best) > 0 {
			text += example(best, stored.Lookup(best.Endpoint.Route()), site)
		}
	}
	return text
}
