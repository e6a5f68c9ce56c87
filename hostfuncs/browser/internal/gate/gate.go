// Package gate is the loopback proxy through which all of the browser's traffic leaves. It serves
// only a client that knows its secret, and only while a call has it open under that call's rules.
package gate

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
	"sync"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// User goes with [Gate.Secret].
	User = "airlock"
	// FailureHeader marks an answer as the gate's own: the site gave none.
	FailureHeader = "airlock-failure"
	// maxOrigins bounds what a page can make one call log and remember.
	maxOrigins = 500
)

// Gate is the proxy. It is safe for concurrent use. Close it when done.
type Gate struct {
	// Address is where it listens.
	Address, Secret string

	network *egress.Network
	server  *http.Server

	mu      sync.Mutex
	opening *opening
	tunnels map[*tunnel]bool
	// rations holds how many more tunnels a host and port may have, where that is limited.
	rations map[string]int
}

// opening is one call's use of the gate.
type opening struct {
	rules    egress.Rules
	trail    audit.Trail
	logged   map[[2]string]bool
	failures map[string]error
}

// Listen starts a gate that is shut.
func Listen(ctx context.Context, network *egress.Network) (*Gate, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g := &Gate{Address: listener.Addr().String(), Secret: rand.Text(), network: network, tunnels: map[*tunnel]bool{}, rations: map[string]int{}}
	g.server = &http.Server{Handler: g, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go g.server.Serve(listener) //nolint:errcheck // it ends with Close
	return g, nil
}

// Open lets connections be made under rules, and logs each origin's verdict to trail.
func (g *Gate) Open(rules egress.Rules, trail audit.Trail) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.opening = &opening{rules: rules, trail: trail, logged: map[[2]string]bool{}, failures: map[string]error{}}
}

// Shut refuses new connections. Tunnels stay, so that the next replay needs no handshake.
func (g *Gate) Shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.opening = nil
}

// Close ends the gate and all its connections.
func (g *Gate) Close() {
	g.Shut()
	_ = g.server.Close()
	g.Cut("")
}

// Failures gives the origins whose latest connection was refused or failed, and why.
func (g *Gate) Failures() map[string]error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opening == nil {
		return nil
	}
	return maps.Clone(g.opening.failures)
}

// Refusal reports whether a failure is the rules' doing.
func Refusal(err error) bool {
	return fault.Is(err, fault.PrivateAddress) || fault.Is(err, fault.HostNotAllowed)
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(User+":"+g.Secret))
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1 {
		w.Header().Set("Proxy-Authenticate", `Basic realm="airlock"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	g.mu.Lock()
	o := g.opening
	g.mu.Unlock()
	switch {
	case o == nil:
		fail(w, errors.New("no call is using the browser"))
	case r.Method == http.MethodConnect:
		g.connect(w, r, o)
	default:
		g.forward(w, r, o)
	}
}

// admit plans the way to u. Each connection is planned afresh, so a changed DNS answer is judged too.
func (g *Gate) admit(ctx context.Context, o *opening, u *weburl.URL) (egress.Path, error) {
	path, err := g.network.Find(ctx, &o.rules, u)
	if err != nil {
		return path, g.failed(ctx, o, u, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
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

func (g *Gate) failed(ctx context.Context, o *opening, u *weburl.URL, err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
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
func (g *Gate) forward(w http.ResponseWriter, r *http.Request, o *opening) {
	u, err := weburl.Parse(r.RequestURI)
	if err != nil {
		fail(w, err)
		return
	}
	path, err := g.admit(r.Context(), o, u)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header()["Content-Type"] = nil // or net/http would guess one
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			// Under these spellings net/http would feel free to repeat a write.
			for name, lower := range map[string]string{"Idempotency-Key": "idempotency-key", "X-Idempotency-Key": "x-idempotency-key"} {
				r.Out.Header[lower] = r.Out.Header[name]
				delete(r.Out.Header, name)
			}
		},
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) { return g.network.RoundTrip(path, r) }),
		ModifyResponse: func(response *http.Response) error {
			switch status := response.StatusCode; status {
			case http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusMisdirectedRequest: // Chrome would send it again
				return fault.New(fault.ProviderError, "bad-response", "%s answered %d %s", u.Origin(), status, http.StatusText(status)).
					Fix("Try again, and check that the scheme and port are right.")
			}
			return nil
		},
		ErrorHandler:  func(w http.ResponseWriter, r *http.Request, err error) { fail(w, g.failed(r.Context(), o, u, err)) },
		ErrorLog:      g.server.ErrorLog,
		FlushInterval: -1,
	}
	proxy.ServeHTTP(w, r)
}

// fail tells only the code, since a page may read the answer and the message may name an address.
func fail(w http.ResponseWriter, err error) {
	w.Header().Set(FailureHeader, "1")
	http.Error(w, "Airlock did not complete this request: "+string(fault.From(err).Code)+". See `airlock audit`.", http.StatusBadGateway)
}
