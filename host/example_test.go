package host_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"airlock/host"
	"airlock/host/settings"
	"airlock/wasm"
)

// Embed Airlock, and fetch a page through the guest.
func Example() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><h1>Hello</h1><script>track()</script><p>A <em>small</em> page.")
	}))
	defer site.Close()
	home, _ := os.MkdirTemp("", "airlock")
	defer os.RemoveAll(home)

	module, err := wasm.Module()
	if err != nil {
		log.Print(err)
		return
	}
	custom := settings.Default()
	custom.AllowAddresses, custom.Proxy = []string{"127.0.0.1/32"}, settings.ProxyDirect
	airlock, err := host.New(host.Options{Module: module, Modules: wasm.Modules(), Settings: &custom, Home: home})
	if err != nil {
		log.Print(err)
		return
	}
	defer airlock.Close()

	result, err := airlock.Call(context.Background(), host.Request{Tool: "web_fetch", Arguments: map[string]any{"url": site.URL}})
	if err != nil {
		log.Print(err)
		return
	}
	_, page, _ := strings.Cut(result.Text, "\n\n") // the first line has the status and the URL
	fmt.Println(page)
	// Output:
	// # Hello
	//
	// A *small* page.
}
