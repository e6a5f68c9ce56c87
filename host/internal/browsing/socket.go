package browsing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// socket carries a guest's commands to the browser, and reports progress. It is no network socket.
type socket struct {
	driver *Driver
	call   *call.Call
	// home is on the call's own site, and others on a flow's other sites. current has the browser, or had it last.
	home    seat
	others  map[string]*seat
	current *seat
	// unsaved is why what a visited page showed of the site could not be stored.
	unsaved error
	camera  camera
	// job is nil, and arguments empty, for a call on a page.
	job        *job
	arguments  ReplayArguments
	replays    int
	reportedAt time.Time
	// pages is a flow's latest step on a page. inputPath is set once the user has let it read that file.
	pages         *pageJob
	sitesTried    int
	hasTriedInput bool
	inputPath     string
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

// visitCommands are for the page that a flow is visiting.
var visitCommands = []string{abi.CommandStep, abi.CommandSnapshot, abi.CommandForms, abi.CommandCapture}

func (s *socket) Do(ctx context.Context, command abi.Command) (*abi.Result, error) {
	if command.Name == abi.CommandKeepPicture {
		return s.keepPicture(command)
	}
	if s.job != nil {
		defer s.renew(0)
		if s.isVisiting() && slices.Contains(visitCommands, command.Name) {
			return s.current.session.Do(ctx, command)
		}
		result, err := s.answer(ctx, &command)
		if err != nil {
			return nil, s.call.Trail.Refuse("store", command.Name, s.job.Site, err)
		} else if result != nil {
			return result, nil
		}
		s.renew(len(command.Requests))
	}
	at, err := s.seatOn(command.Site)
	if err != nil {
		return nil, s.call.Trail.Refuse("browser", "open", s.home.grant.Site.Origin, err)
	}
	if err := s.turnTo(ctx, at); err != nil {
		return nil, err
	}
	if step := s.describe(command); step != "" {
		egress.Doing(ctx, step)
		s.call.Progress(step)
	}
	return at.session.Do(ctx, command)
}

// answer does one of [JobCommands], or returns nil and makes the command ready for the browser.
func (s *socket) answer(ctx context.Context, command *abi.Command) (*abi.Result, error) {
	switch command.Name {
	case abi.CommandInput:
		return s.readInput(ctx)
	case abi.CommandSite:
		return s.addSite(ctx, command.URL)
	case abi.CommandPages:
		return &abi.Result{}, s.planPages(*command)
	case abi.CommandVisit:
		return s.visit(ctx, command.Step)
	}
	result, err := s.job.take(command)
	if command.Name == abi.CommandOutcome && s.pages != nil {
		result.Stop = fault.From(s.pages.stop)
	}
	return result, err
}

func (s *socket) isVisiting() bool {
	return s.job != nil && s.current != nil && s.current.session != nil && s.current.grant.Replays == 0
}

func (s *socket) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	if !s.isVisiting() {
		if err := s.turnTo(ctx, &s.home); err != nil {
			return nil, err
		}
	}
	return s.current.session.Events(ctx, request)
}

func (s *socket) describe(command abi.Command) string {
	switch command.Name {
	case abi.CommandNavigate:
		return "loading the page"
	case abi.CommandStep:
		return fmt.Sprintf("taking step %d of %d", command.Step, len(s.home.grant.Steps))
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
	site := s.home.grant.Site.Origin
	if fault.Is(err, fault.SessionExpired) || fault.Is(err, fault.OriginNotAuthorized) {
		if advice := s.driver.Browser.SignInAdvice(site); advice != "" {
			return guests.Error{Err: fault.From(err).AddFix(advice)}
		}
	}
	_, fromGuest := errors.AsType[guests.Error](err)
	guestFinished := ctx.Err() == nil && (err == nil || fromGuest)
	var told string
	switch {
	case guestFinished:
		return err
	case s.job != nil && s.job.hasWritten:
		told = howItStands(s.job.Job)
	case s.home.session != nil && len(s.home.session.Sent()) > 0:
		told = describeSent(s.home.session.Sent())
	default:
		return err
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

// close ends the job before the turn, so that the next call finds it cut off. A client drops the answer to a call that
// it has cancelled.
func (s *socket) close(ctx context.Context) {
	if s.job != nil {
		s.job.Close(ctx.Err() == nil)
	}
	for _, at := range s.seats() {
		at.session.Close()
	}
	if s.leave != nil {
		s.leave()
	}
}
