package site

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// writeReport is what became of the requests of one kind that may change something.
type writeReport struct {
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

func (p *pass) reportWrites() (writes []writeReport) {
	for _, c := range p.found.Sightings {
		if c.Outcome == "" {
			continue
		}
		w := writeReport{Endpoint: c.Endpoint.Route().Text(p.Known.Site), Outcome: c.Outcome, Reason: c.Reason}
		if stored := p.Known.Lookup(c.Endpoint.Route()); stored != nil {
			w.Endpoint = stored.ID
		}
		if w.Outcome == abi.OutcomeSent {
			w.Status, w.failed = c.Status, c.Status >= 400 || infer.IsFailure(c.Answer)
		}
		if w.failed {
			w.Message = failureMessage(c)
		}
		at := slices.IndexFunc(writes, func(other writeReport) bool {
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
	rank := func(w writeReport) int {
		switch {
		case w.Reason == "page-load" || w.Reason == "off-site":
			return 2
		case w.failed:
			return 0
		}
		return 1
	}
	slices.SortStableFunc(writes, func(a, b writeReport) int { return rank(a) - rank(b) })
	return writes
}

func failureMessage(c *infer.Sighting) string {
	const size = 240
	text := c.Response
	if c.Answer != nil {
		text = c.Answer.String()
	} else if strings.HasPrefix(strings.TrimSpace(text), "<") { // the view shows a page's words
		return ""
	}
	return prose.Line(text, size)
}

func (w writeReport) String() string {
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
func (p *pass) adviceOnReads() string {
	const advice = "Give the ids of those that only read to web_site_authorize in readEndpoints"
	wasHeld := func(w writeReport) bool { return w.Reason == "no-write-flag" && soundsLikeRead(w.Endpoint) }
	willBeHeld := func(w writeReport) bool { return w.Reason == "page-load" && soundsLikeRead(w.Endpoint) }
	switch {
	case slices.ContainsFunc(p.writes, wasHeld):
		return "Some held POSTs may be reads. " + advice + ", then open the page again.\n"
	case p.refs != nil && len(p.Capture.Site.Rules.Reads) == 0 && slices.ContainsFunc(p.writes, willBeHeld):
		return "This app seems to read by POST, and after its load each POST is held. " + advice + " first.\n"
	}
	return ""
}

// happenings says what a pass did and met, the most important first.
func (p *pass) happenings() string {
	var lines, downloads []string
	for _, w := range p.writes {
		lines = append(lines, w.String())
	}
	text := prose.Section("Writes:", lines, 900) + p.adviceOnReads()
	for _, file := range p.Capture.Downloads {
		downloads = append(downloads, fmt.Sprintf("%s (%d bytes)", file.Path, file.Bytes))
	}
	text += prose.Section("Saved:", downloads, 700) + prose.Section("Airlock:", p.Capture.Notes, 700) +
		listLine("The page said, and was answered OK", p.Capture.Dialogs)
	switch {
	case p.found.SignedOut || p.status == 401:
		text += "The page seems to be signed out. Call web_browser_login, then open it again.\n"
	case p.status >= 400:
		text += fmt.Sprintf("The page itself answered %d.\n", p.status)
	}
	return text + listLine("Reads that failed", failedReads(p.found.Sightings)) +
		listLine("Script errors", p.Capture.Errors) +
		listLine("Refused, as private or denied", p.Capture.Refused)
}

// failedReads explains a page that looks complete and lacks its data. A read that worked later is left out.
func failedReads(calls []*infer.Sighting) (failed []string) {
	latest := map[string]string{}
	for _, c := range calls {
		switch {
		case c.Pending || c.Type == "Document" || c.Outcome != "":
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

// failure adds to an error what the call had done by then, so that nobody sends a write twice.
func (p *pass) failure(err error, more string) error {
	failure, done := fault.From(err), ""
	if p.taken > 0 {
		done = fmt.Sprintf("Steps taken before that: %d.\n", p.taken)
	}
	return failure.Fix("%s", strings.TrimSpace(failure.Hint+"\n"+done+p.happenings()+more))
}
