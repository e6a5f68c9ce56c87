package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// An app has booted when it has made no new kind of request for bootQuiet, or after bootLimit.
	bootQuiet = time.Second
	bootLimit = 12 * time.Second
	// maxBootPages bounds the pages that one call loads for their tokens.
	maxBootPages = 3
	acceptPage   = "text/html,application/xhtml+xml,*/*;q=0.8"
)

// findTokens gives the present values of out's tokens, and names those that have none. What costs a request
// to find is kept for later reads; a write gets it afresh, since it has no second try.
func (s *replaySession) findTokens(
	ctx context.Context, out *outgoing, isWrite bool,
) (values map[credentials.Key]string, missing []string, err error) {
	known := s.run.known
	fromApp := slices.DeleteFunc(slices.Clone(out.tokens), func(t abi.Token) bool {
		_, kept := known[credentials.KeyOf(t)]
		return t.Source.Kind != abi.SourceApp || kept && !isWrite
	})
	if len(fromApp) > 0 { // first, since the app may renew the others as it loads
		if err := s.boot(ctx, fromApp); err != nil {
			return nil, nil, err
		}
	}
	pages := map[string][]credentials.Spot{}
	for _, token := range out.tokens {
		key, page := credentials.KeyOf(token), token.Source.Page
		singleUse := token.Source.Kind == abi.SourceInput && token.In != abi.InHeader // as a form's may be
		if credentials.IsStored(token) || token.Source.Kind == abi.SourceApp ||
			!isWrite && !singleUse && known[key] != "" {
			continue
		}
		if _, fetched := pages[page]; !fetched {
			pages[page], err = s.fetchSpots(ctx, page, out.omit)
			if err != nil {
				return nil, nil, err
			}
		}
		known[key] = credentials.ValueAt(pages[page], token, out.URL.Path)
	}
	if err := s.readStored(ctx, isWrite); err != nil { // last, since each of those pages may have set a cookie
		return nil, nil, err
	}
	values = map[credentials.Key]string{}
	for _, token := range out.tokens {
		value := known[credentials.KeyOf(token)]
		if credentials.IsStored(token) {
			value = credentials.ValueAt(slices.Concat(s.run.cookies, s.run.items), token, "")
		}
		s.vault.Add(value)
		if value == "" || token.In == abi.InHeader && !credentials.IsHeaderValue(value) {
			missing = append(missing, token.Name)
			continue
		}
		values[credentials.KeyOf(token)] = value
	}
	return values, missing, nil
}

// forgetFetchedTokens has the next request find them again. The app's own are renewed only by a boot.
func (s *replaySession) forgetFetchedTokens() {
	s.run.storedIsCurrent.Store(false)
	for _, token := range s.site.Tokens {
		if token.Source.Kind != abi.SourceApp {
			delete(s.run.known, credentials.KeyOf(token))
		}
	}
}

// readStored reads the cookies and the storage items on record, unless nothing can have changed them.
// All the site's tokens are masked, whether or not this request carries them.
func (s *replaySession) readStored(ctx context.Context, afresh bool) error {
	if wasCurrent := s.run.storedIsCurrent.Swap(true); !wasCurrent || afresh {
		_, err := s.readCookies(ctx)
		var keys []string
		for _, token := range s.site.Tokens {
			if credentials.IsStored(token) && token.Source.Kind != abi.SourceCookie {
				keys = append(keys, token.Source.Key)
			}
		}
		var items []credentials.Spot
		if err == nil && keys != nil {
			items, err = s.spotsIn(ctx, map[string]any{"keys": keys})
		}
		if err != nil {
			s.run.storedIsCurrent.Store(false)
			return err
		}
		s.run.items = items
	}
	credentials.Hide(s.vault, slices.Concat(s.run.cookies, s.run.items), s.site.Tokens)
	for _, value := range s.run.known {
		s.vault.Add(value)
	}
	return nil
}

// spotsIn runs scripts/spots.js in the blank page, and has the secrets that it finds masked.
func (s *replaySession) spotsIn(ctx context.Context, where map[string]any) (spots []credentials.Spot, err error) {
	blank, err := s.blank(ctx)
	if err != nil {
		return nil, err
	}
	if items := s.notes.sessionItems(); len(items) > 0 { // a page may have renewed them
		err = blank.World.Run(ctx, "session", nil, items)
	}
	err = cmp.Or(err, blank.World.Run(ctx, "spots", &spots, where))
	credentials.Hide(s.vault, spots, s.site.Tokens)
	return spots, err
}

// tokenPage is the page to load for a token: the one on record, or the site's first if loading that could change
// something.
func (s *replaySession) tokenPage(page string) (*weburl.URL, error) {
	u, err := s.grant.onSite(page)
	if err == nil && (!credentials.MayReload(page) || !s.effectOf(&outgoing{Request: getPage(u)}).IsRead()) {
		return weburl.Parse(u.Origin())
	}
	return u, err
}

func getPage(u *weburl.URL) effect.Request {
	return effect.Request{Method: http.MethodGet, URL: u, Headers: map[string]string{"accept": acceptPage}}
}

// fetchSpots reads a page on record for its tokens, with those that are stored for its origin.
func (s *replaySession) fetchSpots(ctx context.Context, page string, omit bool) ([]credentials.Spot, error) {
	u, err := s.tokenPage(page)
	if err != nil {
		return nil, nil //nolint:nilerr // the origin is no longer authorised, so the token is missing
	}
	if err := s.grant.Trail.Allow(hostfuncs.CDP, "read-token", s.vault.Target(u), "token-on-record"); err != nil {
		return nil, err
	}
	_, got, err := s.fetchPage(ctx, u, "", omit, credentials.IsStored)
	return got.spots, err
}

// renew follows a redirect to the sign-in provider, if there was one, and then boots the app. Once for each call.
func (s *replaySession) renew(ctx context.Context) error {
	if u := s.toProvider; u != nil && !s.booted {
		if err := s.runApp(ctx, u, "sign-in-origin"); err != nil {
			return err
		}
	}
	return s.boot(ctx, s.site.Tokens)
}

// boot runs the app, once in a call, so that it renews its tokens and shows those that only it has.
func (s *replaySession) boot(ctx context.Context, tokens []abi.Token) error {
	if s.booted {
		return nil
	}
	s.booted = true
	s.forgetFetchedTokens()
	var pages []string
	for _, token := range slices.Concat(tokens, s.site.Tokens) {
		page := cmp.Or(token.Source.Page, s.site.Origin)
		if !slices.Contains(pages, page) &&
			(token.Source.Kind == abi.SourceApp || credentials.IsStored(token) && pages == nil) {
			pages = append(pages, page)
		}
	}
	if pages == nil && s.toProvider == nil {
		pages = []string{s.site.Origin}
	}
	for _, page := range pages[:min(len(pages), maxBootPages)] {
		// Where the origin is no longer authorised, the token is missing.
		if u, err := s.tokenPage(page); err == nil {
			if err := s.runApp(ctx, u, "token-on-record"); err != nil {
				return err
			}
		}
	}
	return nil
}

// runApp loads a page until it is quiet. Nobody is asked, so it may send only reads and renew its session.
func (s *replaySession) runApp(ctx context.Context, u *weburl.URL, reason string) error {
	if err := s.grant.Trail.Allow(hostfuncs.CDP, "load-app", s.vault.Target(u), reason); err != nil {
		return err
	}
	t, err := s.newPage(ctx, &s.grant)
	if err != nil {
		return err
	}
	defer t.close()
	// The guest chose the URL that the provider leads back to, so that page must not run.
	t.locked(func() { t.moment, t.stopAtHome = gate.Booting, s.grant.Site.signsInAt(u) })
	ctx = t.attend(ctx, nil)
	// An app that leaves for its sign-in page has no tokens to show, which the replay will report.
	if _, err := t.load(ctx, u); err != nil && !fault.Is(err, fault.OriginNotAuthorized) &&
		!fault.Is(err, fault.UnsupportedType) {
		return err
	}
	if err := t.awaitQuiet(ctx, bootQuiet, bootLimit); err != nil {
		return err
	}
	if len(s.notes.sessionItems()) > 0 {
		err = t.tab.InPage(ctx, func(w chrome.World) error { return s.notes.keepSession(ctx, w, s.site.Origin) })
	}
	t.locked(func() {
		s.posted = append(s.posted, t.posted...)
		for _, token := range s.site.Tokens {
			// A miss is kept too, or every read would wait for a boot.
			if key := credentials.KeyOf(token); token.Source.Kind == abi.SourceApp {
				s.run.known[key] = cmp.Or(t.locator.Latest(token), s.run.known[key])
			}
		}
	})
	return err
}
