// Package addr tells public addresses from all others. Most callers want [Classify].
package addr

import (
	"net/netip"
	"strings"
)

// Class names the kind of an address. The name feeds both the refusal and the audit log.
type Class string

// The classes. Only Public is globally reachable.
const (
	Public        Class = "public"
	Unspecified   Class = "unspecified"
	Loopback      Class = "loopback"
	Private       Class = "private-network"
	CarrierNAT    Class = "carrier-grade-nat"
	LinkLocal     Class = "link-local"
	Metadata      Class = "cloud-metadata"
	Documentation Class = "documentation"
	Benchmarking  Class = "benchmarking"
	Multicast     Class = "multicast"
	Reserved      Class = "reserved"
)

// Approvable reports whether a person's approval can open the class. Link-local and metadata
// addresses hand out cloud credentials, so only a setting opens them.
func (c Class) Approvable() bool { return c != LinkLocal && c != Metadata }

type block struct {
	prefix netip.Prefix
	class  Class
}

func of(cidr string, class Class) block { return block{netip.MustParsePrefix(cidr), class} }

// The first match wins, so a narrower block stands before the one that holds it.
var blocks = []block{
	of("169.254.169.254/32", Metadata), // most clouds
	of("100.100.100.200/32", Metadata), // Alibaba Cloud
	of("168.63.129.16/32", Metadata),   // Azure WireServer
	of("192.0.0.192/32", Metadata),     // Oracle Cloud
	of("fd00:ec2::/32", Metadata),      // AWS
	of("fd20:ce::254/128", Metadata),   // Google Cloud

	of("0.0.0.0/8", Unspecified),         // RFC 791
	of("10.0.0.0/8", Private),            // RFC 1918
	of("100.64.0.0/10", CarrierNAT),      // RFC 6598
	of("127.0.0.0/8", Loopback),          // RFC 1122
	of("169.254.0.0/16", LinkLocal),      // RFC 3927
	of("172.16.0.0/12", Private),         // RFC 1918
	of("192.0.0.9/32", Public),           // RFC 7723
	of("192.0.0.10/32", Public),          // RFC 8155
	of("192.0.0.0/24", Reserved),         // RFC 6890
	of("192.0.2.0/24", Documentation),    // RFC 5737
	of("192.88.99.0/24", Reserved),       // RFC 7526
	of("192.168.0.0/16", Private),        // RFC 1918
	of("198.18.0.0/15", Benchmarking),    // RFC 2544
	of("198.51.100.0/24", Documentation), // RFC 5737
	of("203.0.113.0/24", Documentation),  // RFC 5737
	of("224.0.0.0/4", Multicast),         // RFC 5771
	of("240.0.0.0/4", Reserved),          // RFC 1112, RFC 919
	of("0.0.0.0/0", Public),

	of("::/128", Unspecified),          // RFC 4291
	of("::1/128", Loopback),            // RFC 4291
	of("2001:1::1/128", Public),        // RFC 7723
	of("2001:1::2/128", Public),        // RFC 8155
	of("2001:1::3/128", Public),        // RFC 9665
	of("2001:2::/48", Benchmarking),    // RFC 5180
	of("2001:3::/32", Public),          // RFC 7450
	of("2001:4:112::/48", Public),      // RFC 7535
	of("2001:20::/28", Public),         // RFC 7343
	of("2001:30::/28", Public),         // RFC 9374
	of("2001::/23", Reserved),          // RFC 2928, with Teredo
	of("2001:db8::/32", Documentation), // RFC 3849
	of("2002::/16", Reserved),          // RFC 3056, 6to4
	of("3fff::/20", Documentation),     // RFC 9637
	of("fc00::/7", Private),            // RFC 4193
	of("fe80::/10", LinkLocal),         // RFC 4291
	of("ff00::/8", Multicast),          // RFC 4291
	of("2000::/3", Public),             // RFC 4291
}

var (
	nat64 = netip.MustParsePrefix("64:ff9b::/96") // RFC 6052
	// Clash, Surge and sing-box answer every name from these ranges in TUN mode.
	fakeV4 = netip.MustParsePrefix("198.18.0.0/15")
	fakeV6 = netip.MustParsePrefix("fdfe:dcba:9876::/48")
)

// Classify returns the class of a. IPv4-mapped and NAT64 addresses take that of the address inside.
func Classify(a netip.Addr) Class {
	a = Unwrap(a)
	for _, b := range blocks {
		if b.prefix.Contains(a) {
			return b.class
		}
	}
	return Reserved
}

// Unwrap returns the IPv4 address inside an IPv4-mapped or NAT64 address, and any other without its zone.
func Unwrap(a netip.Addr) netip.Addr {
	a = a.WithZone("").Unmap()
	if nat64.Contains(a) {
		bytes := a.As16()
		return netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return a
}

// InFakeRange reports whether fake-IP DNS hands out addresses like a.
func InFakeRange(a netip.Addr) bool { return fakeV4.Contains(a.Unmap()) || fakeV6.Contains(a) }

// IsLocalName reports whether a name (lower case, no final dot) has meaning only on a local network.
func IsLocalName(name string) bool {
	for _, suffix := range []string{".localhost", ".local", ".internal", ".lan", ".home.arpa"} {
		if strings.HasSuffix(name, suffix) || name == suffix[1:] {
			return true
		}
	}
	return !strings.Contains(name, ".")
}
