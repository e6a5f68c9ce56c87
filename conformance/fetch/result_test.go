package fetch_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestResultsHaveTheContractsShape(t *testing.T) {
	lab.NewSite(t, "a.test", routes{"/": hello})
	session := serve(t, nil)

	result := session.NetFetch(t, "https://a.test")
	lab.Equal(t, "net_fetch", result.Fetched(t), lab.Fetched{
		OK: true, Status: 200, URL: "https://a.test/", ContentType: "text/plain", Body: "hello", Guarantee: "pinned", TotalChars: 5,
	})
	lab.Contains(t, fmt.Sprint(slices.Sorted(maps.Keys(result.Structured))), "elapsedMs", "proxy", "redirects", "truncated")
	if !regexp.MustCompile(`^\[200\] https://a\.test/ \(direct\) \d+ms\n+hello`).MatchString(result.Text) {
		t.Errorf("the text is %q", result.Text)
	}

	result = session.WebFetch(t, "http://a.test").OK(t)
	for key, want := range map[string]string{
		"url": "http://a.test/", "statusCode": "200", "body": "map[content:hello kind:text]", "truncated": "false", "guarantee": "pinned",
	} {
		lab.Equal(t, key, fmt.Sprint(result.Structured[key]), want)
	}
	lab.Contains(t, result.Text, "hello")

	missing := session.NetFetch(t, "https://a.test/missing").Fetched(t)
	lab.Equal(t, "the status", missing.Status, 404)
	lab.Equal(t, "ok", missing.OK, false)
	lab.Contains(t, missing.Body, "not found")
}

func TestWhatTheServerReceives(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "session=1")
		serverName := ""
		if r.TLS != nil {
			serverName = r.TLS.ServerName
		}
		lab.Page("text/plain", fmt.Sprintf("%s %s %s host=%s sni=%s length=%d %v",
			r.Method, r.RequestURI, r.Proto, r.Host, serverName, r.ContentLength, r.Header))(w, r)
	}))
	session := serve(t, nil)
	for _, row := range [][2]string{
		{"https://a.test/x?q=1#top", "GET /x?q=1 HTTP/2.0 host=a.test sni=a.test length=0"},
		{"https://A.TEST:443/a/../b", "GET /b HTTP/2.0 host=a.test sni=a.test "},
		{"https://a.test./", "sni=a.test "},
		{"http://a.test/", "GET / HTTP/1.1 host=a.test "},
		{"http://a.test/a b/é?q=a b", "GET /a%20b/%C3%A9?q=a%20b "},
		{"http://a.test/a%2Fb/[x]|y?", "GET /a%2Fb/[x]|y? "},
		{"http://a.test//twice", "GET //twice "},
		{"http://a.test//a%2Fb/é?q", "GET //a%2Fb/%C3%A9?q "},
		{"https://a.test//twice", "GET //twice "},
		{"http://a.test/a\r\nX-Added: 1", "GET /aX-Added:%201 "},
	} {
		seen := session.NetFetch(t, row[0]).Fetched(t).Body
		lab.Contains(t, seen, row[1], "User-Agent:[airlock/")
		lab.Lacks(t, seen, "Cookie", "Authorization", "Referer")
	}
	seen := serve(t, lab.Object{"userAgent": "reader/2"}).NetFetch(t, "https://a.test").Fetched(t).Body
	lab.Contains(t, seen, "User-Agent:[reader/2]")
}

func TestBadURLsAndArguments(t *testing.T) {
	site := lab.NewSite(t, "a.test", hello)
	session := serve(t, nil)
	for _, row := range []struct{ url, code, says string }{
		{"ftp://a.test/", "WEB_INVALID_URL", "http or https"},
		{"file://" + lab.WriteFile(t, "notes.txt", "private"), "WEB_INVALID_URL", "http or https"},
		{"data:text/plain,x", "WEB_INVALID_URL", "http or https"},
		{"a.test/page", "WEB_INVALID_URL", "https://"},
		{"https://a.test:99999/", "WEB_INVALID_URL", "a.test"},
		{"https://a.test/" + strings.Repeat("x", 2048), "WEB_INVALID_URL", "maxUrlLength"},
		{"https://user:hunter2@a.test/", "WEB_BLOCKED_URL", "password"},
		{"https://hunter2@a.test/", "WEB_BLOCKED_URL", "password"},
		{"https://unknown.test/", "WEB_DNS_RESOLUTION_FAILED", "unknown.test"},
	} {
		for _, result := range []lab.Result{session.NetFetch(t, row.url), session.WebFetch(t, row.url)} {
			result.Fails(t, row.code, row.says)
			lab.Lacks(t, result.Text, "hunter2")
		}
	}
	for key, value := range (lab.Object{
		"url": 7, "format": "pdf", "offset": -1, "maxChars": 0, "maxBytes": "many", "timeoutMs": 1.5, "allowPrivate": "yes", "method": "POST",
	}) {
		session.NetFetch(t, "https://a.test", lab.Object{key: value}).Fails(t, "INVALID_ARGS", key)
	}
	session.Call(t, "web_fetch", nil).Fails(t, "INVALID_ARGS", "url")
	lab.Equal(t, "connections", site.Connections(), 0)
}

func TestCertificates(t *testing.T) {
	company := lab.NewCA(t, "Example Company Root")
	ip := lab.PublicIP()
	lab.Resolve(t, "company.test", ip)
	lab.Resolve(t, "other.test", ip)
	lab.Serve(t, ip, company.TLS(t, "company.test"), hello)
	lab.NewSite(t, "a.test", hello)

	session := serve(t, nil)
	session.NetFetch(t, "https://company.test").Fails(t, "WEB_TLS_FAILED", "Example Company Root", "caFile")
	session.NetFetch(t, "https://a.test:80").Fails(t, "WEB_TLS_FAILED", "handshake")

	session = serve(t, lab.Object{"caFile": company.File})
	session.NetFetch(t, "https://company.test").OK(t)
	session.NetFetch(t, "https://a.test").OK(t)
	session.NetFetch(t, "https://other.test").Fails(t, "WEB_TLS_FAILED", "other.test", "company.test")

	home := lab.NewHome(t, nil)
	home.Env = []string{"NODE_EXTRA_CA_CERTS=" + company.File}
	home.Run(t, "fetch", "https://company.test").Want(t, 0)
}
