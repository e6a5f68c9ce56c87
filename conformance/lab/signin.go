package lab

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// SquidNTLM is [Squid] with NTLM as its only sign-in, for one account. Its URL has no login.
func SquidNTLM(t testing.TB, domain, user, password string) *Proxy {
	t.Helper()
	p := newProxy(t, "http", nil)
	// Given a password, Samba's helper needs no daemon.
	p.startSquid(t, p.signIn(t, "ntlm", fmt.Sprintf(
		"%s --configfile=/dev/null --helper-protocol=squid-2.5-ntlmssp --domain='%s' --username='%s' --password='%s'",
		Need(t, "ntlm_auth"), domain, user, password)))
	return p
}

// Realm is a Kerberos realm, CORP.TEST, with one user and a squid that takes only its tickets.
type Realm struct {
	// Proxy's URL names it by host, as Kerberos needs.
	Proxy *Proxy
	// Env finds the realm, and names a ticket file that only [Realm.Kinit] fills.
	Env []string

	kdc   *Proxy
	login *url.Userinfo
}

// NewRealm starts the realm's server and its squid.
func NewRealm(t testing.TB, login *url.Userinfo) *Realm {
	t.Helper()
	const proxyName = "proxy.corp.test"
	r := &Realm{Proxy: newProxy(t, "http", nil), kdc: newProxy(t, "kerberos", nil), login: login}
	settings := r.kdc.write(t, "krb5.conf", fmt.Sprintf(`[libdefaults]
default_realm = CORP.TEST
[realms]
CORP.TEST = {
	kdc = %[1]s
	kdc_listen = %[1]s
	kdc_tcp_listen = %[1]s
	database_name = %[2]s/principals
	key_stash_file = %[2]s/stash
}
[logging]
kdc = STDERR
`, r.kdc.HostPort, r.kdc.folder))
	r.Env = []string{
		"KRB5_CONFIG=" + settings, "KRB5_KDC_PROFILE=/dev/null", "KRB5CCNAME=FILE:" + r.kdc.folder + "/tickets",
	}
	keytab := filepath.Join(r.Proxy.folder, "keytab")
	password, _ := login.Password()
	r.run(t, "", "kdb5_util", "create", "-s", "-P", "master")
	r.run(t, fmt.Sprintf("addprinc +requires_preauth -pw %s %s\naddprinc -randkey HTTP/%s\nktadd -k %s HTTP/%[3]s\n",
		password, login.Username(), proxyName, keytab), "kadmin.local")
	Check(t, os.Chmod(keytab, 0o644))
	r.kdc.start(t, "env", r.Env[0], r.Env[1], Need(t, "krb5kdc"), "-n")

	machine, err := os.Hostname()
	Check(t, err)
	Resolve(t, strings.ToLower(machine), r.Proxy.ip) // squid's helper looks its own machine up
	Resolve(t, proxyName, r.Proxy.ip)
	r.Proxy.URL = "http://" + proxyName + ":" + proxyPort
	r.Proxy.startSquid(t, r.Proxy.signIn(t, "negotiate", fmt.Sprintf("%s %s -k %s -s GSS_C_NO_NAME -t none",
		r.Env[0], Need(t, "/usr/lib/squid/negotiate_kerberos_auth"), keytab)))
	return r
}

// Kinit signs the user in.
func (r *Realm) Kinit(t testing.TB) {
	t.Helper()
	password, _ := r.login.Password()
	r.run(t, password+"\n", "kinit", r.login.Username())
}

// WrongPasswords counts those that the realm's server has been sent.
func (r *Realm) WrongPasswords(t testing.TB) int {
	t.Helper()
	return strings.Count(r.kdc.Log(t), "PREAUTH_FAILED")
}

func (r *Realm) run(t testing.TB, input, program string, args ...string) {
	t.Helper()
	cmd := Command(t, Need(t, program), args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), r.Env...), strings.NewReader(input)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// signIn returns squid's settings for a helper, whose input is noted for [Proxy.Tries].
func (p *Proxy) signIn(t testing.TB, scheme, helper string) []string {
	t.Helper()
	asked := p.write(t, "asked", "")
	Check(t, os.Chmod(asked, 0o666))
	script := fmt.Sprintf(`while read -r line; do printf '%%s\n' "$line" >>%s; printf '%%s\n' "$line"; done | %s`,
		asked, helper)
	return []string{
		"auth_param " + scheme + " program /bin/sh " + p.write(t, "helper", script),
		"acl known proxy_auth REQUIRED", "http_access deny !known",
	}
}

// Tries counts the passwords and tickets that a squid has had checked.
func (p *Proxy) Tries(t testing.TB) int {
	t.Helper()
	asked, err := os.ReadFile(filepath.Join(p.folder, "asked"))
	Check(t, err)
	const opensNTLM = "YR TlRMTVNT" // which proves nothing yet
	return strings.Count(string(asked), "\n") - strings.Count(string(asked), opensNTLM)
}
