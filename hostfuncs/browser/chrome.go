package browser

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	// profileInUse is Chrome's exit status while another browser has the profile.
	profileInUse = 21
	// orphanGrace is how long the browser of a killed process may take to leave the profile.
	orphanGrace = 5 * time.Second
	// answerTimeout is the silence after which a browser counts as hung.
	answerTimeout = 5 * time.Second
)

// chrome is one run of the browser, on one site.
type chrome struct {
	*cdp.Process
	gate      *gate.Gate
	logins    *basicLogins
	visible   bool
	site      string
	userAgent string
	stopped   chan struct{}

	// What replay keeps warm between calls. Only the holder of the turn touches it.
	light *world
	known map[tokenKey]string

	mu sync.Mutex
	// watcher decides each paused request, on the goroutine that reads events. With none, all fail.
	watcher func(*paused)
	// pages has a channel for each top-level page, which closes when the page is gone.
	pages map[string]chan struct{}
	// challenged holds the origins that asked the user for an HTTP sign-in.
	challenged map[string]bool
	// loginsTried holds the requests that were given a kept HTTP sign-in, so that a wrong one is not tried for ever.
	loginsTried map[string]bool
}

func arguments(dir, proxy string, visible bool) []string {
	args := []string{
		"--user-data-dir=" + dir, "--no-startup-window", "--restore-last-session", "--no-first-run", "--no-default-browser-check",
		// Everything goes through the gate: loopback too, and nothing by UDP.
		"--proxy-server=http://" + proxy, "--proxy-bypass-list=<-loopback>", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--disable-features=" + strings.Join([]string{
			"LocalNetworkAccessChecks",                          // the gate judges addresses; this would only block a site's approved API origins
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", // an origin is authorised with its scheme
			"Prerender2", "Reporting", // requests that are not paused
			"MediaRouter", "Translate", "OptimizationHints", "AutofillServerCommunication", // calls to the vendor
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI", // a slower start
		}, ","),
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
		"--disable-component-extensions-with-background-pages", "--disable-default-apps", "--disable-breakpad",
		// A desktop's keyring is absent over SSH, and cookies that it encrypted would be lost there.
		"--password-store=basic",
	}
	if !visible {
		args = append(args, "--headless=new", "--window-size=1440,1000", "--mute-audio", "--deny-permission-prompts",
			"--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows")
	}
	if os.Geteuid() == 0 { // Chrome refuses to run its sandbox as root
		args = append(args, "--no-sandbox")
	}
	return args
}

func (b *Browser) launch(ctx context.Context, path string, visible bool) (*chrome, error) {
	for began := time.Now(); ; {
		if err := b.profile.prepare(b.config.ExtraRoots); err != nil {
			return nil, err
		}
		c, err := b.start(ctx, path, visible)
		if err != nil {
			return nil, err
		}
		if err = c.setUp(ctx); err == nil {
			return c, nil
		}
		status, lastWords := c.stop()
		switch {
		case !errors.Is(err, cdp.ErrClosed):
			return nil, err
		case status == profileInUse && time.Since(began) < orphanGrace:
		case status == profileInUse:
			return nil, fault.New(fault.BrowserBusy, "profile-in-use", "a browser that Airlock did not start is using %s", b.profile.dir).Fix("Close it and try again.")
		default:
			return nil, fault.New(fault.BrowserNotFound, "browser-exited", "%s ended as it started, with status %d: %.300q", path, status, lastWords).
				Fix("Check that it is Chrome, Chromium or Edge and that it runs. A Snap or Flatpak build may be barred from %s; name another in chromePath.", b.profile.dir)
		}
	}
}

func (b *Browser) start(ctx context.Context, path string, visible bool) (*chrome, error) {
	proxy, err := gate.Listen(ctx, b.config.Network)
	if err != nil {
		return nil, err
	}
	process, err := cdp.Start(path, arguments(b.profile.dir, proxy.Address, visible))
	if err != nil {
		proxy.Close()
		return nil, fault.New(fault.BrowserNotFound, "browser-exited", "the browser cannot be run: %v", err).Fix("Name one that runs in the chromePath setting.")
	}
	c := newChrome(process, proxy, &b.logins, visible)
	// JSON may spell a byte of an answer as six.
	process.Listen(max(64<<20, 7*b.config.MaxResponseBytes), c.handle)
	return c, nil
}

func newChrome(process *cdp.Process, proxy *gate.Gate, logins *basicLogins, visible bool) *chrome {
	return &chrome{
		Process: process, gate: proxy, logins: logins, visible: visible, stopped: make(chan struct{}),
		known: map[tokenKey]string{}, pages: map[string]chan struct{}{}, challenged: map[string]bool{}, loginsTried: map[string]bool{},
	}
}

// setUp pauses requests in the browser as a whole, which covers every frame, worker and popup.
func (c *chrome) setUp(ctx context.Context) error {
	var version struct{ UserAgent string }
	if err := c.Call(ctx, "", "Browser.getVersion", nil, &version); err != nil {
		return err
	}
	// Some sites tie a session to the user agent that signed in.
	c.userAgent = strings.Replace(version.UserAgent, "HeadlessChrome", "Chrome", 1)
	return errors.Join(
		c.Call(ctx, "", "Fetch.enable", cdp.Params{"handleAuthRequests": true}, nil),
		c.Call(ctx, "", "Target.setDiscoverTargets", cdp.Params{"discover": true, "filter": []cdp.Params{{"type": "page"}}}, nil),
		c.Call(ctx, "", "Browser.setDownloadBehavior", cdp.Params{"behavior": "deny"}, nil),
	)
}

func (c *chrome) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return c.Call(ctx, "", "Browser.getVersion", nil, nil) == nil
}

func (c *chrome) stop() (status int, lastWords string) {
	defer close(c.stopped)
	c.watch(nil)
	c.gate.Close()
	return c.Stop()
}

func (c *chrome) watch(watcher func(*paused)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watcher = watcher
}

func (c *chrome) handle(event cdp.Event) {
	switch event.Method {
	case "Fetch.requestPaused":
		p := &paused{conn: c.Conn}
		c.mu.Lock()
		watcher := c.watcher
		c.mu.Unlock()
		if p.decode(event.Params) != nil || watcher == nil {
			p.fail()
			return
		}
		watcher(p)
	case "Fetch.authRequired":
		c.authenticate(event.Params)
	case "Network.requestWillBeSentExtraInfo":
		if c.visible {
			c.noteLogin(event.Params)
		}
	case "Page.javascriptDialogOpening":
		// "Really delete?" is accepted so that the write shows itself; the write gate still holds it.
		c.Post(event.Session, "Page.handleJavaScriptDialog", cdp.Params{"accept": true})
	case "Target.targetCreated", "Target.targetDestroyed", "Target.targetCrashed":
		c.trackPage(event)
	}
}

func (c *chrome) trackPage(event cdp.Event) {
	var target struct {
		TargetID   string
		TargetInfo struct{ TargetID string }
	}
	if json.Unmarshal(event.Params, &target) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if gone, ok := c.pages[target.TargetID]; ok {
		close(gone)
		delete(c.pages, target.TargetID)
	} else if event.Method == "Target.targetCreated" {
		c.pages[target.TargetInfo.TargetID] = make(chan struct{})
	}
}

// isPage reports whether a frame is top-level.
func (c *chrome) isPage(frame string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pages[frame] != nil
}

// closePages closes every page but the light one, and waits until they have sent their last.
func (c *chrome) closePages() {
	closing := map[string]chan struct{}{}
	c.mu.Lock()
	for id, gone := range c.pages {
		if c.light == nil || id != c.light.id {
			closing[id] = gone
		}
	}
	c.mu.Unlock()
	for id := range closing {
		c.Post("", "Target.closeTarget", cdp.Params{"targetId": id})
	}
	for _, gone := range closing {
		select {
		case <-gone:
		case <-c.Closed():
		case <-time.After(answerTimeout):
			c.Post("", "Browser.close", nil) // a page that stays would run under the next call's grant
			return
		}
	}
}

type cookie struct {
	Name, Value, Domain, Path string
	PartitionKey              json.RawMessage
}

// cookies returns those that the site's hosts receive.
func (c *chrome) cookies(ctx context.Context, site abi.Site) ([]cookie, error) {
	var jar struct{ Cookies []cookie }
	if err := c.Call(ctx, "", "Storage.getCookies", nil, &jar); err != nil {
		return nil, err
	}
	var cookies []cookie
	for _, host := range hosts(site) {
		for _, k := range jar.Cookies {
			if k.Domain == host || strings.HasPrefix(k.Domain, ".") && strings.HasSuffix("."+host, k.Domain) {
				cookies = append(cookies, k)
			}
		}
	}
	return cookies, nil
}
