package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"airlock/host"
)

func (c *cli) fetch() *cobra.Command {
	fetch := c.tool("fetch URL", "Fetch a public page or document as Markdown", "net_fetch", "url").
		text("find", "find", "give the passages that best match these `WORDS`", asIs).
		text("section", "section", "give only the section with this `HEADING` or id", asIs).
		text("select", "select", "give only this `PATH` of a JSON answer, such as items[].id", asIs).
		text("pages", "pages", "read this `RANGE` of a PDF, such as 3 or 10-14", asIs).
		text("charset", "charset", "decode the page as `NAME`, such as gbk", asIs).
		text("format", "format",
			"`F` is main (the main content), text (main without addresses), outline (the headings), "+
				"full (the whole page) or raw (the source)", asIs).
		number("offset", "offset", "start at character `N`").
		number("max-chars", "maxChars", "return at most `N` characters").
		text("proxy", "proxy", "go through the proxy at `URL`, or direct", asIs).
		toggle("picture", "picture", "save a picture of the image, or of the first of a PDF's pages").
		toggle("render", "render", "run the page's scripts first, in a throw-away browser").
		toggle("allow-private", "allowPrivate", "let this host be a private address")
	// A flag is its own approval: whoever has a shell could use curl anyway.
	fetch.ask = func(context.Context, string) (bool, error) { return true, nil }
	return fetch.Command
}

func (c *cli) proxy() *cobra.Command {
	proxy := c.tool("proxy", "Show which proxy is used and why, and try it", "net_proxy_status")
	proxy.failed = func(result *host.Result) bool {
		var status struct{ Probe *struct{ OK bool } }
		return json.Unmarshal(result.Structured.(json.RawMessage), &status) == nil &&
			status.Probe != nil && !status.Probe.OK
	}
	return bind(proxy, "no-check", "checkReachability", proxy.Flags().Bool("no-check", false, "send nothing"),
		func(noCheck bool) (any, error) { return !noCheck, nil }).Command
}
