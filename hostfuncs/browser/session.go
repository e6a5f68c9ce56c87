package browser

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// command is something that a guest may ask for. It logs what it allows; Do logs what it returns.
type command struct {
	forReplay bool
	run       func(*Session, context.Context, abi.Command) (*abi.Result, error)
}

var commands = map[string]command{
	abi.CommandNavigate:  {false, (*Session).navigate},
	abi.CommandStep:      {false, (*Session).step},
	abi.CommandCapture:   {false, (*Session).capture},
	abi.CommandControls:  {false, (*Session).controls},
	abi.CommandSelectors: {false, (*Session).selectors},
	abi.CommandForms:     {false, (*Session).forms},
	abi.CommandApprove:   {true, (*Session).approve},
	abi.CommandReplay:    {true, (*Session).replay},
}

// Allowed lists what the CDP socket lets through.
type Allowed struct {
	// Commands are the guest's. Methods are what the host may send to Chrome, and Scripts what it may run in a page.
	Commands, Methods, Scripts []string
}

// Surface reads the tables that enforce the lists.
func Surface() Allowed {
	files, _ := fs.Glob(scripts, "scripts/*.js") // fails only for a bad pattern
	return Allowed{slices.Sorted(maps.Keys(commands)), cdp.Methods(), files}
}

// Session is one call's use of the browser, and implements [hostfuncs.Browser]. It is not safe for
// concurrent use. Close it, or no other call gets a turn.
type Session struct {
	browser *Browser
	chrome  *chrome
	grant   Grant
	site    abi.Site
	secrets secrets
	clock   clock
	closed  bool
	// action and target say what the running command is logged as; allowed, that it got past the checks.
	action, target string
	allowed        bool

	pass    pass
	replays replays
}

// Open waits its turn, and starts the browser if need be. While a sign-in window is open, in any
// process, it fails with BROWSER_BUSY.
func (b *Browser) Open(ctx context.Context, grant Grant) (*Session, error) {
	if u, err := grant.checkStart(); err != nil {
		return nil, grant.Trail.Refuse("browser", "open", audit.Target(u), err)
	}
	c, err := b.take(ctx, &grant, false)
	if err != nil {
		return nil, grant.Trail.Fail("browser", "open", grant.Site.Origin, err)
	}
	c.gate.Open(grant.reach(), grant.Trail)
	s := &Session{browser: b, chrome: c, grant: grant, site: grant.Site.Site}
	s.clock.began = time.Now()
	for _, origin := range grant.Site.origins() {
		header, _, password := b.logins.get(origin)
		s.secrets.add(header, password)
	}
	return s, nil
}

// Do runs one of the guest's commands.
func (s *Session) Do(ctx context.Context, c abi.Command) (*abi.Result, error) {
	entry, known := commands[c.Name]
	if !known {
		s.begin("unknown")
		return nil, s.end(hostfuncs.Violation("unknown-command", "it sent a browser command that does not exist"))
	}
	s.begin(c.Name)
	if err := s.checkGranted(entry.forReplay); err != nil {
		return nil, s.end(err)
	}
	result, err := entry.run(s, ctx, c)
	if err != nil {
		return nil, s.end(err)
	}
	return result, nil
}

// Learned is the site's record, with the tokens and GraphQL URLs that the call added.
func (s *Session) Learned() abi.Site { return s.site }

// Close closes the call's pages and ends its turn.
func (s *Session) Close() {
	if s.closed {
		return
	}
	s.closed = true
	s.chrome.watch(nil) // first, for what a page sends as it closes
	if s.pass.traffic != nil {
		s.pass.traffic.close()
		s.chrome.gate.Cut("")
	}
	s.chrome.gate.Shut()
	s.chrome.closePages()
	s.browser.giveBack()
}

func (s *Session) checkGranted(forReplay bool) error {
	if s.closed || forReplay != (s.grant.Replays > 0) {
		return hostfuncs.Violation("not-granted", s.action+" is not in this call's grant")
	}
	return s.grant.checkAuthorized()
}

func (s *Session) begin(action string) { s.action, s.target, s.allowed = action, s.site.Origin, false }

func (s *Session) aim(u *weburl.URL) {
	if u != nil {
		s.target = s.secrets.target(u)
	}
}

func (s *Session) allow(reason string) error {
	s.allowed = true
	return s.grant.Trail.Allow(hostfuncs.CDP, s.action, s.target, reason)
}

// end logs a command's error, and makes it fit for the guest.
func (s *Session) end(err error) error {
	err = s.secrets.scrubError(explain(err))
	if s.allowed {
		return s.grant.Trail.Fail(hostfuncs.CDP, s.action, s.target, err)
	}
	return s.grant.Trail.Refuse(hostfuncs.CDP, s.action, s.target, err)
}

// ask puts writes to the user, and keeps the wait off the guest's clock.
func (s *Session) ask(ctx context.Context, writes []Write) error {
	asked := s.clock.now()
	defer s.clock.rewind(asked)
	if err := s.grant.ask(ctx, writes); err != nil {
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
	return int(min(at.Sub(c.began)-c.paused, c.now()).Milliseconds())
}
