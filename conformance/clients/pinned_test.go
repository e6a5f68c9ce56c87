//go:build clients

package clients_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestTheJavaScriptClientAtTheNewestRevision(t *testing.T) {
	installed(t, "@modelcontextprotocol/client")
	var mu sync.Mutex
	var written []string
	lab.NewSite(t, "notes.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			written = append(written, string(body))
		}
		lab.Page("application/json", `{"id":1}`)(w, r)
	}))
	home := rig.NewHome(t, nil)
	home.RunAtTerminal(t, "y\n", "site", "authorize", "http://notes.test").Want(t, 0)
	client := lab.Command(t, lab.Need(t, "node"), "pinned.test.mjs", lab.Binary(t), "http://notes.test")
	client.Env = append(append(os.Environ(), "DSH_HOME="+home.Dir), home.Env...)
	if output, err := client.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	mu.Lock()
	defer mu.Unlock()
	lab.Equal(t, "the writes", strings.Join(written, " "), `{"text":"approved"} {"text":"by hand"}`)
}
