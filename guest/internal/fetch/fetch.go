// Package fetch gets one page: call [Fetch]. It follows redirects (redirect.go), decodes and converts the body
// (content.go), and cuts from it the part that was asked for (result.go). Each request goes through package route
// to the host, which alone has the network.
//
// A rendition is a converted body that the host caches, so that a call for the next part need not convert it again.
package fetch

import (
	"strings"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/route"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// Network is the capability that a fetch needs.
type Network interface {
	route.Dialer
	Read(abi.ReadRequest) (*abi.Body, error)
	// Keep hands the host the parts of one rendition.
	Keep(parts ...string) error
}

// call is one fetch on its way.
type call struct {
	in      abi.FetchInput
	network Network
	page    *abi.Page
	// pages and path are in.Pages and in.Select, parsed.
	pages pageRange
	path  tree.Path

	// url and response are those of the latest hop.
	url       *weburl.URL
	response  *abi.Response
	routeNote string
	// bytesRead counts the bodies of earlier hops against in.MaxBytes.
	bytesRead int
}

// Fetch fetches in.URL.
func Fetch(in abi.FetchInput, network Network) (abi.Output, error) {
	c := &call{in: in, network: network, page: &abi.Page{Guarantee: policy.Pinned}}
	if err := c.checkArguments(); err != nil {
		return abi.Output{}, err
	}
	var text string
	content, err := c.load()
	if err == nil {
		c.keep(content)
		text, err = c.result(content)
	}
	// After a wrong section or offset the page is still returned, so that the host caches it for the next try.
	if err != nil && (!in.Keep || !fault.Is(err, fault.InvalidArgs)) {
		return abi.Output{}, err
	}
	c.page.URL = c.url.Href()
	return abi.Output{Text: text, Page: c.page}, err
}

// checkArguments comes before any request, so that a mistake costs no download.
func (c *call) checkArguments() (err error) {
	in := &c.in
	if in.MaxChars < 1 || in.MaxBytes < 1 || in.Offset != nil && *in.Offset < 0 {
		return fault.New(fault.InvalidArgs, "bad-limit",
			"maxChars and maxBytes must be at least 1, and offset at least 0").
			Fix("Leave them out to get the start of the page.")
	}
	in.Find, in.Section = strings.TrimSpace(in.Find), strings.TrimSpace(in.Section)
	in.Outline = in.Outline && in.Find == ""
	if in.Charset != "" && !charset.IsLabel(in.Charset) {
		return fault.New(fault.InvalidArgs, "bad-charset", "%.60q is not a charset that browsers know", in.Charset).
			Fix("Give one such as %s.", commonCharsets)
	}
	c.pages, err = parsePages(in.Pages)
	if err != nil {
		return err
	}
	c.path, err = tree.ParsePath(in.Select)
	if err != nil {
		return err
	}
	c.url, err = in.Network.Policy.CheckURL(in.URL)
	return err
}

// load gets the content from the host's cache, or from the network, where it also follows a page's meta refresh.
func (c *call) load() (*content, error) {
	if held := c.in.Held; held != nil {
		last, err := weburl.Parse(held.URL)
		if err != nil {
			return nil, err
		}
		if c.url.Fragment != "" && !held.Rendered {
			last.Fragment = c.url.Fragment
		}
		c.url, c.response = last, &held.Response
		c.page.Redirects, c.page.Proxied, c.page.Guarantee = held.Redirects, held.Proxied, held.Guarantee
		return c.read()
	}
	for {
		if err := c.follow(); err != nil {
			return nil, err
		}
		c.page.ElapsedMs = c.response.ElapsedMs
		content, err := c.read()
		mayRefresh := c.in.Refresh && c.bytesRead < c.in.MaxBytes && c.response.Status/100 == 2
		if err != nil || content.refresh == "" || !mayRefresh {
			return content, err
		}
		if err := c.redirect([]byte(content.refresh)); err != nil {
			return nil, err
		}
	}
}
