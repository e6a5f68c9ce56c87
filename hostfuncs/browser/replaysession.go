package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/http"
	"slices"
	"sync"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxRedirects = 10
	readsAtOnce  = 4
)

// replaySession is one call's replays: requests of the guest's making, which the signed-in browser sends.
type replaySession struct {
	*call
	// record has the site's held writes. It is not one of the app's records, which an edit changes.
	record *gate.Record
	// spent counts the guest's requests, and sent all of them, with the host's own and each redirect.
	spent, sent int
	booted      bool
	// approved counts the writes that the user agreed to and that are not yet sent. It is nil until they are asked.
	approved map[[sha256.Size]byte]int
	// written names the writes that have left, and posted those that the app sent as it loaded.
	written, posted []string
	// toProvider is the latest redirect to a sign-in origin.
	toProvider *weburl.URL
	// forms has all that the guest has been shown, and formPage is the latest page that was run for them.
	forms    []formPlace
	formPage *formPage
	// beside is set where this only reads a record again for a page session.
	beside *page
	// drafts holds the edits, by a digest of the guest's request.
	drafts     map[[sha256.Size]byte]*outgoing
	draftBytes int
	// browsed has the running page that the guest is reading, if any.
	browsed *pageSession
}

func newReplaySession(c *call) *replaySession {
	return &replaySession{call: c, record: c.run.record, drafts: map[[sha256.Size]byte]*outgoing{}}
}

// transfer is a request on its way, with the redirects that follow it.
type transfer struct {
	out    *outgoing
	answer abi.Answer
	// carries says which of the site's tokens go with it.
	carries func(abi.Token) bool
	// answered delivers when the present hop got its head or ended, and arrived what became of it.
	answered chan time.Time
	arrived  chan arrival
}

type arrival struct {
	chrome.Reply
	err error
}

func (s *replaySession) replay(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if c.Request != nil && c.Request.WaitMs > 0 {
		if err := chrome.Sleep(ctx, time.Duration(min(c.Request.WaitMs, abi.MaxWaitMs))*time.Millisecond); err != nil {
			return nil, err
		}
	}
	started, err := s.start(ctx, c.Request, false)
	if err != nil {
		return nil, err
	}
	sent := started.out
	answer, err := s.finish(ctx, started, c.Request)
	if err == nil && sent.draft != nil && sent.form == nil && answer.Status/100 != 4 {
		answer.Stored = s.countStored(ctx, c.Request, sent, answer.Body)
		answer.Requests = s.sent
	}
	return &abi.Result{Answer: answer}, err
}

// replayAll keeps a few reads in flight. Only the waiting overlaps: each is checked and filled in its turn.
func (s *replaySession) replayAll(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if len(c.Requests) > abi.MaxBatch {
		return nil, hostfuncs.Violation("request-budget", "its batch is too long")
	}
	result, room := &abi.Result{}, 2*s.browser.config.MaxResponseBytes
	var started []*transfer
	var startErr, err error
	for done := 0; done < len(c.Requests); done++ {
		for len(started) < min(done+readsAtOnce, len(c.Requests)) && room > 0 && startErr == nil && err == nil {
			s.begin(abi.CommandReplay)
			var next *transfer
			next, startErr = s.start(ctx, &c.Requests[len(started)], true)
			if startErr == nil {
				started = append(started, next)
			}
		}
		if done == len(started) {
			break
		}
		answer, failure := s.finish(ctx, started[done], &c.Requests[done])
		err = cmp.Or(err, failure)
		if err == nil {
			result.Answers = append(result.Answers, *answer)
			room -= answer.Size
		}
	}
	if len(result.Answers) > 0 { // the guest meets the failure when it asks for the rest
		return result, nil
	}
	return result, cmp.Or(err, startErr)
}

func (s *replaySession) spend() error {
	s.spent++
	if s.spent > s.grant.Replays {
		return hostfuncs.Violation("request-budget", "it has used up the call's requests")
	}
	return nil
}

// start checks one of the guest's requests, and sends it.
func (s *replaySession) start(ctx context.Context, r *abi.Request, onlyRead bool) (*transfer, error) {
	inBatch := hostfuncs.Violation("write-in-batch", "writes and forms are sent one by one")
	if onlyRead && isEdit(r) {
		return nil, inBatch
	}
	out, err := s.check(ctx, r)
	if err != nil {
		return nil, err
	}
	if kind := s.effectOf(out); onlyRead && !kind.IsRead() {
		if kind == effect.KnownWrite && !r.IsWrite { // by the host's record, which the guest has not seen
			return nil, s.refusal(out, s.decide(out, gate.Unanswered))
		}
		return nil, inBatch
	}
	if r.Save && !s.grant.Files.SaveAnswer {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask for a file, or it has been saved")
	}
	if err := s.spend(); err != nil {
		return nil, err
	}
	answer, err := s.takeAnswer(out)
	if err == nil && r.Refresh {
		err = s.renew(ctx)
	}
	if err == nil && out.draft != nil && (answer == gate.Yes || out.form != nil && out.form != s.stillPaused()) {
		out, err = s.redraft(ctx, r, out)
	}
	if err != nil {
		return nil, err
	}
	verdict := s.decide(out, answer)
	if verdict.Action != gate.Send {
		return nil, s.refusal(out, verdict)
	}
	if err := s.allow(verdict.Reason); err != nil {
		return nil, err
	}
	c := &transfer{out: out, carries: func(abi.Token) bool { return true }}
	return c, s.send(ctx, c, verdict.Permit)
}

func (s *replaySession) finish(ctx context.Context, c *transfer, r *abi.Request) (*abi.Answer, error) {
	reply, err := s.follow(ctx, c)
	if err == nil {
		_, err = s.read(ctx, reply, r, &c.answer)
	}
	if slices.Contains([]int{400, 401, 403, 409, 419}, c.answer.Status) { // how apps turn down a stale token
		s.forgetFetchedTokens()
	}
	isSuspect := !c.answer.Redirected && s.effectOf(c.out) == effect.SafeMethod
	if isSuspect && c.out.AnsweredAsWrite(c.answer.Status, "", c.answer.Body) {
		c.answer.Acted = true
		_ = s.record.Acts(gate.MarkOf(gate.Request{Request: c.out.Request})) // it holds in this process regardless
	}
	s.stamp(&c.answer)
	return &c.answer, err
}

// stamp adds to an answer what has happened in the call so far.
func (s *replaySession) stamp(answer *abi.Answer) {
	answer.NowMs, answer.Requests, answer.Posted = s.clock.ms(time.Now()), s.sent, s.posted
	s.posted = nil
}

// send lets the transfer's present hop go, with the values of its tokens.
func (s *replaySession) send(ctx context.Context, c *transfer, permit *gate.Permit) error {
	out, isWrite := c.out, permit.IsWrite()
	tokens := slices.Clone(out.tokens)
	out.tokens = slices.DeleteFunc(out.tokens, func(t abi.Token) bool { return !c.carries(t) })
	values, missing, err := s.findTokens(ctx, out, isWrite)
	if err != nil {
		return err
	}
	c.answer.URL = out.URL.String()
	c.answer.MissingTokens = slices.Compact(slices.Sorted(slices.Values(append(c.answer.MissingTokens, missing...))))
	blank, err := s.blank(ctx)
	if err != nil {
		return err
	}
	outgoing := chrome.Outgoing{Permit: permit, Omit: out.omit, Seen: s.vault.AddHeaders}
	// A storage host sends no CORS headers, since a person gets there by a link.
	if out.Method == http.MethodGet && (c.answer.Redirected || s.grant.Files.SaveAnswer) {
		outgoing.ReadBy = s.site.Origin
	}
	outgoing.Fill = func(r effect.Request) effect.Request {
		return credentials.Fill(r, tokens, func(t abi.Token) string { return values[credentials.KeyOf(t)] })
	}
	transmit := blank.Send
	if out.form != nil {
		transmit, s.formPage.paused = out.form.Submit, nil
	}
	if isWrite && s.grant.BeforeWrite != nil {
		if err := s.grant.BeforeWrite(out.shown()); err != nil {
			return err
		}
	}
	s.sent++
	for _, file := range out.files {
		outgoing.Files = append(outgoing.Files, gate.Field{Name: file.Field, Value: file.copyPath})
	}
	if isWrite {
		s.written = append(s.written, out.Method+" "+s.vault.Target(out.URL))
	}
	egress.Doing(ctx, "waiting for the answer of "+out.URL.Authority())
	answered, arrived := make(chan time.Time, 1), make(chan arrival, 1)
	c.answered, c.arrived, outgoing.Answered = answered, arrived, sync.OnceFunc(func() { answered <- time.Now() })
	go func() {
		reply, err := transmit(ctx, outgoing)
		outgoing.Answered()
		arrived <- arrival{reply, err}
	}()
	return nil
}

// follow waits for the answer, and sends each redirect that is a read on the site. Every hop is a request
// of its own, with only its own origin's tokens, so that none travels and no write is repeated.
// The reply has no Head if no answer came.
func (s *replaySession) follow(ctx context.Context, c *transfer) (chrome.Reply, error) {
	for hops := 0; ; hops++ {
		// A paused response does not show the cookies that it has set, and its body may repeat them.
		var cookiesErr error
		if at := <-c.answered; !s.run.cookiesReadAt.After(at) {
			_, cookiesErr = s.readCookies(ctx)
		}
		got := <-c.arrived
		if got.err != nil {
			s.run.blank.Store(nil) // so that the page is closed, and its request with it
			return chrome.Reply{}, got.err
		}
		if got.Head.Paused == nil || got.Head.Status == 0 {
			got.Close()
			// A connection that broke may have carried the request, which the guest must be able to say.
			if err := s.run.Relay.Failures()[c.out.URL.Origin()]; err != nil &&
				fault.From(err).Reason != "bad-response" {
				return chrome.Reply{}, err
			}
			return chrome.Reply{}, nil
		}
		if cookiesErr != nil {
			got.Close()
			return chrome.Reply{}, cookiesErr
		}
		if got.Head.Location() == "" {
			return got.Reply, nil
		}
		got.Close()
		next, verdict, err := s.redirected(c.out, got.Head)
		if err == nil && hops == maxRedirects {
			err = fault.New(fault.RedirectBlocked, "too-many-redirects", "too many redirects")
		}
		if err != nil {
			c.answer.RefusedRedirect, c.answer.RedirectProblem = "a URL that is not http or https", "not-http"
			if next != nil {
				c.answer.RefusedRedirect, c.answer.RedirectProblem = s.vault.Target(next.URL), fault.From(err).Reason
			}
			_ = s.grant.Trail.Refuse(hostfuncs.CDP, "redirect", c.answer.RefusedRedirect, err)
			return chrome.Reply{Head: got.Head, Body: http.NoBody, Close: func() {}}, nil
		}
		if err := s.grant.Trail.Allow(hostfuncs.CDP, "redirect", s.vault.Target(next.URL),
			"authorized-origin"); err != nil {
			return chrome.Reply{}, err
		}
		c.out, c.answer.Redirected = next, true
		if err := s.send(ctx, c, verdict.Permit); err != nil {
			return chrome.Reply{}, err
		}
	}
}

// redirected returns the request that a browser would send next, and an error if it may not be sent.
func (s *replaySession) redirected(
	out *outgoing, head chrome.Response,
) (next *outgoing, verdict gate.Verdict, err error) {
	u, err := out.URL.Join(head.Location())
	if err != nil {
		return nil, verdict, err
	}
	next = &outgoing{Request: out.Request, tokens: credentials.HeaderTokens(s.site.Tokens, u.Origin()), omit: out.omit}
	next.URL, next.Cause = u, effect.Cause{}
	if head.Status == http.StatusSeeOther && out.Method != http.MethodHead ||
		head.Status <= http.StatusFound && out.Method == http.MethodPost {
		next.Method, next.Body, next.Headers = http.MethodGet, "", map[string]string{}
		if accept := out.Headers["accept"]; accept != "" {
			next.Headers["accept"] = accept
		}
	}
	if out.form != nil && out.form.Kind == "Document" {
		next.Headers = map[string]string{"accept": acceptPage}
	}
	if s.grant.Site.signsInAt(u) {
		s.toProvider = u
	}
	verdict = s.decide(next, gate.Unanswered)
	switch {
	case !s.grant.Site.has(u):
		err = offSite(u.Origin(), "%s")
	case !s.effectOf(next).IsRead():
		err = fault.New(fault.RedirectBlocked, "write-not-resent", "a write is sent once")
	}
	return next, verdict, err
}

// blank returns the page that replays are sent from, which is kept between calls.
func (s *replaySession) blank(ctx context.Context) (*chrome.Blank, error) {
	if blank := s.run.blank.Load(); blank != nil && !blank.Tab.Gone() {
		return blank, nil
	}
	tab, err := s.run.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	blank := chrome.NewBlank(tab)
	s.run.blank.Store(blank)
	if err := blank.Open(ctx, s.site.Origin, s.notes.sessionItems()); err != nil {
		s.run.blank.Store(nil)
		return nil, err
	}
	return blank, nil
}
