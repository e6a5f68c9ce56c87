package fetch_test

import (
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
)

var allowPrivate = lab.Object{"allowPrivate": true}

func TestAllowPrivateNeedsAYes(t *testing.T) {
	lab.Resolve(t, "wiki.test", tripwires(t, lab.PrivateIP()))
	const url = "http://wiki.test/"
	serve(t, nil).NetFetch(t, url, allowPrivate).Fails(t, "APPROVAL_REQUIRED", "allowPrivate")

	home := lab.NewHome(t, nil)
	home.Serve(t, lab.No).NetFetch(t, url, allowPrivate).Fails(t, "APPROVAL_DENIED")
	lab.Contains(t, home.Read(t, auditLog), `"capability":"approval"`, `"verdict":"refused"`)

	session := lab.NewHome(t, lab.Object{"allowPrivate": "deny"}).Serve(t, lab.Yes)
	session.NetFetch(t, url, allowPrivate).Fails(t, "APPROVAL_DENIED", "allowPrivate")
	lab.Equal(t, "questions", len(session.Questions()), 0)
}

func TestAnApprovalCoversOneHostAndPortForOneCall(t *testing.T) {
	ip, neighbour, linkLocal := lab.PrivateIP(), tripwires(t, lab.PrivateIP()), tripwires(t, netip.MustParseAddr("169.254.7.7"))
	lab.Tripwire(t, ip, 8080)
	lab.Resolve(t, "device.test", linkLocal)
	lab.NewSiteAt(t, "wiki.test", ip, routes{
		"/": hello, "/same": lab.Redirect("/"),
		"/port": lab.Redirect("http://wiki.test:8080/"), "/host": lab.Redirect("http://" + neighbour.String()),
	})
	session := lab.NewHome(t, nil).Serve(t, lab.Yes)

	lab.Equal(t, "the body", session.NetFetch(t, "http://wiki.test/same", allowPrivate).Fetched(t).Body, "hello")
	lab.Equal(t, "questions", len(session.Questions()), 1)
	lab.Contains(t, strings.Join(session.Questions(), ""), "wiki.test", "private")
	session.NetFetch(t, "http://wiki.test/").Fails(t, blocked)

	for _, url := range []string{"http://wiki.test/port", "http://wiki.test/host"} {
		session.NetFetch(t, url, allowPrivate).Fails(t, blocked, "redirect")
	}
	lab.Equal(t, "questions", len(session.Questions()), 3)
	for _, url := range []string{"http://device.test/", "http://" + linkLocal.String()} {
		session.NetFetch(t, url, allowPrivate).Fails(t, blocked, "allowAddresses")
	}
}

func TestWaitingForTheUserStopsTheClock(t *testing.T) {
	lab.NewSiteAt(t, "wiki.test", lab.PrivateIP(), hello)
	session := lab.NewHome(t, nil).Serve(t, func(string) bool {
		time.Sleep(3100 * time.Millisecond)
		return true
	})
	session.NetFetch(t, "http://wiki.test", allowPrivate, lab.Object{"timeoutMs": 3000}).OK(t)
}

func TestPrivateWithoutAQuestion(t *testing.T) {
	lab.Serve(t, netip.MustParseAddr("127.0.0.1"), lab.TrustedCA().TLS(t, "localhost"), hello)
	session := serve(t, lab.Object{"allowPrivate": "allow"})
	session.NetFetch(t, "https://localhost", allowPrivate).OK(t)
	session.NetFetch(t, "https://localhost").Fails(t, blocked)

	home := lab.NewHome(t, nil)
	lab.Contains(t, home.Run(t, "fetch", "http://127.0.0.1").Want(t, 1).Stderr, blocked, "--allow-private")
	lab.Contains(t, home.Run(t, "fetch", "http://127.0.0.1", "--allow-private").Want(t, 0).Stdout, "hello")
}

func TestOnlyTheUserIsShownAPrivateAddress(t *testing.T) {
	private := tripwires(t, lab.PrivateIP())
	lab.Resolve(t, "wiki.test", private)
	lab.NewSite(t, "a.test", lab.Redirect("http://wiki.test/"))
	session := lab.NewHome(t, nil).Serve(t, lab.No)
	for _, result := range []lab.Result{
		session.WebFetch(t, "http://wiki.test/"),
		session.NetFetch(t, "http://a.test/"),
		session.NetFetch(t, "http://wiki.test/", allowPrivate),
		session.NetFetch(t, "http://a.test/", lab.Object{"proxy": "http://wiki.test:80"}),
		session.Call(t, "web_site_authorize", lab.Object{"origin": "http://wiki.test"}),
	} {
		lab.Contains(t, result.Text, "wiki.test")
		lab.Lacks(t, result.Text, private.String())
	}
	lab.Equal(t, "questions that show it", strings.Count(strings.Join(session.Questions(), ""), private.String()), 3)
}

func TestAProxyOutsideAllowHostsIsLookedUpOnlyAfterAYes(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	private := tripwires(t, lab.PrivateIP())
	lookups := countLookups(t, "data.other.test", private)
	home := lab.NewHome(t, lab.Object{"allowHosts": []string{"a.test"}})
	through := lab.Object{"proxy": "http://data.other.test"}

	home.Serve(t, nil).NetFetch(t, "https://a.test", through).Fails(t, "APPROVAL_REQUIRED")
	home.Serve(t, lab.No).NetFetch(t, "https://a.test", through).Fails(t, "APPROVAL_DENIED")
	lab.Equal(t, "DNS queries", lookups.Load(), 0)

	// A yes to a name is no yes to the private address that it turns out to have.
	session := home.Serve(t, func(question string) bool { return !strings.Contains(question, private.String()) })
	session.NetFetch(t, "https://a.test", through).Fails(t, "APPROVAL_DENIED")
	lab.Equal(t, "questions", len(session.Questions()), 2)
	lab.Contains(t, home.Read(t, auditLog), `"action":"dns_resolve","target":"https://data.other.test:80"`)
}

func TestGoingAroundTheSetProxyNeedsAYes(t *testing.T) {
	site := lab.NewSite(t, "a.test", hello)
	home := lab.NewHome(t, lab.Object{"proxy": "http://" + tripwires(t, lab.PrivateIP()).String() + ":80"})
	direct := lab.Object{"proxy": "direct"}

	home.Serve(t, nil).NetFetch(t, "https://a.test", direct).Fails(t, "APPROVAL_REQUIRED", "--proxy direct")
	home.Serve(t, lab.No).NetFetch(t, "https://a.test", direct).Fails(t, "APPROVAL_DENIED")
	lab.Equal(t, "connections", site.Connections(), 0)

	home.Serve(t, lab.Yes).NetFetch(t, "https://a.test", direct).OK(t)
	home.Run(t, "fetch", "https://a.test", "--proxy", "direct").Want(t, 0)
	serve(t, nil).NetFetch(t, "https://a.test", direct).OK(t)
}

// countLookups makes name resolve to ip, and counts the queries.
func countLookups(t *testing.T, name string, ip netip.Addr) *atomic.Int32 {
	var count atomic.Int32
	lab.ResolveFunc(t, name, func(lab.Query) []netip.Addr {
		count.Add(1)
		return []netip.Addr{ip}
	})
	return &count
}

func TestAnApprovalCoversOnlyTheAddressThatWasShown(t *testing.T) {
	shown, other := lab.PrivateIP(), tripwires(t, lab.PrivateIP())
	var approved atomic.Bool
	lab.ResolveFunc(t, "wiki.test", func(lab.Query) []netip.Addr {
		if approved.Load() {
			return []netip.Addr{other}
		}
		return []netip.Addr{shown}
	})
	session := lab.NewHome(t, nil).Serve(t, func(question string) bool {
		approved.Store(true)
		return strings.Contains(question, shown.String())
	})
	session.NetFetch(t, "http://wiki.test/", allowPrivate).Fails(t, blocked, "another address")
}
