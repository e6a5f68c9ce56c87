package proxyconf

import (
	"slices"
	"strings"

	"airlock/shared/fault"
)

// NotListening is the error for a proxy that takes no connection.
func NotListening(proxy Proxy, cause string) error {
	return fault.New(fault.ProxyFailed, "proxy-not-listening", "the proxy %s is not listening: %s", proxy, cause).
		Fix("Start the proxy or correct its address; " +
			"Airlock never falls back to a direct connection (set proxy: direct for that).")
}

// TLSFailed says that a failed handshake was with the proxy, and not with the site.
func TLSFailed(proxy Proxy, err error) error {
	failure := fault.From(err)
	hint := failure.Hint
	if failure.Reason != "certificate" {
		hint = "Most proxies take plain connections, even for https sites: try http://" + proxy.HostPort + "."
	}
	return fault.New(fault.ProxyFailed, "proxy-"+failure.Reason, "at the proxy %s, %s", proxy, failure.Message).
		Fix("%s", hint)
}

// Garbled is the error for a proxy that gives no answer in its protocol.
func Garbled(proxy Proxy) error {
	return fault.New(fault.ProxyFailed, "proxy-protocol",
		"the proxy %s closed the connection, or does not speak %s", proxy, proxy.Scheme).
		Fix("Check its scheme and port: an HTTP proxy is http://host:port, a SOCKS proxy socks5://host:port.")
}

// WantsLogin is the error for a proxy that refuses to serve this user. challenges are its Authenticate headers.
func WantsLogin(proxy Proxy, answer string, challenges []string) error {
	const relay = "The user can run a local relay that signs in for them, such as px (or cntlm for NTLM), " +
		"and name that in the proxy setting."
	what := "wants a user name and password"
	if proxy.User != "" {
		what = "rejected the user name or password"
	}
	fix := "Give them as " + proxy.Scheme + "://USER:PASSWORD@" + proxy.HostPort +
		", with special characters percent-encoded."
	switch others := offered(challenges, "Negotiate", "NTLM", "Kerberos", "Digest"); {
	case others != "" && offered(challenges, "Basic") == "":
		what, fix = "demands "+others+" sign-in, and Airlock speaks only Basic", relay
	case others != "":
		fix += " It also offers " + others + ", which Airlock does not speak. " + relay
	}
	return fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s %s (%s)", proxy, what, answer).Fix("%s", fix)
}

// offered names those of the sign-in schemes that the challenges offer.
func offered(challenges []string, schemes ...string) string {
	named := map[string]bool{}
	for challenge := range strings.SplitSeq(strings.Join(challenges, ","), ",") {
		scheme, _, _ := strings.Cut(strings.TrimSpace(challenge), " ")
		named[strings.ToLower(scheme)] = true
	}
	return strings.Join(slices.DeleteFunc(schemes, func(s string) bool { return !named[strings.ToLower(s)] }), " or ")
}
