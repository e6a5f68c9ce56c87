package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// authorities publishes intermediate certificates at http://issuer.test.
type authorities struct {
	*http.ServeMux
	fetches atomic.Int32
}

func newAuthorities(t *testing.T) *authorities {
	t.Helper()
	a := &authorities{ServeMux: http.NewServeMux()}
	lab.NewSite(t, "issuer.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.fetches.Add(1)
		a.ServeHTTP(w, r)
	}))
	return a
}

// under returns an authority that many steps below parent.
func (a *authorities) under(t *testing.T, parent *lab.CA, name string, steps int) *lab.CA {
	t.Helper()
	for step := range steps {
		path := fmt.Sprintf("/%s%d.der", name, step)
		parent = parent.Intermediate(t, fmt.Sprintf("Lab %s CA %d", name, step), "http://issuer.test"+path)
		a.Handle(path, lab.Page("application/pkix-cert", string(parent.DER())))
	}
	return parent
}

func TestAMissingIntermediateIsFetched(t *testing.T) {
	issuers := newAuthorities(t)
	public := issuers.under(t, lab.TrustedCA(), "public", 2)
	tlsSite(t, "a.test", public.TLS(t, "a.test"))
	tlsSite(t, "b.test", public.TLS(t, "b.test"))
	home := lab.NewHome(t, nil)
	session := home.Serve(t, nil)
	wantWay(t, session.NetFetch(t, "https://a.test"), false, "pinned")
	wantWay(t, session.NetFetch(t, "https://b.test"), false, "pinned")
	lab.Equal(t, "fetches", issuers.fetches.Load(), 2)
	lab.Contains(t, audited(t, home), "dial get-issuer http://issuer.test/public1.der allowed public")

	t.Run("through the proxy", func(t *testing.T) {
		proxy := lab.Tinyproxy(t, nil)
		settings := scriptFile(t, script(`return "PROXY `+proxy.HostPort+`"`))
		settings["proxyDns"] = "remote"
		wantWay(t, serve(t, settings).NetFetch(t, "https://a.test"), true, "proxy-resolved")
		lab.Contains(t, requests(t, proxy), "GET http://issuer.test/public0.der")
	})
	t.Run("by the browser", func(t *testing.T) {
		ip := lab.PublicIP()
		lab.Resolve(t, "app.test", ip)
		lab.Serve(t, ip, public.TLS(t, "app.test"), lab.Page("text/html", "<h1>Welcome</h1>"))
		agent := rig.NewAgent(t, rig.NewHome(t, lab.Object{"caFile": lab.TrustedCA().File}))
		agent.Authorize(t, "https://app.test")
		lab.Contains(t, agent.Call(t, "web_page", lab.Object{"url": "https://app.test/"}).OK(t).Text, "Welcome")
	})
}

func TestAnIntermediateIsFetchedUnderTheRulesAndEarnsNoTrust(t *testing.T) {
	issuers := newAuthorities(t)
	private := untouchable(t, "private.test", lab.PrivateIP())
	untouchable(t, "denied.test", lab.PublicIP())
	issuers.Handle("/moved", lab.Redirect("http://private.test/"))
	issuers.Handle("/huge", lab.Page("application/pkix-cert", strings.Repeat("0", 1<<20)))
	at := func(url string) *lab.CA { return lab.TrustedCA().Intermediate(t, "Lab Lost CA", url) }
	home := lab.NewHome(t, lab.Object{"denyHosts": []string{"denied.test"}})
	session := home.Serve(t, nil)
	for name, row := range map[string]struct {
		issuer  *lab.CA
		says    string
		fetches int32
	}{
		"named":    {at("http://private.test/ca.der"), "not a public address", 0},
		"literal":  {at("http://" + private + "/ca.der"), "not a public address", 0},
		"listed":   {at("http://denied.test/ca.der"), "denyHosts", 0},
		"secure":   {at("https://issuer.test/ca.der"), "incomplete chain", 0},
		"silent":   {at(""), "incomplete chain", 0},
		"moved":    {at("http://issuer.test/moved"), "answered 302", 1},
		"huge":     {at("http://issuer.test/huge"), "could not be fetched", 1},
		"stranger": {issuers.under(t, lab.NewCA(t, "Unknown Root"), "stranger", 1), "not trusted", 1},
		"deep":     {issuers.under(t, lab.TrustedCA(), "deep", 5), "certificate", 3},
	} {
		issuers.fetches.Store(0)
		tlsSite(t, name+".test", row.issuer.TLS(t, name+".test"))
		session.NetFetch(t, "https://"+name+".test").Fails(t, tlsFailed, row.says)
		lab.Equal(t, "fetches for "+name, issuers.fetches.Load(), row.fetches)
	}
	lab.Contains(t, audited(t, home), "dial get-issuer http://private.test/ca.der refused")

	tlsSite(t, "misnamed.test", issuers.under(t, lab.TrustedCA(), "other", 1).TLS(t, "other.test"))
	session.NetFetch(t, "https://misnamed.test").Fails(t, tlsFailed, "is not valid")
	bare := at("")
	tlsSite(t, "bare.test", bare.TLS(t, "bare.test"))
	wantWay(t, serve(t, lab.Object{"caFile": bare.File}).NetFetch(t, "https://bare.test"), false, "pinned")
}

func TestA403ForAllButBrowsersNamesRender(t *testing.T) {
	lab.NewSite(t, "picky.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade-Insecure-Requests") == "" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		lab.Page("text/html", "<p>Welcome, browser")(w, r)
	}))
	session := rig.NewHome(t, lab.Object{"render": "allow"}).Serve(t, nil)
	lab.Contains(t, session.WebFetch(t, "http://picky.test").Text, "403", "net_fetch with render true")
	lab.Contains(t, session.NetFetch(t, "http://picky.test", lab.Object{"render": true}).OK(t).Text, "Welcome, browser")
	lab.Lacks(t, serve(t, lab.Object{"render": "deny"}).NetFetch(t, "http://picky.test").Text, "render")
}
