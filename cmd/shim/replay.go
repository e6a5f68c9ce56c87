package main

import "github.com/spf13/cobra"

func (c *cli) replay() *cobra.Command {
	return c.tool("replay SITE [ENDPOINT]",
		"Call an endpoint, or get a page or a file, from the signed-in browser", "web_replay", "site", "endpoint").
		text("url", "url", "GET this `URL` or path of the site, in place of an endpoint", asIs).
		list("param", "params", "a path parameter, as `K=V`", asPairs).
		list("query", "query", "a query parameter, as `K=V`", asPairs).
		text("body", "body", "the body's `JSON` or form fields; for GraphQL, the variables", asJSON).
		text("edit", "edit", "`JSON` that gives the old and new part of each field's text", asJSON).
		list("file", "files", "a file to upload, as `FIELD=PATH`", asPairs).
		text("form", "form", "the `URL` of the page that has the form", asIs).
		toggle("add", "add", "add the endpoint to the playbook if it is unknown").
		text("select", "select", "show only this `PATH` of a JSON answer", asIs).
		text("find", "find", "show the passages that best match these `WORDS`", asIs).
		number("offset", "offset", "start at this character").
		text("pages", "pages", "the `PAGES` of a document, such as 3 or 10-14", asIs).
		text("charset", "charset", "the `CHARSET` of an answer that declares none", asIs).
		toggle("save", "save", "save the answer in the download folder").allowWrite()
}

func (c *cli) flow() *cobra.Command {
	return c.tool("flow SITE [NAME]",
		"Run the saved flow NAME, or the given steps, which NAME then saves", "web_flow", "site", "name").
		text("steps", "steps", "the steps, as a `JSON` list", asJSON).
		list("arg", "args", "an argument of the flow, as `K=V`", asPairs).
		text("input", "input", "a CSV, Excel or JSON Lines `FILE` with a row for each record", asIs).
		text("purpose", "purpose", "with NAME and --steps, the `TEXT` that says what the flow is for", asIs).
		text("resume", "resume", "send only what `JOB` has not sent; give the same steps or name", asIs).
		text("save", "save", "save all items in the download folder, as `csv` or jsonl", asIs).
		number("offset", "offset", "leave out this many items at the start").allowWrite()
}
