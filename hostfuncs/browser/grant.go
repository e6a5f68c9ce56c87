package browser

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// maxBrowserURL is Chrome's own limit. The maxUrlLength setting is not for the URLs that pages make.
const maxBrowserURL = 2 << 20

// Site is the host's record of an authorised site.
type Site struct {
	abi.Site
	// Private maps each of the site's origins to the non-public addresses that it had when the user
	// approved it. An origin that has none here must stay public.
	Private map[string][]netip.Addr
}

// Write is a request as it will really be sent, with its tokens masked.
type Write struct {
	Method, URL, ContentType, Body string
	// Headers has lower-case names, and leaves out the content type and what the browser adds.
	Headers map[string]string
}

// Grant is the authority of one call on one site.
type Grant struct {
	Site  Site
	Rules egress.Rules
	Trail audit.Trail

	// URL is the one page that a recon pass or a sign-in window may open. Steps are the pass's.
	URL   string
	Steps []abi.Step
	// Replays is the budget of replayed requests; zero for a pass.
	Replays int

	// AllowWrite is the caller's flag. No write leaves without it.
	AllowWrite bool
	// Approve asks the user, and returns nil for yes. A nil Approve means that nobody can be asked.
	Approve func(context.Context, []Write) error
	// Authorized reports false once the site is revoked. It is called for each command, and from
	// another goroutine while a sign-in window is open.
	Authorized func() bool
}

func (s Site) origins() []string { return append([]string{s.Origin}, s.APIOrigins...) }

func (s Site) has(u *weburl.URL) bool { return slices.Contains(s.origins(), u.Origin()) }

// reach is where the browser may connect: public hosts, and the site's own origins at their approved addresses.
func (g *Grant) reach() egress.Rules {
	rules := g.Rules
	rules.Policy.Private, rules.Policy.MaxURLLength = nil, maxBrowserURL
	for _, origin := range g.Site.origins() {
		u, err := weburl.Parse(origin)
		if err != nil || len(g.Site.Private[origin]) == 0 {
			continue
		}
		exception := policy.Exception{HostPort: u.HostPort()}
		for _, address := range g.Site.Private[origin] {
			exception.Addresses = append(exception.Addresses, address.Unmap().String())
		}
		rules.Policy.Private = append(rules.Policy.Private, exception)
	}
	return rules
}

// onSite parses a URL that must lie on one of the site's origins.
func (g *Grant) onSite(raw string) (*weburl.URL, error) {
	u, err := weburl.Parse(raw)
	if err == nil && !g.Site.has(u) {
		err = offSite(u.Origin(), "%s is not an authorised origin of this site")
	}
	return u, err
}

func (g *Grant) checkAuthorized() error {
	if g.Authorized == nil || g.Authorized() {
		return nil
	}
	return fault.New(fault.OriginNotAuthorized, "revoked", "the authorisation of %s has been revoked", g.Site.Origin).
		Fix("If the user wants it back, call web_site_authorize (airlock site authorize).")
}

func (g *Grant) ask(ctx context.Context, writes []Write) error {
	if g.Approve == nil {
		return fault.New(fault.ApprovalRequired, "nobody-to-ask", "a write needs the user's approval, and nobody can be asked").
			Fix("The user can run the command at a terminal, or give a standing approval with `airlock site allow`.")
	}
	return g.Approve(ctx, writes)
}

func offSite(origin, format string) error {
	return fault.New(fault.OriginNotAuthorized, "off-site", format, origin).
		Fix("If that is a sign-in page, call web_browser_login (airlock login). Otherwise the user can authorise it with web_site_authorize (airlock site authorize), as a site or among apiOrigins.")
}

func hosts(site abi.Site) []string {
	var names []string
	for _, origin := range (Site{Site: site}).origins() {
		if u, err := weburl.Parse(origin); err == nil && !slices.Contains(names, u.Host) {
			names = append(names, u.Host)
		}
	}
	return names
}

// checkStart refuses, before any browser starts, a grant that is revoked or whose URL is out of bounds.
func (g *Grant) checkStart() (*weburl.URL, error) {
	u, err := g.onSite(cmp.Or(g.URL, g.Site.Origin))
	if err == nil {
		err = g.checkAuthorized()
	}
	if rules := g.reach(); err == nil {
		err = rules.Policy.Check(u)
	}
	return u, err
}
