package fetch_test

import (
	"net/netip"
	"strings"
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
