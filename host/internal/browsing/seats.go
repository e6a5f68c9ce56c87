package browsing

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"airlock/host/internal/approvals"
	"airlock/host/internal/store"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// maxOtherSites bounds the sites that one flow may try to use beside its own.
const maxOtherSites = 3

// seat is a session in the browser, with its grant. A call has one for its site. A flow has one more for each other
// site, and one for the page that it is visiting. Only one of them has the browser at a time.
type seat struct {
	grant browser.Grant
	// session is nil until the first command, so that a call with a bad argument or playbook starts no browser.
	session *browser.Session
	err     error
}

// turnTo gives the browser to a seat. A page that was being visited is closed.
func (s *socket) turnTo(ctx context.Context, to *seat) error {
	from := s.current
	if from == to || to.err != nil {
		return to.err
	}
	s.current = to
	switch {
	case from == nil || from.session == nil:
	case from.grant.Replays > 0:
		from.session.Pause()
	default:
		from.session.Close()
		s.unsaved = cmp.Or(s.unsaved, s.driver.saveLearned(from))
	}
	defer s.call.PauseClock()()
	ctx, cancel := s.withTurnLimit(ctx)
	defer cancel()
	if to.session == nil {
		to.session, to.err = s.driver.Browser.Open(ctx, to.grant)
	} else {
		to.err = to.session.Continue(ctx)
	}
	return to.err
}

// seatOn returns the seat of the call's own site, or of one that [socket.addSite] has added.
func (s *socket) seatOn(origin string) (*seat, error) {
	if origin == "" || origin == s.home.grant.Site.Origin {
		return &s.home, nil
	}
	if other := s.others[origin]; other != nil {
		return other, nil
	}
	return nil, hostfuncs.Violation("not-granted", "the caller did not name that site")
}

// addSite opens another authorised site to a flow. A saved flow's steps are the guest's word, so there the user is
// asked.
func (s *socket) addSite(ctx context.Context, address string) (*abi.Result, error) {
	s.sitesTried++
	if s.sitesTried > maxOtherSites {
		return nil, hostfuncs.Violation("not-granted", "it asked for too many sites")
	}
	u, site, err := s.driver.ActiveSite(s.call, address)
	if err != nil {
		return nil, err
	}
	home := s.home.grant
	switch {
	case s.others[site.Origin] != nil || site.Origin == home.Site.Origin:
		err = hostfuncs.Violation("not-granted", "it has that site already")
	case s.arguments.namesSite(site.Origin):
		err = s.call.Trail.Allow("browser", "open", site.Origin, "callers-site")
	case s.arguments.runsSavedFlow():
		err = approvals.Ask(ctx, s.call, approvals.OtherSite(home.Site.Origin, site.Origin, site.Private))
	default:
		err = hostfuncs.Violation("not-granted", "the caller did not name that site")
	}
	if err != nil {
		return nil, err
	}
	playbook, err := s.driver.Store.Playbook(u)
	if err != nil {
		return nil, err
	}
	grant := s.replayGrant(site, home.Replays)
	grant.Files.ItemsName = ""
	s.others[site.Origin] = &seat{grant: grant}
	return &abi.Result{Site: &grant.Site.Site, Memory: playbook.Content}, nil
}

// seats lists those that the call still has.
func (s *socket) seats() []*seat {
	all := []*seat{&s.home}
	for _, other := range s.others {
		all = append(all, other)
	}
	if s.current != nil && !slices.Contains(all, s.current) {
		all = append(all, s.current)
	}
	return slices.DeleteFunc(all, func(at *seat) bool { return at.session == nil })
}

func (s *socket) saveLearned() error {
	err := s.unsaved
	for _, at := range s.seats() {
		err = cmp.Or(err, s.driver.saveLearned(at))
	}
	return err
}

// saveLearned stores the tokens and GraphQL URLs that the host saw, beside any that another process stored meanwhile.
func (d *Driver) saveLearned(at *seat) error {
	before, learned := at.grant.Site.Site, at.session.Learned()
	if reflect.DeepEqual(learned.Tokens, before.Tokens) &&
		reflect.DeepEqual(learned.Rules.GraphQL, before.Rules.GraphQL) {
		return nil
	}
	return d.Store.ChangeSite(before.Origin, func(site *store.Site) error {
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
