package tools

import (
	"airlock/host/internal/call"
	"airlock/host/internal/schema"
	"airlock/shared/abi"
)

func (b *Toolbox) replayTools() []Tool {
	return []Tool{
		{
			Name: "web_replay", run: decode(b.driver.Replay),
			Title: "Send a signed-in request", Destructive: true, OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportReplay, Functions: replayFunctions, WritesPlaybook: true},
			Description: "Call a playbook endpoint, or GET any page or file of the site, signed in. " +
				"A form or JSON record is read first, so give only the fields to change.",
			Arguments: schema.Object(schema.Fields{
				"site":        siteArgument,
				"endpoint?":   endpointArgument,
				"url?":        schema.String("Instead of endpoint"),
				"params?":     schema.Map("Path parameters"),
				"query?":      schema.Map(""),
				"body?":       schema.Any("JSON, GraphQL variables, or form fields and options by name or label"),
				"edit?":       schema.Map("{field: {old, new}}: replace part of its text"),
				"files?":      schema.Map("{field: local path} to upload"),
				"form?":       schema.String("URL of the form's page, in place of params"),
				"add?":        schema.Boolean("Add an unknown endpoint"),
				"select?":     schema.String("A path into JSON, such as items[0].name"),
				"find?":       schema.String("Words to look for"),
				"offset?":     schema.Integer("", 0),
				"pages?":      schema.String("Of a document"),
				"charset?":    schema.String(""),
				"save?":       schema.Boolean("Download the answer"),
				"allowWrite?": writeArgument,
			}),
		},
		{
			Name: "web_flow", run: decode(b.driver.Flow),
			Title: "Run a flow", Destructive: true, OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportFlow, Functions: pageFunctions, WritesPlaybook: true},
			Description: `Run a saved flow by name, or several replays in one call; returns the last step's items. ` +
				`Step: endpoint or url, params, query, body, edit, files, form, charset (as web_replay); ` +
				`or url and page (steps as for web_page, with no refs); site (another one); ` +
				`as (its name); select (path to the items in JSON; a.* for members, each with key); ` +
				`extract (for HTML, CSV, sheets: "rows" of the main table or list, each with link; ` +
				`"fields": a page's labels and values; or {each: CSS, fields: {name: CSS}}); ` +
				`paginate (true: all pages); forEach (a step's name, input or args.NAME: one call per item); ` +
				`where ({path: value} or {path: {ne|lt|gt|contains|in: value}}); ` +
				`match ({field: regexp}: keeps group 1); ` +
				`sort (path or -path); limit; fields (paths to keep, also item.PATH). ` +
				`Strings may hold {{item.PATH}}, {{args.NAME}}, {{STEP.PATH}} (first item) or {{STEP[].PATH}} (all). ` +
				`Example: [{"as":"l","url":"/orders","extract":"rows","paginate":true},` +
				`{"forEach":"l","url":"{{item.link}}","extract":"fields","fields":["item.Name","Due"]}]. ` +
				`Only the last step may write: set allowWrite, and the user approves all its requests at once.`,
			Arguments: schema.Object(schema.Fields{
				"site":        siteArgument,
				"steps?":      schema.List("", schema.Map("")),
				"name?":       schema.String("With steps, saves the flow; alone, runs the saved one"),
				"purpose?":    schema.String(""),
				"args?":       schema.Map("To run it for many records at once: {rows: [args, …]}"),
				"input?":      schema.String("Path of a CSV, Excel or JSONL file whose rows are the records"),
				"resume?":     schema.String("A stopped job, with the same steps: sends only what was not sent"),
				"save?":       schema.String("Write all items to a file", "csv", "jsonl"),
				"offset?":     schema.Integer("", 0),
				"allowWrite?": writeArgument,
			}),
		},
	}
}
