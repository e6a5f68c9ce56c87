package fetching

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/copies"
	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// asksForAPart reports whether a call may use a copy. One for a whole page always goes to the server.
func (a Arguments) asksForAPart() bool {
	return a.Offset != nil && *a.Offset > 0 || a.Format == abi.FormatOutline || a.Find+a.Section+a.Select+a.Pages != ""
}

// copyKey ties a copy to the arguments that needed an approval, so that a call for it has asked again.
func (a Arguments) copyKey(markdown bool) (key copies.Key, ok bool) {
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

func (f *Fetcher) findCopy(arguments Arguments, prefersMarkdown bool) (copies.Copy, bool) {
	key, ok := arguments.copyKey(prefersMarkdown)
	if !ok || !arguments.asksForAPart() {
		return copies.Copy{}, false
	}
	if kept, found := f.copies.Get(key); found {
		return kept, true
	}
	key.Markdown = false
	return f.copies.Get(key)
}

// useCopy puts into the grant the copy that the call may read, if there is one and the rules still admit
// every hop that led to it.
func (f *Fetcher) useCopy(
	ctx context.Context, c *call.Call, arguments Arguments, grant *hostfuncs.Grant, limit time.Duration,
) (*abi.Held, error) {
	kept, found := f.findCopy(arguments, grant.Reading.PreferMarkdown)
	if !found {
		return nil, nil //nolint:nilnil // there is no copy
	}
	ctx, cancel := c.WithTimeout(ctx, limit)
	defer cancel()
	rules := grant.Rules
	rules.Audit = c.Trail.Allow
	for _, hop := range kept.Requested {
		_, err := f.router.Network.Find(ctx, &rules, hop)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, c.Trail.Refuse(hostfuncs.Dial, abi.FuncBodyRead, audit.Target(hop), err)
		}
	}
	if arguments.Picture { // only a conversion draws one
		kept.Renditions = nil
	}
	grant.Reading.Download, grant.Reading.Renditions = kept.Download, kept.Renditions
	held := kept.Held
	held.Cached, held.AgeSeconds = true, int(time.Since(kept.Made).Seconds())
	held.Renditions = slices.Sorted(maps.Keys(kept.Renditions))
	return &held, nil
}

// keepCopy keeps what a call downloaded, and what its guest made of that.
func (f *Fetcher) keepCopy(arguments Arguments, reading *hostfuncs.Reading, held *abi.Held, page *abi.Page) {
	key, ok := arguments.copyKey(reading.PreferMarkdown)
	if !f.keepsCopies || !ok {
		return
	}
	download := reading.Download
	if held == nil || !held.Cached {
		// The server has answered anew, so what it said before is out of date even if this answer is not kept.
		f.copies.Drop(key)
		key.Markdown = false
		f.copies.Drop(key)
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
		f.copies.Put(copies.Copy{
			Key: key, Made: time.Now(), Requested: reading.Requested, Download: download, Held: *cmp.Or(held, &head),
		})
	}
	if page.Rendition != "" {
		f.copies.Add(download, page.Rendition, reading.Written)
	}
}
