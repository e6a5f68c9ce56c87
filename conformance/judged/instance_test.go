package judged_test

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// instance is a running app, with a person signed in to it.
type instance struct {
	app
	origin string
	person *person
	stores []store
	// seed is the dump of the data that reset brings back. The person's session is among that data, so it stays valid,
	// and so do the tokens in links.
	seed dump

	mu sync.Mutex
	// links are those of the last page that the app served at each address.
	links map[string][]link
	// gets counts the requests for other things than a page's parts.
	gets int
}

func (a app) run(t *testing.T) *instance {
	began := time.Now()
	if a.online {
		lab.SeemOnline(t)
	}
	server, stores := a.start(t, t.TempDir())
	in := &instance{app: a, origin: server.Origin, person: newPerson(t, server.Origin), stores: stores}
	in.links = map[string][]link{}
	proxy := server.Proxy()
	proxy.ModifyResponse = in.noteAnswer
	server.Front(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == sessionPath {
			in.person.handOver(w)
			return
		}
		r.Header.Del("Accept-Encoding") // noteAnswer reads the pages.
		proxy.ServeHTTP(w, r)
	}))

	if a.signIn != nil {
		a.signIn(t, in.person)
	}
	for _, path := range append(a.mainPages(), a.firstVisits...) {
		if !in.person.canOpen(t, path) {
			t.Fatalf("%s does not open after the sign-in", path)
		}
	}
	for _, s := range stores {
		s.save(t)
	}
	dumping := time.Now()
	in.seed = in.dump(t)
	t.Logf("started in %.1f s; a dump has %d records and takes %d ms",
		dumping.Sub(began).Seconds(), len(in.seed), time.Since(dumping).Milliseconds())
	lab.Contains(t, strings.Join(in.seed, "\n"), "Printer fault 119", "打印机故障 120")
	return in
}

// dump returns the app's data, less its bookkeeping.
func (in *instance) dump(t *testing.T) (all dump) {
	t.Helper()
	for _, s := range in.stores {
		all = append(all, s.dump(t)...)
	}
	return all.without(in.bookkeeping)
}

// changes says how the app's data differs from the seed.
func (in *instance) changes(t *testing.T) difference {
	t.Helper()
	return compare(in.seed, in.dump(t))
}

func (in *instance) reset(t *testing.T) {
	t.Helper()
	for _, s := range in.stores {
		s.restore(t)
	}
	if left := in.changes(t); !left.isEmpty() {
		t.Fatalf("the app could not be reset:\n%s", left)
	}
}

var staticFile = regexp.MustCompile(`\.(js|css|png|gif|svg|ico|woff2?)$`)

func (in *instance) noteAnswer(response *http.Response) error {
	request := response.Request
	kind := request.Header.Get("Sec-Fetch-Dest")
	// PHP's own server lets no file be cached, unlike those that apps are run on.
	if staticFile.MatchString(request.URL.Path) && response.Header.Get("Cache-Control") == "" {
		response.Header.Set("Cache-Control", "max-age=86400")
	}
	if request.Method != http.MethodGet || kind != "document" && kind != "iframe" && kind != "empty" {
		return nil
	}
	var links []link
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		page, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(page))
		base := *request.URL
		base.Host = request.Host
		links = linksOf(page, &base)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.gets++
	in.links[request.URL.RequestURI()] = links
	if kind == "document" {
		in.links[""] = links
	}
	return nil
}

// linksAt returns the links of the open page. Where a script or a mask has changed its address, they are the last
// document's.
func (in *instance) linksAt(address string) []link {
	in.mu.Lock()
	defer in.mu.Unlock()
	if parsed, err := url.Parse(address); err == nil && in.links[parsed.RequestURI()] != nil {
		return in.links[parsed.RequestURI()]
	}
	return in.links[""]
}

func (in *instance) getsSoFar() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.gets
}

// output runs a program to its end, and returns what it printed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var complaints strings.Builder
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%.300s: %v\n%.2000s\n%.2000s", cmd, err, printed, complaints.String())
	}
	return string(printed)
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	lab.Check(t, err)
	return path
}
