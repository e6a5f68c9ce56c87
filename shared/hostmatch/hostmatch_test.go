package hostmatch_test

import (
	"testing"

	"airlock/shared/hostmatch"
	"airlock/shared/weburl"
)

func parse(t *testing.T, raw string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(raw)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestListed(t *testing.T) {
	for _, row := range []struct {
		pattern, host string
		want          bool
	}{
		{"example.com", "EXAMPLE.com.:8080", true},
		{" Example.COM. ", "example.com", true},
		{"example.com", "www.example.com", false},
		{"example.com", "example.com.evil.test", false},
		{"*.example.com", "a.b.example.com", true},
		{"*.example.com", "example.com", false},
		{"*.example.com", "badexample.com", false},
		{"bücher.example", "xn--bcher-kva.example", true},
		{"*.xn--bcher-kva.example", "www.BÜCHER。example", true},
		{"93.184.216.34", "0x5db8d822", true},
		{"93.184.216.34", "[::ffff:93.184.216.34]", true},
		{"93.184.216.34", "[64:ff9b::5db8:d822]", true},
		{"[2606:2800:0:0::1]", "[2606:2800::1]", true},
		{"2606:2800::1", "[2606:2800::2]", false},
	} {
		pattern, err := hostmatch.Normalize(row.pattern)
		if got := hostmatch.Listed([]string{pattern}, parse(t, "http://"+row.host)); err != nil || got != row.want {
			t.Errorf("%q on %s: %t, %v", row.pattern, row.host, got, err)
		}
	}
}

// An entry that can never match would leave a deny list open without a word.
func TestNormalizeRefusesWhatCannotMatch(t *testing.T) {
	for _, pattern := range []string{
		"", "*", "*.", ".", ".example.com", "a..com", "a*.com", "*.*.com", "https://example.com", "example.com:443",
		"example.com/path", "a.com,b.com", "a.com;b.com", "a.com b.com", "*.1.2.3.4", "10.0.0.0/8",
	} {
		if got, err := hostmatch.Normalize(pattern); err == nil {
			t.Errorf("%q is taken as %q", pattern, got)
		}
	}
}

func TestBypassed(t *testing.T) {
	for _, row := range []struct {
		rule, url           string
		inSystem, inNoProxy bool
	}{
		{"*", "https://example.com", true, true},
		{"*", "https://[2606:2800::1]", true, true},
		{"example.com", "https://EXAMPLE.com.", true, true},
		{"Example.com/", "https://example.com", true, true},
		{"example.com", "https://www.example.com", false, true},
		{"example.com", "https://badexample.com", false, false},
		{".example.com", "https://example.com", true, true},
		{".example.com", "https://a.b.example.com", true, true},
		{"*.example.com", "https://www.example.com", true, true},
		{"*.example.com", "https://example.com", false, false},
		{"*example.com", "https://myexample.com", true, true},
		{"bücher.example", "https://xn--bcher-kva.example", true, true},
		{"host.test:8080", "http://host.test:8080", true, true},
		{"host.test:8080", "http://host.test", false, false},
		{"host.test:443", "https://host.test", true, true},
		{"https://host.test/", "https://host.test", true, true},
		{"https://host.test", "http://host.test", false, false},
		{"127.*", "http://0x7f.1", true, true},
		{"192.168.*", "http://192.169.0.1", false, false},
		{"10.0.0.0/8", "http://10.200.0.1", true, true},
		{"10.0.0.0/8", "http://[::ffff:10.0.0.1]", true, true},
		{"10.0.0.0/8", "http://10.example.com", false, false},
		{"169.254/16", "http://169.254.1.1", true, true},
		{"fd00::/8", "http://[fd12::1]", true, true},
		{"::1", "http://[::1]:3000", true, true},
		{"[::1]:3000", "http://[::1]:3001", false, false},
		{"0.0.1", "http://10.0.0.1", false, false},
		{"<local>", "http://intranet", true, true},
		{"<local>", "http://intranet.corp", false, false},
		{"<local>", "http://[2606:2800::1]", false, false},
		{"<-loopback>", "http://localhost", false, false},
		{".", "https://example.com.", false, false},
		{"[*", "https://example.com", false, false},
	} {
		for subdomains, want := range map[bool]bool{false: row.inSystem, true: row.inNoProxy} {
			if rule, got := hostmatch.Bypassed([]string{"other.test", row.rule}, subdomains, parse(t, row.url)); got != want || got && rule != row.rule {
				t.Errorf("%q on %s, subdomains %t: %q, %t", row.rule, row.url, subdomains, rule, got)
			}
		}
	}
}
