package browser

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

const (
	maxRedirects = 10
	// lightPage stands in for the app: it has the site's origin, and runs and loads nothing.
	lightPage = `<!doctype html><link rel="icon" href="data:,">`
)

// replays is the state of a replay call.
type replays struct {
	sent   int
	booted bool
	// approved counts the writes that the user agreed to and that are not yet sent. It is nil until they are asked.
	approved map[[sha256.Size]byte]int
}

// reply is the outcome of one request: what the host saw of it, and what the page could read.
type reply struct {
	// head is nil where no response came.
	head *paused
	// The rest is what scripts/request.js returns.
	Failed, Binary, Cut bool
	Body                string
	Size                int
}

func (s *Session) replay(ctx context.Context, c abi.Command) (*abi.Result, error) {
	out, err := s.check(c.Request)
	if err != nil {
		return nil, err
	}
	if s.replays.sent++; s.replays.sent > s.grant.Replays {
		return nil, hostfuncs.Violation("request-budget", "it has used up the call's requests")
	}
	reason, err := s.permit(out)
	if err == nil {
		err = s.allow(reason)
	}
	if err == nil && c.Request.Refresh {
		err = s.boot(ctx, s.site.Tokens)
	}
	if err != nil {
		return nil, err
	}
	answer := &abi.Answer{}
	got, err := s.follow(ctx, out, answer, func(abi.Token) bool { return true })
	if err == nil {
		err = s.describe(ctx, got, answer)
	}
	answer.NowMs = s.clock.ms(time.Now())
	return &abi.Result{Answer: answer}, err
}

// follow sends out, and then each redirect that is a read on the site. Every hop is a request of its
// own, with only its own origin's tokens, so that none travels and no write is repeated.
func (s *Session) follow(ctx context.Context, out *outgoing, answer *abi.Answer, carries func(abi.Token) bool) (*reply, error) {
	for hops := 0; ; hops++ {
		out.tokens = slices.DeleteFunc(out.tokens, func(t abi.Token) bool { return !carries(t) })
		isWrite := !s.site.Rules.Classify(out.masked()).IsRead()
		request, missing, err := s.fill(ctx, out, isWrite)
		if err != nil {
			return nil, err
		}
		answer.URL, answer.Redirected = out.URL.String(), hops > 0
		answer.MissingTokens = slices.Compact(slices.Sorted(slices.Values(append(answer.MissingTokens, missing...))))
		got, err := s.send(ctx, request, out.omit, isWrite)
		if err != nil || got.head == nil || !isRedirect(got.head) {
			return got, err
		}
		next, err := s.redirected(out, got.head)
		if err == nil && hops == maxRedirects {
			err = fault.New(fault.RedirectBlocked, "too-many-redirects", "too many redirects")
		}
		if err != nil {
			answer.RefusedRedirect = "a URL that is not http or https"
			if next != nil {
				answer.RefusedRedirect = s.secrets.target(next.URL)
			}
			_ = s.grant.Trail.Refuse(hostfuncs.CDP, "redirect", answer.RefusedRedirect, err)
			return &reply{head: got.head}, nil
		}
		if err := s.grant.Trail.Allow(hostfuncs.CDP, "redirect", s.secrets.target(next.URL), "authorized-origin"); err != nil {
			return nil, err
		}
		out = next
	}
}

func isRedirect(p *paused) bool {
	return p.response["location"] != "" && slices.Contains([]int{301, 302, 303, 307, 308}, p.status)
}

// redirected returns the request that a browser would send next, and an error if it may not be sent.
func (s *Session) redirected(out *outgoing, head *paused) (*outgoing, error) {
	u, err := out.URL.Join(head.response["location"])
	if err != nil {
		return nil, err
	}
	next := &outgoing{Request: out.Request, tokens: s.headerTokens(u.Origin()), omit: out.omit}
	next.URL = u
	if head.status == http.StatusSeeOther && out.Method != http.MethodHead || head.status <= http.StatusFound && out.Method == http.MethodPost {
		next.Method, next.Body, next.Headers = http.MethodGet, "", map[string]string{}
		if accept := out.Headers["accept"]; accept != "" {
			next.Headers["accept"] = accept
		}
	}
	switch {
	case !s.grant.Site.has(u):
		return next, offSite(u.Origin(), "%s")
	case !s.site.Rules.Classify(next.Request).IsRead():
		return next, fault.New(fault.RedirectBlocked, "write-not-resent", "a write is sent once")
	}
	return next, nil
}

// send makes one request from the light page. Nothing else leaves the browser meanwhile.
func (s *Session) send(ctx context.Context, r effect.Request, omit, isWrite bool) (*reply, error) {
	c := s.chrome
	w, err := s.lightWorld(ctx)
	if err != nil {
		return nil, err
	}
	var sent string // only the watcher touches it
	var head atomic.Pointer[paused]
	c.watch(func(p *paused) {
		switch {
		case p.frame != w.id || p.URL.Origin() != r.URL.Origin():
			p.fail()
		case p.answered:
			s.secrets.addHeaders(p.response)
			if p.id == sent {
				head.CompareAndSwap(nil, p) // cutting the body short pauses it again, as a failure
			}
			p.resume()
		case p.isPreflight():
			p.resume()
		case p.Method == r.Method && sent == "":
			sent = p.id
			// Not the guest's headers: by seeing which of its guesses get masked, it could spell out a token.
			s.secrets.addHeaders(map[string]string{"cookie": p.Headers["cookie"]})
			if isWrite {
				c.gate.Ration(r.URL.HostPort())
			}
			p.follow()
		default:
			p.fail()
		}
	})
	defer c.gate.Unration()
	defer c.watch(nil)

	egress.Doing(ctx, "waiting for the answer of "+r.URL.Authority())
	got := &reply{}
	err = w.run(ctx, "request", got, cdp.Params{
		"method": r.Method, "url": r.URL.String(), "headers": r.Headers, "body": r.Body,
		"multipart": r.MediaType() == multipartType, "omit": omit, "limit": s.browser.config.MaxResponseBytes,
	})
	if err != nil {
		c.light = nil // so that Close ends the page, and its request
		return nil, err
	}
	if p := head.Load(); p != nil && p.status != 0 {
		got.head = p
		return got, nil
	}
	// A connection that broke may have carried the request, which the guest must be able to say.
	if err := c.gate.Failures()[r.URL.Origin()]; err != nil && fault.From(err).Reason != "bad-response" {
		return nil, err
	}
	return &reply{Failed: true}, nil
}

// lightWorld returns the world of the light page, which is kept between calls.
func (s *Session) lightWorld(ctx context.Context) (world, error) {
	c := s.chrome
	if c.light != nil && !isClosed(c.light.gone) {
		return *c.light, nil
	}
	t, err := c.newTab(ctx)
	if err != nil {
		return world{}, err
	}
	c.watch(func(p *paused) {
		if p.frame == t.id && p.kind == "Document" {
			p.fulfil(http.StatusOK, lightPage, "content-type", "text/html")
		} else {
			p.fail()
		}
	})
	defer c.watch(nil)
	// The app's service worker could answer for the page, or repeat a write later.
	err = errors.Join(
		t.call(ctx, "Network.enable", cdp.Params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}, nil),
		t.call(ctx, "Network.setBypassServiceWorker", cdp.Params{"bypass": true}, nil))
	if err != nil {
		return world{}, err
	}
	if failure, err := t.navigate(ctx, s.site.Origin+"/"); err != nil {
		return world{}, err
	} else if failure != "" {
		return world{}, errors.New("it could not open a page on the site: " + failure)
	}
	var w world
	if err := t.inPage(ctx, func(current world) error { w = current; return nil }); err != nil {
		return world{}, err
	}
	c.light = &w
	return w, nil
}

// describe completes the answer, less every secret that is known by now or that the answer itself brings.
func (s *Session) describe(ctx context.Context, got *reply, answer *abi.Answer) error {
	if answer.Failed = got.Failed; !got.Failed {
		if _, err := s.spotsIn(ctx, got); err != nil {
			return err
		}
		head := got.head
		answer.Status, answer.Headers = head.status, head.shownResponse(&s.secrets)
		answer.Body, answer.Binary, answer.Size, answer.Cut = s.secrets.scrubPart(got.Body, got.Cut), got.Binary, got.Size, got.Cut
		answer.BasicAuth = head.status == http.StatusUnauthorized && strings.Contains(strings.ToLower(head.response["www-authenticate"]), "basic")
		if slices.Contains([]int{400, 401, 403, 409, 419}, head.status) { // how apps turn down a stale token
			s.forgetFetchedTokens()
		}
	}
	answer.URL = s.secrets.scrub(answer.URL)
	return nil
}
