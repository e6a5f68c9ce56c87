// Package weburl parses http and https URLs as browsers do (WHATWG), so that the guest, the host
// and Chrome agree on which host a URL names.
package weburl

import (
	"net/netip"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"airlock/shared/fault"
)

// URL is a parsed http or https URL without credentials. Every part is ASCII.
type URL struct {
	Scheme string
	// Host is a lower-case name, or an address in canonical form (IPv6 in brackets).
	Host string
	// Addr is valid when Host is an address.
	Addr netip.Addr
	// Port is the scheme's default where the URL names none.
	Port     int
	Path     string
	Query    string
	HasQuery bool
	Fragment string
}

// Parse parses an absolute URL.
func Parse(raw string) (*URL, error) {
	if err := checkSize(raw); err != nil {
		return nil, err
	}
	parsed, err := whatwg.Parse(raw)
	return convert(raw, parsed, err)
}

// Join parses ref relative to u.
func (u *URL) Join(ref string) (*URL, error) {
	if err := checkSize(ref); err != nil {
		return nil, err
	}
	parsed, err := whatwg.ParseRef(u.String(), ref)
	return convert(ref, parsed, err)
}

// Resolve makes ref absolute against base, whatever its scheme.
func Resolve(base, ref string) (string, bool) {
	if checkSize(base) != nil || checkSize(ref) != nil {
		return "", false
	}
	parsed, err := whatwg.ParseRef(base, ref)
	if err != nil {
		return "", false
	}
	return parsed.Href(false), true
}

func convert(raw string, parsed *whatwg.Url, err error) (*URL, error) {
	const fix = "Give an absolute http or https URL, such as https://example.com/page."
	if err != nil {
		return nil, fault.New(fault.InvalidURL, "malformed-url", "%s is not a valid URL", quote(raw)).Fix(fix)
	}
	u := &URL{
		Scheme: parsed.Scheme(), Host: parsed.Hostname(),
		Path: parsed.Pathname(), Query: parsed.Query(), Fragment: parsed.Fragment(),
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.New(fault.InvalidURL, "scheme", "the scheme of %s is not http or https", quote(raw)).Fix(fix)
	}
	u.HasQuery = u.Query != "" || strings.HasSuffix(parsed.Href(true), "?")
	u.Port = u.defaultPort()
	if port, err := strconv.Atoi(parsed.Port()); err == nil {
		u.Port = port
	}
	u.Addr, _ = netip.ParseAddr(strings.Trim(u.Host, "[]"))
	if parsed.Username() != "" || parsed.Password() != "" {
		return nil, fault.New(fault.BlockedURL, "credentials-in-url",
			"the URL for %s holds a user name or password", u.Origin()).
			Fix("Remove the part before the @. For a site that needs a sign-in, use web_browser_login and web_recon.")
	}
	return u, nil
}

// quote shows the start of a bad URL, less anything that may be a password.
func quote(raw string) string {
	if at := strings.LastIndexByte(raw, '@'); at >= 0 {
		raw = "..." + raw[at:]
	}
	const most = 120
	if len(raw) > most {
		raw = strings.ToValidUTF8(raw[:most], "") + "..."
	}
	return strconv.Quote(raw)
}

func (u *URL) defaultPort() int {
	if u.Scheme == "https" {
		return 443
	}
	return 80
}

// Name is the host as lists and rules compare it: without a final dot.
func (u *URL) Name() string { return strings.TrimRight(u.Host, ".") }

// WellFormed reports whether the host is an address or a name that DNS can hold. Browsers parse more,
// such as "127.0.0.1..", which one proxy takes for a name and the next for an address.
func (u *URL) WellFormed() bool {
	if u.Addr.IsValid() {
		return true
	}
	for label := range strings.SplitSeq(strings.TrimSuffix(u.Host, "."), ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return true
}

// HostPort is the host with its port, even the default one.
func (u *URL) HostPort() string { return u.Host + ":" + strconv.Itoa(u.Port) }

// Authority is the host as the Host header gives it: without a default port.
func (u *URL) Authority() string {
	if u.Port == u.defaultPort() {
		return u.Host
	}
	return u.HostPort()
}

// Origin is the scheme and the authority.
func (u *URL) Origin() string { return u.Scheme + "://" + u.Authority() }

// RequestURI is the path and the query.
func (u *URL) RequestURI() string {
	if u.HasQuery || u.Query != "" {
		return u.Path + "?" + u.Query
	}
	return u.Path
}

// String is the URL as it is sent: without the fragment.
func (u *URL) String() string { return u.Origin() + u.RequestURI() }

// Href is the whole URL, with its fragment.
func (u *URL) Href() string {
	if u.Fragment == "" {
		return u.String()
	}
	return u.String() + "#" + u.Fragment
}
