package chrome

import (
	"cmp"
	"strings"

	"airlock/hostfuncs/browser/internal/cdp"
)

// maxOwned bounds the frames and workers whose site is remembered.
const maxOwned = 100_000

// Enter makes site the one in use: each page and worker that begins from now on is its own, for good. The shared and
// service workers of the last site are frozen, as its pages must be already. If that fails, stop the browser.
func (c *Chrome) Enter(site string) (ok bool) {
	workersOf := func(owner string) []*Tab {
		return c.find(func(t *Tab) bool { return t.site == owner && strings.HasSuffix(t.root.kind, "_worker") })
	}
	if last := c.currentSite(); last == site || !freeze(workersOf(last)) {
		return last == site
	}
	c.mu.Lock()
	c.site, ok = site, len(c.owners) < maxOwned
	c.mu.Unlock()
	thaw(workersOf(site))
	return ok
}

func (c *Chrome) currentSite() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.site
}

// ownerOf needs the lock, as own does.
func (c *Chrome) ownerOf(frame string) string { return cmp.Or(c.owners[frame], c.site) }

func (c *Chrome) own(frame, site string) {
	if len(c.owners) < maxOwned && c.owners[frame] == "" {
		c.owners[frame] = site
	}
}

func (c *Chrome) frameAttached(event cdp.Event) {
	var frame struct{ FrameID string }
	err := cdp.Decode(event.Params, &frame)
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.tabs[event.Session]; t != nil && err == nil {
		c.own(frame.FrameID, t.site)
	}
}

// workerEnded lets go of a shared or service worker, which would otherwise wait for the host when it starts again.
func (c *Chrome) workerEnded(event cdp.Event) {
	if len(c.find(func(t *Tab) bool {
		return t.session == event.Session &&
			strings.HasSuffix(t.kind, "_worker")
	})) > 0 {
		c.conn.Post("", "Target.detachFromTarget", cdp.Params{"sessionId": event.Session})
	}
}
