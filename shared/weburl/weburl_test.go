package weburl_test

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

func TestParts(t *testing.T) {
	for _, row := range []struct {
		raw, origin, hostPort, requestURI string
		isAddress, wellFormed             bool
	}{
		{"HTTPS://Example.COM:443/a/../b?q=é#top", "https://example.com", "example.com:443", "/b?q=%C3%A9", false, true},
		{" http://example.com.:8080?\n", "http://example.com.:8080", "example.com.:8080", "/?", false, true},
		{"http://bücher.example/a b\r\nX: y", "http://xn--bcher-kva.example", "xn--bcher-kva.example:80", "/a%20bX:%20y", false, true},
		{`http://a.test\@b.test/`, "http://a.test", "a.test:80", "/@b.test/", false, true},
		{"http://0x7f.1", "http://127.0.0.1", "127.0.0.1:80", "/", true, true},
		{"http://2130706433:0", "http://127.0.0.1:0", "127.0.0.1:0", "/", true, true},
		{"http://１２７。０。０。１./", "http://127.0.0.1", "127.0.0.1:80", "/", true, true},
		{"https://[::ffff:10.0.0.1]:80", "https://[::ffff:a00:1]:80", "[::ffff:a00:1]:80", "/", true, true},
		{"http://my_host.test/", "http://my_host.test", "my_host.test:80", "/", false, true},
		{"http://127.0.0.1../", "http://127.0.0.1..", "127.0.0.1..:80", "/", false, false},
		{"http://.a.test/", "http://.a.test", ".a.test:80", "/", false, false},
		{"http://a;b.test/", "http://a;b.test", "a;b.test:80", "/", false, false},
	} {
		u, err := weburl.Parse(row.raw)
		if err != nil {
			t.Errorf("%q: %v", row.raw, err)
		} else if u.Origin() != row.origin || u.HostPort() != row.hostPort || u.RequestURI() != row.requestURI ||
			u.Addr.IsValid() != row.isAddress || u.WellFormed() != row.wellFormed {
			t.Errorf("%q gives %#v", row.raw, u)
		}
	}
}

func TestRefusalsShowNoPassword(t *testing.T) {
	for raw, code := range map[string]fault.Code{
		"": fault.InvalidURL, "example.com": fault.InvalidURL, "file:///etc/passwd": fault.InvalidURL,
		"http://a.test:65536": fault.InvalidURL, "http://[fe80::1%25eth0]/": fault.InvalidURL,
		"ftp://user:hunter2@a.test/": fault.InvalidURL, "http://user:hunter2@a b/": fault.InvalidURL,
		"http://user:hunter2@a.test/": fault.BlockedURL, "http://hunter2@a.test/": fault.BlockedURL,
		"x:" + strings.Repeat("\x1b", 5000): fault.InvalidURL,
	} {
		_, err := weburl.Parse(raw)
		if !fault.Is(err, code) || fault.From(err).Hint == "" || len(err.Error()) > 700 ||
			strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%.50q: %v, want %s", raw, err, code)
		}
	}
}

// A page chooses these URLs, and the host parses them too.
func TestOnlyWhatIsCostlyToParseIsTooLong(t *testing.T) {
	base, err := weburl.Parse("https://a.test/")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		start, repeated string
		refused         bool
	}{
		{"/", "a/", true}, {"/", `\`, true}, {"/", "aaaaaaaa", true},
		{"https://", "a@", true}, {"http:", "a@", true}, {" /\t\\", "a:@", true}, {"x://", "ab", true},
		{"", "ab", false}, {"/", "a@", false}, {"//b.test/", "ab", false}, {"?", "a@/b/c/d/e", false}, {"#", "a@/b/c/d/e", false},
	} {
		ref := row.start + strings.Repeat(row.repeated, 5000)
		_, err := base.Join(ref)
		_, resolved := weburl.Resolve(base.String(), ref)
		if refused := err != nil && fault.From(err).Reason == "url-too-long"; refused != row.refused || resolved == refused {
			t.Errorf("%+v: %v", row, err)
		}
	}
	if _, err := weburl.Parse("https://a.test" + strings.Repeat("/", 300)); !fault.Is(err, fault.InvalidURL) {
		t.Errorf("Parse gives %v", err)
	}
}

// The guest sends the host a parsed URL as text, and the host hands its authority to net/http.
func TestEveryReaderOfAParsedURLFindsTheSameHost(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`a|b.test|.|..|0x7f|1|[::1]|:|80|@|/|\|?|#|%|%2e|%40|é|。|ß| |`+"\t|\r\n|\x00|\xff", "|"))
	testkit.Check(t, func(t *rapid.T) {
		for _, pieces := range rapid.SliceOfN(rapid.SliceOfN(piece, 1, 8), 20, 20).Draw(t, "URLs") {
			u, err := weburl.Parse("http://" + strings.Join(pieces, ""))
			if err != nil || !u.WellFormed() {
				continue
			}
			if again, err := weburl.Parse(u.Href()); err != nil || *again != *u {
				t.Fatalf("%#v parses again as %#v, %v", u, again, err)
			}
			if native, err := url.Parse(u.Origin()); err != nil || native.Host != u.Authority() {
				t.Fatalf("net/url reads %s as %v, %v", u, native, err)
			}
			if strings.ContainsFunc(u.Href(), func(r rune) bool { return r <= ' ' || r > '~' }) {
				t.Fatalf("%q cannot stand in a request line", u)
			}
		}
	})
}
