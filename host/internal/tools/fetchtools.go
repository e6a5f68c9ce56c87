package tools

import (
	"airlock/host/internal/call"
	"airlock/host/internal/schema"
	"airlock/shared/abi"
)

var (
	fetchFunctions  = []string{abi.FuncResolve, abi.FuncPinnedGet, abi.FuncProxyGet, abi.FuncBodyRead}
	statusFunctions = []string{abi.FuncResolve, abi.FuncPinnedGet, abi.FuncProxyGet, abi.FuncProxyPing}
)

func (b *Toolbox) fetchTools() []Tool {
	return []Tool{
		{
			Name: "web_fetch", ReadOnly: true, run: decode(b.fetcher.WebFetch),
			Title: "Fetch a page", OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportFetch, Functions: fetchFunctions},
			Description: "Fetch a public page, PDF or Office file as Markdown, or other text as it is. " +
				"Sends no cookies.",
			Arguments: schema.Object(schema.Fields{"url": urlArgument}),
		},
		{
			Name: "net_fetch", ReadOnly: true, run: decode(b.fetcher.NetFetch),
			Title: "Fetch or search a page", OpenWorld: true,
			Powers: call.Powers{Export: abi.ExportFetch, Functions: fetchFunctions},
			Description: "GET a public URL, through the user's proxy if any, following redirects. " +
				"HTML, PDF, Office, scans and images come as Markdown. In a long page use find or section " +
				"before paging. Works where the shell has no network.",
			Arguments: schema.Object(schema.Fields{
				"url":           urlArgument,
				"find?":         schema.String("A question, words or a name: gives only the best passages"),
				"section?":      schema.String("A heading, id or omitted label: gives only that section"),
				"select?":       schema.String("A JSON path, such as items[].id"),
				"pages?":        schema.String("Of a PDF, such as 3 or 10-14"),
				"picture?":      schema.Boolean("See an image, or a PDF's first of pages"),
				"charset?":      schema.String("If the text is garbled, such as gbk"),
				"render?":       schema.Boolean("Run its scripts first. May need approval"),
				"proxy?":        schema.String("A proxy URL, or direct. May need approval"),
				"allowPrivate?": schema.Boolean("Ask the user to allow this private or localhost address"),
				"maxBytes?":     schema.Integer("Lowers the download limit", 1),
				"timeoutMs?":    schema.Integer("Lowers the time limit", 1),
				"format?": schema.String(
					"main content, text (no link addresses), outline (headings), full page, raw source",
					abi.FormatMain, abi.FormatText, abi.FormatOutline, abi.FormatFull, abi.FormatRaw),
				"offset?":   schema.Integer("The character to start at", 0),
				"maxChars?": schema.Integer("The most characters to return", 1),
			}),
		},
		{
			Name: "net_proxy_status", ReadOnly: true, run: decode(b.fetcher.ProxyStatus),
			Title: "Check the proxy", OpenWorld: true,
			Powers:      call.Powers{Export: abi.ExportProxyStatus, Functions: statusFunctions},
			Description: "Show which proxy fetches use and why, and find the step at which they fail.",
			Arguments: schema.Object(schema.Fields{
				"checkReachability?": schema.Boolean("Try the proxy and a probe URL (default true)"),
			}),
		},
	}
}
