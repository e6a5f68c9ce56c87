package fetch_test

import (
	"slices"
	"strings"
	"testing"

	"airlock/guest/internal/fetch"
	"airlock/shared/abi"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
)

func TestResponses(t *testing.T) {
	const gbk = "\xD6\xD0\xCE\xC4"
	for _, row := range []struct {
		answer answer
		want   string
		reads  int
	}{
		{ok("text/plain", "hello"), "[200] https://a.test/ (direct) 212ms\nhello", 1},
		{ok("text/html", "<meta charset=\"Shift_JIS\">\x93\xFA\x96\x7B"), "[200]…日本", 1},
		{ok("text/html; charset=UTF-8", "<meta charset=gb2312>中文"), "[200]…中文", 1},
		{ok("text/plain; charset=gbk", gbk), "[200]…中文", 1},
		{ok(`Text/Plain;Charset="GBK"; stray`, gbk), "[200]…中文", 1},
		{ok("text/plain; charset=gbk; charset=utf-8", gbk), "[200]…中文", 1},
		{ok("text/plain, text/plain; charset=gbk", gbk), "[200]…中文", 1},
		{ok("application/rss+xml", "<?xml version='1.0' encoding='gbk'?><a>"+gbk), "[200]…<a>中文", 1},
		{ok("application/json", `["`+strings.Repeat("a", 3000)+`é"]`), `[200]…aé"]`, 1},
		{ok("application/problem+json", "{}"), "[200]…{}", 1},
		{ok("application/javascript", "a<b"), "[200]…a<b", 1},
		{ok("application/yaml", "a: 1"), "[200]…a: 1", 1},
		{ok("application/pdf", "%PDF"), "WEB_UNSUPPORTED_CONTENT_TYPE:…application/pdf", 0},
		{ok("image/\x1b[2Jpng", "x"), "WEB_UNSUPPORTED_CONTENT_TYPE:…image/[2jpng", 0},
		{ok("", "x"), "WEB_UNSUPPORTED_CONTENT_TYPE:…no content type", 0},
		{ok("application/pdf", ""), "[200]…an empty body", 0},
		{answer{status: 204}, "[204] https://a.test/ (direct) 200ms", 0},
		{answer{status: 404, contentType: "text/plain", body: "gone"}, "[404]…gone", 1},
		{answer{status: 500, contentType: "image/png", body: "x"}, "[500]…not text", 0},
		{answer{status: 302, contentType: "text/plain", body: "no location"}, "[302]…no location", 1},
		{answer{status: 201, contentType: "text/plain", body: "made", location: "/new"}, "[201] https://a.test/ …made", 1},
		{answer{status: 200, contentType: "text/plain", body: "x", declared: 5_000_000}, "[200]", 1},
		{answer{status: 200, contentType: "text/plain", body: "x", declared: 5_000_001}, "WEB_FETCH_TOO_LARGE:…5000001…maxResponseBytes", 0},
	} {
		w := serving(row.answer)
		if got := outcome(input(home), w); !matches(got, row.want) || w.reads != row.reads {
			t.Errorf("%d %s: %.300q after %d reads, want %q", row.answer.status, row.answer.contentType, got, w.reads, row.want)
		}
	}
}

func TestAnIncompleteDownloadIsMarked(t *testing.T) {
	for _, row := range []struct {
		answer answer
		note   string
	}{
		{ok("text/plain", "日本語です"), "[…limit of 8 bytes"},
		{answer{status: 200, contentType: "text/plain", body: "日本\xE8", broken: true}, "[…broke off after 7 bytes"},
	} {
		in := input(home)
		in.MaxBytes = 8
		out, err := fetch.Fetch(in, serving(row.answer))
		if err != nil || out.Page.Body != "日本" || !out.Page.Truncated || out.Page.NextOffset != 0 || !matches(out.Page.Note, row.note) {
			t.Errorf("%+v, %v", out.Page, err)
		}
	}
}

func TestFormats(t *testing.T) {
	const source = "<script>a()</script><style>p{}</style><p>One paragraph."
	for _, row := range []struct{ contentType, format, kind, body string }{
		{"text/html", abi.FormatMain, "text", "One paragraph."},
		{"application/xhtml+xml", abi.FormatFull, "text", "One paragraph."},
		{"text/html", abi.FormatRaw, "html", source},
		{"text/plain", abi.FormatMain, "text", source},
	} {
		in := input(home)
		in.Format = row.format
		out, err := fetch.Fetch(in, serving(ok(row.contentType, source)))
		if err != nil || out.Page.Kind != row.kind || strings.TrimSpace(out.Page.Body) != row.body || out.Page.Truncated {
			t.Errorf("%s as %s: %+v, %v", row.contentType, row.format, out.Page, err)
		}
	}
}

func TestWhatAPageLacksIsNoted(t *testing.T) {
	article := strings.Repeat("<p>The article goes on, sentence after sentence, for a good while.</p>", 40)
	for source, want := range map[string]string{
		"<head><style>" + strings.Repeat("a{}", 300_000) + "</style></head>" + article:                 "[200]…The article goes on",
		"<script>" + strings.Repeat("a();", 8500) + "</script><p>" + strings.Repeat("word ", 40):       "[200]…word word…needs a browser",
		`<nav><a href="/a">Home</a> <a href="/b">About</a></nav><main>` + article + "</main><footer>x": "[200]…The article",
	} {
		if got := outcome(input(home), serving(ok("text/html", source))); !matches(got, want) {
			t.Errorf("%.30s gives %.200q, want %q", source, got, want)
		}
	}
}

func TestRedirects(t *testing.T) {
	const origin, site, anywhere = abi.RedirectsSameOrigin, abi.RedirectsSameSite, abi.RedirectsAny
	for _, row := range []struct{ rule, from, location, want string }{
		{origin, "https://a.test/docs/x", "/docs/x/", "[200] https://a.test/docs/x/ "},
		{origin, "https://a.test/docs/x", "./X/", "[200] https://a.test/docs/X/ "},
		{origin, "https://a.test/#part", "/é", "[200] https://a.test/%C3%A9#part "},
		{origin, "https://a.test/#part", "/b#other", "[200] https://a.test/b#other "},
		{origin, home, "/caf\xE9", "[200] https://a.test/caf%E9 "},
		{origin, home, "/b#" + strings.Repeat("x", 60_000), "[200] https://a.test/b "},
		{origin, "http://a.test/", home, "WEB_REDIRECT_BLOCKED:…to https://a.test/,…same-origin…redirects: same-site"},
		{origin, home, "https://b.test/x", "WEB_REDIRECT_BLOCKED:…https://b.test/x…redirects: any"},
		{site, "http://a.test/", home, "[200] https://a.test/ "},
		{site, home, "//www.a.test", "[200] https://www.a.test/ "},
		{site, "http://www.a.test/", home, "[200] https://a.test/ "},
		{site, home, "http://a.test/", "WEB_REDIRECT_BLOCKED:…http://a.test/"},
		{site, home, "https://a.test:8443/", "WEB_REDIRECT_BLOCKED:"},
		{site, home, "https://cdn.a.test/", "WEB_REDIRECT_BLOCKED:"},
		{anywhere, home, "http://b.test/", "[200] http://b.test/ "},
		{anywhere, home, "http://0x7f.1/", "WEB_PRIVATE_ADDRESS_BLOCKED:…http://127.0.0.1/"},
		{anywhere, home, "https://private.test/", "WEB_PRIVATE_ADDRESS_BLOCKED:…redirect to https://private.test/"},
		{anywhere, home, "https://denied.test/", "WEB_HOST_NOT_ALLOWED:…https://denied.test/"},
		{anywhere, home, "https://unknown.test/", "WEB_DNS_RESOLUTION_FAILED:…https://unknown.test/"},
		{anywhere, home, "https://user:pass@b.test/", "WEB_BLOCKED_URL:…https://b.test"},
		{anywhere, home, "file:///etc/passwd", "WEB_REDIRECT_BLOCKED:…file:///etc/passwd"},
		{anywhere, home, "/" + strings.Repeat("x", 3000), "WEB_INVALID_URL:…maxUrlLength"},
	} {
		in := input(row.from)
		in.Redirects, in.Network.Policy.DenyHosts = row.rule, []string{"denied.test"}
		first, _, _ := strings.Cut(row.from, "#")
		w := &web{answers: map[string]answer{first: moved(row.location)}}
		got := outcome(in, w)
		if followed := len(w.requested) == 2; !matches(got, row.want) || followed != strings.HasPrefix(row.want, "[200]") {
			t.Errorf("%s, %s to %.60q: %.300q after %d requests, want %q", row.rule, row.from, row.location, got, len(w.requested), row.want)
		}
	}
}

func TestARedirectLoopEndsAtTheLimit(t *testing.T) {
	for _, limit := range []int{0, 5} {
		in, w := input(home), serving(moved("/"))
		in.MaxRedirects = limit
		if got := outcome(in, w); !matches(got, "WEB_REDIRECT_BLOCKED:…maxRedirects") || len(w.requested) != limit+1 {
			t.Errorf("limit %d: %q after %d requests", limit, got, len(w.requested))
		}
	}
}

func TestTheResultNamesTheWeakestHop(t *testing.T) {
	hops := []string{"http://a.test/", "https://unknown.test/", "https://b.test/", "https://direct.test/"}
	w := &web{answers: map[string]answer{hops[0]: moved(hops[1]), hops[1]: moved(hops[2]), hops[2]: moved(hops[3])}}
	for start, want := range []policy.Guarantee{policy.ProxyResolved, policy.ProxyResolved, policy.Checked, policy.Pinned} {
		in := input(hops[start])
		in.Network.Proxies = []proxyconf.Source{{Any: &proxyconf.Entry{Number: 1}, Bypass: []string{"direct.test"}}}
		w.requested = nil
		out, err := fetch.Fetch(in, w)
		if proxied := start < 3; err != nil || out.Page.Guarantee != want || out.Page.Redirects != 3-start || !slices.Equal(w.requested, hops[start:]) ||
			out.Page.Proxied != proxied || strings.Contains(out.Text, "(via proxy)") != proxied {
			t.Errorf("from %s: %+v, %v", hops[start], out.Page, err)
		}
	}
}

func TestTheRehearsalGoesAsFarAsARealFetch(t *testing.T) {
	out, err := fetch.Rehearse()
	if err != nil || !strings.Contains(out.Page.Body, "c é [e](https://example.com/d)") || out.Page.Rendition == "" {
		t.Errorf("got %+v, %v; want a page that was converted and kept", out.Page, err)
	}
}
