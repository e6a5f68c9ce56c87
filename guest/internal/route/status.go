package route

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"airlock/shared/abi"
	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// Prober can also try a proxy by itself.
type Prober interface {
	Dialer
	Ping(proxy int) error
}

type status struct {
	// EffectiveProxy is null where connections are direct.
	EffectiveProxy  *string        `json:"effectiveProxy"`
	Note            string         `json:"note"`
	ProcessEnvProxy string         `json:"processEnvProxy,omitempty"`
	UserEnvProxy    string         `json:"userEnvProxy,omitempty"`
	SystemProxy     string         `json:"systemProxy,omitempty"`
	Sources         []sourceStatus `json:"sources"`
	Script          *scriptStatus  `json:"script,omitzero"`
	ProxyReachable  *bool          `json:"proxyReachable,omitzero"`
	Probe           *probe         `json:"probe,omitzero"`
	FakeIP          *bool          `json:"fakeIp,omitzero"`

	// unusable is set where the winning value is no proxy URL, so that fetches fail.
	unusable bool
}

type sourceStatus struct {
	Name string `json:"name"`
	Says string `json:"says"`
}

type probe struct {
	URL string `json:"url"`
	// Status is zero where no answer came.
	Status int        `json:"status"`
	OK     bool       `json:"ok"`
	Code   fault.Code `json:"code,omitempty"`
	Step   string     `json:"step,omitempty"`
	Error  string     `json:"error,omitempty"`
	Hint   string     `json:"hint,omitempty"`
}

// Status reports what each proxy source says, which one wins, and whether the route works.
func Status(in abi.StatusInput, prober Prober) (abi.Output, error) {
	target, err := weburl.Parse(in.ProbeURL)
	if err != nil {
		return abi.Output{}, err
	}
	var s status
	s.listSources(in.Network.Proxies)
	choice := s.choose(in.Network.Proxies, target)
	if source := proxyconf.Scripted(in.Network.Proxies, target); source != nil && s.reportScript(source, target) {
		choice = proxyconf.Choice{}
	}
	if in.Check {
		s.check(&in.Network, target, choice, prober)
	}
	structured, err := json.Marshal(&s, jsontext.AllowInvalidUTF8(true))
	return abi.Output{Text: s.text(), JSON: string(structured)}, err
}

func (s *status) listSources(sources []proxyconf.Source) {
	for i := range sources {
		source := &sources[i]
		s.Sources = append(s.Sources, sourceStatus{source.Name, describeSource(source)})
		var url string
		for _, entry := range []*proxyconf.Entry{source.HTTP, source.For("https")} {
			if entry != nil {
				url = entry.URL
			}
		}
		switch source.Name {
		case proxyconf.Environment:
			s.ProcessEnvProxy = url
		case proxyconf.UserEnvironment:
			s.UserEnvProxy = url
		case proxyconf.Windows, proxyconf.MacOS, proxyconf.GNOME:
			s.SystemProxy = url
		}
	}
}

func describeSource(source *proxyconf.Source) string {
	if source.Direct {
		return "direct"
	}
	var parts []string
	if source.Script != nil {
		parts = append(parts, "the proxy script "+source.Script.Name)
	}
	for i, entry := range []*proxyconf.Entry{source.HTTPS, source.HTTP, source.Any} {
		scheme := []string{"https", "http", "any scheme"}[i]
		switch {
		case entry == nil:
		case entry.Problem != "":
			parts = append(parts, entry.Key+" is unusable: "+entry.Problem)
		case entry.Login:
			parts = append(parts, entry.URL+" with a password for "+scheme)
		default:
			parts = append(parts, entry.URL+" for "+scheme)
		}
	}
	if len(source.Bypass) > 0 {
		parts = append(parts, fmt.Sprintf("bypass %.300q", strings.Join(source.Bypass, ", ")))
	}
	if source.PAC && source.Script == nil {
		parts = append(parts, "a PAC script, not evaluated")
	}
	if len(parts) == 0 {
		return "no proxy"
	}
	return strings.Join(parts, "; ")
}

// choose reports the proxy for a site that no bypass rule names, https first, and returns the probe's own route.
func (s *status) choose(sources []proxyconf.Source, target *weburl.URL) proxyconf.Choice {
	anySecure := &weburl.URL{Scheme: "https", Host: "any.invalid", Port: 443}
	secure, err := proxyconf.Choose(sources, anySecure)
	plain, plainErr := proxyconf.Choose(sources, &weburl.URL{Scheme: "http", Host: "any.invalid", Port: 80})
	if err == nil && secure.Entry == nil {
		err = plainErr
	}
	switch scripted, running := scriptedSource(sources), proxyconf.Scripted(sources, anySecure); {
	case running != nil && proxyconf.Scripted(sources, target) == nil:
		s.Note = "The way to most sites is chosen by " + describeScript(running) + ", but not that to the probe URL."
	case err != nil:
		s.Note, s.unusable = fault.From(err).Message+". "+fault.From(err).Hint, true
	case secure.Entry != nil:
		s.EffectiveProxy = &secure.Entry.URL
		s.Note = "It comes from " + describeOrigin(secure) + ", the first source that names a proxy."
	case plain.Entry != nil:
		s.EffectiveProxy = &plain.Entry.URL
		s.Note = "It comes from " + describeOrigin(plain) +
			" and serves plain http only; https goes direct. Set https_proxy to proxy that too."
	case secure.Rule != "":
		s.Note = fmt.Sprintf("The bypass rule %q of %s sends everything direct.", secure.Rule, secure.Source.Name)
	case secure.Source != nil:
		s.Note = "The proxy setting says direct."
	case scripted != nil:
		s.Note = scripted.ScriptAdvice()
	default:
		s.Note = "No source names a proxy. To use one, put it in the proxy setting or in https_proxy."
	}
	choice, err := proxyconf.Choose(sources, target) // the probe reports an unusable value
	if err == nil && choice.Entry == nil && s.EffectiveProxy != nil {
		s.Note += " The probe URL is not one that it serves, so the probe goes direct."
		choice = secure
		if secure.Entry == nil {
			choice = plain
		}
	}
	return choice
}

func (s *status) check(network *abi.Network, target *weburl.URL, choice proxyconf.Choice, prober Prober) {
	s.Probe = &probe{URL: target.String()}
	var err error
	if choice.Entry != nil {
		err = explain(prober.Ping(choice.Entry.Number), network, choice)
		s.ProxyReachable = new(err == nil)
	}
	if err == nil {
		err = network.Policy.Check(target)
	}
	var hop Hop
	if err == nil {
		hop, err = Get(network, target, prober)
	}
	if len(hop.Lookup.Addresses) > 0 {
		s.FakeIP = new(hop.Lookup.FakeIP && slices.ContainsFunc(hop.Lookup.Addresses, inFakeRange))
	}
	if s.Script != nil && s.Script.Problem == "" {
		s.reportRoute(hop.Response, err)
	}
	if failure := fault.From(err); failure != nil {
		s.Probe.Code, s.Probe.Step, s.Probe.Error, s.Probe.Hint = failure.Code, failure.Reason,
			failure.Message, failure.Hint
		if failure.Reason == "fake-ip" { // the host keeps refused answers from the guest
			s.FakeIP = new(true)
		}
		return
	}
	s.Probe.Status = hop.Response.Status
	s.Probe.OK = hop.Response.Status < 400
	if !s.Probe.OK {
		s.Probe.Step, s.Probe.Error = "status", fmt.Sprintf("the answer was status %d", hop.Response.Status)
		s.Probe.Hint = "The proxy or the site refused the request; see the proxy's own log, or set another probeUrl."
	}
}

func inFakeRange(text string) bool {
	a, err := netip.ParseAddr(text)
	return err == nil && addr.InFakeRange(a)
}

func (s *status) text() string {
	lines := []string{"Proxy: none (direct)", s.Note, "Sources, in order:"}
	if s.EffectiveProxy != nil {
		lines[0] = "Proxy: " + *s.EffectiveProxy
	} else if s.unusable {
		lines[0] = "Proxy: set, but unusable"
	}
	for _, source := range s.Sources {
		lines = append(lines, "- "+source.Name+": "+source.Says)
	}
	if s.ProxyReachable != nil && *s.ProxyReachable {
		lines = append(lines, "The proxy accepts connections.")
	}
	if s.FakeIP != nil && *s.FakeIP {
		lines = append(lines,
			"DNS is in fake-IP mode, so real addresses cannot be checked; the fakeIp setting says what goes ahead.")
	}
	switch p := s.Probe; {
	case p == nil:
	case p.OK:
		lines = append(lines, fmt.Sprintf("Probe of %s: ok (%d)", p.URL, p.Status))
	default:
		lines = append(lines, fmt.Sprintf("Probe of %s failed (%s): %s", p.URL, p.Step, p.Error), p.Hint)
	}
	return strings.Join(lines, "\n")
}
