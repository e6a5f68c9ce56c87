package proxyconf

import (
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

// The sign-in schemes that Airlock speaks.
const (
	Basic     = "Basic"
	NTLM      = "NTLM"
	Negotiate = "Negotiate"
)

// WantsLogin is the error for a demand for a sign-in that cannot be met. challenges are its Authenticate headers.
func WantsLogin(proxy Proxy, answer string, challenges []string) error {
	what, fix := "wants a user name and password", LoginAdvice(proxy, "USER")
	offers := func(scheme string) bool { _, found := Challenge(challenges, scheme); return found }
	switch {
	case offers(Basic):
	case offers(NTLM):
		what, fix = "demands NTLM sign-in, which needs a user name and password", LoginAdvice(proxy, "DOMAIN%5CUSER")
	case offers("Digest"):
		what = "demands Digest sign-in, and Airlock speaks only Basic, NTLM and Negotiate"
		fix = "The user can run a local relay that signs in for them, such as px, and name that in the proxy setting."
	}
	return fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s %s (%s)", proxy, what, answer).Fix("%s", fix)
}

// LoginAdvice says how to give a proxy's login. user stands for the user's name.
func LoginAdvice(proxy Proxy, user string) string {
	return "Give the login as " + proxy.Scheme + "://" + user + ":PASSWORD@" + proxy.HostPort +
		", with special characters percent-encoded."
}

// Challenge finds a scheme among a proxy's Authenticate headers, and returns what follows its name.
func Challenge(challenges []string, scheme string) (rest string, found bool) {
	for challenge := range strings.SplitSeq(strings.Join(challenges, ","), ",") {
		name, rest, _ := strings.Cut(strings.TrimSpace(challenge), " ")
		if strings.EqualFold(name, scheme) {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}
