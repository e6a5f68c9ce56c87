package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// need is what a command requires of the call.
type need int

const (
	needsPageGrant need = iota
	// needsPage also requires that the call has opened or resumed its page.
	needsPage
	needsReplayGrant
)

// command is something that a guest may ask for. It logs what it allows; Do logs what it returns.
type command struct {
	need need
	run  func(*Session, context.Context, abi.Command) (*abi.Result, error)
}

var commands = map[string]command{
	abi.CommandNavigate:  {needsPageGrant, (*Session).navigate},
	abi.CommandResume:    {needsPageGrant, (*Session).resume},
	abi.CommandRemember:  {needsPageGrant, (*Session).remember},
	abi.CommandStep:      {needsPage, (*Session).step},
	abi.CommandCapture:   {needsPage, (*Session).capture},
	abi.CommandSnapshot:  {needsPage, (*Session).snapshot},
	abi.CommandForms:     {needsPage, (*Session).forms},
	abi.CommandApprove:   {needsReplayGrant, (*Session).approve},
	abi.CommandReplay:    {needsReplayGrant, (*Session).replay},
	abi.CommandReplayAll: {needsReplayGrant, (*Session).replayAll},
	abi.CommandReadForms: {needsReplayGrant, (*Session).readForms},
	abi.CommandSave:      {needsReplayGrant, (*Session).saveItems},
}

// Allowed lists what the CDP socket lets through.
type Allowed struct {
	// Commands are the guest's. Methods are what the host may send to Chrome, and Scripts what it may run in a page.
	Commands, Methods, Scripts []string
}

// Surface reads the tables that enforce the lists.
func Surface() Allowed {
	methods, scripts := chrome.Surface()
	return Allowed{slices.Sorted(maps.Keys(commands)), methods, scripts}
}

// Session is one call's use of the browser, and implements [hostfuncs.Browser]. It is not safe for
// concurrent use. Close it, or no other call gets a turn.
type Session struct {
	browser *Browser
	// run is nil while the session does not have the turn.
	run     *run
	grant   Grant
	site    abi.Site
	notes   *siteNotes
	vault   *credentials.Vault
	uploads *uploads
	// copies holds the uploads that this call has read, by the caller's path.
	copies map[string]upload
	clock  clock
	// cookiesReadAt is a time whose cookies are all in the vault.
	cookiesReadAt time.Time
	// action and target say what the running command is logged as; allowed, that it got past the checks.
	action, target string
	allowed        bool

	visit   visit
	replays replays
}

// Open waits its turn, and starts the browser if need be. While a sign-in window is open or a page's
// question is waiting, in any process, it fails with BROWSER_BUSY.
func (b *Browser) Open(ctx context.Context, grant Grant) (*Session, error) {
	if u, err := grant.checkStart(); err != nil {
		return nil, grant.Trail.Refuse("browser", "open", audit.Target(u), err)
	}
	s := &Session{browser: b, grant: grant, site: grant.Site.Site, notes: b.notesOf(grant.Site.Origin), vault: &credentials.Vault{}}
	s.uploads, s.copies = &uploads{profile: b.profile}, map[string]upload{}
	if err := s.enter(ctx); err != nil {
		return nil, grant.Trail.Fail("browser", "open", grant.Site.Origin, err)
	}
	s.clock.began = time.Now()
	for _, origin := range grant.Site.origins() {
		header, _, password := b.logins.Get(origin)
		s.vault.Add(header, password)
	}
	return s, nil
}

func (s *Session) enter(ctx context.Context) (err error) {
	if s.run, err = s.browser.take(ctx, &s.grant, false); err == nil {
		s.run.Relay.Open(s.grant.reach(), s.grant.Trail)
	}
	return err
}

// leave ends the turn. A page that stays open is frozen first, which the caller need not wait for.
func (s *Session) leave() {
	r, page := s.run, s.visit.page
	if r == nil {
		return
	}
	s.run, s.visit.page = nil, nil
	r.AllowDownloads(0)
	finish := func() {
		r.Relay.Shut()
		r.tidy()
		s.browser.giveBack()
	}
	if page == nil || page != r.open {
		if page != nil {
			page.close()
		}
		finish()
		return
	}
	page.rest()
	go func() {
		defer finish()
		if !page.tab.Freeze() && !page.isWaiting() { // it spins
			r.closeOpenPage()
		}
	}()
}

// Close ends the call's turn, and closes its page unless that stays open.
func (s *Session) Close() {
	if s.visit.page == nil {
		s.uploads.remove()
	}
	s.leave()
}

// Do runs one of the guest's commands.
func (s *Session) Do(ctx context.Context, c abi.Command) (*abi.Result, error) {
	entry, known := commands[c.Name]
	if !known {
		s.begin("unknown")
		return nil, s.end(hostfuncs.Violation("unknown-command", "it sent a browser command that does not exist"))
	}
	s.begin(c.Name)
	return guarded(ctx, s, entry.need, func(ctx context.Context) (*abi.Result, error) { return entry.run(s, ctx, c) })
}

// guarded runs a command that the grant has, and hands nothing over unless every secret could be masked.
func guarded[T any](ctx context.Context, s *Session, need need, run func(context.Context) (*T, error)) (result *T, err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("a bug in Airlock: %v", bug)
		}
		if err = cmp.Or(s.vault.Check(), err); err != nil {
			result, err = nil, s.end(err)
		}
	}()
	switch {
	case s.run == nil || (need == needsReplayGrant) != (s.grant.Replays > 0):
		return nil, hostfuncs.Violation("not-granted", s.action+" is not in this call's grant")
	case need == needsPage && s.visit.page == nil:
		return nil, hostfuncs.Violation("no-page", "it has not navigated yet")
	}
	if err := s.grant.checkAuthorized(); err != nil {
		return nil, err
	}
	if need == needsPage {
		if err := s.visit.page.checkOnSite(); err != nil {
			return nil, err
		}
		ctx = s.attend(ctx, s.visit.page)
	}
	return run(ctx)
}

// Learned is the site's record, with the tokens and GraphQL URLs that the call added.
func (s *Session) Learned() abi.Site { return s.site }

// Sent names the writes that the call has let go, in order, less the POSTs of a page's load.
func (s *Session) Sent() (sent []string) {
	if t := s.visit.page; t != nil {
		t.locked(func() { sent = slices.Clone(t.written) })
	}
	return append(sent, s.replays.written...)
}

func (s *Session) begin(action string) { s.action, s.target, s.allowed = action, s.site.Origin, false }

func (s *Session) aim(u *weburl.URL) {
	if u != nil {
		s.target = s.vault.Target(u)
	}
}

func (s *Session) allow(reason string) error {
	s.allowed = true
	return s.grant.Trail.Allow(hostfuncs.CDP, s.action, s.target, reason)
}

// end logs a command's error, and makes it fit for the guest.
func (s *Session) end(err error) error {
	err = s.vault.ScrubError(explain(err))
	if s.allowed {
		return s.grant.Trail.Fail(hostfuncs.CDP, s.action, s.target, err)
	}
	return s.grant.Trail.Refuse(hostfuncs.CDP, s.action, s.target, err)
}

// ask puts writes to the user, and keeps the wait off the guest's clock.
func (s *Session) ask(ctx context.Context, writes []Write) error {
	if s.grant.Approve == nil {
		return fault.New(fault.ApprovalRequired, "nobody-to-ask", "a write needs the user's approval, and nobody can be asked").
			Fix("The user can run the command at a terminal, or give a standing approval with `airlock site allow`.")
	}
	defer s.clock.rewind(s.clock.now())
	if s.run != nil {
		defer s.browser.profile.MarkQuestion(ctx)()
	}
	if err := s.grant.Approve(ctx, writes); err != nil {
		return err
	}
	return s.grant.checkAuthorized()
}

// clock is the time since the call began, less any wait for the user.
type clock struct {
	began  time.Time
	paused time.Duration
}

func (c *clock) now() time.Duration { return time.Since(c.began) - c.paused }

func (c *clock) rewind(to time.Duration) { c.paused += c.now() - to }

func (c *clock) ms(at time.Time) int {
	return int(max(0, min(at.Sub(c.began)-c.paused, c.now())).Milliseconds())
}
