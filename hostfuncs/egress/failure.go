package egress

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"

	"airlock/shared/fault"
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
		Fix("Check the port and that the site is up. " +
			"If this network needs a proxy, see net_proxy_status (airlock proxy).")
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
		return fault.New(fault.TooLarge, "header-too-large",
			"the response headers of %s are over the limit of %d bytes", path.url.Origin(), maxHeaderBytes).
			Fix("The server is misbehaving; look for the page elsewhere.")
	}
	if name, found := malformedHeader(err); found {
		return fault.New(fault.ProviderError, "bad-response",
			"%s sent a malformed response header, %.60q", path.url.Origin(), name).
			Fix("That is a fault of the server, and a retry will not help. Look for the page elsewhere.")
	}
	return fault.New(fault.ProviderError, "bad-response",
		"%s closed the connection or gave no valid HTTP answer: %.200q", path.url.Origin(), innermost(err)).
		Fix("Try again, and check that the scheme and port are right.")
}

// malformedHeader returns the name of the header that net/http refused, never its value, which may be a cookie.
func malformedHeader(err error) (name string, found bool) {
	text := err.Error()
	_, line, found := strings.Cut(text, "malformed MIME header")
	if found {
		_, line, _ = strings.Cut(line, ": ")
		name, _, _ = strings.Cut(strings.TrimPrefix(line, `"`), ":")
		return strings.TrimSuffix(name, `"`), true
	}
	_, line, found = strings.Cut(text, "invalid header field ") // HTTP/2
	switch {
	case found:
		_, name, _ = strings.Cut(line, `"`)
		name, _, _ = strings.Cut(name, `"`)
		return name, true
	case strings.Contains(text, "Content-Length"):
		return "Content-Length", true
	}
	return "Transfer-Encoding", strings.Contains(text, "transfer encoding")
}

func tlsFailure(name string, err error) error {
	if rejection, ok := errors.AsType[*fault.Error](err); ok {
		return rejection
	}
	reason := innermost(err)
	failure := fault.New(fault.TLSFailed, "tls-handshake", "the TLS handshake with %s failed: %s", name, reason)
	switch { // crypto/tls has no error values for the peer's alerts
	case strings.Contains(reason, "protocol version"):
		return failure.Fix("The server offers only TLS older than 1.2, which browsers refuse too. " +
			"Look for the page elsewhere.")
	case strings.Contains(err.Error(), "remote error"):
		return failure.Fix("The server speaks TLS but refused: " +
			"it may not serve this name, want a client certificate, or have only outdated ciphers.")
	}
	return failure.Fix("Check that the port speaks https. A firewall or proxy may be cutting the connection: " +
		"see net_proxy_status (airlock proxy).")
}

// certificateFailure words why a chain that ends at last was not accepted.
func certificateFailure(name string, last *x509.Certificate, err error) *fault.Error {
	refusal := func(format string, detail any) *fault.Error {
		return fault.New(fault.TLSFailed, "certificate", "the certificate of %s "+format, name, detail)
	}
	const (
		ownAuthority = "If that is the user's own authority or proxy, they can name its PEM file in the caFile setting."
		intermediate = "The site should send its intermediate certificate; " +
			"until then, the user can put that one in the caFile setting."
	)
	_, wrongName := errors.AsType[x509.HostnameError](err)
	_, invalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case wrongName || invalid:
		return refusal("is not valid: %.300q", err).
			Fix("Check the host name and this machine's clock. Certificate checks cannot be turned off.")
	case last.IsCA || isSelfIssued(last):
		return refusal("comes from an authority that is not trusted: %.200q", last.Issuer).Fix(ownAuthority)
	case len(last.IssuingCertificateURL) > 0:
		return refusal("has an incomplete chain: the server did not send that of its issuer, %.200q", last.Issuer).
			Fix(intermediate + " " + ownAuthority)
	}
	return refusal("has an incomplete chain, or comes from an authority that is not trusted: %.200q", last.Issuer).
		Fix(ownAuthority + " " + intermediate)
}
