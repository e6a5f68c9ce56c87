package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

// maxHabits bounds each of a page's sets of requests.
const maxHabits = 5000

// Context says what led to a page's write, in the page's own words.
type Context struct {
	// Page is the document's title, and Heading its main heading.
	Page, Heading string
	// Action is the step's, and Label that of the control which it used.
	Action, Label string
	// Records names the control's row, or else the rows that are ticked.
	Records []string
	// Box is the text of the confirm box or the dialog that came before.
	Box string
}

// control is what scripts/control.js says of the element that a step is about to use.
type control struct {
	Context
	Classes []string
	// Links are the page's first, where the control is a link or in a form.
	Links []struct{ URL, Label string }
}

// causes follows what a page's requests come from. The page's lock covers it.
type causes struct {
	// latest is the last step other than a wait.
	latest control
	// isSpent says that the step has had its effect, a write or a new page. What follows is the app showing that,
	// unless it is like one of stepWrites.
	isSpent    bool
	stepWrites map[string]bool
	// reads holds the GETs that have passed as reads, and ordinaryTokens the tokens that scripts put into such.
	reads, ordinaryTokens map[string]bool
	// idle counts what the page has sent while it was left alone, by its content and by its pattern.
	idle map[string]int
}

func newCauses() causes {
	return causes{
		stepWrites: map[string]bool{}, reads: map[string]bool{}, ordinaryTokens: map[string]bool{},
		idle: map[string]int{},
	}
}

// beginStep notes the control that a step is about to use.
func (t *page) beginStep(ctx context.Context, w chrome.World, g chrome.Gesture) error {
	used := control{Context: Context{Action: g.Action}}
	err := w.Run(ctx, "control", &used, g.Target)
	t.locked(func() {
		t.tab.ExpectBox(g.Answer)
		t.latest, t.isSpent = used, false
		clear(t.stepWrites)
	})
	return err
}

// commits reports whether the step is one by which a person sends something. Typing and looking around are not.
func (c control) commits() bool {
	return !slices.Contains([]string{"", "type", "hover", "scroll", "back", "select"}, c.Action)
}

// name is the control's label or, for a bare icon, a class that names a change.
func (c control) name() string {
	isActing := func(class string) bool { return effect.NamesChange(class) && !strings.Contains(class, "toggle") }
	if at := slices.IndexFunc(c.Classes, isActing); c.Label == "" && at >= 0 {
		return c.Classes[at]
	}
	return c.Label
}

func (t *page) context() Context {
	known := t.latest.Context
	known.Box = cmp.Or(t.tab.Box(), known.Box)
	return known
}

// causeOf gathers the evidence that x does not show by itself.
func (t *page) causeOf(x *exchange) effect.Cause {
	isGet := x.Method == http.MethodGet || x.Method == http.MethodHead
	cause := effect.Cause{
		SigningIn: t.provider != "", SelfSubmitted: !isGet && x.Kind == "Document" && t.moment.IsLoad(),
		Routine: t.isIdle(x), WasWrite: t.run.record.KnowsAsWrite(x.mark),
	}
	if isGet && (t.reads[x.Link()] || isAsset(x.Kind) && x.Kind != "Image") {
		return cause
	}
	cause.FormToken = isGet && t.carriesFormToken(x)
	if t.isSpent && !t.stepWrites[x.LinkShape()] {
		return cause
	}
	cause.AfterBox = t.context().Box != ""
	if t.latest.commits() && x.Kind != "Image" && (!isGet || !t.isOrdinaryLink(x)) {
		cause.Control = t.latest.name()
	}
	return cause
}

// isOrdinaryLink reports whether x leads up from the page, as "Cancel" does, or where links of other names lead, as
// a record's title does.
func (t *page) isOrdinaryLink(x *exchange) bool {
	if here := t.document.Paused; here != nil && x.URL.Query == "" && strings.HasPrefix(here.URL.Path, x.URL.Path) {
		return true
	}
	shape := x.LinkShape()
	return slices.ContainsFunc(t.latest.Links, func(link struct{ URL, Label string }) bool {
		u, err := weburl.Parse(link.URL)
		isAlike := err == nil && (effect.Request{URL: u}).LinkShape() == shape
		return isAlike && link.Label != "" && !effect.NamesChange(link.Label)
	})
}

// carriesFormToken reports whether x's query has an anti-forgery token that the page does not put into most of its
// links, or into the requests with which its scripts load.
func (t *page) carriesFormToken(x *exchange) bool {
	return slices.ContainsFunc(x.QueryFields(), func(f gate.Field) bool {
		if f.Value == "" || !effect.AntiForgery(f.Name) && !t.locator.IsFormToken(f.Value) {
			return false
		}
		if x.Kind != "Document" && t.moment.IsLoad() && len(t.ordinaryTokens) < maxHabits {
			t.ordinaryTokens[f.Name] = true
		}
		with := 0
		for _, link := range t.latest.Links {
			with += min(1, strings.Count(link.URL, gate.Encode([]gate.Field{f})))
		}
		const fewLinks = 4
		isOrdinary := with >= fewLinks && 4*with > 3*len(t.latest.Links)
		return !isOrdinary && (x.Kind == "Document" || !t.ordinaryTokens[f.Name])
	})
}

// isIdle reports whether the page has sent x while it was left alone: the very same, or twice with other numbers.
func (t *page) isIdle(x *exchange) bool {
	return t.idle[x.mark.Content] > 0 || t.idle[x.mark.Pattern] > 1
}

// isCaused reports whether x is worth a question: a step sent it, or it plainly changes something. A timer's
// heartbeat and the suggestions for typed text are not.
func (t *page) isCaused(x *exchange) bool {
	switch {
	case t.moment == gate.Loading:
		return true
	case x.SaysChange():
		return t.moment == gate.Acting || !x.Cause.Routine
	}
	// Over a socket, typed text is often the change itself.
	sends := t.latest.commits() || t.latest.Action == "type" && x.Method == effect.MethodSocket
	return t.moment == gate.Acting && (x.Kind == "Document" || sends && !x.Cause.Routine && !x.IsBackground())
}

// noteSent keeps what later requests are compared with.
func (t *page) noteSent(x *exchange, reason string) {
	switch isAlone := t.moment == gate.Loading; {
	case x.effect == effect.SafeMethod && !isAsset(x.Kind) && len(t.reads) < maxHabits:
		t.reads[x.Link()] = true
	case isAlone && x.mark.Content != "" && (reason == gate.PageLoad || x.effect.IsRead()) && len(t.idle) < maxHabits:
		t.idle[x.mark.Content]++
		t.idle[x.mark.Pattern]++
	case !x.effect.IsRead() && !isAlone:
		t.isSpent, t.stepWrites[x.LinkShape()] = true, x.Method == http.MethodGet
	}
}

// judgeAnswer learns from a GET that a step sent as a read, and that the site answered as it answers a write. The
// result names it, and from now on its route is a write.
func (t *page) judgeAnswer(x *exchange) {
	isSuspect := x.effect == effect.SafeMethod && x.isCaused && x.step > 0 && t.grant.Site.has(x.URL)
	if isSuspect && !isAsset(x.Kind) && x.AnsweredAsWrite(x.response.Status, x.response.Location(), x.sample) {
		x.effect, x.outcome, x.reason = effect.KnownWrite, abi.OutcomeSent, answeredAsWrite
		_ = t.grant.Trail.Allow("browser", x.Method, t.vault.Target(x.URL), answeredAsWrite) // it has gone already
		// It holds in this process even if it cannot be stored.
		_ = t.run.record.Acts(x.mark)
	}
}

const answeredAsWrite = "answered-as-write"
