package hostile

import (
	"net/http"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

func TestGuestCannotStretchItsReadingGrant(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", lab.Page("text/plain", "honest"))
	mux.Handle("/feed", lab.Page("application/rss+xml", "<rss><channel><title>a</title></channel></rss>"))
	mux.HandleFunc("/cookie", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", "a=cookie-marker") })
	site := "http://" + lab.NewSite(t, "honest.test", mux).IP.String()
	v := newVictim(t, nil)
	ask := func(request abi.ReadRequest) plan.Move {
		return withHandle("body", plan.Use(abi.FuncBodyRead, request))
	}
	// This host has no converters, and so no budget for a document.
	v.refused(t, v.fetch(t, moves(dial(site+"/feed"), ask(abi.ReadRequest{Max: 100, Convert: &abi.ConvertInput{}}))), "byte-budget")
	v.refused(t, v.fetch(t, moves(dial(site), ask(abi.ReadRequest{Max: 100, Rendition: "a"}))), "bad-handle")
	lab.Lacks(t, v.fetch(t, moves(dial(site+"/cookie"), read(100))).worked(t).everything(), "cookie-marker")
}
