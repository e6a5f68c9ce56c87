// Package hostmatch matches hosts against the allow and deny lists and against proxy bypass lists.
package hostmatch

import (
	"errors"
	"net/netip"
	"strings"

	"airlock/shared/addr"
	"airlock/shared/weburl"
)

// Normalize returns the form of an allowHosts or denyHosts entry that [Listed] takes: lower-case
// ASCII without a final dot.
func Normalize(pattern string) (string, error) {
	host, wildcard := strings.CutPrefix(strings.TrimSpace(pattern), "*.")
	if a, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && !wildcard {
		return addr.Unwrap(a).String(), nil
	}
	if strings.ContainsAny(host, "*/\\:@?#, ") {
		return "", errors.New("it must be a host such as example.com or *.example.com, with no scheme, port or path")
	}
	u, err := weburl.Parse("http://" + host)
	if err != nil || !u.WellFormed() || wildcard && u.Addr.IsValid() {
		return "", errors.New("it is not a valid host name such as example.com, or *.example.com for its subdomains")
	}
	if wildcard {
		return "*." + u.Name(), nil
	}
	return u.Name(), nil
}

// Listed reports whether u's host matches one of the normalized patterns.
// "*.example.com" covers the subdomains of example.com, not the name itself.
func Listed(patterns []string, u *weburl.URL) bool {
	name := comparableName(u)
	for _, pattern := range patterns {
		suffix, wildcard := strings.CutPrefix(pattern, "*")
		if pattern == name || wildcard && strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

// comparableName gives every spelling of one address the same text.
func comparableName(u *weburl.URL) string {
	if u.Addr.IsValid() {
		return addr.Unwrap(u.Addr).String()
	}
	return u.Name()
}
