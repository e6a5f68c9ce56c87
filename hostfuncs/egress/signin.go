package egress

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"airlock/shared/fault"
	"airlock/shared/proxyconf"
)

// SignIn gets one request for origin past proxy. It calls send for each leg, until one gives no [*Demand].
type SignIn func(ctx context.Context, proxy proxyconf.Proxy, origin string, send func(Leg) error) error

// Leg is one request of a sign-in.
type Leg struct {
	// Authorization is the value of Proxy-Authorization, or empty for none.
	Authorization string
	// Trial says that the proxy may well answer with a demand.
	Trial bool
	// Binds says that the leg signs in a connection, which must be a new one. A leg that Continues goes on it too.
	Binds, Continues bool
}

// Demand is a proxy's answer that it serves the request only after a sign-in.
type Demand struct {
	Proxy proxyconf.Proxy
	// Answer is its status, and Challenges are its Authenticate headers.
	Answer     string
	Challenges []string
}

func (d *Demand) Error() string { return d.Unwrap().Error() }

// Unwrap gives the error for a demand that nothing meets.
func (d *Demand) Unwrap() error { return proxyconf.WantsLogin(d.Proxy, d.Answer, d.Challenges) }

// demand reads a proxy's own 407 or 401, and leaves the connection ready for the next leg.
func demand(proxy proxyconf.Proxy, leg Leg, response *http.Response) error {
	if leg.Binds && leg.Trial && !response.Close {
		_, _ = io.CopyN(io.Discard, response.Body, maxProxyReplyBytes) // or the next leg fails
	}
	header := response.Header
	challenges := slices.Concat(header.Values("Proxy-Authenticate"), header.Values("WWW-Authenticate"))
	return &Demand{proxy, response.Status[:3], challenges}
}

func (l Leg) addTo(header http.Header) {
	if l.Authorization != "" {
		header.Set("Proxy-Authorization", l.Authorization)
	}
	if l.Binds {
		header.Set("Proxy-Connection", "keep-alive")
	}
}

func (p Path) signIn(ctx context.Context, send func(Leg) error) error {
	if p.rules.SignIn == nil {
		return send(Leg{})
	}
	return p.rules.SignIn(ctx, p.proxy, p.url.Origin(), send)
}

// forward hands a plain http request to the proxy. Only a bare GET or HEAD is sent again after a demand. For any other
// request, a HEAD of the site's root takes the trial legs.
func (n *Network) forward(path Path, request *http.Request) (response *http.Response, err error) {
	repeatable := (request.Method == http.MethodGet || request.Method == http.MethodHead) &&
		(request.Body == nil || request.Body == http.NoBody)
	var sent bool
	bound := newTransport(path)
	defer bound.CloseIdleConnections()

	var send func(Leg) error
	send = func(leg Leg) error {
		out, standsIn := request.Clone(request.Context()), leg.Trial && !repeatable
		switch {
		case sent && !repeatable:
			return fault.New(fault.ProxyFailed, "proxy-login",
				"the proxy %s turned the request back for a sign-in, and a write is never sent twice", path.proxy).
				Fix("It did not reach the site. Call again, and Airlock signs in first.")
		case standsIn:
			out = &http.Request{Method: http.MethodHead, URL: out.URL, Host: out.Host, Header: http.Header{}}
			out = out.WithContext(request.Context())
			out.URL.Opaque, out.URL.RawQuery = "//"+out.Host+"/", ""
		default:
			sent = true
		}
		leg.addTo(out.Header)
		transport := bound
		if !leg.Binds && !leg.Continues {
			transport = n.transport(path)
		}
		response, err = transport.RoundTrip(out) //nolint:bodyclose // it is returned, or closed below
		if err != nil {
			return requestFailure(request.Context(), path, err)
		}
		failure := proxyErrorPage(path, leg, response)
		if failure != nil || standsIn {
			response.Body.Close()
		}
		if _, isDemand := errors.AsType[*Demand](failure); standsIn && !isDemand {
			return send(Leg{}) // the proxy asks for no sign-in here
		}
		return failure
	}
	if err := path.signIn(request.Context(), send); err != nil {
		return nil, err
	}
	return response, nil
}
