package lab_test

import (
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

func TestOnlyLoopbackIsUp(t *testing.T) {
	interfaces, err := net.Interfaces()
	lab.Check(t, err)
	for _, link := range interfaces {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			t.Errorf("%s is a way out", link.Name)
		}
	}
}

func TestSitesAnswerByName(t *testing.T) {
	for _, ip := range []netip.Addr{lab.PublicIP(), lab.PublicIPv6(), lab.PrivateIP(), lab.PrivateIPv6()} {
		t.Run(ip.String(), func(t *testing.T) {
			site := lab.NewSiteAt(t, "a.test", ip, lab.Page("text/plain", "hello"))
			client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
			for _, url := range []string{"http://a.test", "https://a.test"} {
				response, err := client.Get(url)
				lab.Check(t, err)
				body, err := io.ReadAll(response.Body)
				lab.Check(t, err)
				lab.Check(t, response.Body.Close())
				lab.Contains(t, string(body), "hello")
			}
			if n := site.Connections(); n != 2 {
				t.Errorf("counted %d connections, want 2", n)
			}
		})
	}
}

func TestOnlyExampleResolvesByDefault(t *testing.T) {
	_, err := net.LookupHost("example.com")
	lab.Check(t, err)
	if ips, err := net.LookupHost("unknown.test"); err == nil {
		t.Errorf("unknown.test resolves to %v", ips)
	}
}

func TestProxiesCarryRequestsWithALogin(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/plain", "hello"))
	for name, start := range map[string]func(testing.TB, *url.Userinfo) *lab.Proxy{
		"tinyproxy": lab.Tinyproxy, "squid": lab.Squid, "microsocks": lab.Microsocks,
	} {
		t.Run(name, func(t *testing.T) {
			proxy := start(t, url.UserPassword("user", "secret"))
			body, err := lab.Command(t, lab.Need(t, "curl"), "-sS", "-m", "60", "-x", proxy.URL, "https://a.test").CombinedOutput()
			lab.Equal(t, "the body", string(body), "hello")
			lab.Check(t, err)
			if name == "tinyproxy" {
				lab.Contains(t, proxy.Log(t), "CONNECT a.test:443")
			}
		})
	}
}
