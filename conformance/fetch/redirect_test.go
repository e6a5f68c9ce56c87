package fetch_test

import (
	"net/http"
	"strconv"
	"testing"

	"airlock/conformance/lab"
)

func TestRelativeRedirects(t *testing.T) {
	lab.NewSite(t, "a.test", routes{
		"/docs/x": lab.Redirect("/docs/x/"), "/docs/x/": lab.Redirect("./X/"), "/docs/x/X/": hello,
		"/unicode": lab.Redirect("/日本"), "/日本": hello,
	})
	session := serve(t, nil)
	page := session.NetFetch(t, "https://a.test/docs/x").Fetched(t)
	lab.Equal(t, "the URL", page.URL, "https://a.test/docs/x/X/")
	lab.Equal(t, "redirects", page.Redirects, 2)
	lab.Equal(t, "the body", session.WebFetch(t, "https://a.test/docs/x").WebContent(t), "hello")
	lab.Equal(t, "the body", session.WebFetch(t, "https://a.test/unicode").WebContent(t), "hello")
}

func TestTheRedirectsSetting(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/away":
			lab.Redirect("https://b.test/")(w, r)
		case r.URL.Path == "/down":
			lab.Redirect("http://www.a.test/")(w, r)
		case r.TLS == nil:
			lab.Redirect("https://a.test/")(w, r)
		default:
			lab.Redirect("https://www.a.test/")(w, r)
		}
	}))
	lab.NewSite(t, "www.a.test", hello)
	lab.NewSite(t, "b.test", hello)

	session := serve(t, nil)
	session.WebFetch(t, "http://a.test").Fails(t, "WEB_REDIRECT_BLOCKED", "https://a.test/", "redirects: same-site")
	lab.Equal(t, "the URL", session.NetFetch(t, "http://a.test").Fetched(t).URL, "https://www.a.test/")
	session.NetFetch(t, "https://a.test/away").OK(t)

	session = serve(t, lab.Object{"redirects": "same-site"})
	session.WebFetch(t, "http://a.test").OK(t)
	session.WebFetch(t, "https://a.test/away").Fails(t, "WEB_REDIRECT_BLOCKED", "https://b.test/")
	session.WebFetch(t, "https://a.test/down").Fails(t, "WEB_REDIRECT_BLOCKED", "http://www.a.test/")

	serve(t, lab.Object{"redirects": "any"}).WebFetch(t, "https://a.test/away").OK(t)
}

func TestRedirectLimits(t *testing.T) {
	site := routes{
		"/0": hello, "/loop": lab.Redirect("/loop"), "/ftp": lab.Redirect("ftp://a.test/"),
		"/login": lab.Redirect("https://user:hunter2@a.test/0"), "/nowhere": lab.Redirect(""),
	}
	for n := range 6 {
		site["/"+strconv.Itoa(n+1)] = lab.Redirect("/" + strconv.Itoa(n))
	}
	lab.NewSite(t, "a.test", site)
	session := serve(t, nil)
	lab.Equal(t, "redirects", session.NetFetch(t, "https://a.test/5").Fetched(t).Redirects, 5)
	session.NetFetch(t, "https://a.test/6").Fails(t, "WEB_REDIRECT_BLOCKED", "maxRedirects")
	session.NetFetch(t, "https://a.test/loop").Fails(t, "WEB_REDIRECT_BLOCKED", "https://a.test/loop")
	session.NetFetch(t, "https://a.test/ftp").Fails(t, "WEB_REDIRECT_BLOCKED", "ftp://a.test/")
	session.NetFetch(t, "https://a.test/login").Fails(t, "WEB_BLOCKED_URL")
	lab.Equal(t, "the status", session.NetFetch(t, "https://a.test/nowhere").Fetched(t).Status, 302)

	serve(t, lab.Object{"maxRedirects": 0}).NetFetch(t, "https://a.test/1").Fails(t, "WEB_REDIRECT_BLOCKED", "https://a.test/0")
}
