package host_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"airlock/host"
	"airlock/host/settings"
	"airlock/shared/fault"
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

// Offer the tools to a model.
func ExampleTools() {
	for _, tool := range host.Tools() {
		if tool.Name == "web_fetch" {
			schema, _ := json.Marshal(tool.InputSchema())
			fmt.Println(string(schema))
		}
	}
	// Output:
	// {"type":"object","properties":{"url":{"type":"string","description":"An http or https URL"}},"required":["url"],"additionalProperties":false}
}

// Let a person approve. Here they say no, and the error's code says so.
func ExampleRequest() {
	home, _ := os.MkdirTemp("", "airlock")
	defer os.RemoveAll(home)
	module, _ := wasm.Module()
	direct := settings.Default()
	direct.Proxy = settings.ProxyDirect
	airlock, err := host.New(host.Options{Module: module, Settings: &direct, Home: home})
	if err != nil {
		log.Print(err)
		return
	}
	defer airlock.Close()

	_, err = airlock.Call(context.Background(), host.Request{
		Tool: "web_site_authorize", Arguments: map[string]any{"origin": "http://127.0.0.1:8080"},
		Ask: func(_ context.Context, question string) (bool, error) {
			fmt.Println(question)
			return false, nil
		},
	})
	fmt.Println(fault.From(err).Code)
	// Output:
	// Let the agent use http://127.0.0.1:8080 (PRIVATE network address 127.0.0.1) in Airlock's browser, as whoever is signed in there?
	// It can read all that you can until you revoke this. Each write asks you again.
	// APPROVAL_DENIED
}
