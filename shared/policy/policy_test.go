package policy_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/policy"
)

const (
	public  = "93.184.216.34"
	fakeDNS = "198.18.1.110 fdfe:dcba:9876::152"
)

// hop is one request's circumstances, from words such as "proxy pin deny=a.test".
type hop struct {
	policy.Policy
	proxied, fakeIP bool
}

func newHop(words string) *hop {
	h := &hop{Policy: policy.Policy{MaxURLLength: 100, ProxyDNS: policy.DNSCheck, FakeIP: policy.FakeIPHTTPS}}
	for word := range strings.FieldsSeq(words) {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "proxy":
			h.proxied = true
		case policy.DNSCheck, policy.DNSPin, policy.DNSRemote:
			h.ProxyDNS = key
		case "fake":
			h.fakeIP, h.FakeIP = true, value
		case "allow":
			h.AllowHosts = append(h.AllowHosts, value)
		case "deny":
			h.DenyHosts = append(h.DenyHosts, value)
		case "range":
			h.AllowAddresses = append(h.AllowAddresses, value)
		case "approved", "approvedViaProxy":
			hostPort, addresses, _ := strings.Cut(value, "@")
			h.Private = append(h.Private, policy.Exception{HostPort: hostPort, Addresses: strings.Fields(addresses), ViaProxy: key != "approved"})
		default:
			panic("unknown word " + word)
		}
	}
	return h
}

// plan takes the steps that the guest and the host both take.
func (h *hop) plan(url, answers string) (policy.Way, error) {
	u, err := h.CheckURL(url)
	if err != nil {
		return policy.Way{}, err
	}
	var lookup policy.Lookup
	if h.NeedsLookup(u, h.proxied) {
		lookup = policy.Lookup{Addresses: strings.Fields(answers), Failure: "no such host", FakeIP: h.fakeIP}
	}
	return h.Admit(u, lookup, h.proxied)
}

func TestAdmitted(t *testing.T) {
	for _, row := range []struct{ settings, url, answers, want string }{
		{"", "https://a.test", public + " 2606:2800::1", "direct [93.184.216.34 2606:2800::1] pinned"},
		{"", "http://0x5db8d822", "", "direct [93.184.216.34] pinned"},
		{"", "https://a.test", "64:ff9b::5db8:d822", "direct [64:ff9b::5db8:d822] pinned"},
		{"remote", "http://a.test", public, "direct [93.184.216.34] pinned"},
		{"allow=*.a.test deny=b.a.test", "https://c.a.test", public, "direct [93.184.216.34] pinned"},
		{"proxy", "https://a.test", public, "proxy [] checked"},
		{"proxy", "https://a.test", "", "proxy [] proxy-resolved"},
		{"proxy", "http://a.test", public, "proxy [93.184.216.34] pinned"},
		{"proxy", "https://" + public, "", "proxy [93.184.216.34] pinned"},
		{"proxy pin", "https://a.test", public, "proxy [93.184.216.34] pinned"},
		{"proxy remote", "http://a.test", "10.0.0.1", "proxy [] proxy-resolved"},
		{"fake=https", "https://a.test", fakeDNS, "direct [" + fakeDNS + "] proxy-resolved"},
		{"fake=https", "https://a.test", public, "direct [93.184.216.34] pinned"},
		{"fake=https proxy", "https://a.test", fakeDNS, "proxy [] proxy-resolved"},
		{"fake=allow", "http://a.test", "198.18.1.110", "direct [198.18.1.110] proxy-resolved"},
		{"range=10.0.0.0/8", "http://a.test", "10.0.0.1", "direct [10.0.0.1] pinned"},
		{"range=169.254.169.254/32", "http://169.254.169.254", "", "direct [169.254.169.254] pinned"},
		{"range=127.0.0.0/8 proxy remote", "http://localhost", "127.0.0.1", "direct [127.0.0.1] pinned"},
		{"approved=10.0.0.1:80 proxy", "http://10.0.0.1", "", "direct [10.0.0.1] pinned"},
		{"approved=a.test:443 proxy remote", "https://a.test", "10.0.0.1", "direct [10.0.0.1] pinned"},
		{"approved=a.test:443 proxy", "https://a.test", public, "proxy [] checked"},
		{"approved=nas:80@10.0.0.1", "http://nas", "10.0.0.1", "direct [10.0.0.1] pinned"},
		{"approved=a.test:443 fake=https proxy", "https://a.test", "198.18.0.9 10.0.0.1", "direct [198.18.0.9 10.0.0.1] proxy-resolved"},
		{"approved=a.test:443 fake=https proxy", "https://a.test", "10.0.0.1 198.18.0.9", "direct [10.0.0.1 198.18.0.9] proxy-resolved"},
		{"approvedViaProxy=10.0.0.1:80 proxy", "http://10.0.0.1", "", "proxy [10.0.0.1] pinned"},
		{"approvedViaProxy=wiki.internal:80 proxy", "http://wiki.internal", "", "proxy [] proxy-resolved"},
	} {
		way, err := newHop(row.settings).plan(row.url, row.answers)
		if got := fmt.Sprint(map[bool]string{false: "direct ", true: "proxy "}[way.Proxied], way.Addrs, " ", way.Guarantee); err != nil || got != row.want {
			t.Errorf("%s with %q and answers %q: %s, %v; want %s", row.url, row.settings, row.answers, got, err, row.want)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, row := range []struct {
		settings, url, answers string
		code                   fault.Code
		reason, hint           string
	}{
		{"", "https://a.test/" + strings.Repeat("a", 86), public, fault.InvalidURL, "url-too-long", "maxUrlLength"},
		{"", "https://a.test/" + strings.Repeat("é", 20), public, fault.InvalidURL, "url-too-long", "maxUrlLength"},
		{"proxy remote", "http://127.0.0.1../", "", fault.InvalidURL, "malformed-host", "dot"},
		{"proxy", "https://10.0.0.1;.a.test/", "", fault.InvalidURL, "malformed-host", "punctuation"},
		{"allow=a.test deny=a.test", "https://A.test.", public, fault.HostNotAllowed, "denied-host", "denyHosts"},
		{"allow=*.a.test", "https://a.test", public, fault.HostNotAllowed, "unlisted-host", "allowHosts"},
		{"deny=nas approved=nas:80", "http://nas", "10.0.0.1", fault.HostNotAllowed, "denied-host", "denyHosts"},
		{"", "http://0177.1", "", fault.PrivateAddress, "loopback", "allowPrivate"},
		{"proxy remote", "http://[::ffff:10.0.0.1]", "", fault.PrivateAddress, "private-network", "allowAddresses"},
		{"", "https://a.test", public + " 192.168.0.1", fault.PrivateAddress, "private-network", "allowPrivate"},
		{"", "https://a.test", "64:ff9b::a00:1", fault.PrivateAddress, "private-network", "allowPrivate"},
		{"proxy", "https://a.test", "::1", fault.PrivateAddress, "loopback", "allowPrivate"},
		{"proxy remote", "https://printer.local.", public, fault.PrivateAddress, "local-name", "allowPrivate"},
		{"proxy range=10.0.0.0/8", "https://nas", public, fault.PrivateAddress, "local-name", "allowPrivate"},
		{"proxy remote range=10.0.0.0/8", "https://nas", "", fault.PrivateAddress, "local-name", "allowPrivate"},
		{"approved=10.0.0.1:80", "http://10.0.0.1:81", "", fault.PrivateAddress, "private-network", "allowPrivate"},
		{"approved=169.254.169.254:80", "http://169.254.169.254", "", fault.PrivateAddress, "cloud-metadata", "allowAddresses"},
		{"approved=a.test:80", "http://a.test", "fe80::1", fault.PrivateAddress, "link-local", "allowAddresses"},
		{"approved=nas:80@10.0.0.1", "http://nas", "10.0.0.2", fault.PrivateAddress, "private-network", "again"},
		{"", "https://a.test", fakeDNS, fault.PrivateAddress, "benchmarking", "allowAddresses"},
		{"fake=https", "http://a.test", fakeDNS, fault.PrivateAddress, "fake-ip", "fakeIp: allow"},
		{"fake=deny", "https://a.test", fakeDNS, fault.PrivateAddress, "fake-ip", "fakeIp: https"},
		{"fake=allow", "https://a.test", "198.18.1.110 10.0.0.1", fault.PrivateAddress, "private-network", "allowPrivate"},
		{"fake=allow", "https://198.18.1.110", "", fault.PrivateAddress, "benchmarking", "allowPrivate"},
		{"fake=allow", "https://[fdfe:dcba:9876::152]", "", fault.PrivateAddress, "private-network", "allowPrivate"},
		{"fake=allow range=10.0.0.0/8", "https://router.lan", fakeDNS, fault.PrivateAddress, "benchmarking", "allowPrivate"},
		{"", "https://a.test", "", fault.DNSFailed, "dns", "net_proxy_status"},
		{"", "https://a.test", "nonsense", fault.DNSFailed, "bad-answer", "doctor"},
		{"proxy", "http://a.test", "", fault.DNSFailed, "dns", "proxyDns: remote"},
		{"proxy pin", "https://a.test", "", fault.DNSFailed, "dns", "proxyDns: check"},
		{"proxy remote approved=nas:80", "http://nas", "", fault.DNSFailed, "dns", "spelling"},
	} {
		_, err := newHop(row.settings).plan(row.url, row.answers)
		if got := fault.From(err); got == nil || got.Code != row.code || got.Reason != row.reason || !strings.Contains(got.Hint, row.hint) {
			t.Errorf("%s with %q and answers %q: %#v; want %s, %s, %q", row.url, row.settings, row.answers, got, row.code, row.reason, row.hint)
		}
	}
}

func TestWeaker(t *testing.T) {
	order := []policy.Guarantee{policy.Pinned, policy.Checked, policy.ProxyResolved}
	for i, a := range order {
		for j, b := range order {
			if got := a.Weaker(b); got != order[max(i, j)] {
				t.Errorf("%s and %s give %s", a, b, got)
			}
		}
	}
}

func TestWithoutAnExceptionNothingPrivateIsReached(t *testing.T) {
	hosts := []string{"a.test", "b.test.", "c.test", "nas", "a.localhost", public, "10.0.0.1", "198.18.0.1", "[::1]"}
	addresses := []string{public, "2606:2800::1", "198.18.0.1", "10.0.0.1", "::ffff:127.0.0.1", "169.254.169.254"}
	testkit.Check(t, func(t *rapid.T) {
		pick := func(words ...string) string { return rapid.SampledFrom(words).Draw(t, "choice") }
		h := newHop(pick("", "proxy") + pick(" check", " pin", " remote") + pick("", " fake=https", " fake=allow", " fake=deny") + " approved=other.test:80")
		answers := strings.Join(rapid.SliceOfN(rapid.SampledFrom(addresses), 0, 3).Draw(t, "answers"), " ")
		for _, host := range hosts {
			scheme := pick("http", "https")
			way, err := h.plan(scheme+"://"+host, answers)
			if err != nil {
				continue
			}
			fakeGoes := h.fakeIP && strings.Contains(host, ".test") && (h.FakeIP == policy.FakeIPAllow || h.FakeIP == policy.FakeIPHTTPS && scheme == "https")
			reachesPrivate := slices.ContainsFunc(way.Addrs, func(a netip.Addr) bool {
				return addr.Classify(a) != addr.Public && (!fakeGoes || !addr.InFakeRange(a) || way.Guarantee != policy.ProxyResolved)
			})
			mayGoByName := way.Proxied && way.Guarantee != policy.Pinned && h.ProxyDNS != policy.DNSPin && (scheme == "https" || h.ProxyDNS == policy.DNSRemote || fakeGoes)
			if reachesPrivate || len(way.Addrs) == 0 && !mayGoByName || way.Proxied != h.proxied || !strings.Contains(host, ".test") && host != public {
				t.Fatalf("%s://%s is admitted as %+v", scheme, host, way)
			}
		}
	})
}
