package addr_test

import (
	"bytes"
	"encoding/csv"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/addr"
)

type registryRow struct {
	prefix    netip.Prefix
	reachable bool
}

func registry(t *testing.T) (rows []registryRow) {
	for _, family := range []string{"ipv4", "ipv6"} {
		records, err := csv.NewReader(bytes.NewReader(testkit.Data(t, "iana/iana-"+family+"-special-registry-1.csv"))).ReadAll()
		if err != nil || len(records) != 1+25 {
			t.Fatalf("%s: %d records, %v", family, len(records), err)
		}
		column := slices.Index(records[0], "Globally Reachable")
		for _, record := range records[1:] {
			for cell := range strings.SplitSeq(record[0], ",") {
				rows = append(rows, registryRow{netip.MustParsePrefix(strings.Fields(cell)[0]), strings.HasPrefix(record[column], "True")})
			}
		}
	}
	return rows
}

// isPublic is the definition, worked out from the registries alone.
func isPublic(rows []registryRow, a netip.Addr) bool {
	if a.Is4In6() || netip.MustParsePrefix("64:ff9b::/96").Contains(a) {
		a, _ = netip.AddrFromSlice(a.AsSlice()[12:])
	}
	best := registryRow{reachable: true}
	for _, row := range rows {
		if row.prefix.Contains(a) && row.prefix.Bits() > best.prefix.Bits() {
			best = row
		}
	}
	return best.reachable && !a.IsMulticast() && (a.Is4() || netip.MustParsePrefix("2000::/3").Contains(a))
}

// within fills the bits that prefix leaves free from fill.
func within(prefix netip.Prefix, fill []byte) netip.Addr {
	raw := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < 8*len(raw); bit++ {
		raw[bit/8] |= fill[bit/8] & (0x80 >> (bit % 8))
	}
	a, _ := netip.AddrFromSlice(raw)
	return a
}

func TestBothEndsOfEveryRegistryRow(t *testing.T) {
	rows := registry(t)
	for _, row := range rows {
		first, last := row.prefix.Addr(), within(row.prefix, bytes.Repeat([]byte{0xFF}, 16))
		for _, a := range []netip.Addr{first.Prev(), first, last, last.Next()} {
			if got := addr.Classify(a); a.IsValid() && (got == addr.Public) != isPublic(rows, a) {
				t.Errorf("%s, at an end of %s, is %s", a, row.prefix, got)
			}
		}
	}
}

func TestAnyAddressAgreesWithTheRegistries(t *testing.T) {
	rows := registry(t)
	testkit.Check(t, func(t *rapid.T) {
		near := rapid.SampledFrom(rows).Draw(t, "row").prefix
		wider, _ := near.Addr().Prefix(max(0, near.Bits()-rapid.IntRange(0, 8).Draw(t, "widening")))
		a := within(wider, rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "fill"))
		if got := addr.Classify(a); got != addr.Metadata && (got == addr.Public) != isPublic(rows, a) {
			t.Fatalf("%s is %s", a, got)
		}
	})
}

func TestClassify(t *testing.T) {
	for _, row := range []struct {
		address    string
		class      addr.Class
		approvable bool
	}{
		{"93.184.216.34", addr.Public, true},
		{"::ffff:93.184.216.34", addr.Public, true},
		{"64:ff9b::93.184.216.34", addr.Public, true},
		{"64:ff9b::10.0.0.1", addr.Private, true},
		{"::ffff:127.0.0.1", addr.Loopback, true},
		{"::127.0.0.1", addr.Reserved, true},
		{"2002:7f00:1::", addr.Reserved, true},
		{"fec0::1", addr.Reserved, true},
		{"4000::1", addr.Reserved, true},
		{"224.0.0.1", addr.Multicast, true},
		{"ff0e::1", addr.Multicast, true},
		{"fe80::1%eth0", addr.LinkLocal, false},
		{"169.254.170.2", addr.LinkLocal, false},
		{"169.254.169.254", addr.Metadata, false},
		{"64:ff9b::169.254.169.254", addr.Metadata, false},
		{"100.100.100.200", addr.Metadata, false},
		{"168.63.129.16", addr.Metadata, false},
		{"fd00:ec2::254", addr.Metadata, false},
	} {
		if got := addr.Classify(netip.MustParseAddr(row.address)); got != row.class || got.Approvable() != row.approvable {
			t.Errorf("%s is %s (approvable: %t), want %s", row.address, got, got.Approvable(), row.class)
		}
	}
	if got := addr.Classify(netip.Addr{}); got == addr.Public {
		t.Error("the zero address is public")
	}
}

func TestInFakeRange(t *testing.T) {
	for address, want := range map[string]bool{
		"198.18.1.110": true, "198.19.255.255": true, "::ffff:198.18.0.1": true, "fdfe:dcba:9876::152": true,
		"198.17.255.255": false, "198.20.0.0": false, "fdfe:dcba:9877::1": false,
	} {
		if addr.InFakeRange(netip.MustParseAddr(address)) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}

func TestIsLocalName(t *testing.T) {
	for name, want := range map[string]bool{
		"localhost": true, "nas": true, "a.localhost": true, "printer.local": true, "db.corp.internal": true,
		"router.lan": true, "home.arpa": true, "tv.home.arpa": true,
		"example.com": false, "localhost.example.com": false, "a.milan": false, "myhome.arpa": false,
	} {
		if addr.IsLocalName(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
