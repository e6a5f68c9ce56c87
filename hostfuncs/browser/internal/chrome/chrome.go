// Package chrome runs the browser and its pages. Every request that the browser would make is paused,
// and goes on only with a permit of package gate; every connection is made by package relay.
package chrome

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/relay"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

const (
	// answerTimeout is the silence after which a browser counts as hung.
	answerTimeout = 5 * time.Second
	// maxMessageBytes bounds an answer of the browser, such as a large page's snapshot.
	maxMessageBytes = 64 << 20
)

// Options describe one launch.
type Options struct {
	Path    string
	Profile *Profile
	Network *egress.Network
	// ExtraRoots holds PEM certificates to trust.
	ExtraRoots []byte
	// Site names the first site, as for [Chrome.Enter].
	Site   string
	Logins *Logins
	// Visible is for the sign-in window.
	Visible bool
	// Watch decides each paused request. It runs on the goroutine that reads the browser, so it must not wait for it,
	// and at the same time on those that read WebSockets.
	Watch func(*Paused)
}

// Chrome is one run of the browser. It is safe for concurrent use. Stop it when done.
type Chrome struct {
	Relay   *relay.Relay
	process *cdp.Process
	conn    *cdp.Conn
	options Options

	mu sync.Mutex
	// site is the one in use. owners has the site of each frame and worker. Only one that is being made is missing.
	site   string
	owners map[string]string
	// identity is the user agent that headless pages show.
	identity cdp.Params
	// tabs holds every attached target by its session.
	tabs map[string]*Tab
	// dead holds the pages that have closed, whose last requests may still arrive.
	dead map[string]bool
	// followed holds who waits for each request's response.
	followed map[string]func(*Paused)
	// challenged holds the origins that asked the user for an HTTP sign-in, and loginsTried the requests
	// that were given a kept one, so that a wrong one is not tried for ever.
	challenged, loginsTried map[string]bool
	downloads               downloads
}

func newChrome(conn *cdp.Conn, proxy *relay.Relay, options Options) *Chrome {
	return &Chrome{
		Relay: proxy, conn: conn, options: options, tabs: map[string]*Tab{}, followed: map[string]func(*Paused){},
		dead: map[string]bool{}, challenged: map[string]bool{}, loginsTried: map[string]bool{},
		site: options.Site, owners: map[string]string{},
	}
}

// unpaused names the features whose requests Chrome does not pause, and so must not have. Of the other such ways to
// send, the profile's preferences stop prefetching, and the relay carries neither WebRTC nor WebTransport.
func unpaused(visible bool) string {
	names := "BackgroundFetch,Prerender2,Reporting,NetworkErrorLogging,DeviceBoundSessions,PushMessaging," +
		"ConversionMeasurement,AttributionReporting,InterestGroupStorage,Fledge,SharedStorageAPI,BrowsingTopics," +
		"WebPayments,PaymentRequest,ServiceWorkerPaymentApps"
	if visible { // the user may sign in with these
		return names
	}
	return names + ",FedCm,EmailVerificationProtocol"
}

func arguments(options Options, proxy *relay.Relay) []string {
	blinkFeatures := unpaused(options.Visible)
	if options.Visible { // a person signs in here, but the pipe alone would set navigator.webdriver
		blinkFeatures += ",AutomationControlled"
	}
	args := []string{
		"--user-data-dir=" + options.Profile.Dir, "--no-startup-window", "--restore-last-session", "--no-first-run",
		"--no-default-browser-check",
		// Everything goes through the relay: loopback too, and nothing by UDP. Chrome itself can resolve no name.
		// WebSockets take the proxy that is listed for socks.
		"--proxy-server=http=" + proxy.Address + ";https=" + proxy.TunnelAddress + ";socks=http://" + proxy.Address,
		"--proxy-bypass-list=<-loopback>", "--disable-quic",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--ignore-certificate-errors-spki-list=" + proxy.KeyHash(),
		// Each list ignores the names that are the other's.
		"--disable-blink-features=" + blinkFeatures,
		"--disable-features=" + strings.Join([]string{
			unpaused(options.Visible),
			// The relay judges addresses; this would only block a site's approved API origins.
			"LocalNetworkAccessChecks",
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", // an origin is authorised with its scheme
			// A page that is left must die, and a frozen one must freeze no other.
			"BackForwardCache", "ProcessPerSiteUpToMainFrameThreshold",
			"MediaRouter", "Translate", "OptimizationHints", "AutofillServerCommunication", // calls to the vendor
			// Edge would sign the profile in with the Windows account.
			"msImplicitSignin",
			// A slower start.
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI",
		}, ","),
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
		"--disable-component-extensions-with-background-pages", "--disable-default-apps", "--disable-breakpad",
		// A desktop's keyring is absent over SSH, and cookies that it encrypted would be lost there.
		"--password-store=basic",
		// On Windows, Chrome from an elevated terminal and Edge under a compatibility layer start again, without the
		// pipes.
		"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch",
	}
	if !options.Visible {
		args = append(args, "--headless=new", "--window-size=1440,1000", "--mute-audio", "--deny-permission-prompts",
			"--disable-background-timer-throttling", "--disable-renderer-backgrounding",
			"--disable-backgrounding-occluded-windows")
	}
	if os.Geteuid() == 0 { // Chrome refuses to run its sandbox as root
		args = append(args, "--no-sandbox")
	}
	return args
}

func start(ctx context.Context, options Options) (*Chrome, error) {
	c := newChrome(nil, nil, options)
	proxy, err := relay.Listen(ctx, options.Network, c.pausedOnSocket)
	if err != nil {
		return nil, err
	}
	process, err := cdp.Start(options.Path, arguments(options, proxy))
	if err != nil {
		proxy.Close()
		return nil, fault.New(fault.BrowserNotFound, "browser-exited", "the browser cannot be run: %v", err).
			Fix("Name one that runs in the chromePath setting.")
	}
	c.Relay, c.process, c.conn = proxy, process, process.Conn
	process.Listen(maxMessageBytes, c.handle)
	return c, nil
}

// Answers reports whether the browser is alive.
func (c *Chrome) Answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	return c.conn.Call(ctx, "", "Browser.getVersion", nil, nil) == nil
}

// Gone reports whether the browser has ended.
func (c *Chrome) Gone() bool { return isClosed(c.conn.Closed()) }

// Stop ends the browser, and returns its exit status and its last line of errors.
func (c *Chrome) Stop() (status int, lastWords string) {
	c.Relay.Close()
	defer os.RemoveAll(c.options.Profile.downloadDir())
	return c.process.Stop()
}

func (c *Chrome) handle(event cdp.Event) {
	switch event.Method {
	case "Fetch.requestPaused":
		c.paused(event.Params)
	case "Fetch.authRequired":
		c.authenticate(event.Params)
	case "Network.requestWillBeSentExtraInfo":
		c.noteLogin(event.Params)
	case "Target.attachedToTarget":
		c.attached(event)
	case "Page.frameAttached":
		c.frameAttached(event)
	case "Inspector.targetCrashed":
		c.workerEnded(event)
	case "Target.detachedFromTarget", "Target.targetDestroyed", "Target.targetCrashed":
		c.ended(event)
	case "Page.javascriptDialogOpening", "Page.fileChooserOpened", "Runtime.exceptionThrown":
		c.happened(event)
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		c.downloading(event.Params)
	}
}

// Cookie is one of the browser's.
type Cookie struct {
	Name, Value, Domain, Path string
	PartitionKey              map[string]any
}

// Cookies returns those that these hosts receive.
func (c *Chrome) Cookies(ctx context.Context, hosts []string) (cookies []Cookie, err error) {
	var jar struct{ Cookies []Cookie }
	err = c.conn.Call(ctx, "", "Storage.getCookies", nil, &jar)
	for _, host := range hosts {
		for _, k := range jar.Cookies {
			if k.Domain == host || strings.HasPrefix(k.Domain, ".") && strings.HasSuffix("."+host, k.Domain) {
				cookies = append(cookies, k)
			}
		}
	}
	return cookies, err
}

// Clear deletes the cookies of hosts and the storage of origins.
func (c *Chrome) Clear(ctx context.Context, hosts, origins []string) error {
	t, err := c.NewTab(ctx)
	if err != nil {
		return err
	}
	cookies, err := c.Cookies(ctx, hosts)
	for _, k := range cookies {
		params := cdp.Params{"name": k.Name, "domain": k.Domain, "path": k.Path}
		if k.PartitionKey != nil {
			params["partitionKey"] = k.PartitionKey
		}
		err = errors.Join(err, t.call(ctx, "Network.deleteCookies", params, nil))
	}
	for _, origin := range origins {
		c.options.Logins.Delete(origin)
		err = errors.Join(err,
			t.call(ctx, "Storage.clearDataForOrigin", cdp.Params{"origin": origin, "storageTypes": "all"}, nil))
	}
	return err
}

// Surface lists the DevTools methods that may be sent, and the scripts that may be run in a page.
func Surface() (methods, pageScripts []string) {
	pageScripts, _ = fs.Glob(scripts, "scripts/*.js") // fails only for a bad pattern
	return cdp.Methods(), pageScripts
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
