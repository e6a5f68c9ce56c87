package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

type stepKey struct{}

// Track returns a context in which [Doing] is remembered, and a function that gives the latest step.
func Track(ctx context.Context) (context.Context, func() string) {
	step := new(atomic.Value)
	step.Store("starting")
	return context.WithValue(ctx, stepKey{}, step), func() string { return step.Load().(string) }
}

// Doing notes the current step, so that a time-out can name it.
func Doing(ctx context.Context, step string) {
	if tracked, ok := ctx.Value(stepKey{}).(*atomic.Value); ok {
		tracked.Store(step)
	}
}

// innermost drops the wrapping that names local addresses and DNS servers.
func innermost(err error) string {
	if dnsError, ok := errors.AsType[*net.DNSError](err); ok {
		return "DNS lookup failed: " + dnsReason(dnsError)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

// dnsReason keeps the last part of a text such as "read udp A->B:53: i/o timeout", which names the user's DNS server.
func dnsReason(err *net.DNSError) string {
	parts := strings.Split(err.Err, ": ")
	return parts[len(parts)-1]
}

func connectFailure(u *weburl.URL, err error) error {
	return fault.New(fault.ProviderError, "connect", "cannot connect to %s: %s", u.HostPort(), innermost(err)).
		Fix("Check the port and that the site is up. If this network needs a proxy, see net_proxy_status (airlock proxy).")
}

func requestFailure(ctx context.Context, path Path, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure
	}
	// net/http has no error value for either protocol's header limit. In HTTP/2, one field over it fails HPACK.
	saysIt := func(sign string) bool { return strings.Contains(err.Error(), sign) }
	if slices.ContainsFunc([]string{"headers exceeded", "header list larger", "COMPRESSION_ERROR"}, saysIt) {
		return fault.New(fault.TooLarge, "header-too-large", "the response headers of %s are over the limit of %d bytes", path.url.Origin(), maxHeaderBytes).
			Fix("The server is misbehaving; look for the page elsewhere.")
	}
	return fault.New(fault.ProviderError, "bad-response", "%s closed the connection or gave no valid HTTP answer: %.200q", path.url.Origin(), innermost(err)).
		Fix("Try again, and check that the scheme and port are right.")
}

func tlsFailure(name string, err error) error {
	rejected, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return fault.New(fault.TLSFailed, "tls-handshake", "the TLS handshake with %s failed: %s", name, innermost(err)).
			Fix("Check that the port speaks https. A firewall or proxy may be cutting the connection: see net_proxy_status (airlock proxy).")
	}
	issuer := rejected.UnverifiedCertificates[len(rejected.UnverifiedCertificates)-1].Issuer
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, invalid := errors.AsType[x509.CertificateInvalidError](err)
	if wrongName || invalid {
		return fault.New(fault.TLSFailed, "certificate", "the certificate of %s is not valid: %.300q", name, rejected.Err).
			Fix("Check the host name and this machine's clock. Certificate checks cannot be turned off.")
	}
	return fault.New(fault.TLSFailed, "certificate", "the certificate of %s comes from an authority that is not trusted: %.200q", name, issuer).
		Fix("If that is the user's own authority or proxy, they can name its PEM file in the caFile setting.")
}

func proxyUnreachable(proxy proxyconf.Proxy, err error) error {
	return fault.New(fault.ProxyFailed, "proxy-not-listening", "the proxy %s is not listening: %s", proxy, innermost(err)).
		Fix("Start the proxy or correct its address; Airlock never falls back to a direct connection (set proxy: direct for that).")
}

func proxyTLSFailure(proxy proxyconf.Proxy, err error) error {
	failure := fault.From(err)
	if failure.Reason != "certificate" {
		failure = failure.Fix("Most proxies take plain connections, even for https sites: try http://%s.", proxy.HostPort)
	}
	return fault.New(fault.ProxyFailed, "proxy-"+failure.Reason, "at the proxy %s, %s", proxy, failure.Message).Fix("%s", failure.Hint)
}

func proxyGarbled(proxy proxyconf.Proxy) error {
	return fault.New(fault.ProxyFailed, "proxy-protocol", "the proxy %s closed the connection, or does not speak %s", proxy, proxy.Scheme).
		Fix("Check its scheme and port: an HTTP proxy is http://host:port, a SOCKS proxy socks5://host:port.")
}

func proxyWantsLogin(proxy proxyconf.Proxy, answer string, challenges []string) error {
	what := "wants a user name and password"
	if proxy.User != "" {
		what = "rejected the user name or password"
	}
	refusal := fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s %s (%s)", proxy, what, answer)
	isBasic := func(challenge string) bool { return strings.Contains(strings.ToLower(challenge), "basic") }
	if len(challenges) > 0 && !slices.ContainsFunc(challenges, isBasic) {
		return refusal.Fix("It does not offer Basic sign-in. For NTLM or Kerberos, run a local relay such as px or cntlm and name that as the proxy.")
	}
	return refusal.Fix("Give them as %s://USER:PASSWORD@%s, with special characters percent-encoded.", proxy.Scheme, proxy.HostPort)
}

func connectRefused(path Path, target string, response *http.Response) error {
	status := response.StatusCode
	if status == http.StatusProxyAuthRequired || status == http.StatusUnauthorized {
		return proxyWantsLogin(path.proxy, response.Status[:3], response.Header.Values("Proxy-Authenticate"))
	}
	refusal := fault.New(fault.ProxyFailed, "connect-refused", "the proxy %s refused CONNECT to %s (%d %s)", path.proxy, target, status, http.StatusText(status))
	switch {
	case status >= 500:
		return refusal.Fix("The proxy could not resolve or reach the site. Check the URL, and the proxy's own connection and log.")
	case path.url.Scheme == "http":
		return refusal.Fix("Many proxies allow CONNECT to port 443 only. Use https, or the user can set proxyDns: remote to hand plain http to the proxy.")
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
		return fault.New(fault.ProxyFailed, "connect-refused", "the proxy %s refused CONNECT to %s (%s)", proxy, target, strings.TrimPrefix(reason, "unknown error ")).
			Fix("The proxy could not or would not reach the site. Check the URL, and the proxy's own connection and log.")
	}
}
