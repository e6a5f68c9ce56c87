package chrome

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
)

// maxDownloads bounds those of one call.
const maxDownloads = 10

// Download is a file that the browser is writing into the profile, under a name of its own.
type Download struct {
	// Name is the page's suggestion.
	Path, Name string
	// Problem is empty for a whole file, and otherwise one of the reasons below.
	Problem string
	id      string
	ended   bool
}

// Why a download gave no file.
const (
	DownloadUnwanted = "unwanted"
	DownloadTooLarge = "too-large"
	DownloadBroken   = "broken"
)

type downloads struct {
	// limit is the most bytes of one; zero while none is wanted.
	limit   int64
	started int
	list    []*Download
}

func (c *Chrome) setUpDownloads(ctx context.Context) error {
	params := cdp.Params{
		"behavior": "allowAndName", "downloadPath": c.options.Profile.downloadDir(), "eventsEnabled": true,
	}
	if c.options.Visible {
		params = cdp.Params{"behavior": "deny"}
	}
	return c.conn.Call(ctx, "", "Browser.setDownloadBehavior", params, nil)
}

// AllowDownloads accepts downloads of up to limit bytes each. A limit of zero also ends those that have begun.
func (c *Chrome) AllowDownloads(limit int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downloads.limit = limit
	if limit > 0 {
		return
	}
	for _, d := range c.downloads.list {
		c.cancel(d, DownloadUnwanted)
	}
	c.downloads = downloads{}
}

func (c *Chrome) cancel(d *Download, problem string) {
	d.ended, d.Problem = true, problem
	c.conn.Post("", "Browser.cancelDownload", cdp.Params{"guid": d.id})
}

func (c *Chrome) downloading(params []byte) {
	var event struct {
		GUID, FrameID, SuggestedFilename, State string
		ReceivedBytes, TotalBytes               float64
	}
	if cdp.Decode(params, &event) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	all := &c.downloads
	if event.State == "" && c.ownerOf(event.FrameID) != c.site {
		c.cancel(&Download{id: event.GUID}, DownloadUnwanted)
		return
	} else if event.State == "" {
		d := &Download{id: event.GUID, Name: event.SuggestedFilename,
			Path: filepath.Join(c.options.Profile.downloadDir(), filepath.Base(event.GUID))}
		all.started++
		if all.started <= maxDownloads+1 {
			all.list = append(all.list, d)
		}
		if all.limit == 0 || all.started > maxDownloads {
			c.cancel(d, DownloadUnwanted)
		}
		return
	}
	at := slices.IndexFunc(all.list, func(d *Download) bool { return d.id == event.GUID && !d.ended })
	switch {
	case at < 0:
	case int64(max(event.ReceivedBytes, event.TotalBytes)) > all.limit:
		c.cancel(all.list[at], DownloadTooLarge)
	case event.State == "canceled":
		all.list[at].ended, all.list[at].Problem = true, DownloadBroken
	case event.State == "completed":
		all.list[at].ended = true
	}
}

// Downloading reports whether a download has yet to end. A window that has just opened may yet turn into one.
func (c *Chrome) Downloading() bool {
	const newFor = time.Second
	if slices.ContainsFunc(c.Pages(), func(t *Tab) bool { return t.root != t && time.Since(t.order) < newFor }) {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.downloads.list, func(d *Download) bool { return !d.ended })
}

// TakeDownloads returns those that have ended. The caller removes their files.
func (c *Chrome) TakeDownloads() (ended []Download) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downloads.list = slices.DeleteFunc(c.downloads.list, func(d *Download) bool {
		if d.ended {
			ended = append(ended, *d)
		}
		return d.ended
	})
	return ended
}
