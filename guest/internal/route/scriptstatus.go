package route

import (
	"strings"

	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// scriptStatus is what a proxy script says of the probe's URL.
type scriptStatus struct {
	Name    string   `json:"name"`
	Source  string   `json:"source"`
	Choice  []string `json:"choice,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

// reportScript reports whether the script decides, as it does unless it has failed and is skipped.
func (s *status) reportScript(source *proxyconf.Source, target *weburl.URL) (decides bool) {
	script := source.Script
	s.Script = &scriptStatus{Name: script.Name, Source: source.Name, Choice: script.Choice, Problem: script.Problem}
	if script.Skipped {
		s.Note = "Fetches go on without " + describeScript(source) + ": " + script.Problem + ". " + s.Note
		return false
	}
	s.EffectiveProxy, s.unusable = nil, script.Problem != ""
	if s.unusable {
		s.Note = "Fetches fail because of " + describeScript(source) + ": " + script.Problem + "."
		return true
	}
	s.Note = "For " + target.Origin() + ", " + describeScript(source) + " chooses " +
		strings.Join(script.Choice, ", then ") +
		". It may choose otherwise for other sites."
	for _, way := range script.Choice {
		if way == proxyconf.WayUnusable {
			continue
		}
		if way != proxyconf.WayDirect {
			s.EffectiveProxy = &way
		}
		break
	}
	return true
}

// reportRoute replaces the script's first choice by the way that the probe took.
func (s *status) reportRoute(response *abi.Response, err error) {
	if err != nil {
		if fault.From(err).Reason == "proxy-not-listening" {
			s.ProxyReachable = new(false)
		}
		return
	}
	taken := response.Route
	s.Note = strings.TrimSpace(s.Note + " " + taken.Note)
	s.EffectiveProxy, s.FakeIP = nil, taken.FakeIP
	if taken.Proxy != "" {
		s.EffectiveProxy, s.ProxyReachable = &taken.Proxy, new(true)
	}
}
