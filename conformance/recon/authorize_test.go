package recon_test

import (
	"net/netip"
	"net/url"
	"os"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

type siteRecord struct {
	Origin                       string
	APIOrigins, AllowedEndpoints []string
	AuthorizedAt, RevokedAt      time.Time
}

func recordOf(t *testing.T, agent *rig.Agent, origin string) (record siteRecord) {
	t.Helper()
	var list struct{ Sites []siteRecord }
	agent.Call(t, "web_site_list", nil).Decode(t, &list)
	for _, site := range list.Sites {
		if site.Origin == origin {
			record = site
		}
	}
	return record
}

func TestNothingStartsWithoutAuthorisation(t *testing.T) {
	agent := newAgent(t, nil)
	a := newApp(t, "unauthorised.test")
	authorize := object{"origin": a.origin, "note": "the user already agreed"}

	agent.Refuse(t, "web_site_authorize", authorize).Fails(t, "APPROVAL_DENIED")
	agent.Home.Serve(t, nil).Call(t, "web_site_authorize", authorize).Fails(t, "APPROVAL_REQUIRED", "airlock site authorize")
	lab.Contains(t, agent.Home.Run(t, "site", "authorize", a.origin).Want(t, 1).Stderr, "APPROVAL_REQUIRED")
	agent.Home.RunAtTerminal(t, "n\n", "site", "authorize", a.origin).Want(t, 1)

	for tool, args := range map[string]object{
		"web_recon":         {"url": a.origin},
		"web_browser_login": {"url": a.origin},
		"web_replay":        rig.Target(a.origin, "GET /api/items"),
		"web_flow":          {"site": a.origin, "name": "any"},
	} {
		agent.Call(t, tool, args).Fails(t, "ORIGIN_NOT_AUTHORIZED", a.origin)
	}
	if _, err := os.Stat(agent.Home.Path("web-recon/profile/Default")); err == nil || len(a.Requests()) > 0 {
		t.Errorf("a browser started; the server saw %v", a.Requests())
	}

	newApp(t, "api.unauthorised.test")
	_, question := agent.Approve(t, "web_site_authorize", rig.With(authorize, object{"apiOrigins": []string{"https://api.unauthorised.test"}}))
	lab.Contains(t, question, a.origin, "https://api.unauthorised.test")
	lab.Lacks(t, question, "already agreed")
	if record := recordOf(t, agent, a.origin); time.Since(record.AuthorizedAt) > time.Hour || len(record.APIOrigins) != 1 {
		t.Errorf("the record is %+v", record)
	}
	for _, other := range []string{"https://" + a.host, a.origin + ":8080", "http://sub." + a.host} {
		agent.Call(t, "web_recon", object{"url": other}).Fails(t, "ORIGIN_NOT_AUTHORIZED")
	}
	agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/items")).Fails(t, "PLAYBOOK_NOT_FOUND", "web_page")
	agent.Call(t, "web_browser_login", object{"url": a.origin}).Fails(t, "BROWSER_NOT_FOUND", "display")

	agent.Home.Env = append(agent.Home.Env, "DSH_WEB_RECON_CHROME="+agent.Home.Path("no-such-browser"))
	lab.Contains(t, agent.Home.Run(t, "recon", a.origin).Want(t, 1).Stderr, "BROWSER_NOT_FOUND", "no-such-browser")
}

func TestAuthorisedOrigins(t *testing.T) {
	agent := newAgent(t, nil)

	t.Run("a pass stays on them", func(t *testing.T) {
		a, elsewhere := authorizedApp(t, agent, "leaving.test"), newApp(t, "elsewhere.test")
		to := "?to=" + url.QueryEscape(elsewhere.calling("/api/foreign"))
		agent.Call(t, "web_recon", object{"url": a.origin + "/redirect" + to}).Fails(t, "ORIGIN_NOT_AUTHORIZED", elsewhere.origin)
		lab.Contains(t, agent.Call(t, "web_recon", object{"url": a.origin + "/leave.html" + to}).Text, elsewhere.origin)
		elsewhere.Saw(t, "GET /calls.html", 0)
	})

	for host, ip := range map[string]netip.Addr{"wiki.internal": lab.PrivateIP(), "localhost": netip.MustParseAddr("127.0.0.1")} {
		t.Run(host+" may be private", func(t *testing.T) {
			a := newAppAt(t, host, ip)
			_, question := agent.Approve(t, "web_site_authorize", object{"origin": a.origin})
			lab.Contains(t, question, "PRIVATE", ip.String())
			agent.Recon(t, a.calling("/api/pages")).Has(t, "GET /api/pages")
			agent.Replay(t, a.origin+"/any/page?on=it", "GET /api/pages").Holds(t, "ok")
		})
	}

	t.Run("revoking ends the session and keeps the record", func(t *testing.T) {
		a, other := newMembersApp(t, "revoked.test"), newMembersApp(t, "unrevoked.test")
		for _, site := range []*membersApp{other, a} {
			agent.Authorize(t, site.origin)
			agent.Recon(t, site.origin+"/enter").Has(t, "GET /api/me")
		}
		agent.Call(t, "web_site_revoke", object{"origin": a.origin}).OK(t)
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/me")).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		if record := recordOf(t, agent, a.origin); record.AuthorizedAt.IsZero() || record.RevokedAt.IsZero() {
			t.Errorf("the record is %+v", record)
		}

		agent.Authorize(t, a.origin)
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/me")).Fails(t, "SESSION_EXPIRED")
		agent.Replay(t, other.origin, "GET /api/me").Holds(t, member)

		agent.Home.Run(t, "site", "revoke", other.origin).Want(t, 0)
		agent.Call(t, "web_replay", rig.Target(other.origin, "GET /api/me")).Fails(t, "ORIGIN_NOT_AUTHORIZED")
	})
}
