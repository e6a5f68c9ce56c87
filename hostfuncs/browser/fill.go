package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

const (
	// An app has booted when it has made no new kind of request for bootQuiet, or after bootLimit.
	bootQuiet = time.Second
	bootLimit = 12 * time.Second
	// maxBootPages bounds the pages that one call loads for their tokens.
	maxBootPages = 3
)

// fill gives out's tokens their present values, and names those that have none. What costs a request
// to find is kept for later reads; a write gets it afresh, since it has no second try.
func (s *Session) fill(ctx context.Context, out *outgoing, isWrite bool) (filled effect.Request, missing []string, err error) {
	known := s.chrome.known
	fromApp := slices.DeleteFunc(slices.Clone(out.tokens), func(t abi.Token) bool {
		_, kept := known[keyOf(t)]
		return t.Source.Kind != abi.SourceApp || kept && !isWrite
	})
	if len(fromApp) > 0 { // first, since the app may renew the others as it loads
		if err := s.boot(ctx, fromApp); err != nil {
			return filled, nil, err
		}
	}
	pages := map[string][]spot{}
	for _, token := range out.tokens {
		key, page := keyOf(token), token.Source.Page
		singleUse := token.Source.Kind == abi.SourceInput && token.In != abi.InHeader // as a form's may be
		if isStored(token) || token.Source.Kind == abi.SourceApp || !isWrite && !singleUse && known[key] != "" {
			continue
		}
		if _, fetched := pages[page]; !fetched {
			if pages[page], err = s.fetchSpots(ctx, page, out.omit); err != nil {
				return filled, nil, err
			}
		}
		known[key] = valueAt(pages[page], token, out.URL.Path)
	}
	stored, err := s.storedSpots(ctx) // last, since each of those pages may have set a cookie
	if err != nil {
		return filled, nil, err
	}
	filled = out.filled(func(token abi.Token) string {
		value := known[keyOf(token)]
		if isStored(token) {
			value = valueAt(stored, token, "")
		}
		if s.secrets.add(value); value == "" || token.In == abi.InHeader && !isHeaderValue(value) {
			missing = append(missing, token.Name)
			return ""
		}
		return value
	})
	return filled, missing, nil
}

func isStored(t abi.Token) bool {
	return t.Source.Kind == abi.SourceCookie || t.Source.Kind == abi.SourceLocalStorage
}

// forgetFetchedTokens has the next request fetch them again. The app's own are renewed only by a boot.
func (s *Session) forgetFetchedTokens() {
	for _, token := range s.site.Tokens {
		if token.Source.Kind != abi.SourceApp {
			delete(s.chrome.known, keyOf(token))
		}
	}
}

// valueAt finds a token among spots. Of several hidden fields it prefers that of the form that goes to action.
func valueAt(spots []spot, token abi.Token, action string) string {
	var exact, alike, first string
	source := token.Source
	for _, p := range spots {
		if p.Kind != source.Kind || p.Key != source.Key || p.Decode != source.Decode || !slices.Equal(p.Path, source.Path) || p.Value == "" {
			continue
		}
		value := source.Prefix + p.Value
		if first = cmp.Or(first, value); p.Action == action {
			exact = cmp.Or(exact, value)
		} else if pathShape(p.Action) == pathShape(action) {
			alike = cmp.Or(alike, value)
		}
	}
	return cmp.Or(exact, alike, first)
}

// storedSpots reads the cookies, and the storage items on record. All the site's tokens are hidden,
// whether or not this request carries them.
func (s *Session) storedSpots(ctx context.Context) ([]spot, error) {
	spots, err := s.cookieSpots(ctx)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, token := range s.site.Tokens {
		if token.Source.Kind == abi.SourceLocalStorage {
			keys = append(keys, token.Source.Key)
		}
	}
	if keys != nil {
		w, err := s.lightWorld(ctx)
		if err != nil {
			return nil, err
		}
		items, err := s.readSpots(ctx, w, nil, "", keys)
		if err != nil {
			return nil, err
		}
		spots = append(spots, items...)
	}
	s.hideTokens(spots)
	return spots, nil
}

// hideTokens hides the values that the site's tokens have among spots, and those that are kept.
func (s *Session) hideTokens(spots []spot) {
	for _, value := range s.chrome.known {
		s.secrets.add(value)
	}
	for _, token := range s.site.Tokens {
		for _, p := range spots {
			if p.Kind == token.Source.Kind && p.Key == token.Source.Key && slices.Equal(p.Path, token.Source.Path) {
				s.secrets.add(p.Value)
			}
		}
	}
}

// fetchSpots reads a page on record for its tokens, with those that are stored for its origin.
func (s *Session) fetchSpots(ctx context.Context, page string, omit bool) ([]spot, error) {
	u, err := s.grant.onSite(page)
	if err != nil {
		return nil, nil //nolint:nilerr // the origin is no longer authorised, so the token is missing
	}
	out := &outgoing{Request: effect.Request{Method: http.MethodGet, URL: u, Headers: map[string]string{"accept": "text/html,*/*;q=0.8"}}, omit: omit}
	out.tokens = s.headerTokens(u.Origin())
	if err := s.grant.Trail.Allow(hostfuncs.CDP, "read-token", s.secrets.target(u), "token-on-record"); err != nil {
		return nil, err
	}
	got, err := s.follow(ctx, out, &abi.Answer{}, isStored)
	if err != nil || got.head == nil {
		return nil, err
	}
	return s.spotsIn(ctx, got)
}

// spotsIn lists the places in an answer where a token may live, and hides their secrets.
func (s *Session) spotsIn(ctx context.Context, got *reply) (spots []spot, err error) {
	if strings.Contains(got.head.response["content-type"], "html") && got.Body != "" {
		w, err := s.lightWorld(ctx)
		if err != nil {
			return nil, err
		}
		if spots, err = s.readSpots(ctx, w, &got.Body, got.head.URL.String(), []string{}); err != nil {
			return nil, err
		}
	}
	for name, value := range got.head.response {
		spots = append(spots, spot{TokenSource: abi.TokenSource{Kind: abi.SourceHandshake, Key: name}, Value: value})
	}
	s.hideTokens(spots)
	return spots, nil
}

// boot runs the app, once in a call, so that it renews its tokens and shows those that only it has.
func (s *Session) boot(ctx context.Context, tokens []abi.Token) error {
	if s.replays.booted {
		return nil
	}
	s.replays.booted = true
	clear(s.chrome.known)
	var pages []string
	for _, token := range slices.Concat(tokens, s.site.Tokens) {
		if token.Source.Kind == abi.SourceApp || isStored(token) && pages == nil {
			pages = append(pages, token.Source.Page)
		}
	}
	if pages == nil {
		pages = []string{s.site.Origin}
	}
	var loaded []string
	for _, page := range pages {
		if slices.Contains(loaded, page) || len(loaded) == maxBootPages {
			continue
		}
		loaded = append(loaded, page)
		if err := s.watchApp(ctx, cmp.Or(page, s.site.Origin)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) watchApp(ctx context.Context, page string) error {
	u, err := s.grant.onSite(page)
	if err != nil {
		return nil //nolint:nilerr // the origin is no longer authorised, so the token is missing
	}
	if err := s.grant.Trail.Allow(hostfuncs.CDP, "load-app", s.secrets.target(u), "token-on-record"); err != nil {
		return err
	}
	t, err := s.watchNewTab(ctx)
	if err != nil {
		return err
	}
	defer s.chrome.closePages()
	defer s.chrome.watch(nil)
	// An app that leaves for its sign-in page has no tokens to show, which the replay will report.
	if _, err := t.load(ctx, u); err != nil && !fault.Is(err, fault.OriginNotAuthorized) {
		return err
	}
	for began, active := time.Now(), time.Now(); time.Since(active) < bootQuiet && time.Since(began) < bootLimit; {
		busy, err := t.tab.busy(ctx)
		if err = cmp.Or(err, sleep(ctx, eventBatch)); err != nil {
			return err
		}
		t.locked(func() {
			if busy || t.lastRoute.After(active) || t.loadingScripts() {
				active = time.Now()
			}
		})
	}
	t.close()
	t.locked(func() {
		for _, token := range s.site.Tokens {
			if key := keyOf(token); token.Source.Kind == abi.SourceApp && s.chrome.known[key] == "" {
				s.chrome.known[key] = "" // a miss is kept too, or every read would wait for a boot
				if seen := t.evidence.sighting(key); seen != nil {
					s.chrome.known[key] = seen.values[0]
				}
			}
		}
	})
	return nil
}

func (t *traffic) loadingScripts() bool {
	for _, x := range t.inFlight {
		if x.request.kind == "Script" {
			return true
		}
	}
	return false
}
