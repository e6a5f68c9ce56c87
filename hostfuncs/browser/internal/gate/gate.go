// Package gate is the write gate. [Decide] gives the one verdict on every request that the browser
// would make, whether a page, a frame, a worker, a popup, a form or a replay sent it. The browser lets
// no request go without the [Permit] of such a verdict. A request that is held is dropped, not delayed, and the
// [Record] keeps a later load from sending it.
package gate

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
	// Booting is a load that the caller did not ask for: to find an app's tokens, run a form or read a list.
	Booting
)

// IsLoad reports whether the page is starting.
func (m Moment) IsLoad() bool { return m == Loading || m == Booting }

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
	Effect effect.Effect
	// OnSite says that the request goes to one of the site's origins.
	OnSite bool
	// AllowWrite is the caller's flag, and Standing says that a standing approval covers the endpoint.
	AllowWrite, Standing bool
	// HeldBefore says that the [Record] has this request.
	HeldBefore bool
	// Uncaused says that no step caused it, as with a heartbeat, so it is not worth a question.
	Uncaused bool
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
	PageLoad   = "page-load"
	Approved   = "approved"
	Denied     = "user-denied"
	NoFlag     = "no-write-flag"
	Uncaused   = "not-caused-by-a-step"
	Unattended = "unattended-load"
)

// Verdict is what to do with a request.
type Verdict struct {
	Action Action
	// Reason names why, for the audit log and the guest.
	Reason string
	// Permit is set where the action is Send.
	Permit *Permit
}

// bootMethods are those with which apps start: POST, a socket's messages, and the methods that the IANA registry
// calls safe.
var bootMethods = []string{"POST", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY", effect.MethodSocket}

// Decide is the write gate.
func Decide(r Request, f Facts) Verdict {
	var v Verdict
	v.Action, v.Reason = judge(r.Method, f)
	if v.Action == Send {
		v.Permit = newPermit(r, !f.Effect.IsRead())
	}
	return v
}

// judge is the gate's table. The first row that fits decides.
func judge(method string, f Facts) (action Action, reason string) {
	loading := f.Source == Page && f.Moment.IsLoad()
	// Apps start with requests that only read. A load that the user did not ask for may only renew its session.
	starts := f.Effect == effect.SessionRenewal ||
		f.Moment == Loading && f.Effect == effect.UnsafeMethod && slices.Contains(bootMethods, method)
	// Nobody has asked for anything yet, so this is the page's own retry.
	retry := f.HeldBefore && (loading || f.Moment == Waking || f.Source == Window)
	switch {
	case f.Moment == Frozen:
		return Wait, "frozen"
	case f.Effect.IsRead():
		return Send, string(f.Effect)
	case f.Source == Window && !retry:
		return Send, "sign-in-window"
	case loading && starts && !retry:
		return Send, PageLoad
	case f.Moment == Booting:
		return Hold, Unattended
	case retry && (!f.AllowWrite || f.Source == Window):
		return Hold, "held-before"
	case loading && !f.AllowWrite:
		return Hold, "load-write"
	case !f.AllowWrite:
		return Hold, NoFlag
	case !f.OnSite:
		return Hold, "off-site"
	case f.Unshowable:
		return Hold, "body-not-text"
	case f.Answer == No:
		return Hold, Denied
	case f.Standing && !f.HasFile && !retry:
		return Send, "standing-approval"
	case f.Uncaused:
		return Hold, Uncaused
	case f.Answer == Yes:
		return Send, Approved
	case f.Answer == Unasked:
		return Ask, "not-approved"
	}
	return Hold, "not-approved"
}
