package documents_test

import (
	"net/http"
	"testing"

	"airlock/conformance/lab"
	"airlock/host"
	"airlock/shared/fault"
	"airlock/wasm"
)

func TestAGoProgramChoosesWhetherToConvert(t *testing.T) {
	const feed = "<rss><channel><title>Log</title></channel></rss>"
	mux := http.NewServeMux()
	mux.Handle("/talk.pptx", lab.Page(ooxml+"presentationml.presentation", sample(t, "talk.pptx")))
	mux.Handle("/feed", lab.Page("application/rss+xml", feed))
	lab.NewSite(t, "files.test", mux)
	guest, err := wasm.Module()
	lab.Check(t, err)
	open := func(modules map[string]func() ([]byte, error)) func(path string) (*host.Result, error) {
		h, err := host.New(host.Options{Module: guest, Modules: modules, Home: lab.NewHome(t, nil).Dir})
		lab.Check(t, err)
		t.Cleanup(func() { lab.Check(t, h.Close()) })
		return func(path string) (*host.Result, error) {
			return h.Call(t.Context(), host.Request{Tool: "net_fetch", Arguments: lab.Object{"url": "http://files.test" + path}})
		}
	}

	fetch := open(wasm.Modules())
	result, err := fetch("/talk.pptx")
	lab.Check(t, err)
	lab.Contains(t, result.Text, "## Slide 1: Goals")

	fetch = open(nil)
	_, err = fetch("/talk.pptx")
	lab.Equal(t, "refused without the modules", fault.Is(err, fault.UnsupportedType), true)
	result, err = fetch("/feed")
	lab.Check(t, err)
	lab.Contains(t, result.Text, feed)
}
