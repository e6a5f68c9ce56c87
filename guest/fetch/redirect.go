package fetch

import (
	"cmp"
	"strings"

	"airlock/guest/route"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// follow requests in.URL and each redirect that the rules allow, and notes in page how the hops went.
func follow(in *abi.FetchInput, dialer route.Dialer, page *abi.Page) (*weburl.URL, *abi.Response, error) {
	u, err := in.Network.Policy.CheckURL(in.URL)
	if err != nil {
		return nil, nil, err
	}
	for {
		hop, err := route.Get(&in.Network, u, dialer)
		if err != nil && page.Redirects > 0 {
			err = atRedirect(u, err)
		}
		if err != nil {
			return nil, nil, err
		}
		page.Guarantee = page.Guarantee.Weaker(hop.Way.Guarantee)
		page.Proxied = page.Proxied || hop.Way.Proxied
		page.Note = cmp.Or(page.Note, hop.Note)
		if !isRedirect(hop.Response) {
			return u, hop.Response, nil
		}
		if u, err = nextHop(in, u, hop.Response.Location, page.Redirects); err != nil {
			return nil, nil, err
		}
		page.Redirects++
	}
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
		return nil, fault.New(fault.RedirectBlocked, "too-many-redirects", "the redirect to %.300s is over the limit of %d redirects", to, in.MaxRedirects).
			Fix("The site may be looping, or waiting for a cookie. If not, fetch that URL, or the user can raise the maxRedirects setting.")
	}
	if !permits(in.Redirects, from, to) {
		wider := abi.RedirectsAny
		if permits(abi.RedirectsSameSite, from, to) {
			wider = abi.RedirectsSameSite
		}
		return nil, fault.New(fault.RedirectBlocked, "redirect-rule", "%s redirects to %s, and the redirects setting is %s", from.Origin(), to, in.Redirects).
			Fix("Fetch that URL itself or use net_fetch, which follows it; or the user can set redirects: %s.", wider)
	}
	return to, nil
}

// escapeInvalid keeps the bytes of a Location that is not UTF-8, as browsers do.
func escapeInvalid(location []byte) string {
	text := string(location)
	if strings.ToValidUTF8(text, "") == text {
		return text
	}
	const hex = "0123456789ABCDEF"
	var escaped []byte
	for _, b := range location {
		if b < 0x80 {
			escaped = append(escaped, b)
		} else {
			escaped = append(escaped, '%', hex[b>>4], hex[b&15])
		}
	}
	return string(escaped)
}

func permits(rule string, from, to *weburl.URL) bool {
	switch {
	case rule == abi.RedirectsAny || from.Origin() == to.Origin():
		return true
	case rule != abi.RedirectsSameSite || strings.TrimPrefix(from.Name(), "www.") != strings.TrimPrefix(to.Name(), "www."):
		return false
	case from.Scheme == to.Scheme:
		return from.Port == to.Port
	}
	return to.Scheme == "https" && (to.Port == 443 || to.Port == from.Port)
}

func atRedirect(target *weburl.URL, err error) error {
	failure := fault.From(err)
	return fault.New(failure.Code, failure.Reason, "after a redirect to %.300s: %s", target, failure.Message).Fix("%s", failure.Hint)
}
