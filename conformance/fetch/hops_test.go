package fetch_test

import (
	"net/http"
	"testing"

	"airlock/conformance/lab"
)

func TestAMetaRefreshIsARedirect(t *testing.T) {
	refresh := func(to string) http.HandlerFunc {
		return lab.Page("text/html", `<meta http-equiv=refresh content="0;url=`+to+`">`)
	}
	private := tripwires(t, lab.PrivateIP())
	lab.NewSite(t, "b.test", hello)
	lab.NewSite(t, "a.test", routes{
		"/old": refresh("/new"), "/new": hello, "/away": refresh("https://b.test/"), "/ping": refresh("/pong"), "/pong": refresh("/ping"),
		"/inward": refresh("http://" + private.String() + "/"),
	})
	session := serve(t, nil)
	page := session.NetFetch(t, "https://a.test/old").Fetched(t)
	lab.Equal(t, "the page", [3]any{page.URL, page.Redirects, page.Body}, [3]any{"https://a.test/new", 1, "hello"})
	lab.Equal(t, "the rest", session.NetFetch(t, "https://a.test/old", lab.Object{"offset": 1}).Fetched(t).Body, "ello")
	lab.Contains(t, session.NetFetch(t, "https://a.test/old", lab.Object{"format": "raw"}).Fetched(t).Body, "<meta")
	session.WebFetch(t, "https://a.test/away").Fails(t, "WEB_REDIRECT_BLOCKED", "https://b.test/")
	session.NetFetch(t, "https://a.test/ping").Fails(t, "WEB_REDIRECT_BLOCKED", "maxRedirects")
	session.NetFetch(t, "https://a.test/inward").Fails(t, blocked)
}

func TestARedirectsCookieGoesOnlyToItsOwnHostWithinThatCall(t *testing.T) {
	set := func(cookie, next string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", cookie)
			lab.Redirect(next)(w, r)
		}
	}
	echo := func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/plain", "cookie:"+r.Header.Get("Cookie"))(w, r)
	}
	lab.NewSite(t, "www.a.test", http.HandlerFunc(echo))
	lab.NewSite(t, "a.test", routes{
		"/wall": func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Cookie") == "" {
				lab.Redirect("/set")(w, r)
			} else {
				echo(w, r)
			}
		},
		"/set": set("seen=cookie-marker; Path=/", "/wall"), "/echo": echo,
		"/wide": set("seen=1; Domain=a.test; Path=/", "https://www.a.test/"), "/secure": set("seen=1; Secure", "http://a.test/echo"),
	})
	home := lab.NewHome(t, nil)
	session := home.Serve(t, nil)
	lab.Equal(t, "behind the wall", session.WebFetch(t, "https://a.test/wall").WebContent(t), "cookie:seen=cookie-marker")
	for _, path := range []string{"/echo", "/wide", "/secure"} {
		lab.Equal(t, path, session.NetFetch(t, "https://a.test"+path).Fetched(t).Body, "cookie:")
	}
	lab.Lacks(t, home.Read(t, auditLog), "marker")
}
