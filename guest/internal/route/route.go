// Package route sends one GET through the host: call [Get]. It chooses how the request travels, directly or through
// which proxy, and [Status] explains that choice.
package route

import (
	"strings"

	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// Dialer is the capability to make one GET.
type Dialer interface {
	Resolve(url string) (*abi.Resolved, error)
	// Get goes through a proxy if the request numbers one, and otherwise to the pinned addresses.
	Get(abi.GetRequest) (*abi.Response, error)
}

// Hop is one request and how it went.
type Hop struct {
	Way      policy.Way
	Lookup   policy.Lookup
	Response *abi.Response
	// Note says what went wrong with a proxy script or its list, though the request got through.
	Note string
}

// Get sends a GET for u, which has passed [policy.Policy.Check], by the route that the settings choose.
func Get(network *abi.Network, u *weburl.URL, dialer Dialer) (Hop, error) {
	if source := proxyconf.Scripted(network.Proxies, u); source != nil {
		return getByScript(source, u, dialer)
	}
	var hop Hop
	choice, err := proxyconf.Choose(network.Proxies, u)
	if err != nil {
		return hop, err
	}
	proxied := choice.Entry != nil
	request := abi.GetRequest{URL: u.String()}
	if network.Policy.NeedsLookup(u, proxied) {
		resolved, err := dialer.Resolve(request.URL)
		if err != nil {
			return hop, explain(err, network, choice)
		}
		request.Lookup, hop.Lookup = resolved.Handle, resolved.Lookup
	}
	hop.Way, err = network.Policy.Admit(u, hop.Lookup, proxied)
	if err != nil {
		return hop, explain(err, network, choice)
	}
	if hop.Way.Proxied {
		request.Proxy = choice.Entry.Number
	}
	hop.Response, err = dialer.Get(request)
	return hop, explain(err, network, choice)
}

func getByScript(source *proxyconf.Source, u *weburl.URL, dialer Dialer) (Hop, error) {
	response, err := dialer.Get(abi.GetRequest{URL: u.String(), Proxy: abi.ByScript})
	if err != nil {
		failure := fault.From(err)
		if failure.Code == fault.ProxyFailed && !strings.Contains(failure.Error(), source.Script.Name) {
			failure = failure.AddFix("The proxy comes from " + describeScript(source) + ".")
		}
		return Hop{}, failure
	}
	taken := response.Route
	if taken == nil {
		return Hop{}, fault.New(fault.ProviderError, "no-route",
			"the host did not say which way its proxy script chose").
			Fix("This is a bug in the host.")
	}
	way := policy.Way{Proxied: taken.Proxy != "", Guarantee: taken.Guarantee}
	return Hop{Way: way, Response: response, Note: taken.Note}, nil
}

func describeScript(source *proxyconf.Source) string {
	return "the proxy script " + source.Script.Name + " (" + source.Name + ")"
}

// explain adds to a network failure where the proxy came from, or why none was used.
func explain(err error, network *abi.Network, choice proxyconf.Choice) error {
	if err == nil {
		return nil
	}
	failure := fault.From(err)
	switch failure.Code {
	case fault.ProxyFailed:
		if choice.Entry != nil {
			return failure.AddFix("The proxy comes from " + describeOrigin(choice) + ".")
		}
	case fault.DNSFailed, fault.ProviderError, fault.Timeout, fault.TLSFailed:
		if source := scriptedSource(network.Proxies); source != nil && choice.Source == nil {
			return failure.AddFix(source.ScriptAdvice())
		}
	}
	return failure
}

// scriptedSource returns a source whose script is not run.
func scriptedSource(sources []proxyconf.Source) *proxyconf.Source {
	for i := range sources {
		if sources[i].PAC && sources[i].Script == nil {
			return &sources[i]
		}
	}
	return nil
}

func describeOrigin(choice proxyconf.Choice) string {
	switch choice.Source.Name {
	case proxyconf.Argument, proxyconf.Setting:
		return "the proxy " + choice.Source.Name
	}
	if choice.Entry == nil {
		return choice.Source.Name
	}
	return choice.Entry.Key + " (" + choice.Source.Name + ")"
}
