package tools

import (
	"slices"

	"airlock/host/internal/browsing"
	"airlock/host/internal/call"
	"airlock/host/internal/schema"
	"airlock/shared/abi"
)

// Tool is one thing that Airlock does. MCP, the command line and the DSH bundle all draw on this definition.
type Tool struct {
	Name, Title, Description string
	// These are as in host.Tool.
	ReadOnly, Destructive, Idempotent, OpenWorld, CommandOnly bool

	Arguments *schema.Schema
	Powers    call.Powers

	run runFunc
}

// All returns the definition of every tool. Only a [Toolbox] runs them.
func All() []Tool { return new(Toolbox).table() }

func (b *Toolbox) table() []Tool {
	return slices.Concat(b.fetchTools(), b.siteTools(), b.pageTools(), b.replayTools(), b.playbookTools())
}

var (
	pageFunctions   = []string{abi.FuncCDPCall, abi.FuncCDPEvents}
	replayFunctions = []string{abi.FuncCDPCall}

	urlArgument      = schema.String("An http or https URL")
	siteArgument     = schema.String("The site's origin, or any URL on it")
	originArgument   = schema.String("Such as https://app.example.com")
	endpointArgument = schema.String("An endpoint's id, such as GET /api/items/{id}")
	writeArgument    = schema.Boolean("Ask the user to approve the write")
)

func (b *Toolbox) siteTools() []Tool {
	return []Tool{
		{
			Name: "web_site_authorize", run: decode(b.sites.Authorize),
			Title: "Authorise a site", Destructive: true, Idempotent: true, OpenWorld: true,
			Description: "Ask the user to authorise a site for sign-in, recon and replay.",
			Arguments: schema.Object(schema.Fields{
				"origin": originArgument,
				"apiOrigins?": schema.List("Other origins that replay may call for it; added to any it has",
					schema.String("")),
				"signInOrigins?": schema.List("Origins of its sign-in provider", schema.String("")),
				"readEndpoints?": schema.List(
					"Ids of all held requests that only read; * in an operation: POST /rpc *.get", schema.String("")),
				"withdraw?":         schema.List("Read endpoints or standing approvals to end", schema.String("")),
				"trustCertificate?": schema.Boolean("Trust the certificate that it shows now"),
				"note?":             schema.String("Kept with the record"),
			}),
		},
		{
			Name: "web_site_revoke", run: decode(b.sites.Revoke),
			Title: "Revoke a site", Destructive: true, Idempotent: true,
			Description: "End a site's authorisation and clear its session.",
			Arguments:   schema.Object(schema.Fields{"origin": originArgument}),
		},
		{
			Name: "web_site_list", ReadOnly: true, run: decode(b.sites.List),
			Title:       "List sites",
			Description: "List authorised and revoked sites.",
			Arguments:   schema.Object(nil),
		},
		{
			Name: "web_browser_login", run: decode(b.driver.Login),
			Title: "Open a sign-in window", OpenWorld: true,
			Description: "Open a browser window on an authorised site, for the user to sign in and then close. " +
				"Returns at once. Never ask for their password.",
			Arguments: schema.Object(schema.Fields{"url": urlArgument}),
		},
		{
			Name: "web_browser_close", run: decode(b.driver.CloseBrowser),
			Title: "Close the browser", Idempotent: true,
			Description: "Shut the browser down. Sign-ins are kept.",
			Arguments:   schema.Object(nil),
		},
	}
}

func (b *Toolbox) pageTools() []Tool {
	return []Tool{
		{
			Name: "web_recon", run: decode(b.driver.Recon),
			Title: "Learn a page's API", Destructive: true, OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportRecon, Functions: pageFunctions, WritesPlaybook: true},
			Description: "Load a page of an authorised site, and list its API endpoints, forms and controls, " +
				"which go into the playbook. To read the page or work on it, use web_page.",
			Arguments: schema.Object(schema.Fields{
				"url": urlArgument,
				"interact?": schema.OneOf("Steps as for web_page, or a CSS selector to click",
					schema.List("", schema.Map("")), schema.String("")).Then(browsing.CheckSteps),
				"allowWrite?": writeArgument,
			}),
		},
		{
			Name: "web_page", run: decode(b.driver.Page),
			Title: "Work on a page", Destructive: true, OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportPage, Functions: pageFunctions, WritesPlaybook: true},
			Description: "See a page of an authorised site, signed in, and work on it. " +
				"Each thing to act on has a ref, such as e12. " +
				"The page stays open; after steps you get what changed. " +
				"Its requests are learned, so next time use web_replay or web_flow. " +
				"A write is learned but held, unless allowWrite is set and the user agrees.",
			Arguments: schema.Object(schema.Fields{
				"url?":  schema.String("The page to open"),
				"site?": schema.String("Instead of url: go on with this site's open page"),
				"steps?": schema.List(
					"Each {action, ref or role and name or name (visible text) or selector, row? (a text in its row), "+
						"value?, at?: [x,y], "+
						"answer? (to a prompt, or cancel)}. Actions: click, dblclick, rightclick, hover, check, "+
						"uncheck, type (replaces the text, or only old; no element: at the focus), choose, "+
						"press (a, Control+Enter), drag (to: ref or name, toAt; else selects value), "+
						"scroll (up, down, top, bottom), upload (a local path), back, wait (ms, or for name)",
					schema.Map("")).Then(browsing.CheckSteps),
				"keep?":       schema.String("Save the steps since the page was opened as a flow of this name"),
				"purpose?":    schema.String("With keep: what the flow is for"),
				"picture?":    schema.String("page or a ref: add an image of it"),
				"find?":       schema.String("Show only the parts with these words"),
				"offset?":     schema.Integer("The next part of a long view", 0),
				"allowWrite?": writeArgument,
			}),
		},
	}
}

func (b *Toolbox) playbookTools() []Tool {
	return []Tool{
		{
			Name: "web_playbook_list", ReadOnly: true, run: decode(b.playbooks.List),
			Title:       "List playbooks",
			Powers:      call.Powers{Export: abi.ExportPlaybookList},
			Description: "List the sites that have a playbook.",
			Arguments:   schema.Object(nil),
		},
		{
			Name: "web_playbook_get", ReadOnly: true, run: decode(b.playbooks.Use),
			Title:       "Read a playbook",
			Powers:      call.Powers{Export: abi.ExportPlaybookGet},
			Description: "Summarise a site's playbook, or show one endpoint in full.",
			Arguments: schema.Object(schema.Fields{
				"site": siteArgument, "endpoint?": schema.String("An endpoint's id, or a pattern such as *orders*"),
			}),
		},
		{
			Name: "web_playbook_note", run: decode(b.playbooks.Use),
			Title:  "Add a note to a playbook",
			Powers: call.Powers{Export: abi.ExportPlaybookNote, WritesPlaybook: true},
			Description: "Keep what you learned about a site, an endpoint or a parameter in the playbook, " +
				"for later work.",
			Arguments: schema.Object(schema.Fields{
				"site": siteArgument, "note": schema.String(""), "endpoint?": endpointArgument,
				"param?": schema.String("A parameter of that endpoint"),
			}),
		},
		{
			Name: "playbook_verify", CommandOnly: true, run: decode(b.driver.Flow),
			Powers: call.Powers{
				Export: abi.ExportPlaybookVerify, Functions: replayFunctions, WritesPlaybook: true,
			},
			Description: "Replay the reads that need no arguments, and mark what has gone stale.",
			Arguments:   schema.Object(schema.Fields{"site": siteArgument}),
		},
		{
			Name: "playbook_export", CommandOnly: true, ReadOnly: true, run: decode(b.playbooks.Use),
			Powers:      call.Powers{Export: abi.ExportPlaybookExport},
			Description: "Write a playbook as OpenAPI 3.",
			Arguments:   schema.Object(schema.Fields{"site": siteArgument}),
		},
		{
			Name: "site_allow", CommandOnly: true, run: decode(b.sites.Allow),
			Description: "Give one endpoint a standing approval, such as a search that is a POST.",
			Arguments:   schema.Object(schema.Fields{"origin": originArgument, "endpoint": endpointArgument}),
		},
		{
			Name: "site_disallow", CommandOnly: true, run: decode(b.sites.Disallow),
			Description: "End an endpoint's standing approval.",
			Arguments:   schema.Object(schema.Fields{"origin": originArgument, "endpoint": endpointArgument}),
		},
	}
}
