package main

import "github.com/spf13/cobra"

func (c *cli) site() *cobra.Command {
	return group("site", "Authorise sites for recon and replay",
		c.tool("authorize ORIGIN",
			"Authorise a site, once you approve it at the terminal", "web_site_authorize", "origin").
			list("api-origin", "apiOrigins", "another `ORIGIN` that replay may call for the site", asIs).
			list("sign-in-origin", "signInOrigins", "an `ORIGIN` of the site's sign-in provider", asIs).
			list("read-endpoint", "readEndpoints", "the `ID` of an endpoint that only reads; * in its operation", asIs).
			list("withdraw", "withdraw", "the `ID` of a read endpoint or standing approval to end", asIs).
			toggle("trust-certificate", "trustCertificate", "trust the certificate that the origin shows now").
			text("note", "note", "`TEXT` to keep with the record", asIs).Command,
		c.tool("revoke ORIGIN",
			"End a site's authorisation and clear its session", "web_site_revoke", "origin").Command,
		c.tool("list", "List the authorised and revoked sites", "web_site_list").Command,
		c.tool("allow ORIGIN ENDPOINT", "Give an endpoint a standing approval, such as a search that is a POST",
			"site_allow", "origin", "endpoint").Command,
		c.tool("disallow ORIGIN ENDPOINT", "End a standing approval, or make a read endpoint a write again",
			"site_disallow", "origin", "endpoint").Command)
}

func (c *cli) login() *cobra.Command {
	return c.tool("login URL", "Open a window to sign in, and wait until it closes", "web_browser_login", "url").Command
}

func (c *cli) recon() *cobra.Command {
	return c.tool("recon URL", "Learn a page's API, and add it to the site's playbook", "web_recon", "url").
		text("interact", "interact", "click `SELECTOR`, or take a JSON list of steps", asInteract).allowWrite()
}

func (c *cli) page() *cobra.Command {
	return c.tool("page URL", "Show a page of a site, after any steps, and learn its API", "web_page", "url").
		text("steps", "steps", "the steps to take, as a `JSON` list", asJSON).
		text("keep", "keep", "save the steps as a flow of this `NAME`", asIs).
		text("purpose", "purpose", "with --keep, the `TEXT` that says what the flow is for", asIs).
		text("picture", "picture", "save a picture of `WHAT`: page, or a ref", asIs).
		text("find", "find", "show only the parts with these `WORDS`", asIs).
		number("offset", "offset", "start the view at `N`").allowWrite()
}

func (c *cli) playbook() *cobra.Command {
	return group("playbook", "Read, check and export what recon has learned",
		c.tool("list", "List the sites that have a playbook", "web_playbook_list").Command,
		c.tool("show SITE [ENDPOINT]",
			"Summarise a playbook, or show one endpoint", "web_playbook_get", "site", "endpoint").Command,
		c.tool("note SITE NOTE",
			"Keep a note on a site, an endpoint or a parameter", "web_playbook_note", "site", "note").
			text("endpoint", "endpoint", "the `ENDPOINT` that the note is about", asIs).
			text("param", "param", "the `NAME` of that endpoint's parameter", asIs).Command,
		c.tool("verify SITE",
			"Replay the reads that need no arguments, and mark what has gone stale", "playbook_verify", "site").Command,
		c.tool("export SITE", "Write a playbook as OpenAPI 3", "playbook_export", "site").Command)
}
