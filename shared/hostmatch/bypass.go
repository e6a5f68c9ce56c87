package hostmatch

import (
	"net/netip"
	"path"
	"strconv"
	"strings"

	"airlock/shared/addr"
	"airlock/shared/weburl"
)

// Bypassed returns the first rule of a proxy bypass list that covers u. A rule is "<local>" (dotless
// names), a CIDR range, or a host with optional wildcards, scheme and port. A leading dot covers the
// name and its subdomains; with subdomains set, as for no_proxy, so does a plain name.
func Bypassed(rules []string, subdomains bool, u *weburl.URL) (rule string, ok bool) {
	for _, rule := range rules {
		if covers(strings.TrimSuffix(strings.ToLower(rule), "/"), subdomains, u) {
			return rule, true
		}
	}
	return "", false
}

func covers(rule string, subdomains bool, u *weburl.URL) bool {
	if rule == "<local>" {
		return !u.Addr.IsValid() && !strings.Contains(u.Name(), ".")
	}
	if scheme, rest, found := strings.Cut(rule, "://"); found {
		return scheme == u.Scheme && covers(rest, subdomains, u)
	}
	if prefix, ok := parseRange(rule); ok {
		return prefix.Contains(addr.Unwrap(u.Addr))
	}
	host, port := splitPort(rule)
	if port != "" && port != strconv.Itoa(u.Port) {
		return false
	}
	name := comparableName(u)
	host, dotted := strings.CutPrefix(host, ".")
	if normal, err := Normalize(host); err == nil {
		host = normal
	}
	if strings.Contains(host, "*") {
		matched, _ := path.Match(host, name) // a malformed rule covers nothing
		return matched
	}
	return name == host || (dotted || subdomains) && !u.Addr.IsValid() && strings.HasSuffix(name, "."+host)
}

// parseRange also takes the short form that macOS writes, such as 169.254/16.
func parseRange(rule string) (netip.Prefix, bool) {
	network, bits, found := strings.Cut(rule, "/")
	if !found {
		return netip.Prefix{}, false
	}
	for !strings.Contains(network, ":") && strings.Count(network, ".") < 3 {
		network += ".0"
	}
	prefix, err := netip.ParsePrefix(strings.Trim(network, "[]") + "/" + bits)
	return prefix, err == nil
}

func splitPort(rule string) (host, port string) {
	colon := strings.LastIndexByte(rule, ':')
	if colon < 0 || strings.Count(rule, ":") > 1 && !strings.HasSuffix(rule[:colon], "]") {
		return rule, ""
	}
	return rule[:colon], rule[colon+1:]
}
