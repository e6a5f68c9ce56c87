package proxylogin_test

import (
	"strings"
	"testing"

	"airlock/host/internal/routing/proxylogin"
	"airlock/hostfuncs/egress"
	"airlock/shared/proxyconf"
)

// The schemes themselves are tested through the binary and squid, in conformance/proxy.
func TestALoginThatHasWorkedIsGivenUpAfterThreeSites(t *testing.T) {
	var accounts proxylogin.Accounts
	proxy := proxyconf.Proxy{Scheme: "http", HostPort: "proxy.test:3128", User: "alice", Password: "secret"}
	for i, step := range []struct {
		origin          string
		accepts, isSent bool
	}{
		{"a", true, true},
		{"forbidden", false, true}, {"forbidden", false, false}, {"a", true, true},
		{"b", false, true}, {"c", false, true}, {"d", false, true}, {"a", true, false},
	} {
		sent := 0
		err := accounts.SignIn(t.Context(), nil, proxy, step.origin, func(leg egress.Leg) error {
			if leg.Authorization != "" {
				sent++
				if step.accepts {
					return nil
				}
			}
			return &egress.Demand{Proxy: proxy, Answer: "407", Challenges: []string{"Basic"}}
		})
		works := step.accepts && step.isSent
		if sent > 1 || (sent == 1) != step.isSent || (err == nil) != works || !works && !strings.Contains(err.Error(), "rejected") {
			t.Errorf("step %d: the login was sent %d times: %v", i, sent, err)
		}
	}
}
