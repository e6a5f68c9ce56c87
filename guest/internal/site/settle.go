package site

import (
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// A page has settled when it asks for nothing new. "Nothing in flight" would never come under long
// polling, and comes too early while an app boots. All are milliseconds.
const (
	// The longest waits after the last new request: for an answer, which may be a long poll; for a
	// busy page; and for a script, without which the app cannot start.
	answerPatience = 1600
	busyPatience   = 6000
	scriptPatience = 10_000
	// These end the wait for a page that never stops asking for new things: as it loads, and after a step.
	loadLimit = 30_000
	stepLimit = 15_000

	// quietAfterCode is the least quiet after a page or a script has arrived, whose own requests only start then.
	quietAfterCode = 500
	// The page has drawn what it will once it has not changed for stillFor. One that always moves gets drawPatience.
	stillFor     = 60
	drawPatience = 800
	// An app that is fed over a socket draws in bursts, with no request to tell of them.
	socketStillFor = 600
	socketPatience = 4000

	eventWait = 100
	// Numbered chunks of script share a route, so each counts as new, up to this many.
	maxChunks = 30
)

// waiting says when one wait ends.
type waiting struct {
	// quiet is the time without a new request. first replaces it, if longer, until there has been one.
	quiet, first int
	// afterAnswer leaves time for the request that an answer leads to, or that a busy page is about to make.
	afterAnswer int
	limit       int
}

var (
	afterLoad     = waiting{quiet: 1100, afterAnswer: 500, limit: loadLimit}
	afterLastStep = waiting{quiet: 1100, afterAnswer: 500, limit: stepLimit}
	// afterTyping outlasts a search box's debounce.
	afterTyping = waiting{quiet: 600, afterAnswer: 500, limit: stepLimit}
	// briefly is for the open page, where a caller who needs more can look again.
	briefly = waiting{quiet: 120, afterAnswer: 200, limit: stepLimit}
	// untilAnswer is for a flow's last step, after which the page is closed.
	untilAnswer = waiting{quiet: 300, first: 2000, afterAnswer: 400, limit: stepLimit}
	// untilRequest is for a step from which the caller expects a write.
	untilRequest = waiting{quiet: 120, first: 1100, afterAnswer: 400, limit: stepLimit}
)

// activity follows one wait. Only a route's first request counts, so that polls do not.
type activity struct {
	waiting
	starts           map[int]int
	answers, scripts map[int]int
	lastNew          int
	lastAnswer       int
	lastBusy         int
	lastChange       int
	askedForData     bool
	usesSocket       bool
}

// settle waits until the page has asked for nothing new for a while. It reports whether it gave up on a page that
// was still at work.
func settle(browser Browser, w waiting) (gaveUp bool, err error) {
	a := activity{waiting: w, starts: map[int]int{}, answers: map[int]int{}, scripts: map[int]int{}}
	for start, wait := -1, 0; ; {
		batch, err := browser.Events(wait)
		if err != nil {
			return false, err
		}
		if start < 0 {
			start, a.lastNew = batch.NowMs, batch.NowMs
		}
		for _, event := range batch.Events {
			a.note(event)
		}
		if batch.Busy {
			a.lastBusy = batch.NowMs
		}
		a.lastChange = batch.ChangedMs
		deadline := a.deadline()
		if batch.NowMs >= min(deadline, start+w.limit) {
			isDrawing := a.usesSocket && batch.NowMs < a.lastChange+socketStillFor
			return batch.NowMs < deadline || isDrawing || len(a.scripts) > 0 || batch.Busy && !a.askedForData, nil
		}
		wait = min(deadline-batch.NowMs, eventWait)
	}
}

func (a *activity) note(event abi.Event) {
	isCode := event.Type == "Script" || event.Type == "Document"
	a.usesSocket = a.usesSocket || event.Type == "WebSocket"
	pending := a.answers
	if isCode {
		pending = a.scripts
		a.quiet = max(a.quiet, quietAfterCode)
	}
	switch {
	case prose.OneOf(event.Type, "Image Media Ping"):
	case event.Done && pending[event.Route] > 0:
		a.lastAnswer = max(a.lastAnswer, event.AtMs)
		pending[event.Route]--
		if pending[event.Route] == 0 {
			delete(pending, event.Route)
		}
		if isCode { // the app's own requests can only start now
			a.lastNew = max(a.lastNew, event.AtMs)
		}
	case !event.Done:
		a.askedForData = a.askedForData || prose.OneOf(event.Type, "XHR Fetch")
		a.starts[event.Route]++
		if a.starts[event.Route] == 1 || event.Type == "Script" && a.starts[event.Route] <= maxChunks {
			a.lastNew = max(a.lastNew, event.AtMs)
			pending[event.Route]++
		}
	}
}

func (a *activity) deadline() int {
	if len(a.scripts) > 0 {
		return a.lastNew + scriptPatience
	}
	quiet, answered, idle := a.quiet, 0, 0
	if len(a.starts) == 0 {
		quiet = max(quiet, a.first)
	}
	if len(a.answers) > 0 {
		answered = a.lastNew + answerPatience
	} else if a.lastAnswer > 0 {
		answered = min(a.lastAnswer+a.afterAnswer, a.lastNew+answerPatience)
	}
	if a.lastBusy > 0 {
		idle = min(a.lastBusy+a.afterAnswer, a.lastNew+busyPatience)
	}
	drawn := min(a.lastChange+stillFor, a.lastNew+drawPatience)
	if a.usesSocket {
		drawn = min(a.lastChange+socketStillFor, a.lastNew+socketPatience)
	}
	return max(a.lastNew+quiet, answered, idle, drawn)
}
