package proxylogin

import (
	"bytes"
	"context"
	"encoding/base64"
	"net"
	"strings"

	"github.com/Azure/go-ntlmssp"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

// credentials are one sign-in's tokens. Close them when done.
type credentials struct {
	scheme string
	first  []byte
	// next answers the challenge to a first token that opens NTLM.
	next    func(challenge []byte) ([]byte, error)
	release func()
	// isTicket says that a rejection locks no account.
	isTicket bool

	// identity is for doctor. what and fix are for a rejection.
	identity, what, fix string
}

// ofLogin returns credentials, still without a token, that stand for the login in the proxy's URL.
func ofLogin(scheme string, proxy proxyconf.Proxy) *credentials {
	user := "DOMAIN%5CUSER"
	if scheme == proxyconf.Basic {
		user = "USER"
	}
	return &credentials{
		scheme: scheme, identity: "with the login in the proxy's URL", what: "the user name or password",
		fix: proxyconf.LoginAdvice(proxy, user),
	}
}

func basic(proxy proxyconf.Proxy) *credentials {
	c := ofLogin(proxyconf.Basic, proxy)
	c.first = []byte(proxy.User + ":" + proxy.Password)
	return c
}

// ntlm speaks NTLMv2 with the login in the proxy's URL. Negotiate can carry it too.
func ntlm(scheme string, proxy proxyconf.Proxy) (c *credentials, err error) {
	c = ofLogin(scheme, proxy)
	c.next = func(challenge []byte) ([]byte, error) {
		return ntlmssp.NewAuthenticateMessage(challenge, proxy.User, proxy.Password, nil)
	}
	c.first, err = ntlmssp.NewNegotiateMessage("", "")
	return c, err
}

// opensNTLM reports whether a token is or wraps NTLM's first message (MS-NLMP, 2.2.1.1), which proves nothing yet.
func opensNTLM(token []byte) bool {
	return bytes.Contains(token, []byte("NTLMSSP\x00\x01\x00\x00\x00"))
}

func (c *credentials) leg(token []byte) egress.Leg {
	return egress.Leg{
		Authorization: c.scheme + " " + base64.StdEncoding.EncodeToString(token), Binds: c.scheme != proxyconf.Basic,
	}
}

// answer makes the leg that meets the proxy's challenge.
func (c *credentials) answer(demand *egress.Demand) (egress.Leg, error) {
	encoded, _ := proxyconf.Challenge(demand.Challenges, c.scheme)
	challenge, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(challenge) == 0 || c.next == nil {
		return egress.Leg{}, brokeOff(demand.Proxy, c.scheme)
	}
	token, err := c.next(challenge)
	if err != nil {
		return egress.Leg{}, brokeOff(demand.Proxy, c.scheme)
	}
	leg := c.leg(token)
	leg.Continues = true
	return leg, nil
}

func (c *credentials) close() {
	if c.release != nil {
		c.release()
	}
}

func brokeOff(proxy proxyconf.Proxy, scheme string) error {
	return fault.New(fault.ProxyFailed, "proxy-login", "the %s sign-in to the proxy %s broke off", scheme, proxy).
		Fix("The proxy sent no usable NTLMv2 challenge, or closed the connection after it; see its log. " +
			"If it takes only Kerberos, name it by its full host name, and write a login's user as USER%%40REALM.")
}

// serviceName is the proxy's name in Kerberos. As in browsers, an alias gives way to the name that it stands for.
func serviceName(ctx context.Context, proxy proxyconf.Proxy) string {
	host, _, _ := net.SplitHostPort(proxy.HostPort)
	if net.ParseIP(host) == nil {
		if canonical, err := net.DefaultResolver.LookupCNAME(ctx, host); err == nil {
			host = canonical
		}
	}
	return "HTTP/" + strings.ToLower(strings.TrimSuffix(host, "."))
}
