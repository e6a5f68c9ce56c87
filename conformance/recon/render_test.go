package recon_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const builtByScript = `<!doctype html><meta charset=utf-8><title>Kettles</title><div id=app></div><x-price></x-price><script>
	document.querySelector("x-price").attachShadow({mode: "open"}).innerHTML = "<p>It costs 20 元.</p>";
	const left = localStorage.left ?? "nothing";
	localStorage.left = "a trace"; document.cookie = "trace=1";
	Promise.allSettled([fetch("http://intranet.test/"), fetch("/api/item", {method: "DELETE"}), fetch("/api/data", {method: "POST"}).then(r => r.text())])
		.then(all => app.innerHTML = "<h1>Route " + location.hash.slice(2) + "</h1><p>" + all[2].value + " Found " + left + ".</p><h2>Care</h2><p>Descale it.</p>");
	</script>`

func TestRender(t *testing.T) {
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	lab.Resolve(t, "intranet.test", private)
	mux, traffic := http.NewServeMux(), &rig.Traffic{}
	mux.Handle("/{$}", lab.Page("text/html", builtByScript))
	mux.Handle("/api/data", lab.Page("text/plain", "It boils fast."))
	mux.Handle("/old", lab.Redirect("/#/moved"))
	mux.Handle("/inward", lab.Redirect("http://intranet.test/"))
	mux.Handle("/by-script", lab.Page("text/html", `<script>setTimeout(() => location = "http://intranet.test/", 50)</script>`))
	mux.Handle("/file", lab.Page("application/zip", "PK"))
	mux.HandleFunc("/sign-in", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "s1gned1nQm2xVb9L", MaxAge: 1000})
		lab.Page("text/html", `<script>fetch("/api/me")</script>`)(w, r)
	})
	const origin = "http://kettles.test"
	lab.NewSite(t, "kettles.test", traffic.Record(mux))
	agent := rig.NewAgent(t, rig.NewHome(t, nil))
	agent.Authorize(t, origin)
	agent.Recon(t, origin+"/sign-in")
	lab.Contains(t, traffic.Last(t, "GET /api/me").Header.Get("Cookie"), "session=")
	render := func(path string, more ...lab.Object) lab.Object {
		return rig.With(lab.Object{"url": origin + path, "render": true}, more...)
	}

	lab.Contains(t, agent.Call(t, "web_fetch", lab.Object{"url": origin}).OK(t).Text, "net_fetch with render true")
	agent.Refuse(t, "net_fetch", render("/")).Fails(t, "APPROVAL_DENIED", "render: allow")
	traffic.Saw(t, "GET /", 1)

	result, question := agent.Approve(t, "net_fetch", render("/#/one"))
	lab.Contains(t, question, origin+"/#/one", "throw-away")
	lab.Contains(t, result.OK(t).Text, "# Route one", "It boils fast. Found nothing.", "It costs 20 元.", "1 of the origins", "1 of its requests")
	lab.Contains(t, rig.JSON(t, result.Structured), `"rendered":true`, `"guarantee":"pinned"`)

	lab.Contains(t, agent.Call(t, "net_fetch", render("/#/one", lab.Object{"section": "Care"})).OK(t).Text, "rendered, from the copy", "Descale it.")
	traffic.Saw(t, "GET /", 2)
	lab.Contains(t, agent.Call(t, "net_fetch", render("/#/two", lab.Object{"find": "route"})).OK(t).Text, "Route two", "Found nothing.")
	moved := agent.Call(t, "net_fetch", render("/old")).Fetched(t)
	lab.Equal(t, "where it went", [2]any{moved.URL, moved.Redirects}, [2]any{origin + "/#/moved", 1})
	for _, request := range traffic.To("GET /") {
		lab.Equal(t, "cookies", request.Header.Get("Cookie"), "")
	}
	lab.Lacks(t, traffic.Last(t, "POST /api/data").Header.Get("Cookie"), "session")
	traffic.Saw(t, "DELETE /api/item", 0)

	agent.Call(t, "net_fetch", render("/inward")).Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	agent.Call(t, "net_fetch", render("/by-script")).Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	agent.Call(t, "net_fetch", render("/file")).Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE", "without render")
	lab.Equal(t, "a missing page", agent.Call(t, "net_fetch", render("/missing")).Fetched(t).Status, 404)

	agent.Call(t, "web_browser_close", nil).OK(t)
	left, _ := filepath.Glob(agent.Home.Path("web-recon/throw-away-*"))
	lab.Equal(t, "profiles left behind", len(left), 0)
}

func TestRenderSaysWhatItLacks(t *testing.T) {
	args := lab.Object{"url": "http://kettles.test/", "render": true}
	rig.NewHome(t, nil).Serve(t, nil).Call(t, "net_fetch", args).Fails(t, "APPROVAL_REQUIRED", "render: allow")
	rig.NewHome(t, lab.Object{"render": "deny"}).Serve(t, lab.Yes).Call(t, "net_fetch", args).Fails(t, "APPROVAL_DENIED", "render: ask")
	home := lab.NewHome(t, nil)
	home.Env = append(home.Env, "DSH_WEB_RECON_CHROME="+home.Path("no-browser"))
	lab.Contains(t, home.Run(t, "fetch", "--render", "http://kettles.test/").Want(t, 1).Stderr, "BROWSER_NOT_FOUND", "chromePath")
}
