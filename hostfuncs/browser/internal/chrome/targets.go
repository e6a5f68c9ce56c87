package chrome

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/effect"
)

const (
	// maxPages bounds the windows that pages can open.
	maxPages = 20
	// maxNews bounds the dialogs and the errors that are kept for one look, and maxNewsBytes each.
	maxNews      = 10
	maxNewsBytes = 64 << 10
	maxBoxBytes  = 1000
)

var errNotAttached = errors.New("the browser does not let its pages be driven")

// Tab is a target that the host is attached to: a page, a frame in a process of its own, or a worker.
// A page's ID is also its main frame's.
type Tab struct {
	ID                  string
	chrome              *Chrome
	session, kind, site string
	// root is the page that the host opened, from which this target descends. order is its place among all.
	root  *Tab
	order time.Time
	gone  chan struct{}

	// news, box, answer and chooser are a root's, under the browser's lock.
	news    News
	box     string
	answer  string
	chooser chan chosenInput
}

// News is what a page has said outside its documents.
type News struct{ Dialogs, Errors []string }

type chosenInput struct {
	tab  *Tab
	node int
}

func autoAttach(kinds ...string) cdp.Params {
	var filter []cdp.Params
	for _, kind := range kinds {
		filter = append(filter, cdp.Params{"type": kind})
	}
	return cdp.Params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter}
}

// attached prepares a new target, which runs nothing until then.
func (c *Chrome) attached(event cdp.Event) {
	var target struct {
		SessionID  string
		TargetInfo struct{ TargetID, Type, OpenerID string }
	}
	if cdp.Decode(event.Params, &target) != nil {
		return
	}
	info := target.TargetInfo
	t := &Tab{
		ID: info.TargetID, chrome: c, session: target.SessionID, kind: info.Type, order: time.Now(),
		gone: make(chan struct{}), chooser: make(chan chosenInput, 1),
	}
	t.root, t.site = t, c.currentSite()
	if parent := c.find(func(o *Tab) bool {
		return o.session == event.Session ||
			o.ID == info.OpenerID
	}); len(parent) > 0 {
		t.root, t.site = parent[0].root, parent[0].site
	}
	c.mu.Lock()
	c.tabs[t.session] = t
	c.own(t.ID, t.site)
	identity := c.identity
	c.mu.Unlock()

	switch {
	case c.options.Visible:
		t.post("Network.enable", nil) // for noteLogin
	case t.kind == "page" && len(c.Pages()) > maxPages:
		c.conn.Post("", "Target.closeTarget", cdp.Params{"targetId": t.ID})
	case strings.HasSuffix(t.kind, "worker"):
		t.post("Target.setAutoAttach", autoAttach("worker"))
	default:
		t.post("Page.enable", nil)
		t.post("Page.setInterceptFileChooserDialog", cdp.Params{"enabled": true})
		t.post("Emulation.setFocusEmulationEnabled", cdp.Params{"enabled": true}) // or a popup would hide its opener
		t.post("Runtime.enable", nil)
		// For a navigation that a service worker serves, Chrome may ask the server too, and does not pause that.
		t.post("Network.enable", cdp.Params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})
		t.post("Network.setBypassServiceWorker", cdp.Params{"bypass": true})
		t.runFirst(streamsScript)
		t.post("Target.setAutoAttach", autoAttach("iframe", "worker"))
		if identity != nil {
			t.post("Network.setUserAgentOverride", identity)
		}
	}
	t.post("Runtime.runIfWaitingForDebugger", nil)
}

// ended forgets a target. A page is detached before it has run its last script, so it counts until it is destroyed.
func (c *Chrome) ended(event cdp.Event) {
	var target struct{ SessionID, TargetID string }
	if cdp.Decode(event.Params, &target) != nil {
		return
	}
	if event.Method == "Target.targetCrashed" {
		c.conn.Post("", "Target.closeTarget", cdp.Params{"targetId": target.TargetID})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for session, t := range c.tabs {
		isPage := t.kind == "page"
		if isPage && t.ID == target.TargetID && target.SessionID == "" || !isPage && session == target.SessionID {
			delete(c.tabs, session)
			close(t.gone)
			if isPage {
				c.dead[t.ID] = true
			}
		}
	}
}

func (c *Chrome) happened(event cdp.Event) {
	var what struct {
		Message, Type    string
		DefaultPrompt    string
		BackendNodeID    int
		ExceptionDetails struct {
			Text      string
			Exception struct{ Description string }
		}
	}
	_ = cdp.Decode(event.Params, &what) // a dialog must be answered whatever it says
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.tabs[event.Session]
	if t == nil {
		return
	}
	// Text in a frame's own process is another site's.
	add := func(list *[]string, text string) {
		if t.kind == "page" && len(*list) < maxNews && text != "" && len(text) <= maxNewsBytes {
			*list = append(*list, text)
		}
	}
	switch event.Method {
	case "Page.javascriptDialogOpening":
		if what.Type == "prompt" && strings.Contains(strings.ToLower(what.Message), "password") {
			t.root.answer = "cancel"
		}
		// "Really delete?" is accepted so that the write shows itself; the write gate still holds it.
		t.post("Page.handleJavaScriptDialog", cdp.Params{
			"accept": t.root.answer != "cancel", "promptText": cmp.Or(t.root.answer, what.DefaultPrompt),
		})
		add(&t.root.news.Dialogs, what.Message)
		if what.Type == "confirm" || what.Type == "prompt" {
			t.root.answer = ""
		}
		if what.Type == "confirm" && !effect.WarnsOfLeaving(what.Message) || what.Type == "prompt" {
			t.root.box = cmp.Or(what.Message[:min(len(what.Message), maxBoxBytes)], "(a box with no text)")
		}
	case "Runtime.exceptionThrown":
		add(&t.root.news.Errors, cmp.Or(what.ExceptionDetails.Exception.Description, what.ExceptionDetails.Text))
	case "Page.fileChooserOpened":
		select {
		case t.root.chooser <- chosenInput{t, what.BackendNodeID}:
		default:
		}
	}
}

// TakeNews returns what has not been taken yet.
func (t *Tab) TakeNews() (news News) {
	t.chrome.mu.Lock()
	defer t.chrome.mu.Unlock()
	news, t.news = t.news, News{}
	return news
}

// Box is the text of the last confirm or prompt box since ExpectBox, in any of the page's frames and popups.
func (t *Tab) Box() string {
	t.chrome.mu.Lock()
	defer t.chrome.mu.Unlock()
	return t.box
}

// ExpectBox is for the start of a step. The next box gets the answer: a text, "cancel", or if empty OK.
func (t *Tab) ExpectBox(answer string) {
	t.chrome.mu.Lock()
	defer t.chrome.mu.Unlock()
	t.box, t.answer = "", answer
}

// find returns the targets that match, the oldest first.
func (c *Chrome) find(match func(*Tab) bool) []*Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := slices.DeleteFunc(slices.Collect(maps.Values(c.tabs)), func(t *Tab) bool { return !match(t) })
	slices.SortFunc(found, func(a, b *Tab) int { return a.order.Compare(b.order) })
	return found
}

// Pages returns the top-level pages of the site in use.
func (c *Chrome) Pages() []*Tab {
	return c.find(func(t *Tab) bool { return t.kind == "page" && t.site == c.site })
}

// IsPage reports whether a frame is top-level.
func (c *Chrome) IsPage(frame string) bool {
	return len(c.find(func(t *Tab) bool { return t.kind == "page" && t.ID == frame })) > 0
}

// family returns the page with its frames, workers and popups.
func (t *Tab) family() []*Tab { return t.chrome.find(func(o *Tab) bool { return o.root == t }) }

// NewTab opens an empty page.
func (c *Chrome) NewTab(ctx context.Context) (*Tab, error) { return c.newTab(ctx, cdp.Params{}) }

// NewPrivateTab opens an empty page that shares no cookie, storage or cache with another. Call dispose when done.
func (c *Chrome) NewPrivateTab(ctx context.Context) (t *Tab, dispose func(), err error) {
	var created struct{ BrowserContextID string }
	if err := c.conn.Call(ctx, "", "Target.createBrowserContext", nil, &created); err != nil {
		return nil, func() {}, err
	}
	err = c.conn.Call(ctx, "", "Browser.setDownloadBehavior",
		cdp.Params{"behavior": "deny", "browserContextId": created.BrowserContextID}, nil)
	if err == nil {
		t, err = c.newTab(ctx, cdp.Params{"browserContextId": created.BrowserContextID})
	}
	if err == nil { // each context must learn the relay's secret before its first WebSocket
		_, err = t.Navigate(ctx, c.Relay.CheckURL())
	}
	return t, func() {
		c.conn.Post("", "Target.disposeBrowserContext", cdp.Params{"browserContextId": created.BrowserContextID})
	}, err
}

func (c *Chrome) newTab(ctx context.Context, params cdp.Params) (*Tab, error) {
	params["url"], params["newWindow"] = "about:blank", true
	var created struct{ TargetID string }
	if err := c.conn.Call(ctx, "", "Target.createTarget", params, &created); err != nil {
		return nil, err
	}
	for began := time.Now(); time.Since(began) < answerTimeout; {
		if found := c.find(func(t *Tab) bool { return t.ID == created.TargetID }); len(found) > 0 {
			// Its answer follows those to the commands that prepare it, under which a navigation can crash it.
			return found[0], found[0].call(ctx, "Page.getFrameTree", nil, nil)
		}
		if err := Sleep(ctx, time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, errNotAttached
}

// ClosePages closes a site's pages but these and their popups, and waits until they have sent their last.
func (c *Chrome) ClosePages(site string, kept ...*Tab) {
	closing := c.find(func(t *Tab) bool { return t.kind == "page" && t.site == site && !slices.Contains(kept, t.root) })
	for began := time.Now(); len(closing) > 0 && !c.Gone(); {
		if time.Since(began) > 2*answerTimeout { // a page that stays would run under the next call's grant
			c.process.Kill()
			<-c.conn.Closed()
			return
		}
		for _, t := range closing { // again and again, since a page that is navigating ignores it
			c.conn.Post("", "Target.closeTarget", cdp.Params{"targetId": t.ID})
		}
		select {
		case <-closing[0].gone:
		case <-time.After(retryAfter):
		}
		closing = slices.DeleteFunc(closing, (*Tab).Gone)
	}
}

// Freeze stops the scripts of the page, its frames and its workers at their next statement. The debugger
// does that without an event that the page could hear, and leaves its connections open.
func (t *Tab) Freeze() (frozen bool) { return freeze(t.family()) }

func freeze(members []*Tab) (frozen bool) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	for _, member := range members {
		_ = member.call(ctx, "Debugger.enable", cdp.Params{"maxScriptsCacheSize": 0}, nil) // it may just have gone
		member.post("Debugger.pause", nil)
	}
	return ctx.Err() == nil
}

// Thaw undoes Freeze.
func (t *Tab) Thaw() { thaw(t.family()) }

func thaw(members []*Tab) {
	for _, member := range members {
		member.post("Debugger.disable", nil)
	}
}
