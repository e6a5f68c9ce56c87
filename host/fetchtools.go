package host

import (
	"airlock/host/internal/schema"
	"airlock/shared/abi"
)

var (
	fetchFunctions  = []string{abi.FuncResolve, abi.FuncPinnedGet, abi.FuncProxyGet, abi.FuncBodyRead}
	statusFunctions = []string{abi.FuncResolve, abi.FuncPinnedGet, abi.FuncProxyGet, abi.FuncProxyPing}
)

var fetchTools = []Tool{
	{
		Name: "web_fetch", ReadOnly: true, export: abi.ExportFetch, functions: fetchFunctions, run: decode((*call).webFetch),
		Description: "Fetch a public web page as Markdown, or a text resource as it is. Sends no cookies.",
		arguments:   schema.Object(schema.Fields{"url": urlArgument}),
	},
	{
		Name: "net_fetch", ReadOnly: true, export: abi.ExportFetch, functions: fetchFunctions, run: decode((*call).netFetch),
		Description: "GET a public URL through the user's proxy if there is one, following redirects. Text types only; HTML comes as Markdown. " +
			"A long result gives the offset to continue from. Works where the shell has no network or TLS.",
		arguments: schema.Object(schema.Fields{
			"url":           urlArgument,
			"proxy?":        schema.String("A proxy URL, or direct. One that the user has not set up needs approval"),
			"allowPrivate?": schema.Boolean("Ask the user to allow this private or localhost address"),
			"maxBytes?":     schema.Integer("Lowers the download limit", 1),
			"timeoutMs?":    schema.Integer("Lowers the time limit", 1),
			"format?":       schema.String("main content, the full page, or the raw source", abi.FormatMain, abi.FormatFull, abi.FormatRaw),
			"offset?":       schema.Integer("The character to start at", 0),
			"maxChars?":     schema.Integer("The most characters to return", 1),
		}),
	},
	{
		Name: "net_proxy_status", ReadOnly: true, export: abi.ExportProxyStatus, functions: statusFunctions, run: decode((*call).proxyStatus),
		Description: "Show which proxy fetches use and why, and find the step at which they fail.",
		arguments:   schema.Object(schema.Fields{"checkReachability?": schema.Boolean("Try the proxy and a probe URL (default true)")}),
	},
}
