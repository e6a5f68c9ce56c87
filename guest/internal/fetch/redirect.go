package fetch

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/route"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// follow requests c.url and each redirect that the rules allow, and notes in the page how the hops went.
func (c *call) follow() error {
	for {
		hop, err := route.Get(&c.in.Network, c.url, c.network)
		if err != nil && c.page.Redirects > 0 {
			err = atRedirect(c.url, err)
		}
		if err != nil {
			return err
		}
		c.page.Guarantee = c.page.Guarantee.Weaker(hop.Way.Guarantee)
		c.page.Proxied = c.page.Proxied || hop.Way.Proxied
		c.routeNote = cmp.Or(c.routeNote, hop.Note)
		c.response = hop.Response
		if !isRedirect(hop.Response) {
			return nil
		}
		if err := c.redirect(hop.Response.Location); err != nil {
			return err
		}
	}
}

// redirect moves c.url on to location, if the rules allow that.
func (c *call) redirect(location []byte) error {
	to, err := nextHop(&c.in, c.url, location, c.page.Redirects)
	if err != nil {
		return err
	}
	if len(to.Href()) > c.in.Network.Policy.MaxURLLength {
		to.Fragment = "" // a redirect's fragment is never sent, so nothing else bounds it
	}
	c.url = to
	c.page.Redirects++
	return nil
}

func isRedirect(response *abi.Response) bool {
	switch response.Status {
	case 301, 302, 303, 307, 308:
		return len(response.Location) > 0
	}
	return false
}

func nextHop(in *abi.FetchInput, from *weburl.URL, location []byte, followed int) (*weburl.URL, error) {
	to, err := from.Join(escapeInvalid(location))
	if failure := fault.From(err); failure != nil {
		code := failure.Code
		if code == fault.InvalidURL {
			code = fault.RedirectBlocked
		}
		return nil, fault.New(code, failure.Reason, "%s redirects, but %s", from.Origin(), failure.Message).
			Fix("Only http and https redirects without credentials are followed; look for another link to the page.")
	}
	if to.Fragment == "" {
		to.Fragment = from.Fragment
	}
	if err := in.Network.Policy.Check(to); err != nil {
		return nil, atRedirect(to, err)
	}
	if followed >= in.MaxRedirects {
		return nil, fault.New(fault.RedirectBlocked, "too-many-redirects",
			"the redirect to %.300s is over the limit of %d redirects", to, in.MaxRedirects).
			Fix("The site may be looping. If not, fetch that URL, or the user can raise the maxRedirects setting.")
	}
	if !permits(in.Redirects, from, to) {
		wider := abi.RedirectsAny
		if permits(abi.RedirectsSameSite, from, to) {
			wider = abi.RedirectsSameSite
		}
		return nil, fault.New(fault.RedirectBlocked, "redirect-rule",
			"%s redirects to %s, and the redirects setting is %s", from.Origin(), to, in.Redirects).
			Fix("Fetch that URL itself or use net_fetch, which follows it; or the user can set redirects: %s.", wider)
	}
	return to, nil
}

// escapeInvalid keeps the bytes of a Location that is not UTF-8, as browsers do.
func escapeInvalid(location []byte) string {
	if utf8.Valid(location) {
		return string(location)
	}
	var escaped []byte
	for _, b := range location {
		if b < 0x80 {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}

// permits reports whether the redirects setting allows a redirect.
func permits(rule string, from, to *weburl.URL) bool {
	isSameHost := strings.TrimPrefix(from.Name(), "www.") == strings.TrimPrefix(to.Name(), "www.")
	switch {
	case rule == abi.RedirectsAny || from.Origin() == to.Origin():
		return true
	case rule != abi.RedirectsSameSite || !isSameHost:
		return false
	case from.Scheme == to.Scheme:
		return from.Port == to.Port
	}
	return to.Scheme == "https" && (to.Port == 443 || to.Port == from.Port)
}

func atRedirect(target *weburl.URL, err error) error {
	failure := fault.From(err)
	return fault.New(failure.Code, failure.Reason, "after a redirect to %.300s: %s", target, failure.Message).
		Fix("%s", failure.Hint)
}
