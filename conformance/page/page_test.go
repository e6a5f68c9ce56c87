// Package page_test checks web_page, and what recon shares with it, through the built binary and Chromium.
package page_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

var allowWrite = object{"allowWrite": true}

// site serves the files of testdata, and {"ok":true} for any other path that the test gives no handler.
type site struct {
	*http.ServeMux
	rig.Traffic
	agent  *rig.Agent
	origin string
}

// newSite is for a parallel test, whose subtests share its browser.
func newSite(t *testing.T, host string) *site {
	t.Helper()
	t.Parallel()
	s := &site{ServeMux: http.NewServeMux(), agent: rig.NewAgent(t, rig.NewHome(t, nil)), origin: "http://" + host}
	files := http.FileServer(http.Dir("testdata"))
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".html") {
			files.ServeHTTP(w, r)
		} else {
			lab.Page("application/json", `{"ok":true}`)(w, r)
		}
	})
	lab.NewSite(t, host, s.Record(s))
	s.agent.Authorize(t, s.origin)
	return s
}

type write struct {
	Endpoint, Outcome string
	Status            int
}

// shown is a result of web_page.
type shown struct {
	Text             string `json:"-"`
	URL, Title, View string
	Truncated        bool
	SignedOut        bool
	NextOffset       int
	NewEndpoints     []string
	Writes           []write
	Downloads        []struct{ Path string }
}

func decode(t *testing.T, result lab.Result) shown {
	t.Helper()
	page := shown{Text: result.Text}
	result.Decode(t, &page)
	if size := utf8.RuneCountInString(page.View); size > 4000 || !strings.Contains(page.Text, page.View) {
		t.Errorf("the view has %d characters, and the text is:\n%s", size, page.Text)
	}
	return page
}

func (s *site) open(t *testing.T, path string, more ...object) shown {
	t.Helper()
	return decode(t, s.agent.Call(t, "web_page", rig.With(object{"url": s.origin + path}, more...)))
}

// on is the arguments that go on with the open page.
func (s *site) on(steps ...object) object {
	if len(steps) == 0 {
		return object{"site": s.origin}
	}
	return object{"site": s.origin, "steps": steps}
}

func (s *site) do(t *testing.T, steps ...object) shown {
	t.Helper()
	return decode(t, s.agent.Call(t, "web_page", s.on(steps...)))
}

func (s *site) approve(t *testing.T, steps ...object) shown {
	t.Helper()
	result, _ := s.agent.Approve(t, "web_page", rig.With(s.on(steps...), allowWrite))
	return decode(t, result)
}

// ref returns the ref that stands before these words of the view.
func (page shown) ref(t *testing.T, words string) string {
	t.Helper()
	match := regexp.MustCompile(`\[(e\d+)\] ` + regexp.QuoteMeta(words)).FindStringSubmatch(page.View)
	if match == nil {
		t.Fatalf("no ref before %q in:\n%s", words, page.View)
	}
	return match[1]
}

func (page shown) step(t *testing.T, action, words string, value ...string) object {
	t.Helper()
	step := object{"action": action, "ref": page.ref(t, words)}
	if len(value) > 0 {
		step["value"] = value[0]
	}
	return step
}

func (page shown) wrote(t *testing.T, want write) {
	t.Helper()
	if len(page.Writes) != 1 || page.Writes[0] != want {
		t.Errorf("the writes are %+v, want %+v:\n%s", page.Writes, want, page.Text)
	}
}

func clickOn(name string) object { return object{"action": "click", "name": name} }
