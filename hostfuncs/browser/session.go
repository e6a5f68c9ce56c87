package browser

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// command is something that a guest may ask of a session. It logs what it allows, and [respond] logs its failure.
type command[S any] func(S, context.Context, abi.Command) (*abi.Result, error)

var pageCommands = map[string]command[*pageSession]{
	abi.CommandNavigate: (*pageSession).navigate,
	abi.CommandResume:   (*pageSession).resume,
	abi.CommandRemember: (*pageSession).remember,
	abi.CommandStep:     onPage((*pageSession).step),
	abi.CommandCapture:  onPage((*pageSession).capture),
	abi.CommandSnapshot: onPage((*pageSession).snapshot),
	abi.CommandPicture:  onPage((*pageSession).picture),
	abi.CommandForms:    onPage((*pageSession).forms),
}

var replayCommands = map[string]command[*replaySession]{
	abi.CommandApprove:   (*replaySession).approve,
	abi.CommandReplay:    (*replaySession).replay,
	abi.CommandReplayAll: (*replaySession).replayAll,
	abi.CommandReadForms: (*replaySession).readForms,
	abi.CommandDraft:     (*replaySession).prepare,
	abi.CommandBrowse:    (*replaySession).browse,
	abi.CommandSave:      (*replaySession).saveItems,
}

// Allowed lists all that can be asked of the browser.
type Allowed struct {
	// Commands are the guest's. Methods are what the host may send to Chrome, and Scripts what it may run in a page.
	Commands, Methods, Scripts []string
}

// Surface reads the tables that enforce the lists.
func Surface() Allowed {
	commands := slices.AppendSeq(slices.Collect(maps.Keys(pageCommands)), maps.Keys(replayCommands))
	slices.Sort(commands)
	methods, scripts := chrome.Surface()
	return Allowed{commands, methods, scripts}
}

// Session is the guest's way to the browser during one call, and implements [hostfuncs.Browser]. It is not safe for
// concurrent use. Close it, or no other call gets a turn.
type Session struct {
	call *call
	// The grant decides which one of these is set.
	pages   *pageSession
	replays *replaySession
}

// Open waits its turn, and starts the browser if need be. While a sign-in window is open or a page's question is
// waiting, in any process, it fails with BROWSER_BUSY.
func (b *Browser) Open(ctx context.Context, grant Grant) (*Session, error) {
	if u, err := grant.checkStart(); err != nil {
		return nil, grant.Trail.Refuse("browser", "open", audit.Target(u), err)
	}
	c, err := b.newCall(ctx, grant)
	if err != nil {
		return nil, grant.Trail.Fail("browser", "open", grant.Site.Origin, err)
	}
	if grant.Replays > 0 {
		return &Session{call: c, replays: newReplaySession(c)}, nil
	}
	return &Session{call: c, pages: &pageSession{call: c}}, nil
}

// Do runs one of the guest's commands.
func (s *Session) Do(ctx context.Context, c abi.Command) (*abi.Result, error) {
	forPage, forReplay := pageCommands[c.Name], replayCommands[c.Name]
	if forPage == nil && forReplay == nil {
		c.Name = "unknown" // the guest's words stay out of the log
	}
	s.call.begin(c.Name)
	return respond(s.call, func() (*abi.Result, error) {
		switch {
		case forPage != nil && s.pages != nil:
			return forPage(s.pages, ctx, c)
		case forReplay != nil && s.replays != nil:
			if c.Name != abi.CommandBrowse {
				s.replays.endBrowsing()
			}
			return forReplay(s.replays, ctx, c)
		case c.Name == "unknown":
			return nil, hostfuncs.Violation("unknown-command", "it sent a browser command that does not exist")
		}
		return nil, notGranted(c.Name)
	})
}

// Events waits for the page to do something.
func (s *Session) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	if s.call.action != "events" { // one line of the log stands for a run of polls
		s.call.begin("events")
	}
	return respond(s.call, func() (*abi.Events, error) {
		if s.pages == nil {
			return nil, notGranted("events")
		}
		return onPage((*pageSession).events)(s.pages, ctx, request)
	})
}

// respond is the one exit: every result and every error that the guest gets from the browser is masked here.
func respond[T any](c *call, run func() (*T, error)) (result *T, err error) {
	defer func() {
		if bug := recover(); bug != nil {
			result, err = nil, c.logFailure(explain(fmt.Errorf("a bug in Airlock: %v", bug)))
		}
	}()
	if c.run == nil {
		return nil, c.logFailure(notGranted(c.action))
	}
	err = c.grant.checkAuthorized()
	if err == nil {
		result, err = run()
	}
	if err := cmp.Or(c.vault.Check(), err); err != nil {
		return nil, c.logFailure(mask.Message(c.vault, fault.From(explain(err))))
	}
	return mask.Message(c.vault, result), nil
}

func notGranted(what string) error {
	return hostfuncs.Violation("not-granted", what+" is not in this call's grant")
}

// Close ends the call's turn, and closes its page unless that stays open.
func (s *Session) Close() {
	if s.pages != nil && s.pages.page != nil {
		s.pages.close()
		return
	}
	if s.replays != nil {
		s.replays.endBrowsing()
	}
	s.call.uploads.remove()
	s.call.leave(nil)
}

// Pause gives up the turn of a session that replays, which keeps its budget and its approvals.
func (s *Session) Pause() {
	s.replays.endBrowsing()
	s.call.leave(nil)
}

// Continue waits for the turn again, after [Session.Pause].
func (s *Session) Continue(ctx context.Context) error { return s.call.enter(ctx) }

// Scrub masks the site's secrets in a text that the guest is to get by another way.
func (s *Session) Scrub(text string) string { return s.call.vault.Scrub(text) }

// Learned is the site's record, with the tokens and GraphQL URLs that the call added.
func (s *Session) Learned() abi.Site { return s.call.site }

// Sent names the writes that the call has let go, in order, less the POSTs of a page's load.
func (s *Session) Sent() (sent []string) {
	if s.replays != nil {
		return s.replays.written
	}
	if t := s.pages.page; t != nil {
		t.locked(func() { sent = slices.Clone(t.written) })
	}
	return sent
}
