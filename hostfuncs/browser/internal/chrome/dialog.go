package chrome

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"os"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/fault"
)

// dialogPage has no script and may load nothing. scripts/question.js fills it in.
//
//go:embed dialog.html
var dialogPage []byte

func dialogArguments(profile *Profile) []string {
	args := []string{
		"--user-data-dir=" + profile.Dir, "--no-first-run", "--no-default-browser-check",
		"--app=data:text/html;base64," + base64.StdEncoding.EncodeToString(dialogPage), "--window-size=640,420",
		// No name or address resolves, not even a proxy's, and nothing searches the local network.
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
		"--disable-features=MediaRouter,Translate,msImplicitSignin,WebUIOmniboxPopup,WebUIOmniboxAimPopup," +
			"InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
		"--disable-component-extensions-with-background-pages", "--disable-default-apps", "--disable-breakpad",
		"--password-store=basic", "--use-mock-keychain", "--do-not-de-elevate", "--edge-skip-compat-layer-relaunch",
		"--test-type", // or a bar above the question warns of these flags
	}
	if os.Geteuid() == 0 { // Chrome refuses to run its sandbox as root
		args = append(args, "--no-sandbox")
	}
	return args
}

// Ask starts a browser on a new profile, with one window that shows sheet, and ends it. Only the window's Approve
// button gives a yes. An error means that the question was not shown.
func Ask(ctx context.Context, path string, profile *Profile, sheet any, locale string) (yes bool, err error) {
	process, err := cdp.Start(path, dialogArguments(profile))
	if err != nil {
		return false, fault.New(fault.BrowserNotFound, "browser-exited", "the browser cannot be run: %v", err)
	}
	c := &Chrome{process: process, conn: process.Conn, options: Options{Profile: profile}}
	window, err := c.showQuestion(ctx, sheet, locale)
	// Closing the window, reloading it and a crash all fail this call.
	yes = err == nil && window.Run(ctx, "answer", &yes) == nil && yes
	if _, lastWords := process.Stop(); errors.Is(err, cdp.ErrClosed) {
		err = fault.New(fault.BrowserNotFound, "browser-exited", "%s ended as it started: %.300q", path, lastWords)
	}
	return yes, err
}

func (c *Chrome) showQuestion(ctx context.Context, sheet any, locale string) (window World, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, silenceLimit, errors.New("the window did not open"))
	defer cancel()
	tabs, gone := make(chan *Tab, 1), make(chan struct{})
	var shown *Tab
	c.process.Listen(maxMessageBytes, func(event cdp.Event) {
		var target struct {
			SessionID  string
			TargetInfo struct{ TargetID string }
		}
		_ = cdp.Decode(event.Params, &target) // other events have neither
		switch {
		case event.Method == "Target.attachedToTarget" && shown == nil:
			shown = &Tab{ID: target.TargetInfo.TargetID, chrome: c, session: target.SessionID, gone: gone}
			tabs <- shown
		case shown == nil || isClosed(gone):
		case event.Method == "Target.detachedFromTarget" && target.SessionID == shown.session,
			event.Method == "Inspector.targetCrashed" && event.Session == shown.session:
			close(gone)
		}
	})
	if _, err := c.greet(ctx); err != nil {
		return window, err
	}
	if c.options.Profile.lockedAt().IsZero() {
		return window, barred("UserDataDir", "makes it use another profile than Airlock's")
	}
	attach := autoAttach("page")
	attach["waitForDebuggerOnStart"] = false
	if err := c.conn.Call(ctx, "", "Target.setAutoAttach", attach, nil); err != nil {
		return window, err
	}
	var tab *Tab
	select {
	case tab = <-tabs:
	case <-c.conn.Closed():
		return window, cdp.ErrClosed
	case <-ctx.Done():
		return window, context.Cause(ctx)
	}
	for {
		var isDrawn bool
		err := tab.InPage(ctx, func(w World) error {
			window = w
			return w.Run(ctx, "question", &isDrawn, sheet, locale)
		})
		if err != nil || isDrawn {
			return window, err
		}
		if err := Sleep(ctx, 20*time.Millisecond); err != nil {
			return window, err
		}
	}
}
