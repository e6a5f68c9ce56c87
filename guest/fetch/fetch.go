// Package fetch gets one page: it follows redirects, decodes and converts the body, and cuts one result from it.
package fetch

import (
	"strconv"

	"airlock/guest/route"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// Network is the capability that a fetch needs.
type Network interface {
	route.Dialer
	Read(abi.ReadRequest) (*abi.Body, error)
}

// Fetch fetches in.URL.
func Fetch(in abi.FetchInput, network Network) (abi.Output, error) {
	if in.MaxChars < 1 || in.MaxBytes < 1 || in.Offset != nil && *in.Offset < 0 {
		return abi.Output{}, fault.New(fault.InvalidArgs, "bad-limit", "maxChars and maxBytes must be at least 1, and offset at least 0").
			Fix("Leave them out to get the start of the page.")
	}
	page := &abi.Page{Guarantee: policy.Pinned, Kind: "text"}
	u, response, err := follow(&in, network, page)
	if err != nil {
		return abi.Output{}, err
	}
	if len(u.Href()) > in.Network.Policy.MaxURLLength {
		u.Fragment = "" // a redirect's fragment is never sent, so nothing else bounds it
	}
	page.URL, page.Status, page.ElapsedMs = u.Href(), response.Status, response.ElapsedMs
	media := parseMediaType(response.ContentType)
	page.ContentType = media.header

	content, err := read(&in, network, u, response, media, page)
	if err != nil {
		return abi.Output{}, err
	}
	if page.Note != "" { // on the route
		content.notes = append(content.notes, page.Note)
	}
	heading := firstLine(page)
	if err := content.cut(&in, page, len(heading)+len(page.Note)); err != nil {
		return abi.Output{}, err
	}
	return abi.Output{Text: heading, Page: page}, nil
}

func read(in *abi.FetchInput, network Network, u *weburl.URL, response *abi.Response, media mediaType, page *abi.Page) (content, error) {
	switch {
	case response.Status == 204 || response.Status == 304 || response.Length == 0:
		return content{}, nil
	case !media.isText() && response.Status >= 300:
		return content{notes: []string{"The body is not text, so it is left out."}}, nil
	case !media.isText():
		return content{}, media.refusal(u)
	case response.Length > int64(in.MaxBytes):
		return content{}, fault.New(fault.TooLarge, "declared-length", "%s declares %d bytes, over the limit of %d", u.Origin(), response.Length, in.MaxBytes).
			Fix("Ask for a smaller resource or leave out maxBytes; the user can raise the maxResponseBytes setting.")
	}
	body, err := network.Read(abi.ReadRequest{Body: response.Body, Max: in.MaxBytes})
	if err != nil {
		return content{}, err
	}
	page.ElapsedMs, page.Truncated = body.ElapsedMs, body.End != abi.EndComplete
	size := strconv.Itoa(len(body.Data))
	c := convert(body.Data, page.Truncated, media, u, in.Format)
	if media.isHTML() && in.Format == abi.FormatRaw {
		page.Kind = "html"
	}
	switch body.End {
	case abi.EndLimit:
		c.notes = append(c.notes, "The download was cut at the limit of "+size+" bytes (maxBytes, or the maxResponseBytes setting).")
	case abi.EndBroken:
		c.notes = append(c.notes, "The download broke off after "+size+" bytes, so the end is missing. Try again.")
	}
	return c, nil
}

func firstLine(page *abi.Page) string {
	way := "direct"
	if page.Proxied {
		way = "via proxy"
	}
	return "[" + strconv.Itoa(page.Status) + "] " + page.URL + " (" + way + ") " + strconv.Itoa(page.ElapsedMs) + "ms"
}
