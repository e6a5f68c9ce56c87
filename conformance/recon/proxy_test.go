package recon_test

import (
	"net/url"
	"testing"

	"airlock/conformance/lab"
)

func TestBrowsingThroughAProxy(t *testing.T) {
	const proxyPassword = "password-of-the-proxy"
	proxy := lab.Tinyproxy(t, url.UserPassword("staff", proxyPassword))
	agent := newAgent(t, object{"proxy": proxy.URL, "caFile": lab.TrustedCA().File})

	secure, plain := newApp(t, "proxied.test"), newApp(t, "plain-proxied.test")
	secure.origin = "https://" + secure.host
	for _, a := range []*app{secure, plain} {
		agent.Authorize(t, a.origin)
		agent.Recon(t, a.calling("/api/items")).Has(t, "GET /api/items")
		agent.Replay(t, a.origin, "GET /api/items").Holds(t, "ok")
		if leaked := a.Last(t, "GET /api/items").Header.Get("Proxy-Authorization"); leaked != "" {
			t.Errorf("the site was sent %q", leaked)
		}
	}

	ip := lab.PrivateIP()
	lab.Tripwire(t, ip, 80)
	lab.Resolve(t, "behind-the-proxy.test", ip)
	reachFor(t, agent, plain, "http://behind-the-proxy.test")

	log := proxy.Log(t)
	lab.Contains(t, log, "CONNECT proxied.test:443", ":80 HTTP")
	lab.Lacks(t, log, "behind-the-proxy.test", ip.String())
	agent.KeptSecret(t, proxyPassword)
}
