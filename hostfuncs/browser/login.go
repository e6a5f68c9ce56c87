package browser

import (
	"context"
	"crypto/x509"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/relay"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

const (
	// windowPoll is how soon a sign-in window's closing, or its site's revocation, is noticed.
	windowPoll = 200 * time.Millisecond
	// firstPageWait is how long Login waits to see where the site sends the user.
	firstPageWait = 3 * time.Second
	windowExit    = 5 * time.Second
)

// window is the sign-in window.
type window struct {
	run   *run
	grant *Grant
	notes *siteNotes
	// arrived hears of each page that the window comes to: nil, or why it was kept from it.
	arrived chan error
}

// Login opens a visible window on the grant's URL, from which the user may roam public sites and the
// site's sign-in origins. closed is closed once the window has gone and the sign-in is saved.
func (b *Browser) Login(ctx context.Context, grant Grant) (closed <-chan struct{}, err error) {
	u, err := grant.checkStart()
	if err != nil {
		return nil, grant.Trail.Refuse("browser", "login", audit.Target(u), err)
	}
	if !hasDisplay() {
		return nil, fault.New(fault.BrowserNotFound, "no-display",
			"there is no display to show a sign-in window on: DISPLAY and WAYLAND_DISPLAY are unset").
			Fix("The user can run `airlock login` in a desktop session, or over ssh -X, with the same DSH_HOME.")
	}
	if err := grant.Trail.Allow("browser", "login", audit.Target(u), "authorized-origin"); err != nil {
		return nil, err
	}
	r, err := b.take(ctx, &grant, true)
	if err != nil {
		return nil, err
	}
	w := &window{run: r, grant: &grant, notes: b.notesOf(grant.Site.Origin), arrived: make(chan error, 1)}
	done := make(chan struct{})
	finish := func() {
		b.stop(closedForSignIn, func() { b.markSession(grant.Site.Origin) })
		b.giveBack()
		close(done)
	}
	err = b.profile.MarkWindow(ctx)
	if err == nil {
		err = w.show(u)
	}
	if err != nil {
		finish()
		return nil, explain(err)
	}
	go func() {
		defer finish()
		for w.isOpen() {
			time.Sleep(windowPoll)
		}
	}()
	return done, nil
}

func (w *window) show(u *weburl.URL) error {
	w.notes.locked(func() { w.notes.refusedSignIn = "" })
	w.run.Relay.Open(w.run.site, w.grant.Site.Certificates, w.grant.reach(w.grant.Site.SignInOrigins...), w.grant.Trail)
	w.run.watch(w.watch)
	for _, tab := range w.run.Pages() {
		tab.Show(u.Href())
	}
	select {
	case err := <-w.arrived:
		return err
	case <-time.After(firstPageWait):
		return nil
	}
}

// watch lets the user do as they like, but keeps the app from sending what it was refused before.
func (w *window) watch(p *chrome.Paused) {
	facts := gate.Facts{Source: gate.Window, Effect: w.grant.Site.Rules.Classify(p.Request.Request)}
	switch mark := gate.MarkOf(p.Request); p.Method {
	case http.MethodGet: // a navigation is the user's own click
		if p.Kind != "Document" && w.run.record.KnowsAsWrite(mark) {
			facts.Effect, facts.HeldBefore = effect.KnownWrite, true
		}
	case http.MethodPost, effect.MethodSocket: // the route may be that of the sign-in itself
		facts.HeldBefore = w.run.record.HasExactly(mark)
	default:
		facts.HeldBefore = w.run.record.Has(mark)
	}
	switch verdict := gate.Decide(p.Request, facts); {
	case p.PassPreflight():
	case verdict.Action != gate.Send:
		_ = w.grant.Trail.Refuse("browser", p.Method, p.URL.Origin(),
			fault.New(fault.ApprovalRequired, verdict.Reason, "held"))
		p.Hold()
	case p.Kind == "Document" && w.run.IsPage(p.Frame):
		p.Send(verdict.Permit, w.answered)
	default:
		p.Send(verdict.Permit, nil)
	}
}

func (w *window) answered(r chrome.Response) {
	origin := r.URL.Origin()
	var refusal error
	if r.Status == 0 && fault.Is(w.run.Relay.Failures()[origin], fault.PrivateAddress) && !w.grant.Site.has(r.URL) {
		w.notes.locked(func() { w.notes.refusedSignIn = origin })
		refusal = fault.New(fault.OriginNotAuthorized, "sign-in-origin",
			"the sign-in goes on to %s, a private address that is not authorised", origin).
			Fix("If the user signs in there, add it to signInOrigins with web_site_authorize (--sign-in-origin), " +
				"and sign in again.")
		r.Fulfil(http.StatusForbidden, refusal.Error(), "content-type", "text/plain; charset=utf-8")
	} else {
		r.Deliver()
	}
	if r.Location() == "" {
		select {
		case w.arrived <- refusal:
		default:
		}
	}
}

// isOpen also copies the site's sessionStorage, which dies with the window.
func (w *window) isOpen() bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	pages := w.run.Pages()
	for _, tab := range pages {
		// It is tried again.
		_ = tab.InPage(ctx, func(world chrome.World) error {
			return w.notes.keepSession(ctx, world, w.grant.Site.Origin)
		})
	}
	err := w.grant.checkAuthorized()
	return len(pages) > 0 && !w.run.Gone() && (err == nil || fault.From(err).Reason != reasonRevoked)
}

// markSession lets another process name the cause when it finds itself signed out.
func (b *Browser) markSession(origin string) {
	mark := b.profile.File(sessionFile, origin)
	_ = os.Remove(mark)
	for key, value := range b.notesOf(origin).sessionItems() {
		if secret.Named(key) || secret.Opaque(value) {
			_ = os.WriteFile(mark, nil, 0o600) // it is only advice
		}
	}
}

// Forget clears the cookies and storage of the site's origins, all that the process knows of the site, and
// the profile's caches, history and typed text.
func (b *Browser) Forget(ctx context.Context, grant Grant) error {
	b.notes.Delete(grant.Site.Origin)
	if _, err := os.Stat(b.profile.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A sign-in window on this site is about to close, now that its site is revoked.
	for began := time.Now(); b.profile.CheckFree() != nil && time.Since(began) < windowExit; {
		if err := chrome.Sleep(ctx, windowPoll); err != nil {
			return err
		}
	}
	r, err := b.take(ctx, &grant, false)
	if err != nil {
		return err
	}
	defer b.giveBack()
	r.closeOpenPage(closedForRevoking)
	origins := append(grant.Site.origins(), grant.Site.SignInOrigins...)
	err = r.Clear(ctx, hostsOf(origins), origins)
	b.stop(closedForRevoking, func() { // which writes the deletions to disk
		if err == nil { // the record must outlive any outbox
			err = errors.Join(b.profile.Sweep(), os.RemoveAll(b.profile.File(heldFile, origins[0])),
				os.RemoveAll(b.profile.File(sessionFile, origins[0])))
		}
	})
	if err != nil {
		return grant.Trail.Fail("browser", "forget", grant.Site.Origin, explain(err))
	}
	return grant.Trail.Allow("browser", "forget", grant.Site.Origin, reasonRevoked)
}

// Certificate returns the one that the grant's origin shows now, and its fingerprint, for the user to judge.
func (b *Browser) Certificate(
	ctx context.Context, grant Grant,
) (certificate *x509.Certificate, fingerprint string, err error) {
	u, err := grant.checkStart()
	if err != nil {
		return nil, "", err
	}
	rules := grant.reach()
	path, err := b.config.Network.Find(ctx, &rules, u)
	if err == nil {
		err = grant.Trail.Allow("browser", "read-certificate", u.Origin(), path.Reason())
	}
	if err != nil {
		return nil, "", err
	}
	server, err := b.config.Network.Connect(ctx, path)
	if err != nil {
		return nil, "", err
	}
	defer server.Close()
	conn, err := relay.Greet(ctx, u, server, nil)
	if err != nil {
		return nil, "", err
	}
	certificate = conn.ConnectionState().PeerCertificates[0]
	return certificate, relay.Fingerprint(certificate), nil
}
