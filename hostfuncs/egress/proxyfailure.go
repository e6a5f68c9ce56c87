package egress

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

func proxyUnreachable(proxy proxyconf.Proxy, err error) error {
	return fault.New(fault.ProxyFailed, "proxy-not-listening",
		"the proxy %s is not listening: %s", proxy, innermost(err)).
		Fix("Start the proxy or correct its address; Airlock never falls back to a direct connection (set proxy: " +
			"direct for that).")
}

func proxyTLSFailure(proxy proxyconf.Proxy, err error) error {
	failure := fault.From(err)
	if failure.Reason != "certificate" {
		failure = failure.Fix("Most proxies take plain connections, even for https sites: try http://%s.",
			proxy.HostPort)
	}
	return fault.New(fault.ProxyFailed, "proxy-"+failure.Reason, "at the proxy %s, %s", proxy, failure.Message).
		Fix("%s", failure.Hint)
}

func proxyGarbled(proxy proxyconf.Proxy) error {
	return fault.New(fault.ProxyFailed, "proxy-protocol",
		"the proxy %s closed the connection, or does not speak %s", proxy, proxy.Scheme).
		Fix("Check its scheme and port: an HTTP proxy is http://host:port, a SOCKS proxy socks5://host:port.")
}

// proxyWantsLogin takes the headers of the proxy's answer, if it speaks HTTP.
func proxyWantsLogin(proxy proxyconf.Proxy, answer string, header http.Header) error {
	refusal := func(what string) *fault.Error {
		return fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s %s (%s)", proxy, what, answer)
	}
	const relay = "The user can run a local relay that signs in for them, such as px (or cntlm for NTLM), " +
		"and name that in the proxy setting."
	fix := "Give them as " + proxy.Scheme + "://USER:PASSWORD@" + proxy.HostPort +
		", with special characters percent-encoded."
	others := offered(header, "Negotiate", "NTLM", "Kerberos", "Digest")
	switch {
	case others != "" && offered(header, "Basic") == "":
		return refusal("demands " + others + " sign-in, and Airlock speaks only Basic").Fix(relay)
	case others != "":
		fix += " It also offers " + others + ", which Airlock does not speak. " + relay
	}
	if proxy.User != "" {
		return refusal("rejected the user name or password").Fix("%s", fix)
	}
	return refusal("wants a user name and password").Fix("%s", fix)
}

// offered names those of the sign-in schemes that an answer offers.
func offered(header http.Header, schemes ...string) string {
	lines := slices.Concat(header.Values("Proxy-Authenticate"), header.Values("WWW-Authenticate"))
	challenges := strings.Split(strings.Join(lines, ","), ",")
	isMissing := func(scheme string) bool {
		return !slices.ContainsFunc(challenges, func(challenge string) bool {
			first, _, _ := strings.Cut(strings.TrimSpace(challenge), " ")
			return strings.EqualFold(first, scheme)
		})
	}
	return strings.Join(slices.DeleteFunc(schemes, isMissing), " or ")
}

// proxysOwnAnswer returns the failure of a proxy that was handed a request and answered it itself, where it says so:
// by 407, by RFC 9209, or as squid and tinyproxy mark their error pages.
func proxysOwnAnswer(path Path, response *http.Response) error {
	status, header := response.StatusCode, response.Header
	if !path.forwarded() || status < http.StatusBadRequest {
		return nil
	}
	// Each proxy that passes an answer on adds itself to Via. Squid does so on its own pages too.
	hops := len(strings.FieldsFunc(strings.Join(header.Values("Via"), ","), func(r rune) bool { return r == ',' }))
	isOwn := hops == 0 && strings.HasPrefix(header.Get("Server"), "tinyproxy") ||
		hops <= 1 && (header.Get("X-Squid-Error") != "" || strings.Contains(header.Get("Proxy-Status"), "error="))
	switch {
	case status == http.StatusProxyAuthRequired || isOwn && status == http.StatusUnauthorized:
		return proxyWantsLogin(path.proxy, response.Status[:3], header)
	case isOwn:
		return fault.New(fault.ProxyFailed, "proxy-refused", "the proxy %s did not get %s (%d %s)",
			path.proxy, path.url.Origin(), status, http.StatusText(status)).
			Fix("The proxy could not or would not reach the site. Check the URL, and the proxy's own rules and log.")
	}
	return nil
}

func connectRefused(path Path, target string, response *http.Response) error {
	status := response.StatusCode
	if status == http.StatusProxyAuthRequired || status == http.StatusUnauthorized {
		return proxyWantsLogin(path.proxy, response.Status[:3], response.Header)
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
		return proxyWantsLogin(proxy, "SOCKS authentication", nil)
	case errors.Is(err, io.EOF) || !strings.HasPrefix(reason, "unknown error "):
		return proxyGarbled(proxy)
	default:
		return fault.New(fault.ProxyFailed, "connect-refused",
			"the proxy %s refused CONNECT to %s (%s)", proxy, target, strings.TrimPrefix(reason, "unknown error ")).
			Fix("The proxy could not or would not reach the site. " +
				"Check the URL, and the proxy's own connection and log.")
	}
}
