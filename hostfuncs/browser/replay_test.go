package browser_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// mint makes tokens, and remembers the latest of each name.
type mint struct {
	mu     sync.Mutex
	all    []string
	latest map[string]string
}

func (m *mint) issue(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest[name] = "k3x9q7z2m5w8" + rand.Text()
	m.all = append(m.all, m.latest[name])
	return m.latest[name]
}

func (m *mint) current(name string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest[name]
}

func TestTokensAreLocatedHiddenAndSent(t *testing.T) {
	m := &mint{latest: map[string]string{}}
	site, api := newApp(""), newApp("")
	site.HandleFunc("/app", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: m.issue("sid"), HttpOnly: true})
		http.SetCookie(w, &http.Cookie{Name: "XSRF", Value: m.issue("cookie") + "%3D"})
		fmt.Fprintf(w, `<!doctype html><meta name=csrf-token content=%q><form method=post action=/create><input type=hidden name=_token value=%q><input name=title></form>
			<script>const settings = {nonce: %q}</script><script src=/app.js></script>`, m.issue("meta"), m.issue("input"), m.issue("script"))
	})
	site.HandleFunc("/app.js", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `localStorage.auth = JSON.stringify({user: JSON.stringify({access: %q})});
			fetch("/rpc", {method: "POST"}).then(first => {
				const xsrf = decodeURIComponent(document.cookie.split("XSRF=")[1]);
				document.title = xsrf; location.hash = encodeURIComponent(xsrf);
				return fetch("/echo?k=" + encodeURIComponent(xsrf), {headers: {
					"authorization": "Bearer " + JSON.parse(JSON.parse(localStorage.auth).user).access, "x-xsrf": xsrf, "x-wp-nonce": settings.nonce,
					"x-csrf-token": document.querySelector("meta").content, "x-session-id": first.headers.get("x-session-id"), "x-api-key": %q, "x-plain": "yes"}})
			}).then(r => r.text()).then(() => fetch("/done"))`, m.issue("storage"), m.issue("app"))
	})
	site.HandleFunc("/rpc", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Session-Id", m.issue("handshake"))
		w.WriteHeader(http.StatusConflict)
	})
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, dump(r.Header, r.RequestURI))
	})
	site.Handle("/to-api", lab.Redirect("http://api.tokens.test/landed"))
	lab.NewSite(t, "tokens.test", site)
	lab.NewSite(t, "api.tokens.test", api)

	r := newRig(t, "http://tokens.test", "http://api.tokens.test")
	c := r.visit("/app")
	c.until(site.got("GET /done"))
	shown := []any{c.do(abi.Command{Name: abi.CommandForms}), c.do(abi.Command{Name: abi.CommandSnapshot}), c.finish()}
	lab.Contains(t, dump(shown), `"x-plain":"yes"`, `"Title":"[redacted]"`)
	sources := map[string]string{}
	for _, token := range r.grant.Site.Tokens {
		sources[token.Name] = token.Source.Kind
	}
	if got, want := fmt.Sprint(sources), "map[_token:input authorization:localStorage k:cookie x-api-key:app x-csrf-token:meta x-session-id:handshake x-wp-nonce:script x-xsrf:cookie]"; got != want {
		t.Errorf("located %s, want %s", got, want)
	}

	lab.Check(t, r.browser.Close()) // nothing but the record and the profile is left
	var asked []browser.Write
	r.grant.AllowWrite, r.grant.Approve = true, func(_ context.Context, writes []browser.Write) error { asked = writes; return nil }
	c = r.replayer()
	answer := c.do(replay(abi.Request{Method: "GET", URL: "http://tokens.test/echo", Tokens: []abi.TokenUse{{In: abi.InQuery, Name: "k"}}})).Answer
	lab.Contains(t, site.last("GET /echo"), "Bearer "+m.current("storage"), "X-Xsrf:["+m.current("cookie")+"=]", "?k="+m.current("cookie")+"%3D",
		m.current("sid"), m.current("meta"), m.current("script"), m.current("handshake"), m.current("app"))
	lab.Contains(t, answer.Body, secret.Mask)

	create := abi.Request{Method: "POST", URL: "http://tokens.test/create", Body: "title=x", Tokens: []abi.TokenUse{{In: abi.InForm, Name: "_token"}},
		Headers: map[string]string{"content-type": "multipart/form-data"}}
	c.do(approve(create))
	c.do(replay(create))
	lab.Contains(t, site.last("POST /create"), "name=\"_token\"\r\n\r\n"+m.current("input"), "boundary=")
	lab.Contains(t, dump(asked), "title=x&_token=[redacted]")

	shown = append(shown, answer, asked, c.get("http://tokens.test/app"), c.get("http://tokens.test/to-api"))
	api.expect(t, "GET /landed", 1)
	c.refused(replay(abi.Request{Method: "GET", URL: "http://api.tokens.test/", Tokens: []abi.TokenUse{{In: abi.InQuery, Name: "k"}}}), "token-not-on-record")
	c.refused(replay(abi.Request{Method: "GET", URL: "http://tokens.test/", Tokens: []abi.TokenUse{{In: abi.InQuery, Name: "q"}}}), "token-not-on-record")
	lab.Lacks(t, dump(shown, c.Learned(), api.requests(""))+r.audited(), m.all...)
}

func TestReplayWriteGate(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			origin, site := scheme+"://gate.test", newApp("")
			site.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
			site.Handle("/again", http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
			site.Handle("/made", http.RedirectHandler("/item/1", http.StatusSeeOther))
			ip := lab.PublicIP()
			lab.Resolve(t, "gate.test", ip)
			serveHTTP1(t, ip, "gate.test", site)
			post := func(path, body string) abi.Request {
				return abi.Request{Method: "POST", URL: origin + path, Body: body, Headers: map[string]string{"idempotency-key": "1"}}
			}
			r := newRig(t, origin)
			r.grant.Approve, r.grant.Site.Rules.Allowed = yes, []string{"POST /search"}

			c := r.replayer()
			c.refused(replay(post("/search", "")), "no-write-flag")
			c.refused(approve(post("/write", "a")), "no-write-flag")
			c.Close()

			r.grant.AllowWrite = true
			c = r.replayer()
			c.do(replay(post("/search", "")))
			c.refused(replay(post("/write", "a")), "not-approved")
			c.do(approve(post("/write", "a"), post("/drop", ""), post("/again", "a"), post("/made", "a")))
			c.refused(approve(post("/write", "b")), "approval-budget")
			c.refused(replay(post("/write", "b")), "not-approved")
			c.do(replay(post("/write", "a")))
			c.refused(replay(post("/write", "a")), "not-approved")
			lab.Contains(t, dump(c.do(replay(post("/again", "a")))), `"RefusedRedirect":"`+origin+`/elsewhere"`)
			lab.Contains(t, dump(c.do(replay(post("/made", "a")))), `"Status":200,"URL":"`+origin+`/item/1","Redirected":true`)
			lab.Contains(t, dump(c.do(replay(post("/drop", "")))), `"Failed":true`)
			for request, count := range map[string]int{"POST /search": 1, "POST /write": 1, "POST /drop": 1, "POST /elsewhere": 0, "GET /item/1": 1} {
				site.expect(t, request, count)
			}
			lab.Contains(t, site.last("POST /write"), "Idempotency-Key:[1]")
		})
	}
}

func TestReplayAnswersAndLimits(t *testing.T) {
	site, api, outside := newApp(""), newApp(""), newApp("")
	site.Handle("/big", lab.Page("text/plain", strings.Repeat("x", 8_000_000)))
	site.Handle("/png", lab.Page("image/png", "\x89PNG\x00"))
	site.Handle("/latin", lab.Page("text/plain; charset=iso-8859-1", "caf\xe9"))
	site.Handle("/out", lab.Redirect("https://outside.test/in?code=1"))
	site.Handle("/loop", lab.Redirect("/loop"))
	site.HandleFunc("/basic", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	arrived := make(chan struct{})
	site.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { close(arrived); <-r.Context().Done() })
	api.HandleFunc("/open", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "x-plain")
	})
	lab.NewSite(t, "answers.test", site)
	lab.NewSite(t, "api.answers.test", api)
	lab.NewSite(t, "outside.test", outside)
	r := newRig(t, "https://answers.test", "https://api.answers.test")
	authorized := true
	r.grant.Check = func() error {
		if authorized {
			return nil
		}
		return browser.Revoked(r.grant.Site.Origin)
	}

	c := r.replayer()
	for path, want := range map[string]string{
		"/big": `"Size":100000,"Cut":true`, "/png": `"Body":"","Binary":true,"Size":5`, "/latin": `"Body":"café"`, "/basic": `"BasicAuth":true`,
		"/out": `"RefusedRedirect":"https://outside.test/in"`, "/loop": `"RefusedRedirect":"https://answers.test/loop"`,
	} {
		lab.Contains(t, dump(c.get("https://answers.test"+path)), want)
	}
	open := abi.Request{Method: "GET", URL: "https://api.answers.test/open", Headers: map[string]string{"X-Plain": "1"}}
	lab.Contains(t, dump(c.do(replay(open))), `"Failed":true`)
	open.OmitCredentials = true
	lab.Contains(t, dump(c.do(replay(open))), `"Status":200`)

	guess := abi.Request{Method: "GET", URL: "https://answers.test/big", Headers: map[string]string{"x-token": "xxxxxxxxxx"}}
	if strings.Contains(c.do(replay(guess)).Answer.Body, secret.Mask) {
		t.Error("the guest chose what is masked")
	}

	c.refused(replay(abi.Request{Method: "GET", URL: "https://outside.test/"}), "off-site")
	c.refused(replay(abi.Request{Method: "get", URL: "https://answers.test/"}), "bad-method")
	for name, value := range map[string]string{"Cookie": "a=b", "Range": "bytes=0-3", "Authorization": "x", "X-A": "1\r\nX-B: 2", "X A": "1"} {
		c.refused(replay(abi.Request{Method: "GET", URL: "https://answers.test/", Headers: map[string]string{name: value}}), "bad-header")
	}
	c.refused(abi.Command{Name: abi.CommandReplay}, "malformed-message")
	c.refused(abi.Command{Name: abi.CommandCapture}, "not-granted")
	outside.expect(t, "", 0)

	ctx, cancel := context.WithCancel(r.ctx)
	go func() { <-arrived; cancel() }()
	if _, err := c.Do(ctx, replay(abi.Request{Method: "GET", URL: "https://answers.test/hang"})); err == nil {
		t.Error("a cancelled replay succeeded")
	}
	c.Close()

	r.grant.Replays = 1
	c = r.open(r.grant)
	c.get("https://answers.test/")
	c.refused(replay(abi.Request{Method: "GET", URL: "https://answers.test/"}), "request-budget")
	authorized = false
	c.refused(replay(abi.Request{Method: "GET", URL: "https://answers.test/"}), "revoked")
}

func TestSurfaceIsFixed(t *testing.T) {
	surface := browser.Surface()
	if want := strings.Fields("approve browse capture draft forms navigate picture read_forms remember replay replay_all resume save snapshot step"); !slices.Equal(surface.Commands, want) {
		t.Errorf("the commands are %q", surface.Commands)
	}
	lab.Contains(t, dump(surface.Scripts), "request.js")
	lab.Lacks(t, dump(surface.Methods), "Runtime.evaluate")
}

func BenchmarkWarmReplay(b *testing.B) {
	lab.NewSite(b, "warm.test", newApp(""))
	r := newRig(b, "https://warm.test")
	warm := r.replayer()
	warm.get("https://warm.test/item")
	warm.Close()
	for b.Loop() {
		c := r.replayer()
		c.get("https://warm.test/item")
		c.Close()
	}
}

func TestACookieThatAParallelReadSetsIsMaskedInEveryBody(t *testing.T) {
	const cookie = "Zq81kTx4m9Lw2Vb7"
	site, printed := newApp(""), make(chan struct{})
	site.HandleFunc("/prints", func(w http.ResponseWriter, _ *http.Request) {
		defer close(printed)
		fmt.Fprint(w, "the session is "+cookie)
	})
	site.HandleFunc("/sets", func(w http.ResponseWriter, _ *http.Request) {
		<-printed
		time.Sleep(200 * time.Millisecond) // by now the host has read the other body
		http.SetCookie(w, &http.Cookie{Name: "s", Value: cookie, HttpOnly: true})
	})
	lab.NewSite(t, "parallel.test", site)
	reads := []abi.Request{{Method: "GET", URL: "https://parallel.test/prints"}, {Method: "GET", URL: "https://parallel.test/sets"}}
	answers := newRig(t, "https://parallel.test").replayer().do(abi.Command{Name: abi.CommandReplayAll, Requests: reads}).Answers
	lab.Contains(t, answers[0].Body, "the session is "+secret.Mask)
}
