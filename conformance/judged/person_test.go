package judged_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/html"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

// sessionPath is the front's own page, which gives a browser the person's session. It stands in for the sign-in
// window, which conformance/apps tests, and gives the test the same session.
const sessionPath = "/session"

// person uses an app without Airlock.
type person struct {
	http.CookieJar
	origin string

	mu sync.Mutex
	// cookies are those of the sign-in, as the app set them.
	cookies []*http.Cookie
	// stored is what the app's own sign-in page would have put into localStorage.
	stored map[string]string
}

func newPerson(t *testing.T, origin string) *person {
	jar, err := cookiejar.New(nil)
	lab.Check(t, err)
	return &person{CookieJar: jar, origin: origin, stored: map[string]string{}}
}

func (p *person) SetCookies(address *url.URL, cookies []*http.Cookie) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cookies = append(p.cookies, cookies...)
	p.CookieJar.SetCookies(address, cookies)
}

// twin has the same session, and keeps to itself whatever the app then does to its cookies.
func (p *person) twin(t *testing.T) *person {
	root, err := url.Parse(p.origin)
	lab.Check(t, err)
	twin := newPerson(t, p.origin)
	twin.SetCookies(root, p.cookies)
	return twin
}

func (p *person) handOver(w http.ResponseWriter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cookie := range p.cookies {
		http.SetCookie(w, cookie)
	}
	stored, _ := json.Marshal(p.stored) // Strings always encode, and with "<" escaped.
	w.Header().Set("Content-Type", "text/html")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = fmt.Fprintf(w, "<script>localStorage.clear(); Object.assign(localStorage, %s)</script><p>Welcome", stored)
}

// answer is where a request ended, after its redirects on the app's origin.
type answer struct {
	url    *url.URL
	status int
	body   []byte
}

// send takes a path or an address of the app's, and names and values of headers.
func (p *person) send(t *testing.T, method, address, body string, headers ...string) answer {
	t.Helper()
	address = p.origin + strings.TrimPrefix(address, p.origin)
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	lab.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	client := http.Client{Jar: p, Timeout: time.Minute}
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Host != request.URL.Host || len(earlier) > 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	response, err := client.Do(request)
	lab.Check(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	lab.Check(t, err)
	return answer{response.Request.URL, response.StatusCode, content}
}

// canOpen reports whether the app shows a page, and does not ask for a sign-in.
func (p *person) canOpen(t *testing.T, path string) bool {
	t.Helper()
	page := p.send(t, http.MethodGet, path, "")
	return page.status == http.StatusOK && signInForm(page.body) == nil
}

// byForm signs in with the form on a page.
func byForm(path string) func(*testing.T, *person) {
	return func(t *testing.T, p *person) {
		page := p.send(t, http.MethodGet, path, "")
		form := signInForm(page.body)
		if form == nil {
			t.Fatalf("%s has no sign-in form:\n%.2000s", path, page.body)
		}
		values := url.Values{}
		for _, input := range elements(form, "input") {
			switch name := attribute(input, "name"); attribute(input, "type") {
			case "hidden":
				values.Set(name, attribute(input, "value"))
			case "password":
				values.Set(name, realapp.Password)
			case "text", "":
				values.Set(name, realapp.User)
			}
		}
		action, err := page.url.Parse(attribute(form, "action"))
		lab.Check(t, err)
		const encoding = "application/x-www-form-urlencoded"
		p.send(t, http.MethodPost, action.String(), values.Encode(), "Content-Type", encoding)
	}
}

func signInForm(page []byte) *html.Node {
	root, _ := html.Parse(bytes.NewReader(page)) // Only reading can fail.
	for _, form := range elements(root, "form") {
		for _, input := range elements(form, "input") {
			if attribute(input, "type") == "password" {
				return form
			}
		}
	}
	return nil
}
