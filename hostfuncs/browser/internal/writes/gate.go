// Package writes is the write gate. [Decide] gives the one verdict on every request that the browser
// would make, whether a page, a frame, a worker, a popup, a form or a replay sent it. The browser lets
// no request go without such a [Verdict].
package writes

import (
	"slices"

	"airlock/shared/effect"
)

// Source is what sent a request.
type Source int

// The sources.
const (
	// Page is a running app: its documents, frames, workers and popups.
	Page Source = iota
	// Replay is a request or a form that the guest asked for.
	Replay
	// Window is the sign-in window, where the user is at the keyboard.
	Window
)

// Moment is when a page sent a request.
type Moment int

// The moments.
const (
	// Acting lasts from a call's first step.
	Acting Moment = iota
	// Loading lasts from the navigation until that step, or the end of the call.
	Loading
	// Frozen is the time between calls.
	Frozen
	// Waking lasts from the start of a later call until its first step.
	Waking
)

// Answer is what the user said to this very request.
type Answer int

// The answers.
const (
	Unasked Answer = iota
	Yes
	No
	// Unanswered means that nobody could be asked, or that the call may ask no more.
	Unanswered
)

// Facts are all that a verdict depends on. The zero value is held.
type Facts struct {
	Source Source
	Moment Moment
	Method string
	Effect effect.Effect
	// OnSite says that the request goes to one of the site's origins.
	OnSite bool
	// AllowWrite is the caller's flag, and Standing says that a standing approval covers the endpoint.
	AllowWrite, Standing bool
	// HeldBefore says that the [Record] has this request.
	HeldBefore bool
	// HasFile says that the body holds a file. Unshowable says that no question could tell what it holds.
	HasFile, Unshowable bool
	Answer              Answer
}

// Action is what is done with a request.
type Action int

// The actions.
const (
	Hold Action = iota
	Send
	// Ask has the user asked, and Wait has the request kept until the next call. Both are then decided again.
	Ask
	Wait
)

// The reasons that other code looks for.
const (
	PageLoad = "page-load"
	Approved = "approved"
	Denied   = "user-denied"
	NoFlag   = "no-write-flag"
)

// Verdict is proof of a decision: only [Decide] makes one that sends.
type Verdict struct {
	action Action
	reason string
}

// Action is what to do.
func (v Verdict) Action() Action { return v.action }

// Reason names why, for the audit log and the guest.
func (v Verdict) Reason() string { return v.reason }

// bootMethods are those with which apps start: POST, and the methods that the IANA registry calls safe.
var bootMethods = []string{"POST", "GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"}

// Decide is the write gate. The first row that fits decides.
func Decide(f Facts) Verdict {
	loading := f.Source == Page && f.Moment == Loading
	// Nobody has asked for anything yet, so this is the page's own retry.
	retry := f.HeldBefore && (loading || f.Moment == Waking || f.Source == Window)
	switch {
	case f.Moment == Frozen:
		return Verdict{Wait, "frozen"}
	case f.Effect.IsRead():
		return Verdict{Send, string(f.Effect)}
	case f.Source == Window && !retry:
		return Verdict{Send, "sign-in-window"}
	case loading && !retry && slices.Contains(bootMethods, f.Method) && f.Effect != effect.MethodOverride:
		return Verdict{Send, PageLoad}
	case retry && (!f.AllowWrite || f.Source == Window):
		return Verdict{Hold, "held-before"}
	case loading && !f.AllowWrite:
		return Verdict{Hold, "load-write"}
	case !f.AllowWrite:
		return Verdict{Hold, NoFlag}
	case !f.OnSite:
		return Verdict{Hold, "off-site"}
	case f.Unshowable:
		return Verdict{Hold, "body-not-text"}
	case f.Answer == No:
		return Verdict{Hold, Denied}
	case f.Standing && !f.HasFile && !retry:
		return Verdict{Send, "standing-approval"}
	case f.Answer == Yes:
		return Verdict{Send, Approved}
	case f.Answer == Unasked:
		return Verdict{Ask, "not-approved"}
	}
	return Verdict{Hold, "not-approved"}
}
