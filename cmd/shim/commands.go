package main

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"airlock/host"
)

func (c *cli) fetch() *cobra.Command {
	fetch := c.tool("fetch URL", "Fetch a public page as Markdown", "net_fetch", "url").
		text("format", "format", "`F` is main (the main content), full (the whole page) or raw (the source)", asIs).
		number("offset", "offset", "start at character `N`").
		number("max-chars", "maxChars", "return at most `N` characters").
		text("proxy", "proxy", "go through the proxy at `URL`, or direct", asIs).
		toggle("allow-private", "allowPrivate", "let this host be a private address")
	// The flags are taken at their word, since a shell has curl anyway.
	fetch.ask = func(context.Context, string) (bool, error) { return true, nil }
	return fetch.Command
}

func (c *cli) proxy() *cobra.Command {
	proxy := c.tool("proxy", "Show which proxy is used and why, and try it", "net_proxy_status")
	proxy.failed = func(result *host.Result) bool {
		var status struct{ Probe *struct{ OK bool } }
		return json.Unmarshal(result.Structured.(json.RawMessage), &status) == nil && status.Probe != nil && !status.Probe.OK
	}
	return bind(proxy, "no-check", "checkReachability", proxy.Flags().Bool("no-check", false, "send nothing"),
		func(noCheck bool) (any, error) { return !noCheck, nil }).Command
}

func (c *cli) site() *cobra.Command {
	return group("site", "Authorise sites for recon and replay",
		c.tool("authorize ORIGIN", "Authorise a site, once you approve it at the terminal", "web_site_authorize", "origin").
			list("api-origin", "apiOrigins", "another `ORIGIN` that replay may call for the site", asIs).
			text("note", "note", "`TEXT` to keep with the record", asIs).Command,
		c.tool("revoke ORIGIN", "End a site's authorisation and clear its session", "web_site_revoke", "origin").Command,
		c.tool("list", "List the authorised and revoked sites", "web_site_list").Command,
		c.tool("allow ORIGIN ENDPOINT", "Give an endpoint a standing approval, such as a search that is a POST", "site_allow", "origin", "endpoint").Command,
		c.tool("disallow ORIGIN ENDPOINT", "End a standing approval", "site_disallow", "origin", "endpoint").Command)
}

func (c *cli) login() *cobra.Command {
	return c.tool("login URL", "Open a window to sign in, and wait until it closes", "web_browser_login", "url").Command
}

func (c *cli) recon() *cobra.Command {
	return c.tool("recon URL", "Learn a page's API, and add it to the site's playbook", "web_recon", "url").
		text("interact", "interact", "click `SELECTOR`, or take a JSON list of steps", asInteract).allowWrite()
}

func (c *cli) replay() *cobra.Command {
	return c.tool("replay SITE ENDPOINT", "Call an endpoint from the signed-in browser", "web_replay", "site", "endpoint").
		list("param", "params", "a path parameter, as `K=V`", asPairs).
		list("query", "query", "a query parameter, as `K=V`", asPairs).
		text("body", "body", "the body's `JSON` or form fields; for GraphQL, the variables", asJSON).
		text("select", "select", "show only this `PATH` of a JSON answer", asIs).allowWrite()
}

func (c *cli) flow() *cobra.Command {
	return c.tool("flow SITE [NAME]", "Run several replays in one call; NAME saves the steps, or runs saved ones", "web_flow", "site", "name").
		text("steps", "steps", "the steps, as a `JSON` list", asJSON).
		list("arg", "args", "an argument of the flow, as `K=V`", asPairs).allowWrite()
}

func (c *cli) playbook() *cobra.Command {
	return group("playbook", "Read, check and export what recon has learned",
		c.tool("list", "List the sites that have a playbook", "web_playbook_list").Command,
		c.tool("show SITE [ENDPOINT]", "Summarise a playbook, or show one endpoint", "web_playbook_get", "site", "endpoint").Command,
		c.tool("note SITE NOTE", "Keep a note on a site, an endpoint or a parameter", "web_playbook_note", "site", "note").
			text("endpoint", "endpoint", "the `ENDPOINT` that the note is about", asIs).
			text("param", "param", "the `NAME` of that endpoint's parameter", asIs).Command,
		c.tool("verify SITE", "Replay the reads that need no arguments, and mark what has gone stale", "playbook_verify", "site").Command,
		c.tool("export SITE", "Write a playbook as OpenAPI 3", "playbook_export", "site").Command)
}
