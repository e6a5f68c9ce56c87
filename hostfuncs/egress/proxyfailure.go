package egress

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

// proxyErrorPage returns the failure of a proxy that was handed a request and answered it itself, where it says so:
// by 407, by RFC 9209, or as squid and tinyproxy mark their error pages.
func proxyErrorPage(path Path, leg Leg, response *http.Response) error {
	status, header := response.StatusCode, response.Header
	if status < http.StatusBadRequest {
		return nil
	}
	// Each proxy that passes an answer on adds itself to Via. Squid does so on its own pages too.
	hops := len(strings.FieldsFunc(strings.Join(header.Values("Via"), ","), func(r rune) bool { return r == ',' }))
	isOwn := hops == 0 && strings.HasPrefix(header.Get("Server"), "tinyproxy") ||
		hops <= 1 && (header.Get("X-Squid-Error") != "" || strings.Contains(header.Get("Proxy-Status"), "error="))
	switch {
	// A proxy does not pass this header on, so a site's own 407 starts no sign-in and counts as no wrong password.
	case status == http.StatusProxyAuthRequired && header.Get("Proxy-Authenticate") != "",
		status == http.StatusUnauthorized && isOwn:
		return demand(path.proxy, leg, response)
	case status == http.StatusProxyAuthRequired || isOwn:
		return fault.New(fault.ProxyFailed, "proxy-refused", "the proxy %s did not get %s (%d %s)",
			path.proxy, path.url.Origin(), status, http.StatusText(status)).
			Fix("The proxy could not or would not reach the site. Check the URL, and the proxy's own rules and log.")
	}
	return nil
}

func connectRefused(path Path, leg Leg, target string, response *http.Response) error {
	status := response.StatusCode
	if status == http.StatusProxyAuthRequired || status == http.StatusUnauthorized {
		return demand(path.proxy, leg, response)
	}
	refusal := fault.New(fault.ProxyFailed, "connect-refused",
		"the proxy %s refused CONNECT to %s (%d %s)", path.proxy, target, status, http.StatusText(status))
	switch {
	case status >= 500:
		return refusal.Fix("The proxy could not resolve or reach the site. " +
			"Check the URL, and the proxy's own connection and log.")
	case path.url.Scheme == "http":
		return refusal.Fix("Many proxies allow CONNECT to port 443 only. " +
			"Use https, or the user can set proxyDns: remote to hand plain http to the proxy.")
	case len(path.way.Addrs) > 0 && !path.url.Addr.IsValid():
		return refusal.Fix("The proxy may accept only names; the user can set proxyDns: check.")
	}
	return refusal.Fix("The proxy's rules forbid this host or port; see its log or its administrator.")
}

func socksFailure(proxy proxyconf.Proxy, target string, err error) error {
	// x/net's SOCKS client has no error values.
	switch reason := innermost(err); {
	case strings.Contains(reason, "authentication"):
		return &Demand{Proxy: proxy, Answer: "SOCKS authentication"}
	case errors.Is(err, io.EOF) || !strings.HasPrefix(reason, "unknown error "):
		return proxyconf.Garbled(proxy)
	default:
		return fault.New(fault.ProxyFailed, "connect-refused",
			"the proxy %s refused CONNECT to %s (%s)", proxy, target, strings.TrimPrefix(reason, "unknown error ")).
			Fix("The proxy could not or would not reach the site. " +
				"Check the URL, and the proxy's own connection and log.")
	}
}
