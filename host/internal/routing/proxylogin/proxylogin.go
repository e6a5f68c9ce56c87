// Package proxylogin signs in to proxies by Basic, NTLM or Negotiate: call [Accounts.SignIn]. It chooses the scheme,
// makes the tokens, and sees to it that a wrong password is not tried again. Package egress sends the requests.
//
// Its errors reach the guest and the model, so none holds a user's name, a token or a library's words.
package proxylogin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

const (
	// holdTime is how long a rejected password is not tried again. Domains forget a wrong one within half an hour.
	holdTime = time.Hour
	// maxRefusals is how many sites in a row may reject a login that has worked, before it counts as wrong. Some
	// proxies refuse a forbidden site in the same way.
	maxRefusals = 3
	// verdictWait is how long a password's first try holds the others back. A rejection comes sooner: what takes
	// longer is the site.
	verdictWait = 10 * time.Second
)

// Accounts remembers how signing in to each proxy has gone. The zero value is ready, and is safe for concurrent use.
type Accounts struct {
	byProxy sync.Map
	inUse   atomic.Value
}

// account is the user's standing with one proxy, under one login.
type account struct {
	proxy proxyconf.Proxy
	// turn is held to send credentials that are not proven.
	turn   chan struct{}
	system system

	mu sync.Mutex
	// heard says that the proxy has answered. latest is its last demand that listed its schemes, if it has made one.
	heard  bool
	latest *egress.Demand
	// proven says that the credentials were accepted the last time, and worked that they ever were.
	proven, worked bool
	// refusals counts the rejections since then. held has each one by its origin, or by allOrigins.
	refusals int
	held     map[string]hold
}

const allOrigins = ""

type hold struct {
	since  time.Time
	reason error
}

// InUse names the scheme and the identity of the last sign-in that worked, or is empty.
func (all *Accounts) InUse() string {
	text, _ := all.inUse.Load().(string)
	return text
}

// SignIn is an [egress.SignIn] that records in audit each sign-in by NTLM or Negotiate.
func (all *Accounts) SignIn(
	ctx context.Context, audit egress.Audit, proxy proxyconf.Proxy, origin string, send func(egress.Leg) error,
) (err error) {
	stored, _ := all.byProxy.LoadOrStore(proxy,
		&account{proxy: proxy, turn: make(chan struct{}, 1), held: map[string]hold{}})
	r := request{account: stored.(*account), audit: audit, origin: origin, send: send}
	// The first round may only learn which schemes the proxy takes.
	for range 2 {
		err = r.round(ctx)
		_, r.turnedBack = errors.AsType[*egress.Demand](err)
		if !r.turnedBack {
			break
		}
	}
	if err == nil && r.accepted != "" {
		all.inUse.Store(r.accepted)
	}
	return err
}

// request is one request's way past a proxy.
type request struct {
	*account
	audit  egress.Audit
	origin string
	send   func(egress.Leg) error
	// turnedBack says that the proxy does not serve it without credentials.
	turnedBack bool
	// accepted describes the credentials that got it through.
	accepted string
}

// round sends the request with the best credentials that may be used. It returns a demand only if that is news.
func (r *request) round(ctx context.Context) error {
	if !r.wantsCredentials() {
		return r.sendBare()
	}
	release, err := r.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	c, unable := r.choose(ctx)
	if unable == nil {
		defer c.close()
		return r.present(c, release)
	}
	release()
	if r.turnedBack {
		return unable
	}
	return r.sendBare() // a proxy may let some sites through for anyone
}

// wantsCredentials holds once the proxy has asked. A plain login goes unasked, since some proxies never ask. That of a
// domain does not, since Basic would show its password to the network.
func (a *account) wantsCredentials() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.latest != nil ||
		a.proxy.User != "" && (a.proxy.Scheme != "http" || !strings.ContainsAny(a.proxy.User, `\@`))
}

func (r *request) sendBare() error {
	r.mu.Lock()
	trial := !r.heard
	r.mu.Unlock()
	err := r.send(egress.Leg{Trial: trial})
	if demand, isDemand := errors.AsType[*egress.Demand](err); isDemand || err == nil {
		r.learn(demand)
	}
	return err
}

// learn notes that the proxy has answered, with a demand or without one.
func (a *account) learn(demand *egress.Demand) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.heard, a.latest = true, cmp.Or(demand, a.latest)
}

// takeTurn lets one request at a time try credentials that are not proven, so that a page's many make one wrong try.
func (a *account) takeTurn(ctx context.Context) (release func(), err error) {
	if a.isProven() {
		return func() {}, nil
	}
	egress.Doing(ctx, "signing in to the proxy "+a.proxy.String())
	select {
	case a.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release = sync.OnceFunc(func() { <-a.turn })
	if a.isProven() {
		release()
	}
	return release, nil
}

func (a *account) isProven() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.proven
}

// choose starts the first scheme that the proxy offers and that there are credentials for.
func (r *request) choose(ctx context.Context) (*credentials, error) {
	demand, err := r.standing(r.origin)
	if err != nil {
		return nil, err
	}
	hasLogin := r.proxy.User != ""
	// A proxy that only a call has named gets the login in that URL, and never the user's own identity.
	mayBeUser := !hasLogin && r.proxy.Pinned == ""
	switch {
	case hasLogin && offers(demand, proxyconf.NTLM):
		return r.audited(proxyconf.NTLM, func() (*credentials, error) { return ntlm(proxyconf.NTLM, r.proxy) })
	case hasLogin && offers(demand, proxyconf.Basic):
		return basic(r.proxy), nil
	case (hasLogin || mayBeUser) && offers(demand, proxyconf.Negotiate):
		c, err := r.bySystem(ctx, proxyconf.Negotiate)
		// Without a Kerberos ticket, Windows puts NTLM inside Negotiate, which fewer proxies take than NTLM itself.
		if err != nil || !opensNTLM(c.first) || !offers(demand, proxyconf.NTLM) {
			return c, err
		}
		c.close()
		return r.bySystem(ctx, proxyconf.NTLM)
	case mayBeUser && systemHasNTLM && offers(demand, proxyconf.NTLM):
		return r.bySystem(ctx, proxyconf.NTLM)
	}
	return nil, demand.Unwrap()
}

// offers takes a proxy that has named no scheme for one that wants a plain login.
func offers(demand *egress.Demand, scheme string) bool {
	if demand == nil || len(demand.Challenges) == 0 {
		return scheme == proxyconf.Basic
	}
	_, found := proxyconf.Challenge(demand.Challenges, scheme)
	return found
}

func (r *request) bySystem(ctx context.Context, scheme string) (*credentials, error) {
	return r.audited(scheme, func() (*credentials, error) { return r.system.start(ctx, scheme, r.proxy) })
}

// audited writes the line first, since starting may already ask the domain's server for a ticket.
func (r *request) audited(scheme string, start func() (*credentials, error)) (*credentials, error) {
	if err := r.audit("proxy", "sign-in", r.proxy.String(), strings.ToLower(scheme)); err != nil {
		return nil, err
	}
	c, err := start()
	if wrong, isWrong := errors.AsType[wrongPassword](err); isWrong {
		err = wrong.failure.AddFix(notTriedAgain)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.held[allOrigins] = hold{time.Now(), err}
	}
	return c, err
}

// wrongPassword is a rejection by the domain's server, before the proxy was sent anything.
type wrongPassword struct{ failure *fault.Error }

func (w wrongPassword) Error() string { return w.failure.Error() }

// present sends the credentials' legs, and notes the verdict.
func (r *request) present(c *credentials, release func()) error {
	leg := c.leg(c.first)
	if opensNTLM(c.first) {
		leg.Trial = true
		err := r.send(leg)
		demand, isDemand := errors.AsType[*egress.Demand](err)
		if !isDemand {
			return err
		}
		if !offers(demand, c.scheme) {
			r.learn(demand)
			return demand
		}
		leg, err = c.answer(demand)
		if err != nil {
			return err
		}
	}
	defer time.AfterFunc(verdictWait, release).Stop()
	err := r.send(leg)
	demand, isDemand := errors.AsType[*egress.Demand](err)

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.proven, r.worked, r.refusals, r.accepted = true, true, 0, c.scheme+", "+c.identity
	case leg.Continues && fault.From(err).Reason == "proxy-protocol": // a script's list must not pass this over
		return brokeOff(r.proxy, c.scheme)
	case isDemand && !leg.Continues && !offers(demand, c.scheme): // the proxy has not looked at them
		r.latest = demand
	case isDemand:
		return r.rejected(c, demand)
	}
	return err
}

// rejected holds back credentials that could lock an account. It needs the account's lock.
func (r *request) rejected(c *credentials, demand *egress.Demand) error {
	rejection := fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s rejected %s (%s, %s)",
		r.proxy, c.what, c.scheme, demand.Answer).Fix("%s", c.fix)
	if c.isTicket {
		return rejection
	}
	r.proven = false
	if _, counted := r.held[r.origin]; !counted {
		r.refusals++
	}
	origin := allOrigins
	if r.worked && r.refusals < maxRefusals {
		origin = r.origin
		rejection = rejection.Fix("It has worked before, so the proxy may forbid this site. %s", c.fix)
	}
	rejection = rejection.AddFix(notTriedAgain)
	r.held[origin] = hold{time.Now(), rejection}
	return rejection
}

const notTriedAgain = "So that no account is locked, it is not tried again for an hour, or until Airlock restarts."

// standing returns the proxy's latest demand, or why no credentials may be sent for origin.
func (a *account) standing(origin string) (*egress.Demand, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.held, func(_ string, h hold) bool { return time.Since(h.since) > holdTime })
	return a.latest, cmp.Or(a.held[allOrigins].reason, a.held[origin].reason)
}
