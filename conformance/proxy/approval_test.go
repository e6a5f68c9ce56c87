package proxy_test

import (
	"net/url"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestAnUnknownProxyNeedsAYes(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	proxy := lab.Tinyproxy(t, url.UserPassword("user", "marker"))
	through := lab.Object{"proxy": proxy.URL}
	home := lab.NewHome(t, nil)

	home.Serve(t, nil).NetFetch(t, "https://a.test", through).Fails(t, "APPROVAL_REQUIRED", "proxy")
	home.Serve(t, lab.No).NetFetch(t, "https://a.test", through).Fails(t, "APPROVAL_DENIED")
	lab.Equal(t, "the proxy's log", requests(t, proxy), "")

	session := home.Serve(t, lab.Yes)
	session.NetFetch(t, "https://a.test", lab.Object{"proxy": "ftp://" + proxy.HostPort}).Fails(t, "INVALID_ARGS", "proxy")
	for range 2 {
		wantWay(t, session.NetFetch(t, "https://a.test", through), true, "checked")
	}
	wantWay(t, session.NetFetch(t, "https://a.test"), false, "pinned")
	lab.Equal(t, "questions", len(session.Questions()), 2)
	questions := strings.Join(session.Questions(), "\n")
	lab.Contains(t, questions, proxy.HostPort)
	lab.Lacks(t, questions+home.Read(t, "airlock/audit.jsonl"), "marker")

	session.NetFetch(t, "http://"+untouchable(t, "wiki.test", lab.PrivateIP()), through).Fails(t, blocked)
}

func TestAKnownProxyNeedsNoQuestion(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	configured, discovered := lab.Tinyproxy(t, nil), lab.Microsocks(t, nil)
	session := serve(t, lab.Object{"proxy": configured.URL}, "all_proxy="+discovered.URL)
	for _, proxy := range []string{configured.URL, configured.HostPort, discovered.URL} {
		wantWay(t, session.NetFetch(t, "https://a.test", lab.Object{"proxy": proxy}), true, "checked")
	}
	lab.Contains(t, discovered.Log(t), "a.test:443")
}

func TestAnApprovedPrivateHostIsReachedDirectly(t *testing.T) {
	lab.NewSiteAt(t, "wiki.test", lab.PrivateIP(), hello)
	proxy := lab.Tinyproxy(t, nil)
	session := lab.NewHome(t, lab.Object{"proxy": proxy.URL}).Serve(t, lab.Yes)
	wantWay(t, session.NetFetch(t, "https://wiki.test", lab.Object{"allowPrivate": true}), false, "pinned")
	lab.Equal(t, "the proxy's log", requests(t, proxy), "")
}
