package browsing

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/host/internal/store"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// socket carries a guest's commands to the browser, and reports progress. It is no network socket. It opens the
// browser only at the first command, so that a call with a bad argument or playbook starts none.
type socket struct {
	driver  *Driver
	call    *call.Call
	grant   browser.Grant
	session *browser.Session
	openErr error
	camera  camera
	// job is nil for a call on a page.
	job        *job
	replays    int
	reportedAt time.Time
	// leave gives up the call's place among those that may use the browser.
	leave func()
}

// withTurnLimit bounds a wait for the browser, which is not counted against the call's own limit.
func (s *socket) withTurnLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.driver.longLimit(),
		fault.New(fault.BrowserBusy, "no-turn", "the browser did not become free in time").
			Fix("Call again when the other call or Airlock process has finished."))
}

func (s *socket) queue(ctx context.Context) (err error) {
	ctx, cancel := s.withTurnLimit(ctx)
	defer cancel()
	s.leave, err = s.driver.Browser.Admit(ctx)
	return err
}

func (s *socket) open(ctx context.Context) error {
	if s.session != nil || s.openErr != nil {
		return s.openErr
	}
	defer s.call.PauseClock()()
	ctx, cancel := s.withTurnLimit(ctx)
	defer cancel()
	s.session, s.openErr = s.driver.Browser.Open(ctx, s.grant)
	return s.openErr
}

func (s *socket) Do(ctx context.Context, command abi.Command) (*abi.Result, error) {
	if command.Name == abi.CommandKeepPicture {
		return s.keepPicture(command)
	}
	if s.job != nil {
		defer s.renew(0)
		result, err := s.job.take(&command)
		if err != nil {
			return nil, s.call.Trail.Refuse("store", command.Name, s.job.Site, err)
		} else if result != nil {
			return result, nil
		}
		s.renew(len(command.Requests))
	}
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if step := s.describe(command); step != "" {
		egress.Doing(ctx, step)
		s.call.Progress(step)
	}
	return s.session.Do(ctx, command)
}

func (s *socket) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	return s.session.Events(ctx, request)
}

func (s *socket) describe(command abi.Command) string {
	switch command.Name {
	case abi.CommandNavigate:
		return "loading the page"
	case abi.CommandStep:
		return fmt.Sprintf("taking step %d of %d", command.Step, len(s.grant.Steps))
	case abi.CommandCapture:
		return "reading the page's traffic"
	case abi.CommandSnapshot:
		return "reading the page's controls"
	case abi.CommandReplay, abi.CommandReplayAll, abi.CommandReadForms:
		return s.describeReplay(command)
	}
	return ""
}

// describeReplay reports on a long job about once a second.
func (s *socket) describeReplay(command abi.Command) string {
	const firstReported = 25
	s.replays += max(len(command.Requests), 1)
	isJobsWrite := s.job != nil && s.job.planned > 1 && command.Key != ""
	if time.Since(s.reportedAt) < time.Second || s.replays < firstReported && !isJobsWrite {
		return ""
	}
	s.reportedAt = time.Now()
	if isJobsWrite {
		return fmt.Sprintf("job %s: %d of %d writes sent", s.job.ID, s.job.sent, s.job.planned)
	}
	return fmt.Sprintf("sending request %d", s.replays)
}

// explain adds what only the host knows to a failure: why a sign-in will not last, and which writes were
// sent before the guest was stopped.
func (s *socket) explain(ctx context.Context, err error) error {
	site := s.grant.Site.Origin
	if fault.Is(err, fault.SessionExpired) || fault.Is(err, fault.OriginNotAuthorized) {
		if advice := s.driver.Browser.SignInAdvice(site); advice != "" {
			return guests.Error{Err: fault.From(err).AddFix(advice)}
		}
	}
	_, fromGuest := errors.AsType[guests.Error](err)
	guestFinished := ctx.Err() == nil && (err == nil || fromGuest)
	if guestFinished || s.session == nil || len(s.session.Sent()) == 0 {
		return err
	}
	told := describeSent(s.session.Sent())
	if s.job != nil {
		told = howItStands(s.job.Job)
	}
	if ctx.Err() == nil {
		return fault.From(err).Fix("%s", told)
	}
	// A client drops the answer to a call that it has cancelled, so the site's next result says it too.
	if s.job == nil {
		s.driver.unreported.Store(site, "An earlier call was cancelled. "+told+"\n")
	}
	return fault.New(fault.Aborted, "cancelled-after-writes", "the call was cancelled").Fix("%s", told)
}

func describeSent(sent []string) string {
	const mostNamed = 30
	named := strings.Join(sent[max(0, len(sent)-mostNamed):], ", ")
	if len(sent) > mostNamed {
		named = "the last of them " + named
	}
	return fmt.Sprintf("%d of its writes had been sent, each once: %s. No other was. "+
		"Check the app before sending any again; `airlock audit` lists them.", len(sent), named)
}

// saveLearned stores the tokens and GraphQL URLs that the host saw, beside any that another process stored meanwhile.
func (s *socket) saveLearned() error {
	if s.session == nil {
		return nil
	}
	before, learned := s.grant.Site.Site, s.session.Learned()
	if reflect.DeepEqual(learned.Tokens, before.Tokens) &&
		reflect.DeepEqual(learned.Rules.GraphQL, before.Rules.GraphQL) {
		return nil
	}
	return s.driver.Store.ChangeSite(before.Origin, func(site *store.Site) error {
		if !site.Active() {
			return NotAuthorized(site)
		}
		others := slices.DeleteFunc(site.Tokens, func(stored abi.Token) bool {
			return slices.ContainsFunc(slices.Concat(before.Tokens, learned.Tokens), func(t abi.Token) bool {
				return t.Origin == stored.Origin && t.In == stored.In && t.Name == stored.Name && t.Path == stored.Path
			})
		})
		site.Tokens = slices.Concat(learned.Tokens, others)
		site.GraphQL = effect.MergeGraphQL(site.GraphQL, learned.Rules.GraphQL...)
		return nil
	})
}

// close ends the job before the turn, so that the next call finds it cut off. A client drops the answer to a call that
// it has cancelled.
func (s *socket) close(ctx context.Context) {
	if s.job != nil {
		s.job.Close(ctx.Err() == nil)
	}
	if s.session != nil {
		s.session.Close()
	}
	if s.leave != nil {
		s.leave()
	}
}
