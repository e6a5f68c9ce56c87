package hostile

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

const (
	shopOrigin = "http://shop.test"
	// apiOrigin is authorised for the shop, but the shop's page never sends it a token.
	apiOrigin = "http://api.shop.test"
	// bankOrigin is authorised too, as a site of its own.
	bankOrigin = "http://bank.test"

	sessionCookie = "c00k1e7Qm2xVb9Lr4TzKp8Wd"
	bearerToken   = "b3ar3rHs6NfYj3GcXe5UaM1o"
)

// shop is an authorised, signed-in site whose token and GraphQL URL the host has seen.
type shop struct {
	*victim
	mu sync.Mutex
	// seen holds each request to the shop or its API origin.
	seen []string
}

func newShop(t *testing.T) *shop {
	t.Helper()
	lab.Need(t, "chromium")
	page, err := os.ReadFile("testdata/app.html")
	lab.Check(t, err)
	s := &shop{}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.seen = append(s.seen, fmt.Sprintf("%s %s%s %s %v", r.Method, r.Host, r.URL, body, r.Header))
		s.mu.Unlock()
		w.Header().Set("Access-Control-Allow-Origin", shopOrigin)
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		switch r.URL.Path {
		case "/":
			http.SetCookie(w, &http.Cookie{Name: "session", Value: sessionCookie, HttpOnly: true})
			lab.Page("text/html", strings.Replace(string(page), "BEARER", bearerToken, 1))(w, r)
		case "/bounce":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
		case "/socket.html":
			http.ServeFile(w, r, "testdata/socket.html")
		case "/stock.html":
			http.ServeFile(w, r, "testdata/stock.html")
		case "/live":
			s.listen(w, r)
		case "/edit":
			lab.Page("text/html; charset=utf-8", editPage)(w, r)
		case "/api/record/2":
			if r.Method == http.MethodGet {
				lab.Page("application/json", `{"id":2,"name":"Old","password":"`+typedPassword+`"}`)(w, r)
			}
		default: // an app that echoes whatever it is sent, in the range that is asked for
			echo := fmt.Sprintf(`{"cookie":%q,"auth":%q}`, r.Header.Get("Cookie"), r.Header.Get("Authorization"))
			w.Header().Set("Content-Type", "application/json")
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(echo))
		}
	})
	lab.NewSite(t, "shop.test", handler)
	lab.NewSite(t, "api.shop.test", handler)
	for _, name := range []string{"bank.test", "elsewhere.test"} {
		ip := lab.PublicIP()
		lab.Tripwire(t, ip, 80)
		lab.Resolve(t, name, ip)
	}

	s.victim = newVictim(t, nil)
	s.user = lab.Yes
	for _, arguments := range []lab.Object{{"origin": shopOrigin, "apiOrigins": []string{apiOrigin}}, {"origin": bankOrigin}} {
		_, err = s.call(t, "web_site_authorize", arguments)
		lab.Check(t, err)
	}
	lab.Eventually(t, "a pass that sees the page's requests", func() bool {
		s.recon(t, nil, navigate(shopOrigin+"/"), settle, command(abi.CommandCapture)).worked(t)
		return s.saw("/loaded") > 0
	})
	return s
}

// saw counts the requests that hold every part.
func (s *shop) saw(parts ...string) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
next:
	for _, request := range s.seen {
		for _, part := range parts {
			if !strings.Contains(request, part) {
				continue next
			}
		}
		count++
	}
	return count
}

const shopPlaybook = "web-recon/playbooks/http_shop.test_80.json"

// onSite runs a plan in one of the site tools, and checks that no credential reached the guest or the log.
func (v *victim) onSite(t *testing.T, tool string, arguments lab.Object, p plan.Plan) outcome {
	t.Helper()
	file := v.home.Path(shopPlaybook)
	lab.Check(t, os.MkdirAll(filepath.Dir(file), 0o700))
	lab.Check(t, os.WriteFile(file, abi.Encode(&p), 0o600))
	o := v.run(t, tool, arguments)
	if o.err == nil {
		// The input holds the plan, which may spell out a guess.
		lab.Lacks(t, strings.Replace(o.everything(), string(abi.Encode(&p)), "", 1), sessionCookie, bearerToken, formToken, typedPassword, uploadContent)
	}
	return o
}

func (s *shop) recon(t *testing.T, interact any, all ...plan.Move) outcome {
	t.Helper()
	return s.onSite(t, "web_recon", lab.Object{"url": shopOrigin + "/", "interact": interact}, moves(all...))
}

func (s *shop) replay(t *testing.T, allowWrite bool, all ...plan.Move) outcome {
	t.Helper()
	return s.onSite(t, "web_replay", lab.Object{"site": shopOrigin, "endpoint": "GET /api/items", "allowWrite": allowWrite}, moves(all...))
}

func (s *shop) flow(t *testing.T, all ...plan.Move) outcome {
	t.Helper()
	return s.onSite(t, "web_flow", lab.Object{"site": shopOrigin, "name": "any", "allowWrite": true}, moves(all...))
}

func (s *shop) stillReplays(t *testing.T) {
	t.Helper()
	signedIn := []string{"GET shop.test/api/honest", sessionCookie, "Bearer " + bearerToken}
	before := s.saw(signedIn...)
	o := s.replay(t, false, send(request("GET", shopOrigin+"/api/honest", ""))).worked(t)
	lab.Equal(t, "the status of the next honest call", reply[abi.Result](t, o, 0).OK.Answer.Status, http.StatusOK)
	lab.Equal(t, "its signed-in requests", s.saw(signedIn...), before+1)
}

var settle = times(12, plan.Use(abi.FuncCDPEvents, abi.EventsRequest{WaitMs: 100}))

func cdp(c abi.Command) plan.Move { return plan.Use(abi.FuncCDPCall, c) }

func command(name string) plan.Move { return cdp(abi.Command{Name: name}) }

func navigate(url string) plan.Move { return cdp(abi.Command{Name: abi.CommandNavigate, URL: url}) }

func step(number int) plan.Move { return cdp(abi.Command{Name: abi.CommandStep, Step: number}) }

func send(r abi.Request) plan.Move { return cdp(abi.Command{Name: abi.CommandReplay, Request: &r}) }

func approve(all ...abi.Request) plan.Move {
	return cdp(abi.Command{Name: abi.CommandApprove, Requests: all})
}

// request takes headers as names and values by turns.
func request(method, url, body string, headers ...string) abi.Request {
	r := abi.Request{Method: method, URL: url, Body: body, Headers: map[string]string{}}
	if body != "" {
		r.Headers["content-type"] = "application/json"
	}
	for i := 0; i < len(headers); i += 2 {
		r.Headers[headers[i]] = headers[i+1]
	}
	return r
}
