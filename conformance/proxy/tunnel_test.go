package proxy_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

// behindTLS puts TLS in front of a proxy, and returns the https URL of the two.
func behindTLS(t *testing.T, ca *lab.CA, proxy *lab.Proxy) string {
	t.Helper()
	ip := lab.PrivateIP()
	lab.Resolve(t, "proxy.test", ip)
	config := ca.TLS(t, "proxy.test")
	lab.Listen(t, ip, 443).Handle(func(conn net.Conn) {
		upstream, err := net.Dial("tcp", proxy.HostPort)
		if err != nil {
			return
		}
		defer func() { _ = upstream.Close() }()
		client := tls.Server(conn, config)
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	})
	return "https://proxy.test"
}

func TestBothToolsGoThroughAndReuseATunnel(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{
		"http":    func(t *testing.T) string { return lab.Tinyproxy(t, nil).URL },
		"https":   func(t *testing.T) string { return behindTLS(t, lab.TrustedCA(), lab.Tinyproxy(t, nil)) },
		"socks5":  func(t *testing.T) string { return lab.Microsocks(t, nil).URL },
		"socks5h": func(t *testing.T) string { return "socks5h://" + lab.Microsocks(t, nil).HostPort },
	} {
		t.Run(name, func(t *testing.T) {
			site := lab.NewSite(t, "a.test", hello)
			session := serve(t, lab.Object{"proxy": start(t)})
			for range 3 {
				wantWay(t, session.NetFetch(t, "https://a.test"), true, "checked")
				wantWay(t, session.NetFetch(t, "http://a.test"), true, "pinned")
			}
			lab.Equal(t, "the guarantee", session.WebFetch(t, "https://a.test").OK(t).Structured["guarantee"], "checked")
			lab.Equal(t, "connections", site.Connections(), 2)
			session.NetFetch(t, "https://a.test", lab.Object{"maxBytes": 4}).Fails(t, "WEB_FETCH_TOO_LARGE")
		})
	}
}

func TestPasswordsWorkAndAreNeverShown(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/plain", fmt.Sprint(r.Header))(w, r)
	}))
	awkward := url.UserPassword("user name", "marker word%41")
	for name, row := range map[string]struct {
		start starter
		login *url.Userinfo
		says  string
	}{
		"tinyproxy":  {lab.Tinyproxy, url.UserPassword("user", "marker"), "407"},
		"squid":      {lab.Squid, awkward, "407"},
		"microsocks": {lab.Microsocks, awkward, "SOCKS"},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := row.start(t, row.login)
			home := lab.NewHome(t, lab.Object{"proxyDns": "remote", "probeUrl": "https://a.test/"})
			for login, says := range map[string][]string{
				row.login.String() + "@": nil,
				"user:markerwrong@":      {"rejected", "password"},
				"":                       {row.says, "password"},
			} {
				home.Env = []string{"all_proxy=" + strings.Replace(proxy.URL, row.login.String()+"@", login, 1)}
				session := home.Serve(t, nil)
				for _, target := range []string{"https://a.test", "http://a.test"} {
					result := session.NetFetch(t, target)
					switch {
					case says == nil:
						lab.Equal(t, "the status", result.Fetched(t).Status, 200)
					case name == "tinyproxy" && !result.IsError:
						// It answers a wrong password with 401, which in plain http could be the site's own.
						lab.Contains(t, result.Text, "[401] http://a.test/ (via proxy)")
					default:
						result.Fails(t, proxyFailed, says...)
					}
					lab.Lacks(t, fmt.Sprint(result), "marker", "Authorization")
				}
				lab.Lacks(t, fmt.Sprint(session.Call(t, "net_proxy_status", nil).OK(t)), "marker")
			}
			lab.Lacks(t, home.Read(t, "airlock/audit.jsonl"), "marker")
		})
	}
}

func TestPlainHTTPWhereOnlyPort443IsTunnelled(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	squid := lab.Squid(t, nil)
	session := serve(t, lab.Object{"proxy": squid.URL})
	wantWay(t, session.NetFetch(t, "https://a.test"), true, "checked")
	session.NetFetch(t, "http://a.test").Fails(t, proxyFailed, "refused CONNECT", "403", "proxyDns: remote")
	wantWay(t, serve(t, lab.Object{"proxy": squid.URL, "proxyDns": "remote"}).NetFetch(t, "http://a.test"), true, "proxy-resolved")
}

func TestARefusedTargetNeverReachesTheProxy(t *testing.T) {
	site := lab.NewSite(t, "a.test", redirector)
	private := untouchable(t, "wiki.test", lab.PrivateIP())
	private6 := untouchable(t, "wiki6.test", lab.PrivateIPv6())
	untouchable(t, "denied.test", lab.PublicIP())
	local := []string{"intranet", "app.localhost", "printer.local", "db.internal", "nas.lan", "router.home.arpa"}
	for _, name := range local {
		untouchable(t, name, lab.PrivateIP())
	}
	for mode, firstHop := range map[string]string{"check": "a.test", "pin": site.IP.String(), "remote": "a.test"} {
		t.Run(mode, func(t *testing.T) {
			proxy := lab.Tinyproxy(t, nil)
			session := serve(t, lab.Object{"proxy": proxy.URL, "proxyDns": mode, "denyHosts": []string{"denied.test"}})
			refused := func(host, code string) {
				for _, target := range []string{"http://" + host, "https://" + host} {
					session.WebFetch(t, target).Fails(t, code)
					session.NetFetch(t, "https://a.test/?"+target).Fails(t, code, "redirect")
				}
			}
			for _, host := range append(local, private, "["+private6+"]", "[::ffff:"+private+"]") {
				refused(host, blocked)
			}
			refused("denied.test", "WEB_HOST_NOT_ALLOWED")
			if mode != "remote" {
				refused("wiki.test", blocked)
				refused("wiki6.test", blocked)
			}
			lab.Equal(t, "the proxy's log", requests(t, proxy), "CONNECT "+firstHop+":443")
		})
	}
}

func TestAFailingProxyIsNeverBypassed(t *testing.T) {
	untouchable(t, "a.test", lab.PublicIP())
	dead := deadProxy(t)
	web := lab.NewSite(t, "web.test", hello).IP.String()
	for name, row := range map[string]struct{ proxy, says string }{
		"http down":      {"http://" + dead, "not listening"},
		"socks down":     {"socks5://" + dead, "not listening"},
		"unknown name":   {"http://no-such-proxy.test:3128", "DNS"},
		"http to socks":  {"http://" + lab.Microsocks(t, nil).HostPort, "socks5://"},
		"TLS to plain":   {"https://" + web + ":80", "http://" + web},
		"untrusted":      {behindTLS(t, lab.NewCA(t, "Example Company Root"), lab.Tinyproxy(t, nil)), "Example Company Root"},
		"unknown scheme": {"socks4://" + dead, "all_proxy"},
		"no URL":         {"http://user:marker@", "all_proxy"},
	} {
		t.Run(name, func(t *testing.T) {
			session := serve(t, nil, "all_proxy="+row.proxy)
			for _, result := range []lab.Result{session.NetFetch(t, "https://a.test"), session.WebFetch(t, "http://a.test")} {
				result.Fails(t, proxyFailed, row.says)
				lab.Lacks(t, result.Text, "marker")
			}
		})
	}
}

func TestTheProxyCannotReachTheSite(t *testing.T) {
	ip := lab.PublicIP()
	lab.Own(t, ip)
	lab.Resolve(t, "down.test", ip)
	for name, start := range map[string]starter{"tinyproxy": lab.Tinyproxy, "squid": lab.Squid, "microsocks": lab.Microsocks} {
		t.Run(name, func(t *testing.T) {
			serve(t, lab.Object{"proxy": start(t, nil).URL}).NetFetch(t, "https://down.test").Fails(t, proxyFailed, "down.test:443", "reach")
		})
	}
}
