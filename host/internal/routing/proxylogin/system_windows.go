package proxylogin

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"github.com/alexbrainman/sspi"
	"github.com/alexbrainman/sspi/negotiate"
	"golang.org/x/sys/windows"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

const systemHasNTLM = true

// system has Windows make the tokens, so that Airlock never sees the signed-in user's password.
type system struct{}

func (*system) start(ctx context.Context, scheme string, proxy proxyconf.Proxy) (*credentials, error) {
	c := ofLogin(scheme, proxy)
	if proxy.User == "" {
		c.identity, c.what = "as the signed-in Windows user", "the signed-in Windows user"
		c.fix = "If the password has changed, lock Windows and unlock it. Otherwise another account is needed. " + c.fix
	}
	handle, err := acquire(scheme, proxy)
	if err != nil {
		return nil, noToken(scheme, proxy, err)
	}
	flags := uint32(sspi.ISC_REQ_CONNECTION)
	if scheme == proxyconf.Negotiate {
		flags |= sspi.ISC_REQ_MUTUAL_AUTH // or Kerberos may be done in one token, which the library takes for an error
	}
	// The handle chooses the scheme, so this serves NTLM too. Package ntlm panics at start where Windows has none.
	session, first, err := negotiate.NewClientContextWithFlags(handle, serviceName(ctx, proxy), flags)
	if err != nil {
		_ = handle.Release()
		return nil, noToken(scheme, proxy, err)
	}
	c.first, c.isTicket = first, proxy.User == "" && !opensNTLM(first)
	c.release = func() { _, _ = session.Release(), handle.Release() }
	c.next = func(challenge []byte) ([]byte, error) {
		_, token, err := session.Update(challenge)
		return token, err
	}
	return c, nil
}

func acquire(scheme string, proxy proxyconf.Proxy) (*sspi.Credentials, error) {
	if proxy.User == "" {
		return sspi.AcquireCredentials("", scheme, sspi.SECPKG_CRED_OUTBOUND, nil)
	}
	domain, user, hasDomain := strings.Cut(proxy.User, `\`)
	if !hasDomain {
		domain, user = "", proxy.User
	}
	return negotiate.AcquireUserCredentials(domain, user, proxy.Password)
}

// noToken quotes an error of Windows, which is a fixed text.
func noToken(scheme string, proxy proxyconf.Proxy, err error) error {
	failure := fault.New(fault.ProxyFailed, "proxy-login",
		"the proxy %s demands %s sign-in, and Windows gave no token: %v", proxy, scheme, err).
		Fix("Sign in to Windows with a domain account. %s", proxyconf.LoginAdvice(proxy, "DOMAIN%5CUSER"))
	if errors.Is(err, syscall.Errno(windows.SEC_E_LOGON_DENIED)) {
		return wrongPassword{failure}
	}
	return failure
}
