package site

import (
	"airlock/guest/site/prose"
	"airlock/shared/abi"
)

// A page has settled when it asks for nothing new. "Nothing in flight" would never come under long
// polling, and comes too early while an app boots. All are milliseconds.
const (
	// quietAtEnd ends a pass; quietBetweenSteps outlasts a search box's debounce.
	quietAtEnd        = 1100
	quietBetweenSteps = 600
	// afterAnswer leaves time for the request that an answer leads to, or that a busy page is about to make.
	afterAnswer = 500
	// The longest waits after the last new request: for an answer, which may be a long poll; for a
	// busy page; and for a script, without which the app cannot start.
	answerPatience = 1600
	busyPatience   = 6000
	scriptPatience = 10_000
	// These end the wait for a page that never stops asking for new things: as it loads, and after a step.
	loadLimit = 30_000
	stepLimit = 15_000

	eventWait = 100
	// Numbered chunks of script share a route, so each counts as new, up to this many.
	maxChunks = 30
)

// activity follows one wait. Only a route's first request counts, so that polls do not.
type activity struct {
	starts           map[int]int
	answers, scripts map[int]int
	lastNew          int
	lastAnswer       int
	lastBusy         int
	askedForData     bool
}

// settle waits until the page has asked for nothing new for quiet milliseconds. It reports whether
// it gave up on a page that was still at work.
func settle(browser Browser, quiet, limit int) (gaveUp bool, err error) {
	a := activity{starts: map[int]int{}, answers: map[int]int{}, scripts: map[int]int{}}
	for start, wait := -1, 0; ; wait = eventWait {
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
		if deadline := a.deadline(quiet); batch.NowMs >= min(deadline, start+limit) {
			return batch.NowMs < deadline || len(a.scripts) > 0 || batch.Busy && !a.askedForData, nil
		}
	}
}

func (a *activity) note(event abi.Event) {
	isCode := event.Type == "Script" || event.Type == "Document"
	pending := a.answers
	if isCode {
		pending = a.scripts
	}
	switch {
	case prose.OneOf(event.Type, "Image Media Ping"):
	case event.Done && pending[event.Route] > 0:
		a.lastAnswer = max(a.lastAnswer, event.AtMs)
		if pending[event.Route]--; pending[event.Route] == 0 {
			delete(pending, event.Route)
		}
		if isCode { // the app's own requests can only start now
			a.lastNew = max(a.lastNew, event.AtMs)
		}
	case !event.Done:
		a.askedForData = a.askedForData || prose.OneOf(event.Type, "XHR Fetch")
		if a.starts[event.Route]++; a.starts[event.Route] == 1 || event.Type == "Script" && a.starts[event.Route] <= maxChunks {
			a.lastNew = max(a.lastNew, event.AtMs)
			pending[event.Route]++
		}
	}
}

func (a *activity) deadline(quiet int) int {
	if len(a.scripts) > 0 {
		return a.lastNew + scriptPatience
	}
	answered := a.lastAnswer + afterAnswer
	if len(a.answers) > 0 {
		answered = a.lastNew + answerPatience
	}
	return max(a.lastNew+quiet, min(answered, a.lastNew+answerPatience), min(a.lastBusy+afterAnswer, a.lastNew+busyPatience))
}
