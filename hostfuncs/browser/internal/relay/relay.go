// Package relay is the loopback proxy through which all of the browser's traffic leaves. It serves
// only a client that knows its secret, and only while a call has it open under that call's rules.
//
// It has two ports, since a CONNECT does not say what it is for. One carries https, which it does not read. The other
// carries plain http and all WebSockets, whose messages it holds for a verdict (socket.go).
package relay

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// User goes with [Relay.Secret].
	User = "airlock"
	// FailureHeader marks an answer as the relay's own: the site gave none.
	FailureHeader = "airlock-failure"
	// checkHost is a name that only the relay answers, and that could lead nowhere but to loopback.
	checkHost = "launch-check.localhost"
	// maxOrigins bounds what a page can make one call log and remember.
	maxOrigins = 500
)

// Relay is the proxy. It is safe for concurrent use. Close it when done.
type Relay struct {
	// Address is where it listens for http and WebSockets, and TunnelAddress for https.
	Address, TunnelAddress, Secret string

	network *egress.Network
	server  *http.Server
	pins    *pins
	watch   func(site string, m *Message)
	checked atomic.Bool

	mu      sync.Mutex
	opening *opening
	tunnels map[*tunnel]bool
	// rations holds how many more tunnels a host and port may have, where that is limited.
	rations map[string]int
}

// opening is one call's use of the relay.
type opening struct {
	site     string
	trusted  map[string]string
	rules    atomic.Pointer[egress.Rules]
	trail    audit.Trail
	logged   map[[2]string]bool
	failures map[string]error
}

// Listen starts a relay that is shut. watch decides what a site's WebSockets send, and runs on each one's goroutine.
func Listen(ctx context.Context, network *egress.Network, watch func(site string, m *Message)) (*Relay, error) {
	pins, err := newPins()
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	forTunnels, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	y := &Relay{
		Address: listener.Addr().String(), TunnelAddress: forTunnels.Addr().String(), Secret: rand.Text(),
		network: network, pins: pins, watch: watch, tunnels: map[*tunnel]bool{}, rations: map[string]int{},
	}
	y.server = &http.Server{Handler: y, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go y.server.Serve(listener)   //nolint:errcheck // it ends with Close
	go y.server.Serve(forTunnels) //nolint:errcheck // likewise
	return y, nil
}

// Open lets connections be made for site under rules, and logs each origin's verdict to trail. trusted maps an origin
// to the [Fingerprint] of the one certificate that it may show.
func (y *Relay) Open(site string, trusted map[string]string, rules egress.Rules, trail audit.Trail) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.opening = &opening{
		site: site, trusted: trusted, trail: trail, logged: map[[2]string]bool{}, failures: map[string]error{},
	}
	y.opening.rules.Store(&rules)
}

// SetRules changes the rules of a relay that is open.
func (y *Relay) SetRules(rules egress.Rules) {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.opening != nil {
		y.opening.rules.Store(&rules)
	}
}

// CheckURL is a page for a new browser to load. [Relay.Checked] then says whether it came through the relay.
// Loading it also gives Chrome the secret for WebSockets, on which it answers no challenge.
func (y *Relay) CheckURL() string {
	return "http://" + strings.Replace(y.Address, "127.0.0.1", checkHost, 1) + "/"
}

// Checked reports whether the browser has asked the relay, as its proxy, for [Relay.CheckURL].
func (y *Relay) Checked() bool { return y.checked.Load() }

// Shut refuses new connections. Tunnels stay, so that the next replay needs no handshake.
func (y *Relay) Shut() {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.opening = nil
}

// Close ends the relay and all its connections.
func (y *Relay) Close() {
	y.Shut()
	_ = y.server.Close()
	y.cutIf(func(*tunnel) bool { return true })
}

// Failures gives the origins whose latest connection was refused or failed, and why.
func (y *Relay) Failures() map[string]error {
	y.mu.Lock()
	defer y.mu.Unlock()
	if y.opening == nil {
		return nil
	}
	return maps.Clone(y.opening.failures)
}

// Refusal reports whether a failure is the rules' doing.
func Refusal(err error) bool {
	return fault.Is(err, fault.PrivateAddress) || fault.Is(err, fault.HostNotAllowed)
}

func (y *Relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(User+":"+y.Secret))
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1 {
		w.Header().Set("Proxy-Authenticate", `Basic realm="airlock"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	y.mu.Lock()
	o := y.opening
	y.mu.Unlock()
	switch {
	case r.RequestURI == y.CheckURL():
		y.checked.Store(true)
		_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`)
	case o == nil:
		fail(w, errors.New("no call is using the browser"))
	case r.Method == http.MethodConnect:
		y.connect(w, r, o)
	default:
		y.forward(w, r, o)
	}
}

// admit plans the way to u. Each connection is planned afresh, so a changed DNS answer is judged too.
func (y *Relay) admit(ctx context.Context, o *opening, u *weburl.URL) (egress.Path, error) {
	path, err := y.network.Find(ctx, o.rules.Load(), u)
	if err != nil {
		return path, y.failed(ctx, o, u, err)
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	delete(o.failures, u.Origin())
	key := [2]string{u.Origin(), path.Reason()}
	switch {
	case o.logged[key]:
		return path, nil
	case len(o.logged) >= maxOrigins:
		return path, errors.New("the page has tried too many origins")
	}
	err = o.trail.Allow("browser", "connect", u.Origin(), path.Reason())
	o.logged[key] = err == nil
	return path, err
}

func (y *Relay) failed(ctx context.Context, o *opening, u *weburl.URL, err error) error {
	y.mu.Lock()
	defer y.mu.Unlock()
	key := [2]string{u.Origin(), fault.From(err).Reason}
	if ctx.Err() != nil || !o.logged[key] && len(o.logged) >= maxOrigins {
		return err
	}
	o.failures[u.Origin()] = err
	if o.logged[key] {
		return err
	}
	o.logged[key] = true
	if Refusal(err) {
		return o.trail.Refuse("browser", "connect", u.Origin(), err)
	}
	return o.trail.Fail("browser", "connect", u.Origin(), err)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// forward passes on a plain http request. It always answers, for on a dropped connection Chrome
// would send the request again.
func (y *Relay) forward(w http.ResponseWriter, r *http.Request, o *opening) {
	u, err := weburl.Parse(r.RequestURI)
	if err != nil {
		fail(w, err)
		return
	}
	path, err := y.admit(r.Context(), o, u)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header()["Content-Type"] = nil // or net/http would guess one
	// Or the answer's first byte would close the request's body while it is being read, which breaks the answer off.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 has it
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// Under these spellings net/http would feel free to repeat a write.
			for name, lower := range map[string]string{
				"Idempotency-Key": "idempotency-key", "X-Idempotency-Key": "x-idempotency-key",
			} {
				r.Out.Header[lower] = r.Out.Header[name]
				delete(r.Out.Header, name)
			}
		},
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) { return y.network.RoundTrip(path, r) }),
		ModifyResponse: func(response *http.Response) error {
			switch status := response.StatusCode; status {
			// Chrome would send it again.
			case http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusMisdirectedRequest:
				return fault.New(fault.ProviderError, "bad-response", "%s answered %d %s", u.Origin(), status,
					http.StatusText(status)).
					Fix("Try again, and check that the scheme and port are right.")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			fail(w, y.failed(r.Context(), o, u, err))
		},
		ErrorLog:      y.server.ErrorLog,
		FlushInterval: -1,
	}
	proxy.ServeHTTP(w, r)
}

// fail tells only the code, since a page may read the answer and the message may name an address.
func fail(w http.ResponseWriter, err error) {
	w.Header().Set(FailureHeader, "1")
	http.Error(w, "Airlock did not complete this request: "+string(fault.From(err).Code)+". See `airlock audit`.",
		http.StatusBadGateway)
}
