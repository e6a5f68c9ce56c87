package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const officePassword = "marker-of-the-office"

func withLogin(proxy *lab.Proxy, user, password string) string {
	return strings.Replace(proxy.URL, "//", "//"+url.UserPassword(user, password).String()+"@", 1)
}

// officeApp serves a page that POSTs as it loads. It fails the test if it is sent a proxy's credentials.
func officeApp(t *testing.T, name string) (posts *atomic.Int32) {
	t.Helper()
	posts = new(atomic.Int32)
	app := http.NewServeMux()
	app.Handle("/{$}", lab.Page("text/html", `<script>
		fetch("/api/search", {method: "POST", body: "q=all"}).then(r => r.ok && fetch("/api/items"))</script>`))
	app.Handle("/hello", hello)
	app.Handle("/api/items", lab.Page("application/json", `{"ok":true}`))
	app.HandleFunc("POST /api/search", func(w http.ResponseWriter, r *http.Request) {
		posts.Add(1)
		if body, _ := io.ReadAll(r.Body); string(body) != "q=all" {
			http.Error(w, "no query", http.StatusBadRequest)
		}
	})
	lab.NewSite(t, name, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if leaked := r.Header.Get("Proxy-Authorization"); leaked != "" || r.Method == http.MethodHead {
			t.Errorf("the site was sent %s with %q", r.Method, leaked)
		}
		app.ServeHTTP(w, r)
	}))
	return posts
}

// officeHome has squid handed plain http, and tunnel https.
func officeHome(t *testing.T, proxy string, environment ...string) *lab.Home {
	t.Helper()
	home := rig.NewHome(t, lab.Object{
		"proxy": proxy, "proxyDns": "remote", "caFile": lab.TrustedCA().File, "probeUrl": "https://app.test/hello",
	})
	home.Env = append(home.Env, environment...)
	return home
}

// fetchAndBrowse reaches app.test by both schemes, and returns what doctor says.
func fetchAndBrowse(t *testing.T, home *lab.Home, posts *atomic.Int32) string {
	t.Helper()
	agent := rig.NewAgent(t, home)
	for _, origin := range []string{"http://app.test", "https://app.test"} {
		wantWay(t, agent.Call(t, "net_fetch", lab.Object{"url": origin + "/hello"}), true, "proxy-resolved")
		posts.Store(0)
		agent.Authorize(t, origin)
		agent.Recon(t, origin+"/").Has(t, "GET /api/items")
		lab.Equal(t, "POSTs to "+origin, posts.Load(), 1)
	}
	agent.Call(t, "net_proxy_status", nil).OK(t)
	agent.Call(t, "web_browser_close", nil).OK(t)
	agent.KeptSecret(t, officePassword, "alice", "TlRMTVNT")
	return home.Run(t, "doctor").Want(t, 0).Stdout
}

func TestNTLM(t *testing.T) {
	posts := officeApp(t, "app.test")
	proxy := lab.SquidNTLM(t, "CORP", "alice", officePassword)
	home := officeHome(t, withLogin(proxy, `CORP\alice`, officePassword))
	lab.Contains(t, fetchAndBrowse(t, home, posts), "Proxy sign-in: NTLM, with the login")
	lab.Contains(t, audited(t, home), "proxy sign-in "+proxy.URL+" allowed ntlm")

	t.Run("a write that comes first is sent once", func(t *testing.T) {
		posts.Store(0)
		result, _ := rig.NewAgent(t, home).Approve(t, "web_replay",
			rig.Target("http://app.test", "POST /api/search", lab.Object{"allowWrite": true}))
		result.OK(t)
		lab.Equal(t, "POSTs", posts.Load(), 1)
	})
	t.Run("without a login", func(t *testing.T) {
		officeHome(t, proxy.URL).Serve(t, nil).NetFetch(t, "https://app.test").
			Fails(t, proxyFailed, "demands NTLM", "DOMAIN%5CUSER:PASSWORD@"+proxy.HostPort)
	})
}

func TestKerberos(t *testing.T) {
	posts := officeApp(t, "app.test")
	realm := lab.NewRealm(t, url.UserPassword("alice", officePassword))
	home := officeHome(t, realm.Proxy.URL, realm.Env...)
	session := home.Serve(t, nil)
	session.NetFetch(t, "https://app.test/hello").Fails(t, proxyFailed, "demands Negotiate", "run kinit")

	t.Run("with a password", func(t *testing.T) {
		right := officeHome(t, withLogin(realm.Proxy, "alice@corp.test", officePassword), realm.Env...)
		lab.Contains(t, right.Run(t, "doctor").Want(t, 0).Stdout, "Negotiate, by Kerberos with the login")
		wrong := officeHome(t, withLogin(realm.Proxy, "alice", "wrong"), realm.Env...).Serve(t, nil)
		for _, text := range fetchAtOnce(t, wrong) {
			lab.Contains(t, text, proxyFailed, "rejected the user name or password", "not tried again")
			lab.Lacks(t, text, "alice")
		}
		lab.Equal(t, "wrong passwords", realm.WrongPasswords(t), 1)
	})

	realm.Kinit(t)
	lab.Eventually(t, "the new ticket to be used", func() bool { return !session.NetFetch(t, "https://app.test/hello").IsError })
	lab.Contains(t, fetchAndBrowse(t, home, posts), "Proxy sign-in: Negotiate, by Kerberos with the ticket")

	t.Run("a proxy that only a call names is not told who the user is", func(t *testing.T) {
		before := realm.Proxy.Tries(t)
		officeHome(t, "direct", realm.Env...).Serve(t, lab.Yes).
			NetFetch(t, "https://app.test/hello", lab.Object{"proxy": realm.Proxy.URL}).Fails(t, proxyFailed, "407")
		lab.Equal(t, "tickets", realm.Proxy.Tries(t), before)
	})
}

// fetchAtOnce makes several fetches at the same time, by both schemes, and returns their texts.
func fetchAtOnce(t *testing.T, session *lab.Session) []string {
	t.Helper()
	texts := make([]string, 4)
	var fetches sync.WaitGroup
	for i := range texts {
		fetches.Go(func() {
			target := fmt.Sprintf("%s://site%d.test", []string{"http", "https"}[i%2], i)
			result, err := session.Try(t.Context(), "net_fetch", lab.Object{"url": target})
			texts[i] = fmt.Sprint(result.Text, err)
		})
	}
	fetches.Wait()
	return texts
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	ntlm, basic := lab.SquidNTLM(t, "CORP", "alice", officePassword), lab.Squid(t, url.UserPassword("alice", officePassword))
	for proxy, user := range map[*lab.Proxy]string{ntlm: `CORP\alice`, basic: "alice"} {
		session := officeHome(t, withLogin(proxy, user, "wrong")).Serve(t, nil)
		for _, text := range append(fetchAtOnce(t, session), fetchAtOnce(t, session)...) {
			lab.Contains(t, text, proxyFailed, "rejected the user name or password", "not tried again")
		}
		lab.Contains(t, session.Call(t, "net_proxy_status", nil).Text, "rejected the user name or password")
		lab.Equal(t, "tries as "+user, proxy.Tries(t), 1)
	}

	t.Run("by a page with many requests", func(t *testing.T) {
		app := http.NewServeMux()
		app.Handle("/{$}", lab.Page("text/html", `<script>
			const all = [...Array(40).keys()].map(n => fetch((n % 2 ? "http" : "https") + "://cdn" + n + ".test/"))
			Promise.allSettled(all).then(() => fetch("/api/settled"))</script>`))
		var settled atomic.Bool
		app.HandleFunc("/api/settled", func(http.ResponseWriter, *http.Request) { settled.Store(true) })
		lab.NewSite(t, "intranet.test", app)
		before := ntlm.Tries(t)
		agent := rig.NewAgent(t, officeHome(t, "auto",
			"all_proxy="+withLogin(ntlm, `CORP\alice`, "wrong"), "no_proxy=intranet.test"))
		agent.Authorize(t, "http://intranet.test")
		lab.Eventually(t, "all requests to end", func() bool {
			agent.Recon(t, "http://intranet.test/")
			return settled.Load()
		})
		sites(t, "outside")
		agent.Authorize(t, "https://outside.test")
		agent.Call(t, "web_recon", lab.Object{"url": "https://outside.test/"}).
			Fails(t, proxyFailed, "rejected the user name or password")
		lab.Equal(t, "tries", ntlm.Tries(t)-before, 1)
	})
}

func TestASitesOwn407StartsNoSignIn(t *testing.T) {
	sites(t, "a")
	var requests atomic.Int32
	lab.NewSite(t, "sly.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		lab.Equal(t, "the credentials that the site saw", r.Header.Get("Proxy-Authorization"), "")
		w.Header()["Proxy-Authenticate"] = []string{"NTLM", "Basic"}
		w.Header()["Www-Authenticate"] = []string{"NTLM", "Basic"}
		w.Header().Set("X-Squid-Error", "ERR_CACHE_ACCESS_DENIED 0")
		w.WriteHeader(http.StatusProxyAuthRequired)
	}))
	login := url.UserPassword("alice", officePassword)
	for _, proxy := range []string{
		lab.Tinyproxy(t, login).URL, lab.Squid(t, login).URL,
		withLogin(lab.SquidNTLM(t, "CORP", "alice", officePassword), `CORP\alice`, officePassword),
	} {
		requests.Store(0)
		session := officeHome(t, proxy).Serve(t, nil)
		session.NetFetch(t, "http://sly.test").Fails(t, proxyFailed, "407")
		lab.Equal(t, "requests", requests.Load(), 1)
		wantWay(t, session.NetFetch(t, "http://a.test"), true, "proxy-resolved")
	}
}

func TestADomainsPasswordWaitsForTheProxysWord(t *testing.T) {
	var sent sync.Map
	proxy := lab.Listen(t, lab.PrivateIP(), 3128).Handle(func(conn net.Conn) {
		if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			sent.Store(request.Header.Get("Proxy-Authorization"), true)
			_, _ = io.WriteString(conn, "HTTP/1.1 407 No\r\nProxy-Authenticate: Digest realm=\"a, b\"\r\nContent-Length: 0\r\n\r\n")
		}
	})
	session := officeHome(t, "http://CORP%5Calice:marker@"+proxy.Addr().String()).Serve(t, nil)
	for _, text := range fetchAtOnce(t, session) {
		lab.Contains(t, text, proxyFailed, "demands Digest sign-in", "px")
	}
	for header := range sent.Range {
		lab.Equal(t, "the credentials", header, any(""))
	}
}
