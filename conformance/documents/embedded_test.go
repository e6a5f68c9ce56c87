package documents_test

import (
	"net/http"
	"sync/atomic"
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
	mux.Handle("/page", lab.Page("text/html", "<p>Tide</p>"))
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

	var loads atomic.Int32
	modules := wasm.Modules()
	for name, load := range modules {
		modules[name] = func() ([]byte, error) {
			loads.Add(1)
			return load()
		}
	}
	fetch := open(modules)
	_, err = fetch("/page")
	lab.Check(t, err)
	lab.Equal(t, "modules loaded for a plain page", loads.Load(), 0)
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
