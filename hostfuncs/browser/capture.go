package browser

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/relay"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

const (
	// sampleWait is how long a capture waits for answers that are still arriving.
	sampleWait = 500 * time.Millisecond
	// An exchange with a longer URL is left out.
	maxURL = 8 << 10
)

func (s *pageSession) capture(ctx context.Context, _ abi.Command) (*abi.Result, error) {
	t := s.page
	s.askAboutWrites(ctx)
	for began, sampling := time.Now(), true; s.run.Downloading() || sampling && time.Since(began) < sampleWait; {
		if err := chrome.Sleep(ctx, time.Millisecond); err != nil {
			return nil, err
		}
		t.locked(func() { sampling = t.sampling > 0 })
	}
	// What has passed is fixed first, so that the tokens that are located next include all of its own.
	var exchanges []exchange
	var refused, requested []string
	t.locked(func() {
		for _, x := range t.exchanges {
			exchanges = append(exchanges, x.copy())
		}
		refused, requested = slices.Clone(t.blocked), slices.Collect(maps.Keys(t.routes))
	})
	seen, err := s.survey(ctx)
	if err != nil {
		return nil, err
	}
	capture := &abi.Capture{Site: s.site, ServedBytes: seen.Served, Downloads: s.saveDownloads()}
	news := t.tab.TakeNews()
	t.locked(func() {
		if seen.URL == "" && t.document.Paused != nil { // Chrome's own error page
			seen.URL = t.document.URL.String()
		}
		s.keepExamples(t, exchanges)
		capture.Notes, t.notes = t.notes, nil
		t.drain(exchanges)
		t.blocked = nil
	})
	capture.URL, capture.Title = seen.URL, seen.Title
	capture.Dialogs, capture.Errors = news.Dialogs, news.Errors

	failures := s.run.Relay.Failures()
	for _, x := range exchanges {
		if ctx.Err() == nil && len(x.URL.String()) <= maxURL && !relay.Refusal(failures[x.URL.Origin()]) {
			capture.Exchanges = append(capture.Exchanges, s.exchangeForGuest(x))
		}
	}
	for origin, err := range failures {
		// Chrome calls some public origins by itself.
		isPages := slices.ContainsFunc(requested, func(route string) bool {
			return strings.Contains(route, " "+origin+" ")
		})
		if relay.Refusal(err) && (isPages || fault.Is(err, fault.PrivateAddress)) {
			refused = append(refused, origin)
		}
	}
	capture.Refused = slices.Compact(slices.Sorted(slices.Values(refused)))
	return &abi.Result{Capture: capture}, context.Cause(ctx)
}

func (s *pageSession) exchangeForGuest(x exchange) abi.Exchange {
	shown := abi.Exchange{
		ID: x.id, Type: x.Kind, Method: x.Method, URL: x.URL.String(),
		Headers: map[string]string{}, Cookies: x.Headers["cookie"] != "", Step: x.step,
		Body: x.Body, Response: x.sample, Cut: x.cut, Outcome: x.outcome, Effect: string(x.effect),
		Reason: x.reason, Pending: !x.done, Uncaused: x.isWrite && !x.isCaused,
	}
	for _, v := range credentials.Places(x.Request) {
		_, isToken := credentials.TokenFor(s.site.Tokens, x.URL, v.TokenUse)
		switch {
		case isToken && !slices.Contains(shown.Tokens, v.TokenUse):
			shown.Tokens = append(shown.Tokens, v.TokenUse)
		case v.Name == "content-encoding": // the guest gets the body decoded
		case !isToken && v.In == abi.InHeader && !secret.Named(v.Name):
			shown.Headers[v.Name] = v.Value
		}
	}
	for _, file := range x.Files {
		shown.Files = append(shown.Files, file.Name)
	}
	if x.response.Paused != nil && x.response.Status != 0 {
		shown.Status, shown.ResponseHeaders = x.response.Status, headersForGuest(x.response)
	}
	return shown
}

// headersForGuest is the part of a response's headers that a guest may see.
func headersForGuest(r chrome.Response) map[string]string {
	shown := map[string]string{}
	for _, name := range []string{
		"content-type", "content-length", "cache-control", "etag", "last-modified", "accept-ranges", "link",
		"retry-after",
	} {
		if value, ok := r.Response[name]; ok {
			shown[name] = strings.ReplaceAll(value, "\n", ", ")
		}
	}
	return shown
}
