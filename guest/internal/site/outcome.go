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
	// Why says what makes it a write, where its method does not.
	Why string `json:"why,omitempty"`
	// Count is set where there were several.
	Count  int `json:"count,omitzero"`
	failed bool
}

// The write gate's reasons that are no news of a step.
const reasonLoad, reasonUncaused = "page-load", "not-caused-by-a-step"

// whyWrite puts the evidence of a change into words.
var whyWrite = map[effect.Effect]string{
	effect.MethodOverride: "it overrides its method",
	effect.NamedChange:    "it is named like a change",
	effect.AfterBox:       "it follows a confirm box",
	effect.ControlActs:    "its control is named like a change",
	effect.CarriesToken:   "it carries a form's token",
	effect.KnownWrite:     "it was a write before",
	effect.SelfSubmitted:  "a form submits itself",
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
	case "record-changed":
		return "someone else has changed the record since the page read it; open the page again"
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
		switch why := whyWrite[effect.Effect(c.Effect)]; {
		case c.Reason == "answered-as-write":
			w.Why = "it went as a read and was answered as a write is, so it may have changed something"
		case c.Method == effect.MethodSocket:
			w.Why = cmp.Or(why, "it is a message on the page's socket")
		case c.Method == "GET" || c.Method == "HEAD" || c.Step == 0:
			w.Why = why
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
		case w.Reason == reasonLoad || w.Reason == reasonUncaused || w.Reason == "off-site":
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
	case strings.HasPrefix(w.Endpoint, effect.MethodSocket+" "):
		text += "sent"
	case w.Status == 0:
		text += "sent, with no answer so far"
	case w.failed:
		text += strings.TrimSpace(fmt.Sprintf("sent, and FAILED with %d %s", w.Status, w.Message))
	default:
		text += fmt.Sprintf("sent, %d", w.Status)
	}
	if w.Reason == reasonLoad {
		text += " (by the page as it loaded)"
	}
	if w.Count > 1 {
		text += fmt.Sprintf(", %d times", w.Count)
	}
	if w.Why != "" {
		text += "; a write since " + w.Why
	}
	return text
}

// happenings says what a pass did and met, the most important first.
func (p *pass) happenings() string {
	var lines, quiet, downloads []string
	for _, w := range p.writes {
		if w.Reason == reasonUncaused {
			quiet = append(quiet, w.Endpoint)
		} else {
			lines = append(lines, w.String())
		}
	}
	text := prose.Section("Writes:", lines, 900) + listLine("Held quietly, since no step sent them", quiet) +
		p.adviceOnReads()
	for _, file := range p.Capture.Downloads {
		downloads = append(downloads, fmt.Sprintf("%s (%d bytes)", file.Path, file.Bytes))
	}
	text += prose.Section("Saved:", downloads, 700) + prose.Section("Airlock:", p.Capture.Notes, 700) +
		listLine("The page said, and was answered "+p.answerGiven(), p.Capture.Dialogs)
	switch {
	case p.found.SignedOut || p.status == 401:
		text += "The page seems to be signed out. Call web_browser_login, then open it again.\n"
	case p.status >= 400:
		text += fmt.Sprintf("The page itself answered %d.\n", p.status)
	}
	return text + listLine("Reads that failed", failedReads(p.found.Sightings)) +
		listLine("Script errors", p.Capture.Errors) +
		listLine("Refused, as private, denied or off the site (web_site_authorize adds its own to apiOrigins)",
			p.Capture.Refused)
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
