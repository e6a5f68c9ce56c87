package browser

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// What one page can make the host keep, or log, in a call.
const (
	maxParked        = 200
	maxWaitingWrites = 20
	maxHeldLogged    = 100
	maxLoadWrites    = 500
)

// page is a running app, with its frames, workers and popups. It puts each of their requests to the write
// gate. watch runs on the goroutine that reads the browser, so all fields below mu need it.
type page struct {
	run     *run
	tab     *chrome.Tab
	vault   *mask.Vault
	uploads *uploads
	// asks is signalled when a write waits for the user.
	asks chan struct{}
	// url is what the page was opened on. roams lets it go to any origin, as a page that is rendered for a fetch may.
	url   string
	roams bool

	// Only the holder of the turn touches these. documents maps a number to its document's loader.
	documents map[int]string
	lastUsed  time.Time

	mu sync.Mutex
	recording
	causes
	originals
	grant   *Grant
	locator credentials.Locator
	rules   effect.Rules
	moment  gate.Moment
	// answer is Unanswered once the user has said no or the call may ask no more. Further writes are then held.
	answer gate.Answer
	step   int
	// typed says that the caller has put text into the page, which could make it seem to speak GraphQL.
	// hasUpload says that the user has let it have a file, and closing that it sends nothing more.
	typed, hasUpload, closing bool
	charset                   string
	// mayRepeatLoad lets a form's page send the POSTs that the site's pages have sent as they loaded.
	mayRepeatLoad bool

	// parked has the requests that wait for the next call, and waiting the writes that wait for the user.
	parked  []*chrome.Paused
	waiting []*exchange
	// posted names the load's POSTs, and written the other writes that were sent.
	posted, written []string
	// held counts the call's held writes, and stops the scripts that it had to stop.
	held, stops int

	// document is the main frame's latest response. strayed is the first origin that it was kept from as it loaded.
	document chrome.Response
	arrivals int
	// heldPage is the latest of its navigations that was held.
	heldPage *exchange
	strayed  string
	blocked  []string
	// provider is the sign-in origin that the main frame has gone to. It is empty while that is on the site.
	provider string
	// stopAtHome keeps a page that has come back from the provider from running.
	stopAtHome bool
}

func newPage(r *run, tab *chrome.Tab, grant *Grant, vault *mask.Vault) *page {
	return &page{
		run: r, tab: tab, grant: grant, vault: vault, rules: grant.Site.Rules, moment: gate.Loading,
		uploads: &uploads{}, asks: make(chan struct{}, 1), documents: map[int]string{},
		recording: newRecording(), causes: newCauses(),
	}
}

// locked runs f under the page's lock.
func (t *page) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

func (t *page) watch(p *chrome.Paused) { t.locked(func() { t.requested(p) }) }

// requested is where each of the page's requests is judged and then sent, held or made to wait. It needs the lock.
func (t *page) requested(p *chrome.Paused) {
	t.vault.AddHeaders(p.Headers)
	if !t.typed {
		t.rules = t.rules.Learn(p.Request.Request)
	}
	x := &exchange{Paused: p, mark: gate.MarkOf(p.Request), operation: p.Operation(), step: t.step}
	x.Cause = t.causeOf(x)
	x.effect, x.context, x.isCaused = t.rules.Classify(x.Request.Request), t.context(), t.isCaused(x)
	if t.roams && x.Method == http.MethodGet && x.effect == effect.NamedChange {
		x.effect = effect.SafeMethod // a public page is nobody's data, and its links are named like anything
	}
	x.isWrite = !x.effect.IsRead()
	t.latest.hasWritten = t.latest.hasWritten || x.isWrite && x.isCaused
	verdict := t.decide(x, t.answer)
	switch {
	case verdict.Action == gate.Wait && len(t.parked) < maxParked && !t.closing:
		t.parked = append(t.parked, p)
	case verdict.Action == gate.Wait || t.closing:
		t.abandon(x)
	case !t.mayGoTo(p):
		t.keepOnSite(p)
	case p.PassPreflight():
	default:
		// What passes during a sign-in holds credentials, and is nothing to learn.
		if t.provider == "" && !isAsset(p.Kind) {
			t.locator.Sent(p.Request, x.isWrite)
		}
		t.note(x, t.provider == "", x.isWrite)
		t.carryOut(x, verdict)
	}
}

// decide gathers the facts for the write gate.
func (t *page) decide(x *exchange, answer gate.Answer) gate.Verdict {
	r := x.Request.Request
	facts := gate.Facts{Source: gate.Page, Moment: t.moment, Effect: x.effect, Uncaused: !x.isCaused, Answer: answer}
	if x.isWrite {
		if t.mayRepeatLoad && x.Method == http.MethodPost && x.effect == effect.UnsafeMethod &&
			t.run.record.LoadsWith(x.mark) {
			facts.Moment = gate.Loading
		}
		x.heldBefore = t.run.record.Has(x.mark)
		facts.OnSite, facts.AllowWrite, facts.HeldBefore = t.grant.Site.has(r.URL), t.grant.AllowWrite, x.heldBefore
		facts.Standing = t.rules.Standing(t.grant.Site.Origin, r)
		// Bytes that cannot be shown are asked about only where the user has been shown a file for this page.
		// A socket's are shown by the step that caused them.
		facts.HasFile = x.Binary || len(x.Files) > 0
		facts.Unshowable = x.Binary && !t.hasUpload && (x.Method != effect.MethodSocket || x.Bytes == nil)
	}
	return gate.Decide(x.Request, facts)
}

// carryOut acts on a verdict. A write that needs a yes stays paused until [pageSession.askAboutWrites] has an answer.
func (t *page) carryOut(x *exchange, verdict gate.Verdict) {
	switch {
	case verdict.Action == gate.Ask && len(t.waiting) < maxWaitingWrites:
		t.waiting = append(t.waiting, x)
		signal(t.asks)
	case verdict.Action != gate.Send:
		t.hold(x, verdict.Reason)
	case !x.isWrite:
		t.send(x, verdict)
	case verdict.Reason == gate.PageLoad && len(t.posted) >= maxLoadWrites:
		t.refuse(x, "too-many-posts")
	case t.grant.Trail.Allow("browser", t.vault.Scrub(x.Method), t.vault.Target(x.URL), verdict.Reason) != nil:
		t.hold(x, "audit-log")
	default:
		name := t.vault.Scrub(x.Method) + " " + t.vault.Target(x.URL)
		if verdict.Reason == gate.PageLoad {
			_ = t.run.record.Loaded(x.mark) // without the entry more is held, never less
			t.posted = append(t.posted, name)
		} else if len(t.written) < maxLoadWrites {
			t.written = append(t.written, name)
		}
		if x.Method == http.MethodGet { // so that it needs a yes the next time too, whatever causes it then
			t.remember(x)
		}
		t.outdate(x)
		x.outcome, x.reason = abi.OutcomeSent, verdict.Reason
		t.send(x, verdict)
	}
}

func (t *page) send(x *exchange, verdict gate.Verdict) {
	t.noteSent(x, verdict.Reason)
	x.Send(verdict.Permit, func(r chrome.Response) { t.locked(func() { t.answered(x, r) }) })
	t.began(x) // only now, since it forgets a long body, to which the permit is tied
}

// hold puts a write on record before the page can hear of it, so that no later load can send it.
func (t *page) hold(x *exchange, reason string) {
	if reason != gate.Unattended {
		t.remember(x)
	}
	if x.Kind == "Document" && x.Frame == t.tab.ID {
		t.heldPage = x
	}
	t.refuse(x, reason)
}

func (t *page) remember(x *exchange) {
	// A poll that repeats one of the load's POSTs is not a write to remember.
	if !x.Cause.Routine && t.run.record.Held(x.mark) != nil {
		t.say("The record of held writes cannot be stored, so after this process ends the page could send one " +
			"as it loads.")
	}
}

func (t *page) refuse(x *exchange, reason string) {
	t.held++
	if t.held <= maxHeldLogged {
		_ = t.grant.Trail.Refuse("browser", t.vault.Scrub(x.Method), t.vault.Target(x.URL),
			fault.New(fault.ApprovalRequired, reason, "held"))
	}
	x.outcome, x.reason = abi.OutcomeHeld, reason
	if reason == gate.Denied {
		x.outcome = abi.OutcomeDeclined
	}
	x.Hold()
	t.ended(x)
}

// abandon fails a request that no call will decide. The app may queue a write that fails, so one that
// its load would not have sent goes on record.
func (t *page) abandon(x *exchange) {
	if x.isWrite && !t.moment.IsLoad() {
		t.remember(x)
	}
	x.Fail()
}

// mayGoTo keeps every top-level page on the site, except on the way through a sign-in as it loads.
// Nothing else reaches a provider on a private address, and nothing goes to another site or for one.
func (t *page) mayGoTo(p *chrome.Paused) bool {
	site := t.grant.Site
	isMain := p.Kind == "Document" && p.Frame == t.tab.ID
	from, err := weburl.Parse(p.Headers["origin"])
	switch {
	case t.grant.bars(p.URL), p.Kind == "WebSocket" && err == nil && t.grant.bars(from):
		return false
	case t.roams || site.has(p.URL):
		return true
	case isMain && site.signsInAt(p.URL) && t.moment.IsLoad():
		t.provider = p.URL.Origin()
		t.run.Relay.SetRules(t.grant.reach(site.SignInOrigins...))
		return true
	case site.signsInAt(p.URL) && len(site.Private[p.URL.Origin()]) > 0:
		return t.provider != "" && t.document.Paused != nil && site.signsInAt(t.document.URL)
	}
	return p.Kind != "Document" || !t.run.IsPage(p.Frame)
}

func (t *page) keepOnSite(p *chrome.Paused) {
	origin := p.URL.Origin()
	if t.moment.IsLoad() && t.strayed == "" && p.Kind == "Document" && p.Frame == t.tab.ID {
		t.strayed = origin
	}
	if !slices.Contains(t.blocked, origin) && len(t.blocked) < maxHeldLogged {
		t.blocked = append(t.blocked, origin)
		_ = t.grant.Trail.Refuse("browser", "navigate", t.vault.Scrub(origin), offSite(origin, "%s"))
	}
	p.Fail()
}

// leaveProvider shuts the sign-in origins again.
func (t *page) leaveProvider() {
	if t.provider == "" {
		return
	}
	t.provider = ""
	t.run.Relay.SetRules(t.grant.reach())
	for _, origin := range t.grant.Site.SignInOrigins {
		if u, err := weburl.Parse(origin); err == nil && t.grant.Site.signsInAt(u) {
			t.run.Relay.Cut(u.HostPort())
		}
	}
}

func (t *page) answered(x *exchange, r chrome.Response) {
	// A third party's answer must not choose what is masked.
	onSite := t.grant.Site.has(r.URL)
	if onSite {
		t.vault.AddHeaders(r.Response)
	}
	if onSite && !isAsset(r.Kind) {
		t.locator.Received(x.Request, r.Status, r.Response)
	}
	isMain := r.Kind == "Document" && r.Frame == t.tab.ID
	if isMain {
		t.document, t.arrivals, t.isSpent = r, t.arrivals+1, t.isSpent || r.Location() == ""
	}
	if isMain && onSite && t.provider != "" {
		t.say("The session was renewed through " + t.provider + ".")
		t.leaveProvider()
	}
	if isMain && onSite && t.stopAtHome && r.Location() == "" {
		r.Fail()
		t.ended(x)
		return
	}
	t.sample(x, r)
}

// rest ends a call on the open page. Writes that the user was not asked about are held, and new requests are parked.
func (t *page) rest() {
	t.locked(func() {
		t.holdWaiting()
		t.leaveProvider()
		t.moment, t.lastUsed = gate.Frozen, time.Now()
	})
}

// wake lets the page go on under a new grant.
func (t *page) wake(grant *Grant) {
	t.locked(func() {
		t.rules.Allowed, t.rules.Reads = grant.Site.Rules.Allowed, grant.Site.Rules.Reads
		t.grant, t.moment, t.answer, t.step, t.held, t.written = grant, gate.Waking, gate.Unasked, 0, 0, nil
		t.events, t.strayed, t.stops, t.used = nil, "", 0, nil
		for _, p := range t.parked {
			t.requested(p)
		}
		t.parked = nil
	})
	t.tab.Thaw()
}

func (t *page) isWaiting() (waiting bool) {
	t.locked(func() { waiting = len(t.parked) > 0 })
	return waiting
}

func (t *page) holdWaiting() {
	for _, x := range t.waiting {
		t.hold(x, "not-approved")
	}
	t.waiting = nil
}

// close ends the page. It stays the watcher until it is gone, for what it sends as it closes.
func (t *page) close() {
	t.locked(func() {
		t.holdWaiting()
		t.leaveProvider()
		t.closing = true
		for _, p := range t.parked {
			t.requested(p)
		}
	})
	t.run.tidy()
	if t.run.open == nil { // a worker's WebSocket would outlive it
		t.run.Relay.CutSite(t.run.site)
	}
	t.run.storedIsCurrent.Store(false)
	t.uploads.remove()
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
