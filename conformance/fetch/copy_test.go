package fetch_test

import (
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

// counted serves a page that tells how often it has been asked for.
func counted() (http.HandlerFunc, *atomic.Int32) {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		number := strconv.Itoa(int(requests.Add(1)))
		lab.Page("text/html", "<h1>Count</h1><h2>Now</h2><p>Request "+number+".")(w, r)
	}, &requests
}

func TestOnlyACallThatGoesFurtherUsesTheCopy(t *testing.T) {
	handler, requests := counted()
	lab.NewSite(t, "a.test", routes{"/": handler, "/old": lab.Redirect("/")})
	session := serve(t, nil)
	const url = "https://a.test/old"
	session.WebFetch(t, url).OK(t)
	for _, args := range []lab.Object{
		{"offset": 2}, {"find": "request"}, {"section": "Now"}, {"format": "outline"}, {"format": "raw", "offset": 2}, {"pages": "1"},
	} {
		page := read(t, session, url+"#now", args)
		lab.Equal(t, "the page", [3]any{page.Cached, page.URL, page.Redirects}, [3]any{true, "https://a.test/#now", 1})
	}
	lab.Contains(t, session.NetFetch(t, url, lab.Object{"find": "request"}).Text, "from the copy made", "Request 1.")
	lab.Equal(t, "requests", requests.Load(), 1)

	for i, args := range []lab.Object{nil, {"offset": 0}, {"format": "full"}, {"maxChars": 100}} {
		page := read(t, session, url, args)
		lab.Contains(t, page.Body, "Request "+strconv.Itoa(i+2))
		lab.Equal(t, "cached", page.Cached, false)
	}
	lab.Contains(t, read(t, session, url, lab.Object{"section": "Now"}).Body, "Request 5.")

	session.NetFetch(t, url+"?new", lab.Object{"section": "Never"}).Fails(t, "INVALID_ARGS")
	lab.Equal(t, "cached after a slip", read(t, session, url+"?new", lab.Object{"section": "Now"}).Cached, true)
}

func TestAFailureIsNotKept(t *testing.T) {
	var requests atomic.Int32
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 2 {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		hello(w, r)
	}))
	session := serve(t, nil)
	session.NetFetch(t, "https://a.test").OK(t)
	session.NetFetch(t, "https://a.test").OK(t)
	page := read(t, session, "https://a.test", lab.Object{"offset": 1})
	lab.Equal(t, "the page", [2]any{page.Cached, page.Body}, [2]any{false, "ello"})
}

func TestACopyNeedsTheApprovalAgain(t *testing.T) {
	handler, requests := counted()
	lab.NewSiteAt(t, "wiki.test", lab.PrivateIP(), handler)
	var agrees atomic.Bool
	agrees.Store(true)
	session := lab.NewHome(t, nil).Serve(t, func(string) bool { return agrees.Load() })
	const url = "https://wiki.test/"
	private, further := lab.Object{"allowPrivate": true}, lab.Object{"find": "request"}

	session.NetFetch(t, url, private).OK(t)
	session.NetFetch(t, url, further).Fails(t, blocked)
	lab.Contains(t, session.NetFetch(t, url, private, further).OK(t).Text, "Request 1.")
	agrees.Store(false)
	session.NetFetch(t, url, private, further).Fails(t, "APPROVAL_DENIED")
	lab.Equal(t, "questions", len(session.Questions()), 3)
	lab.Equal(t, "requests", requests.Load(), 1)
}

func TestACopyNeedsEveryHopAdmittedAgain(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Redirect("http://b.test/"))
	var address atomic.Value
	address.Store(lab.NewSite(t, "server.test", hello).IP)
	lab.ResolveFunc(t, "b.test", func(lab.Query) []netip.Addr { return []netip.Addr{address.Load().(netip.Addr)} })
	home := lab.NewHome(t, nil)
	session := home.Serve(t, nil)
	session.NetFetch(t, "https://a.test").OK(t)
	session.NetFetch(t, "https://a.test", lab.Object{"offset": 1}).OK(t)
	lab.Equal(t, "audited uses of the copy", strings.Count(home.Read(t, auditLog), "kept-copy"), 1)

	address.Store(tripwires(t, lab.PrivateIP()))
	session.NetFetch(t, "https://a.test", lab.Object{"offset": 1}).Fails(t, blocked)
}
