// Package proxyconf parses proxy settings as each platform stores them, and finds the one that
// applies to a URL. It reads nothing itself.
package proxyconf

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"airlock/shared/weburl"
)

// Proxy is one parsed proxy. It holds a password, so the guest never gets one.
type Proxy struct {
	// Scheme is http, https or socks5.
	Scheme   string
	HostPort string
	User     string
	Password string
	// Pinned, if set, is the checked address and port to connect to in place of HostPort. Only a proxy that a call
	// names, and that the user never set up, has it.
	Pinned string
}

// String is the proxy's URL without its credentials.
func (p Proxy) String() string { return p.Scheme + "://" + p.HostPort }

// Parse reads a proxy URL, or a bare host:port. Its errors never quote the value, which may hold a password.
func Parse(value string) (Proxy, error) { return parseAs("http", value) }

func parseAs(scheme, value string) (Proxy, error) {
	// Windows users who write `set HTTP_PROXY="..."` get the quotes too.
	rest := strings.Trim(value, " \t\r\n\"'")
	if named, after, found := strings.Cut(rest, "://"); found {
		scheme, rest = strings.ToLower(named), after
	}
	var p Proxy
	var port string
	switch scheme {
	case "http":
		p.Scheme, port = scheme, "80"
	case "https":
		p.Scheme, port = scheme, "443"
	case "socks", "socks5", "socks5h":
		p.Scheme, port = "socks5", "1080"
	default:
		return Proxy{}, errors.New("its scheme is not http, https, socks5, socks5h or socks")
	}
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		p.User, p.Password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	authority := strings.TrimSuffix(rest, "/")
	u, err := weburl.Parse("http://" + authority)
	if err != nil || u.Port == 0 || !u.WellFormed() || strings.HasSuffix(authority, ":") ||
		strings.ContainsAny(authority, "/\\?#") {
		return Proxy{}, errors.New("it is not of the form http://host:port")
	}
	if strings.LastIndexByte(authority, ':') > strings.LastIndexByte(authority, ']') {
		port = strconv.Itoa(u.Port)
	}
	p.HostPort = u.Host + ":" + port
	return p, nil
}

// unescape takes a stray % literally, as curl does.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}
