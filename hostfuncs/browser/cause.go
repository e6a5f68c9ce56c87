package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	// maxHabits bounds each of a page's sets of requests.
	maxHabits = 5000
	// atOnce is how soon a step's own request follows it. Requests that are closer than that are no timer's either.
	atOnce = 120 * time.Millisecond
	// undoTime is how long an app may put a write off, so that the user can take it back.
	undoTime = 10 * time.Second
)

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

// Used is a control that a step has used. Place is the step's row if the control stands in it, or else its own.
type Used struct {
	Step                 int
	Action, Label, Place string
}

// control is what scripts/control.js says of the element that a step is about to use.
type control struct {
	Context
	Place string
	// Classes also has the ids and the names of pictures.
	Classes []string
	// Submits says that it is a form's button, and EditsRecord that it is a switch, or a field in a record's row.
	Submits, EditsRecord, InDialog bool
	// Link is where it leads, if it is a link.
	Link string
	// Links are the first links on the page, if the control is a link or in a form.
	// Those of its own row have no Label.
	Links      []struct{ URL, Label string }
	usedAt     time.Time
	hasWritten bool
	// linkToken is the token with which a script has fetched Link.
	linkToken gate.Field
}

// causes tracks which step or timer a page's requests come from. The page's lock covers it.
type causes struct {
	// latest is the last step other than a wait.
	latest control
	// used lists the controls of the call's steps.
	used []Used
	// pending is an earlier one that named a change and has made none yet: it opened a dialog, or offers an undo.
	pending control
	// isSpent says that the step has had its effect, a write or a new page. Later requests are taken to only show the
	// result, unless they have the shape of a GET in stepWrites.
	isSpent    bool
	stepWrites map[string]bool
	// reads holds the GETs that have passed as reads, and the folders from which the page loaded its icons.
	// ordinaryTokens holds the names of the tokens that scripts put into such GETs, and loadFields the fields that
	// scripts sent as the page loaded.
	reads, ordinaryTokens map[string]bool
	loadFields            map[gate.Field]bool
	// loaded holds what the page sent as it loaded: when it first sent each content and each pattern. timers holds the
	// patterns that came again later in the load.
	loaded map[string]time.Time
	timers map[string]bool
}

func newCauses() causes {
	return causes{
		stepWrites: map[string]bool{}, reads: map[string]bool{}, ordinaryTokens: map[string]bool{},
		loaded: map[string]time.Time{}, timers: map[string]bool{}, loadFields: map[gate.Field]bool{},
	}
}

// beginStep notes the control that a step is about to use.
func (t *page) beginStep(ctx context.Context, w chrome.World, g chrome.Gesture) error {
	used := control{Context: Context{Action: g.Action}}
	err := w.Run(ctx, "control", &used, g.Target, g.Action, g.Row)
	found := Used{Action: g.Action, Label: used.Label, Place: used.Place}
	if g.Action == "choose" && effect.NamesChange(g.Value) {
		used.Label = g.Value
	}
	used.usedAt = time.Now()
	t.locked(func() {
		t.tab.ExpectBox(g.Answer)
		if !t.latest.hasWritten && t.latest.commits() && effect.NamesChange(t.latest.name()) {
			t.pending = t.latest
		}
		if t.isSpent || time.Since(t.pending.usedAt) > undoTime && !used.InDialog {
			t.pending = control{}
		}
		found.Step = t.step
		t.latest, t.isSpent, t.used = used, false, append(t.used, found)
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
		Routine:  t.timers[x.mark.Pattern] || !t.loaded[x.mark.Content].IsZero(),
		WasWrite: t.run.record.KnowsAsWrite(x.mark),
	}
	if x.Kind != "Document" && !isAsset(x.Kind) && t.moment.IsLoad() {
		t.noteLoad(x)
	}
	// A picture or a script can be a call too, where it is the site's and takes values. No app calls by a style.
	isLook := x.Kind == "Stylesheet" || x.Kind == "Font" || t.reads[x.PartFolder()]
	switch {
	case isGet && (t.reads[x.Link()] || isAsset(x.Kind) && !t.grant.Site.has(x.URL)):
		return cause
	case isGet && (isLook || isAsset(x.Kind) && x.IsFile()):
		cause.FormToken = !t.moment.IsLoad() && !t.isSpent && t.carriesFormToken(x, false)
		return cause
	}
	cause.FetchesLink = isGet && t.fetchesLink(x)
	cause.FormToken = isGet && t.carriesFormToken(x, cause.FetchesLink)
	if t.isSpent && !t.stepWrites[x.LinkShape()] {
		return cause
	}
	cause.AfterBox = t.context().Box != ""
	used := t.latest
	isPutOff := x.Kind != "Document" && !t.followsAtOnce() && time.Since(t.pending.usedAt) < undoTime
	if !effect.NamesChange(used.name()) && t.pending.commits() && (used.InDialog || isPutOff) {
		used = t.pending
	}
	cause.RecordField = used.EditsRecord
	if used.commits() && (!isGet || !t.isOrdinaryLink(x)) {
		cause.Control, cause.Submits = used.name(), used.Submits
	}
	return cause
}

func (t *page) followsAtOnce() bool { return time.Since(t.latest.usedAt) < 3*atOnce }

// isOrdinaryLink reports whether x only lists a path again, as "Cancel" and a filter's "Reset" do, or leads where
// the links of other records do under other names, as a record's title does.
func (t *page) isOrdinaryLink(x *exchange) bool {
	isAbove := t.document.Paused != nil && strings.HasPrefix(t.document.URL.Path, x.URL.Path)
	return x.OnlyPages() && (isAbove || t.reads[x.URL.Path]) ||
		slices.ContainsFunc(t.latest.Links, func(link struct{ URL, Label string }) bool {
			u, err := weburl.Parse(link.URL)
			return err == nil && link.Label != "" && !effect.NamesChange(link.Label) && x.DiffersOnlyInID(u)
		})
}

// isCaused reports whether x is worth a question: a step sent it, or it plainly changes something. A timer's
// heartbeat and the suggestions for typed text are not.
func (t *page) isCaused(x *exchange) bool {
	// Over a socket or from a record's row, typed text is often the change itself.
	sends := t.latest.commits() || t.latest.Action == "type" && (x.Method == effect.MethodSocket || x.Cause.RecordField)
	switch {
	case t.moment != gate.Acting:
		return t.moment == gate.Loading && !x.IsBackground() || x.SaysChange() && !x.Cause.Routine
	case x.SaysChange() || x.Kind == "Document":
		return true
	case x.IsBackground(): // unless it is the one thing that "Send" does
		return effect.NamesChange(x.Cause.Control) && t.followsAtOnce() && len(t.waiting) == 0 && !x.Cause.Routine
	}
	return sends && !t.timers[x.mark.Pattern] && (!x.Cause.Routine || t.followsAtOnce())
}

// noteSent keeps what later requests are compared with.
func (t *page) noteSent(x *exchange, reason string) {
	switch isAlone := t.moment == gate.Loading; {
	case x.effect == effect.SafeMethod && isAlone && x.PartFolder() != "" && len(t.reads) < maxHabits:
		t.reads[x.PartFolder()] = true
	case x.effect == effect.SafeMethod && !isAsset(x.Kind) && len(t.reads) < maxHabits:
		t.reads[x.Link()], t.reads[x.URL.Path] = true, true
	case isAlone && x.mark.Content != "" && (reason == gate.PageLoad || x.effect.IsRead()) && len(t.loaded) < maxHabits:
		first := cmp.Or(t.loaded[x.mark.Pattern], time.Now())
		t.loaded[x.mark.Content], t.loaded[x.mark.Pattern] = first, first
		t.timers[x.mark.Pattern] = time.Since(first) > atOnce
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
