package main

import "github.com/spf13/cobra"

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
