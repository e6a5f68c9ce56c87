package chrome

import (
	"context"
	"errors"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/fault"
)

const (
	// profileUnusable is Chrome's exit status when another browser has the profile, or it cannot be written.
	profileUnusable = 21
	// orphanGrace is how long the browser of a killed process may take to leave the profile.
	orphanGrace = 5 * time.Second
	// silenceLimit is how long a new browser may take to say its first word.
	silenceLimit = time.Minute
)

// Launch starts a browser, and returns it only if it is seen to use the profile and the relay.
// An administrator's policy outranks every flag, so neither can be taken for granted.
func Launch(ctx context.Context, options Options) (*Chrome, error) {
	for began := time.Now(); ; {
		if err := options.Profile.prepare(options.ExtraRoots); err != nil {
			return nil, err
		}
		c, err := start(ctx, options)
		if err != nil {
			return nil, err
		}
		err = c.check(ctx, began)
		if err == nil {
			return c, nil
		}
		status, lastWords := c.Stop()
		inUse := status == profileUnusable && !options.Profile.lockedAt().IsZero()
		switch {
		case !errors.Is(err, cdp.ErrClosed):
			return nil, err
		case inUse && time.Since(began) < orphanGrace:
		case inUse:
			return nil, fault.New(fault.BrowserBusy, "profile-in-use",
				"a browser that Airlock did not start is using %s", options.Profile.Dir).
				Fix("Close it and try again.")
		case status == profileUnusable:
			return nil, fault.New(fault.BrowserNotFound, "profile-barred", "%s cannot write to %s", options.Path,
				options.Profile.Dir).
				Fix("A Snap or Flatpak build is barred from hidden folders. " +
					"Name another browser in chromePath, or point DSH_HOME at a folder that it may use.")
		case strings.Contains(c.process.Output(), "Headless mode is disallowed"):
			return nil, barred("HeadlessMode", "forbids a browser without a window")
		default:
			return nil, fault.New(fault.BrowserNotFound, "browser-exited",
				"%s ended as it started, with status %d: %.300q", options.Path, status, lastWords).
				Fix("Check that it is Chrome, Chromium or Edge, that it runs, and that no UserDataDir policy sends " +
					"it to a browser that is open. Or name another in chromePath.")
		}
	}
}

func barred(policy, effect string) error {
	return fault.New(fault.BrowserNotFound, "managed-policy",
		"the browser was stopped: its managed policy %s %s", policy, effect).
		Fix("chrome://policy lists the policies. An administrator can lift that one, or the user can name a " +
			"browser that is not managed in chromePath.")
}

func (c *Chrome) check(ctx context.Context, began time.Time) error {
	userAgent, err := c.greet(ctx)
	if err != nil {
		return err
	}
	const clockSlack = 2 * time.Second // some file systems keep coarse times
	if c.options.Profile.lockedAt().Before(began.Add(-clockSlack)) {
		return barred("UserDataDir", "makes it use another profile than Airlock's")
	}
	// Requests are paused in the browser as a whole, which covers every frame, worker and popup.
	pages := []cdp.Params{{"type": "page"}}
	err = errors.Join(
		c.conn.Call(ctx, "", "Fetch.enable", cdp.Params{"handleAuthRequests": true}, nil),
		c.conn.Call(ctx, "", "Target.setDiscoverTargets", cdp.Params{"discover": true, "filter": pages}, nil),
		c.conn.Call(ctx, "", "Target.setAutoAttach", autoAttach("page", "shared_worker", "service_worker"), nil),
		c.setUpDownloads(ctx))
	if err != nil {
		return err
	}
	t, err := c.NewTab(ctx)
	if errors.Is(err, errNotAttached) {
		return barred("DeveloperToolsAvailability", "forbids driving its pages")
	}
	if err != nil {
		return err
	}
	failure, err := t.Navigate(ctx, c.Relay.CheckURL())
	switch {
	case err != nil:
		return err
	case strings.Contains(failure, "BLOCKED_BY_ADMINISTRATOR"):
		return barred("URLBlocklist", "blocks localhost, so it cannot be shown to use Airlock's address guard")
	case !c.Relay.Checked():
		return barred("ProxySettings (or ProxyMode, ProxyServer, ProxyPacUrl)",
			"sends its traffic past Airlock's address guard")
	case c.options.Visible: // this page is the window
		return nil
	}
	// Some sites tie a session to the user agent and the client hints that signed in.
	var hints cdp.Params
	err = t.InPage(ctx, func(w World) error { return w.Run(ctx, "identity", &hints) })
	c.mu.Lock()
	c.identity = cdp.Params{
		"userAgent": strings.Replace(userAgent, "HeadlessChrome", "Chrome", 1), "userAgentMetadata": hints,
	}
	// This page stays: in a browser that has no window, the next one may bring back pages that were closed.
	t.kind = "keeper"
	c.mu.Unlock()
	return err
}

// greet waits for the browser's first answer.
func (c *Chrome) greet(ctx context.Context) (userAgent string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for began := time.Now(); Sleep(ctx, 100*time.Millisecond) == nil; {
			if strings.Contains(c.process.Output(), "remote debugging is disallowed") ||
				time.Since(began) > silenceLimit {
				cancel(barred("RemoteDebuggingAllowed", "seems to forbid driving it: it runs, and does not answer"))
				c.process.Kill()
			}
		}
	}()
	var version struct{ UserAgent string }
	err = c.conn.Call(ctx, "", "Browser.getVersion", nil, &version)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return version.UserAgent, err
}
