//go:build !windows

package proxylogin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	krbcredentials "github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

const systemHasNTLM = false

// How long a ticket for the proxy, or the failure to get one, is kept.
const (
	ticketLife  = 5 * time.Minute
	failureLife = 2 * time.Second
)

// system gets Kerberos tickets for one proxy: with its login, or else from the file that kinit wrote.
type system struct {
	mu     sync.Mutex
	latest *ticket
}

// ticket is one attempt to get a ticket. The library cannot be cancelled, so it may outlive its request.
type ticket struct {
	done  chan struct{}
	until time.Time
	err   error

	owner  *krbcredentials.Credentials
	ticket messages.Ticket
	key    types.EncryptionKey
}

func (s *system) start(ctx context.Context, scheme string, proxy proxyconf.Proxy) (*credentials, error) {
	if strings.Contains(proxy.User, `\`) { // such a name has no realm
		return ntlm(scheme, proxy)
	}
	t := s.current(proxy)
	select {
	case <-t.done:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if t.err != nil {
		return nil, t.err
	}
	c := &credentials{
		scheme: scheme, isTicket: true, identity: "by Kerberos with the ticket from kinit", what: "the Kerberos ticket",
		fix: "Check this machine's clock, and that the account may use the proxy; see the proxy's log.",
	}
	if proxy.User != "" {
		c.identity = "by Kerberos with the login in the proxy's URL"
	}
	opening, err := spnego.NewNegTokenInitKRB5(&client.Client{Credentials: t.owner}, t.ticket, t.key)
	if err == nil {
		c.first, err = (&spnego.SPNEGOToken{Init: true, NegTokenInit: opening}).Marshal()
	}
	if err != nil {
		return nil, noTicket(proxy, "its ticket cannot be used", "Run kinit again.")
	}
	return c, nil
}

func (s *system) current(proxy proxyconf.Proxy) *ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil && (s.latest.until.IsZero() || time.Now().Before(s.latest.until)) {
		return s.latest
	}
	t := &ticket{done: make(chan struct{})}
	s.latest = t
	go func() {
		defer close(t.done)
		life := ticketLife
		t.err = t.get(proxy)
		if _, isWrong := errors.AsType[wrongPassword](t.err); isWrong {
			life = holdTime
		} else if t.err != nil {
			life = failureLife
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		t.until = time.Now().Add(life)
	}()
	return t
}

func (t *ticket) get(proxy proxyconf.Proxy) (err error) {
	defer func() {
		if recover() != nil { // the library indexes a short file or answer unchecked
			err = noTicket(proxy, "the ticket file or the Kerberos server's answer is malformed", "Run kinit again.")
		}
	}()
	user, err := kerberosUser(proxy)
	if err != nil {
		return err
	}
	defer user.Destroy() // or it would send the password again by itself
	service := serviceName(context.Background(), proxy)
	t.owner = user.Credentials
	t.ticket, t.key, err = user.GetServiceTicket(service)
	if err != nil {
		return noTicket(proxy, "there is no ticket for "+service+" ("+kerberosCode(err)+")",
			"Run kinit if the last ticket has expired, and name the proxy by its full host name.")
	}
	return nil
}

func kerberosUser(proxy proxyconf.Proxy) (*client.Client, error) {
	settings, err := kerberosSettings()
	if err != nil {
		return nil, noTicket(proxy, "krb5.conf cannot be understood", "Point KRB5_CONFIG at a simpler file.")
	}
	if proxy.User == "" {
		return fromTicketFile(proxy, settings)
	}
	name, realm, _ := strings.Cut(proxy.User, "@")
	realm = cmp.Or(strings.ToUpper(realm), settings.LibDefaults.DefaultRealm)
	advice := proxyconf.LoginAdvice(proxy, "USER%40REALM")
	if realm == "" {
		return nil, noTicket(proxy, "the login names no realm", advice)
	}
	user := client.NewWithPassword(name, realm, proxy.Password, settings, client.DisablePAFXFAST(true))
	switch err := user.Login(); {
	case err == nil:
		return user, nil
	case strings.Contains(err.Error(), krberror.NetworkingError):
		return nil, noTicket(proxy, "no Kerberos server answered", "Check the realm, and the network or VPN.")
	default:
		rejection := "the Kerberos server rejected the user name or password (" + kerberosCode(err) + ")"
		return nil, wrongPassword{noTicket(proxy, rejection, advice)}
	}
}

func fromTicketFile(proxy proxyconf.Proxy, settings *config.Config) (*client.Client, error) {
	path := cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	var user *client.Client
	cache, err := krbcredentials.LoadCCache(strings.TrimPrefix(path, "FILE:"))
	if err == nil {
		user, err = client.NewFromCCache(cache, settings)
	}
	if err != nil {
		return nil, noTicket(proxy, "there is no Kerberos ticket in a file",
			"Set KRB5CCNAME=FILE:PATH for both kinit and Airlock, and run kinit. Or use a password. "+
				proxyconf.LoginAdvice(proxy, "USER%40REALM"))
	}
	return user, nil
}

func kerberosSettings() (*config.Config, error) {
	text, _ := os.ReadFile(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")) // DNS can name the servers
	settings, err := config.NewFromString(string(text))
	if _, isMinor := errors.AsType[config.UnsupportedDirective](err); err != nil && !isMinor {
		return nil, err
	}
	if !strings.Contains(string(text), "dns_lookup_kdc") { // the library's default is not MIT's
		settings.LibDefaults.DNSLookupKDC = true
	}
	return settings, nil
}

// kerberosCode keeps only the protocol's name for an error, since the rest may name the user or the servers.
func kerberosCode(err error) string {
	return cmp.Or(regexp.MustCompile(`(KDC|KRB)_[A-Z_]+`).FindString(err.Error()), "no valid answer")
}

func noTicket(proxy proxyconf.Proxy, cause, fix string) *fault.Error {
	return fault.New(fault.ProxyFailed, "proxy-login", "the proxy %s demands Negotiate sign-in, and %s", proxy, cause).
		Fix("%s", fix)
}
