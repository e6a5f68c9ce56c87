package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"airlock/host/internal/store"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// socket opens the browser at the guest's first command, so that a call with a bad argument or
// playbook starts none, and reports progress.
type socket struct {
	call    *call
	grant   browser.Grant
	session *browser.Session
	openErr error
	replays int
	// approved counts the writes that the user agreed to.
	approved int
}

func (s *socket) open(ctx context.Context) error {
	if s.session != nil || s.openErr != nil {
		return s.openErr
	}
	defer s.call.clock.pause()() // waiting for a turn has its own limit
	ctx, cancel := context.WithTimeoutCause(ctx, s.call.browserLimit(),
		fault.New(fault.BrowserBusy, "no-turn", "the browser did not become free in time").Fix("Call again when the other call or Airlock process has finished."))
	defer cancel()
	s.session, s.openErr = s.call.browser.Open(ctx, s.grant)
	return s.openErr
}

func (s *socket) Do(ctx context.Context, command abi.Command) (*abi.Result, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if step := s.describe(command); step != "" {
		egress.Doing(ctx, step)
		s.call.progress(step)
	}
	result, err := s.session.Do(ctx, command)
	if command.Name == abi.CommandApprove && err == nil {
		s.approved = len(command.Requests)
	}
	return result, err
}

func (s *socket) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	return s.session.Events(ctx, request)
}

func (s *socket) describe(command abi.Command) string {
	const requestsPerReport = 25
	switch command.Name {
	case abi.CommandNavigate:
		return "loading the page"
	case abi.CommandStep:
		return fmt.Sprintf("taking step %d of %d", command.Step, len(s.grant.Steps))
	case abi.CommandCapture:
		return "reading the page's traffic"
	case abi.CommandControls:
		return "reading the page's controls"
	case abi.CommandReplay:
		if s.replays++; s.replays%requestsPerReport == 0 {
			return fmt.Sprintf("sending request %d", s.replays)
		}
	}
	return ""
}

// explain warns that approved writes may have been sent, where the guest was stopped before it could say which.
func (s *socket) explain(err error) error {
	if _, guestSpoke := errors.AsType[guestError](err); err == nil || guestSpoke || s.approved == 0 {
		return err
	}
	return fault.From(err).Fix("Some of the %d approved writes may have been sent, each at most once. `airlock audit` lists them; check the app before sending any again.", s.approved)
}

// saveLearned stores the tokens and GraphQL URLs that the host saw, beside any that another process stored meanwhile.
func (s *socket) saveLearned() error {
	if s.session == nil {
		return nil
	}
	before, learned := s.grant.Site.Site, s.session.Learned()
	if reflect.DeepEqual(learned.Tokens, before.Tokens) && reflect.DeepEqual(learned.Rules.GraphQL, before.Rules.GraphQL) {
		return nil
	}
	return s.call.store.ChangeSite(before.Origin, func(site *store.Site) error {
		if !site.Active() {
			return notAuthorized(site)
		}
		others := slices.DeleteFunc(site.Tokens, func(stored abi.Token) bool {
			return slices.ContainsFunc(slices.Concat(before.Tokens, learned.Tokens), func(t abi.Token) bool {
				return t.Origin == stored.Origin && t.In == stored.In && t.Name == stored.Name && t.Path == stored.Path
			})
		})
		site.Tokens, site.GraphQL = slices.Concat(learned.Tokens, others), effect.MergeGraphQL(site.GraphQL, learned.Rules.GraphQL...)
		return nil
	})
}

func (s *socket) close() {
	if s.session != nil {
		s.session.Close()
	}
}
