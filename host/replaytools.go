package host

import (
	"airlock/host/internal/schema"
	"airlock/shared/abi"
)

var replayTools = []Tool{
	{
		Name: "web_replay", export: abi.ExportReplay, functions: replayFunctions, writesPlaybook: true, run: decode(replaying(abi.MaxReplayRequests)),
		Description: "Call a playbook endpoint from the signed-in browser, which adds the app's cookies and tokens. Returns the status, the answer's shape and an excerpt.",
		arguments: schema.Object(schema.Fields{
			"site": siteArgument, "endpoint": endpointArgument,
			"params?":     schema.Map("Path parameters"),
			"query?":      schema.Map("Query parameters"),
			"body?":       schema.Any("The JSON or form fields; for GraphQL, the variables"),
			"select?":     schema.String("A path into a JSON answer, such as items[0].name"),
			"allowWrite?": writeArgument,
		}),
	},
	{
		Name: "web_flow", export: abi.ExportFlow, functions: replayFunctions, writesPlaybook: true, run: decode(replaying(abi.MaxFlowRequests)),
		Description: `Run several replays in one call. Each step calls an endpoint and yields items; the last step's items are returned. ` +
			`Step: endpoint, params?, query?, body? (as web_replay); as? (its name); select? (path to the items in the answer); paginate? (true follows all pages); ` +
			`forEach? (an earlier step's name: one call per item); where? ({path: value} or {path: {ne|lt|gt|contains|in: value}}); limit?; fields? (paths to keep). ` +
			`Strings may hold {{item.PATH}}, {{args.NAME}}, {{STEP.PATH}} (its first item) or {{STEP[].PATH}} (all). ` +
			`Example: [{"as":"list","endpoint":"GET /api/items","paginate":true},{"forEach":"list","endpoint":"GET /api/items/{id}","params":{"id":"{{item.id}}"},"fields":["name","price"]}]. ` +
			`Only the last step may write: set allowWrite, and the user approves all its requests at once.`,
		arguments: schema.Object(schema.Fields{
			"site":        siteArgument,
			"steps?":      schema.List("", schema.Map("")),
			"name?":       schema.String("With steps, saves the flow; alone, runs the saved one"),
			"args?":       schema.Map("The flow's arguments"),
			"allowWrite?": writeArgument,
		}),
	},
}
