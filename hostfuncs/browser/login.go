package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// windowPoll is how soon a sign-in window's closing, or its site's revocation, is noticed.
const windowPoll = 200 * time.Millisecond

// Login opens a visible window on the grant's URL, from which the user may roam public sites.
// closed is closed once the window has gone and the sign-in is saved.
func (b *Browser) Login(ctx context.Context, grant Grant) (closed <-chan struct{}, err error) {
	u, err := grant.checkStart()
	if err != nil {
		return nil, grant.Trail.Refuse("browser", "login", audit.Target(u), err)
	}
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, fault.New(fault.BrowserNotFound, "no-display", "there is no display to show a sign-in window on: DISPLAY and WAYLAND_DISPLAY are unset").
			Fix("The user can run `airlock login` in a desktop session, or over ssh -X, with the same DSH_HOME.")
	}
	if err := grant.Trail.Allow("browser", "login", audit.Target(u), "authorized-origin"); err != nil {
		return nil, err
	}
	c, err := b.take(ctx, &grant, true)
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	finish := func() {
		b.stop()
		_ = b.profile.window.Unlock() // closing the file releases it regardless
		b.giveBack()
		close(done)
	}
	if err := b.showWindow(ctx, c, &grant, u); err != nil {
		finish()
		return nil, explain(err)
	}
	go func() {
		defer finish()
		for c.hasPages() && !isClosed(c.Closed()) && grant.checkAuthorized() == nil {
			time.Sleep(windowPoll)
		}
	}()
	return done, nil
}

func (b *Browser) showWindow(ctx context.Context, c *chrome, grant *Grant, u *weburl.URL) error {
	if _, err := b.profile.window.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	c.gate.Open(grant.reach(), grant.Trail)
	c.watch((*paused).resume)
	t, err := c.newTab(ctx)
	if err == nil {
		err = t.call(ctx, "Network.enable", nil, nil) // for noteLogin
	}
	if err == nil { // not awaited: an HTTP sign-in holds the navigation until the user has typed
		c.Post(t.session, "Page.navigate", cdp.Params{"url": u.Href()})
	}
	return err
}

func (c *chrome) hasPages() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pages) > 0
}

// Forget clears the cookies and storage of the site's origins.
func (b *Browser) Forget(ctx context.Context, grant Grant) error {
	if _, err := os.Stat(b.profile.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A sign-in window on this site is about to close, now that its site is revoked.
	for began := time.Now(); b.profile.checkNoWindow() != nil && time.Since(began) < answerTimeout; {
		if err := sleep(ctx, windowPoll); err != nil {
			return err
		}
	}
	c, err := b.take(ctx, &grant, false)
	if err != nil {
		return err
	}
	defer b.giveBack()
	defer b.stop() // which writes the deletions to disk
	t, err := c.newTab(ctx)
	if err != nil {
		return explain(err)
	}
	cookies, err := c.cookies(ctx, grant.Site.Site)
	for _, k := range cookies {
		params := cdp.Params{"name": k.Name, "domain": k.Domain, "path": k.Path}
		if k.PartitionKey != nil {
			params["partitionKey"] = k.PartitionKey
		}
		err = errors.Join(err, t.call(ctx, "Network.deleteCookies", params, nil))
	}
	for _, origin := range grant.Site.origins() {
		b.logins.Delete(origin)
		err = errors.Join(err, t.call(ctx, "Storage.clearDataForOrigin", cdp.Params{"origin": origin, "storageTypes": "all"}, nil))
	}
	if err != nil {
		return grant.Trail.Fail("browser", "forget", grant.Site.Origin, explain(err))
	}
	return grant.Trail.Allow("browser", "forget", grant.Site.Origin, "revoked")
}

// basicLogins maps origins to the Authorization header of an HTTP Basic sign-in. Chrome forgets
// those with its window, so they are kept here, in memory only.
type basicLogins struct{ sync.Map }

func (l *basicLogins) get(origin string) (header, user, password string) {
	if stored, ok := l.Load(origin); ok {
		header, _ = stored.(string)
	}
	user, password, _ = (&http.Request{Header: http.Header{"Authorization": {header}}}).BasicAuth()
	return header, user, password
}

// noteLogin keeps what the user typed for an origin that has asked for an HTTP sign-in.
func (c *chrome) noteLogin(params json.RawMessage) {
	var sent struct {
		Headers struct {
			Authorization, Host string
			Authority           string `json:":authority"`
		}
	}
	if json.Unmarshal(params, &sent) != nil || sent.Headers.Authorization == "" {
		return
	}
	for _, scheme := range []string{"http://", "https://"} {
		if origin := scheme + sent.Headers.Host + sent.Headers.Authority; c.wasChallenged(origin) {
			c.logins.Store(origin, sent.Headers.Authorization)
		}
	}
}

func (c *chrome) wasChallenged(origin string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.challenged[origin]
}

// authenticate answers the gate's challenge with its secret, and a site's with what the user typed.
func (c *chrome) authenticate(params json.RawMessage) {
	var event struct {
		RequestID     string
		AuthChallenge struct{ Source, Origin, Scheme string }
	}
	if json.Unmarshal(params, &event) != nil {
		return
	}
	challenge, answer := event.AuthChallenge, cdp.Params{"response": "CancelAuth"}
	_, user, password := c.logins.get(challenge.Origin)
	c.mu.Lock()
	switch {
	case challenge.Source == "Proxy":
		if challenge.Origin == "http://"+c.gate.Address {
			answer = cdp.Params{"response": "ProvideCredentials", "username": gate.User, "password": c.gate.Secret}
		}
	case c.visible:
		c.challenged[challenge.Origin], answer = true, cdp.Params{"response": "Default"}
	case user+password != "" && challenge.Scheme == "basic" && !c.loginsTried[event.RequestID]:
		c.loginsTried[event.RequestID], answer = true, cdp.Params{"response": "ProvideCredentials", "username": user, "password": password}
	}
	c.mu.Unlock()
	c.Post("", "Fetch.continueWithAuth", cdp.Params{"requestId": event.RequestID, "authChallengeResponse": answer})
}
