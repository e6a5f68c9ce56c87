package host

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/copies"
	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// reader is what fetches leave for later ones.
type reader struct {
	// keeps is false where no call follows.
	keeps  bool
	copies copies.Store
}

// goesFurther says that a call asks for a part of a page, and so may have seen it. Any other goes to the server.
func (a *fetchArguments) goesFurther() bool {
	return a.Offset != nil && *a.Offset > 0 || a.Format == abi.FormatOutline || a.Find+a.Section+a.Select+a.Pages != ""
}

// copyKey ties a copy to the arguments that needed an approval, so that a call for it has asked again.
func (a *fetchArguments) copyKey(markdown bool) (key copies.Key, ok bool) {
	target, err := weburl.Parse(a.URL)
	if err != nil {
		return key, false
	}
	key = copies.Key{
		URL: target.String(), Proxy: a.Proxy, AllowPrivate: a.AllowPrivate, MaxBytes: a.MaxBytes, Markdown: markdown,
	}
	if a.Render { // to a script, a fragment may be another page
		key.URL, key.Render = target.Href(), true
	}
	return key, true
}

func (c *call) findCopy(arguments fetchArguments, prefersMarkdown bool) (copies.Copy, bool) {
	key, ok := arguments.copyKey(prefersMarkdown)
	if !ok || !arguments.goesFurther() {
		return copies.Copy{}, false
	}
	if kept, found := c.reader.copies.Get(key); found {
		return kept, true
	}
	key.Markdown = false
	return c.reader.copies.Get(key)
}

// useCopy puts into the grant the copy that the call may read, if there is one and the rules still admit
// every hop that led to it.
func (c *call) useCopy(
	ctx context.Context, arguments fetchArguments, grant *hostfuncs.Grant, limit time.Duration,
) (*abi.Held, error) {
	kept, found := c.findCopy(arguments, grant.Reading.PreferMarkdown)
	if !found {
		return nil, nil //nolint:nilnil // there is no copy
	}
	ctx, clock := withDeadline(ctx, limit)
	defer clock.release()
	rules := grant.Rules
	rules.Audit = c.trail.Allow
	for _, hop := range kept.Requested {
		_, err := c.network.Find(ctx, &rules, hop)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, c.trail.Refuse(hostfuncs.Dial, abi.FuncBodyRead, audit.Target(hop), err)
		}
	}
	grant.Reading.Download, grant.Reading.Renditions = kept.Download, kept.Renditions
	held := kept.Held
	held.Cached, held.AgeSeconds = true, int(time.Since(kept.Made).Seconds())
	held.Renditions = slices.Sorted(maps.Keys(kept.Renditions))
	return &held, nil
}

// keepCopy keeps what a call downloaded, and what its guest made of that.
func (c *call) keepCopy(arguments fetchArguments, reading *hostfuncs.Reading, held *abi.Held, page *abi.Page) {
	key, ok := arguments.copyKey(reading.PreferMarkdown)
	if !c.reader.keeps || !ok {
		return
	}
	download := reading.Download
	if held == nil || !held.Cached {
		// The server has answered anew, so what it said before is out of date even if this answer is not kept.
		c.reader.copies.Drop(key)
		key.Markdown = false
		c.reader.copies.Drop(key)
		if download == nil || download.Response.Status/100 != 2 || download.End == abi.EndBroken {
			return
		}
		key.Markdown = reading.PreferMarkdown &&
			strings.Contains(strings.ToLower(download.Response.ContentType), "markdown")
		last := page.URL
		if strings.Contains(arguments.URL, "#") { // only a fragment that a redirect gave holds for other calls
			last, _, _ = strings.Cut(last, "#")
		}
		head := abi.Held{URL: last, Redirects: page.Redirects, Proxied: page.Proxied, Guarantee: page.Guarantee,
			Response: download.Response}
		c.reader.copies.Put(copies.Copy{
			Key: key, Made: time.Now(), Requested: reading.Requested, Download: download, Held: *cmp.Or(held, &head),
		})
	}
	if page.Rendition != "" {
		c.reader.copies.Add(download, page.Rendition, reading.Written)
	}
}
