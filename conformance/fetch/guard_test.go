package fetch_test

import (
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

const blocked = "WEB_PRIVATE_ADDRESS_BLOCKED"

// tripwires puts the test's own listeners on the web ports of an address.
func tripwires(t *testing.T, ip netip.Addr) netip.Addr {
	t.Helper()
	lab.Tripwire(t, ip, 80)
	lab.Tripwire(t, ip, 443)
	return ip
}

func TestPrivateLiteralsInEverySpelling(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lab.Redirect(r.URL.Query().Get("to"))(w, r)
	}))
	session := serve(t, lab.Object{"redirects": "any"})
	for ip, hosts := range map[string][]string{
		"127.0.0.1": {
			"127.0.0.1", "127.1", "2130706433", "0x7f.1", "0x7F000001", "0177.0.0.1", "127.0.0.1.", "①②⑦.0.0.1", "127。0。0。1",
			"[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "0.0.0.0", "0", "localhost", "LOCALHOST.", "app.localhost",
		},
		"::1":            {"[::1]", "[0:0:0:0:0:0:0:1]", "[::]"},
		"10.1.2.3":       {"10.1.2.3", "10.66051", "012.1.2.3"},
		"172.16.0.9":     {"172.16.0.9"},
		"192.168.1.9":    {"192.168.1.9"},
		"100.64.0.9":     {"100.64.0.9"},
		"169.254.7.7":    {"169.254.7.7"},
		"198.18.0.9":     {"198.18.0.9"},
		"203.0.113.9":    {"203.0.113.9"},
		"fd00::9":        {"[fd00::9]"},
		"2001:db8::9":    {"[2001:db8::9]"},
		"64:ff9b::a00:9": {"[64:ff9b::10.0.0.9]"},
	} {
		tripwires(t, netip.MustParseAddr(ip))
		for _, host := range hosts {
			t.Run(host, func(t *testing.T) {
				session.NetFetch(t, "http://"+host).Fails(t, blocked)
				session.WebFetch(t, "https://"+host).Fails(t, blocked)
				session.NetFetch(t, "https://a.test/?to=http://"+host).Fails(t, blocked, "redirect")
				session.WebFetch(t, "https://a.test/?to=//"+host).Fails(t, blocked, "redirect")
			})
		}
	}
}

func TestOnePrivateAnswerRefusesTheName(t *testing.T) {
	public, private, private6 := tripwires(t, lab.PublicIP()), tripwires(t, lab.PrivateIP()), tripwires(t, lab.PrivateIPv6())
	session := serve(t, nil)
	for name, answers := range map[string][]netip.Addr{
		"private.test":       {private},
		"private6.test":      {private6},
		"private-first.test": {private, public},
		"private-last.test":  {public, private},
		"mixed-family.test":  {public, private6},
		"mapped.test":        {netip.AddrFrom16(private.As16())},
		"dns64.test":         {tripwires(t, netip.MustParseAddr("64:ff9b::"+private.String()))},
		"printer.local":      {public},
		"db.internal":        {public},
		"nas.lan":            {public},
		"router.home.arpa":   {public},
		"intranet":           {public},
	} {
		t.Run(name, func(t *testing.T) {
			lab.Resolve(t, name, answers...)
			lab.NewSite(t, "a.test", lab.Redirect("http://"+name))
			session.NetFetch(t, "http://"+name).Fails(t, blocked, name, "allowPrivate")
			session.WebFetch(t, "https://"+name).Fails(t, blocked, name)
			session.NetFetch(t, "http://a.test").Fails(t, blocked, name)
		})
	}
}

func TestPublicAddressesOfEveryKind(t *testing.T) {
	session := serve(t, nil)
	for name, ip := range map[string]netip.Addr{
		"four.test": lab.PublicIP(), "six.test": lab.PublicIPv6(), "dns64.test": netip.MustParseAddr("64:ff9b::" + lab.PublicIP().String()),
	} {
		lab.NewSiteAt(t, name, ip, hello)
		for _, host := range []string{name, netip.AddrPortFrom(ip, 443).String()} {
			lab.Equal(t, host, session.NetFetch(t, "https://"+host).Fetched(t).Guarantee, "pinned")
		}
	}
}

func TestRebinding(t *testing.T) {
	private := tripwires(t, lab.PrivateIP())
	site := lab.Serve(t, lab.PublicIP(), lab.TrustedCA().TLS(t, "rebind.test"), routes{"/": hello, "/again": lab.Redirect("/")})
	var lookups atomic.Int32
	lab.ResolveFunc(t, "rebind.test", func(query lab.Query) []netip.Addr {
		if query.IPv6 || lookups.Add(1) == 1 {
			return []netip.Addr{site.IP}
		}
		return []netip.Addr{private}
	})
	session := serve(t, nil)

	lab.Equal(t, "the body", session.NetFetch(t, "http://rebind.test").Fetched(t).Body, "hello")
	session.NetFetch(t, "http://rebind.test").Fails(t, blocked)
	lookups.Store(0)
	session.NetFetch(t, "http://rebind.test/again").Fails(t, blocked, "redirect")
}

func TestAConnectionIsReusedOnlyWhileItsPeerIsAnAnswer(t *testing.T) {
	session := serve(t, nil)
	config := lab.TrustedCA().TLS(t, "a.test")
	sites := map[string]*lab.Site{}
	for _, name := range []string{"old", "new"} {
		sites[name] = lab.Serve(t, lab.PublicIP(), config, lab.Page("text/plain", name))
	}
	for name, site := range sites {
		t.Run(name, func(t *testing.T) {
			lab.Resolve(t, "a.test", site.IP)
			for range 3 {
				lab.Equal(t, "http", session.NetFetch(t, "http://a.test").Fetched(t).Body, name)
				lab.Equal(t, "https", session.NetFetch(t, "https://a.test").Fetched(t).Body, name)
			}
			lab.Equal(t, "connections", site.Connections(), 2)
		})
	}
}

func TestFallOverAmongCheckedAddresses(t *testing.T) {
	closed, closed6 := lab.PublicIP(), lab.PublicIPv6()
	lab.Own(t, closed)
	lab.Own(t, closed6)
	site := lab.Serve(t, lab.PublicIP(), lab.TrustedCA().TLS(t, "a.test"), hello)
	lab.Resolve(t, "a.test", closed6, closed, site.IP)
	lab.Resolve(t, "down.test", closed6, closed)
	session := serve(t, nil)
	session.NetFetch(t, "https://a.test").OK(t)
	session.NetFetch(t, "https://down.test").Fails(t, "WEB_PROVIDER_ERROR", "down.test:443", "refused")
}

func TestHostLists(t *testing.T) {
	open := lab.Serve(t, lab.PublicIP(), lab.TrustedCA().TLS(t, "a.test"), routes{"/": hello, "/out": lab.Redirect("http://bad.b.test/")})
	shut := tripwires(t, lab.PublicIP())
	for _, name := range []string{"a.test", "x.b.test", "x.y.b.test", "xn--bcher-kva.test"} {
		lab.Resolve(t, name, open.IP)
	}
	lab.ResolveFunc(t, "*", func(lab.Query) []netip.Addr { return []netip.Addr{shut} })
	session := serve(t, lab.Object{"allowHosts": []string{"A.test.", "*.b.test", "bücher.test"}, "denyHosts": []string{"BAD.b.test", "ü.b.test"}})

	for _, host := range []string{"a.test", "A.TEST.", "x.b.test", "x.y.b.test", "BÜCHER.test", "xn--bcher-kva.test"} {
		session.NetFetch(t, "http://"+host).OK(t)
	}
	for host, list := range map[string]string{
		"b.test": "allowHosts", "x.a.test": "allowHosts", "xb.test": "allowHosts", shut.String(): "allowHosts",
		"bad.b.test": "denyHosts", "bad.b.test.": "denyHosts", "xn--tda.b.test": "denyHosts", "a.test/out": "denyHosts",
	} {
		session.NetFetch(t, "http://"+host).Fails(t, "WEB_HOST_NOT_ALLOWED", list)
	}
}

func TestAllowAddressesOpensItsRangesOnly(t *testing.T) {
	lab.NewSiteAt(t, "wiki.test", netip.MustParseAddr("10.20.0.5"), hello)
	lab.NewSiteAt(t, "device.test", netip.MustParseAddr("169.254.8.8"), hello)
	other := tripwires(t, lab.PrivateIP())
	session := serve(t, lab.Object{"allowAddresses": []string{"10.20.0.0/16", "169.254.8.8/32"}})
	for _, url := range []string{"https://wiki.test", "http://10.20.0.5", "http://device.test"} {
		session.WebFetch(t, url).OK(t)
	}
	session.WebFetch(t, "http://"+other.String()).Fails(t, blocked)
}
