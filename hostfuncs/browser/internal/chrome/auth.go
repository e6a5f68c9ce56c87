package chrome

import (
	"net/http"
	"sync"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/browser/internal/relay"
)

// Logins maps origins to the Authorization header of an HTTP Basic sign-in. Chrome forgets those with
// its window, so they are kept here, in memory only.
type Logins struct{ sync.Map }

// Get returns an origin's sign-in, if it has one.
func (l *Logins) Get(origin string) (header, user, password string) {
	if stored, ok := l.Load(origin); ok {
		header, _ = stored.(string)
	}
	user, password, _ = (&http.Request{Header: http.Header{"Authorization": {header}}}).BasicAuth()
	return header, user, password
}

// noteLogin keeps what the user typed for an origin that has asked for an HTTP sign-in.
func (c *Chrome) noteLogin(params []byte) {
	var sent struct {
		Headers struct {
			Authorization, Host string
			Authority           string `json:":authority"`
		}
	}
	if !c.options.Visible || cdp.Decode(params, &sent) != nil || sent.Headers.Authorization == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, scheme := range []string{"http://", "https://"} {
		if origin := scheme + sent.Headers.Host + sent.Headers.Authority; c.challenged[origin] {
			c.options.Logins.Store(origin, sent.Headers.Authorization)
		}
	}
}

// authenticate answers the relay's challenge with its secret, and a site's with what the user typed.
func (c *Chrome) authenticate(params []byte) {
	var event struct {
		RequestID     string
		AuthChallenge struct{ Source, Origin, Scheme string }
	}
	if cdp.Decode(params, &event) != nil {
		return
	}
	challenge, answer := event.AuthChallenge, cdp.Params{"response": "CancelAuth"}
	_, user, password := c.options.Logins.Get(challenge.Origin)
	c.mu.Lock()
	switch {
	case challenge.Source == "Proxy":
		if challenge.Origin == "http://"+c.Relay.Address || challenge.Origin == "http://"+c.Relay.TunnelAddress {
			answer = cdp.Params{"response": "ProvideCredentials", "username": relay.User, "password": c.Relay.Secret}
		}
	case c.options.Visible:
		c.challenged[challenge.Origin] = true
		answer = cdp.Params{"response": "Default"}
	case user+password != "" && challenge.Scheme == "basic" && !c.loginsTried[event.RequestID]:
		c.loginsTried[event.RequestID] = true
		answer = cdp.Params{"response": "ProvideCredentials", "username": user, "password": password}
	}
	c.mu.Unlock()
	c.conn.Post("", "Fetch.continueWithAuth", cdp.Params{"requestId": event.RequestID, "authChallengeResponse": answer})
}
