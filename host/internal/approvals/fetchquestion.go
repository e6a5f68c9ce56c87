package approvals

import (
	"strings"

	"airlock/hostfuncs/audit"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// The audit log's names for what a setting can also allow or refuse, with no question.
const (
	ActionPrivate = "allow-private"
	ActionRender  = "render"
)

// Extra is something that one fetch wants beyond what the settings allow.
type Extra Question

func (e Extra) saying(line words) Extra { return Extra(Question(e).saying(line)) }

// Fetch joins a fetch's extras into one question, so that the user answers once.
func Fetch(target *weburl.URL, extras ...Extra) Question {
	var actions, whats, otherwise []string
	lines := []words{say("Allow this fetch?"), asIs("GET " + escape(target.String()))}
	for _, extra := range extras {
		actions = append(actions, extra.action)
		whats = append(whats, extra.what)
		otherwise = append(otherwise, extra.otherwise)
		lines = append(lines, words{extra.text, extra.chinese})
	}
	return Question{
		action: strings.Join(actions, "+"), target: audit.Target(target), what: strings.Join(whats, " and "),
		otherwise: strings.Join(otherwise, " "),
	}.saying(lines...)
}

// PrivateAccess lets a fetch reach target at a private address.
func PrivateAccess(target *weburl.URL, place Place) Extra {
	return Extra{
		action: ActionPrivate, what: "private access to " + target.HostPort(),
		otherwise: "The user can list the range in the allowAddresses setting, set allowPrivate: allow, " +
			"or run `airlock fetch --allow-private`.",
	}.saying(say("It asks for private access to %s%s, for this call only.", target.Origin(), place.words()))
}

// SkipProxy lets a fetch go around the proxy that the user chose in the settings.
func SkipProxy() Extra {
	return Extra{
		action: "skip-proxy", what: "going around the proxy in the settings",
		otherwise: "Leave the proxy argument out, or the user can run `airlock fetch --proxy direct`.",
	}.saying(say("It would connect directly, without the proxy that you have set, for this call only."))
}

// UnknownProxy lets a fetch use a proxy that the user never set up. place is nil before its name is looked up.
func UnknownProxy(proxy proxyconf.Proxy, place *Place) Extra {
	lies := say(" (not in allowHosts, so not yet looked up)")
	if place != nil {
		lies = place.words()
	}
	return Extra{
		action: "use-proxy", what: "the proxy " + proxy.String(),
		otherwise: "The user can put that proxy in the proxy setting or in https_proxy.",
	}.saying(say("It would go through %s%s, a proxy that you have not set up, for this call only.",
		proxy.String(), lies))
}

// SignedInText asks to let out a run of site's text, in a fetch's URL or in its proxy argument.
func SignedInText(target *weburl.URL, proxy, run, site string) Question {
	lines := []words{
		say("Let text from your signed-in %s leave in a public fetch?", site), asIs("GET " + escape(target.Href())),
	}
	if proxy != "" {
		lines = append(lines, say("through the proxy %s", escape(proxy)))
	}
	lines = append(lines, say(`It holds "%s", perhaps encoded, which the agent read there.`, escape(run)))
	return Question{
		action: "send-signed-in-text", target: site, what: "a fetch that holds text from " + site,
		otherwise: "Leave that text out, or the user can run `airlock fetch` with this URL.",
	}.saying(lines...)
}

// Render asks to run the scripts of target's host.
func Render(target *weburl.URL) Question {
	return Question{
		action: ActionRender, target: audit.Target(target), what: "running the scripts of " + target.Name(),
		otherwise: "The user can set render: allow, or run `airlock fetch --render`.",
	}.saying(
		say("Run the scripts of %s, and of the sites that it loads or goes on to?", escape(target.Href())),
		say("They run in a throw-away browser that has none of your sign-ins. A yes covers %s until Airlock stops.",
			target.Name()))
}
