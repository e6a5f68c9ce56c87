package browser

import (
	"cmp"
	"context"
	"image"
	"io"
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
	// Certificates maps an origin to the fingerprint of the one certificate that the user trusts for it.
	Certificates map[string]string
}

// Grant is the authority of one call on one site. It is for a page or for replays, never both.
type Grant struct {
	Site  Site
	Rules egress.Rules
	Trail audit.Trail
	// OtherHosts lists the hosts of the other authorised sites, whose sign-ins are in the same browser.
	OtherHosts []string

	// URL is the one page that the call or a sign-in window may open. Steps are those that it may take.
	URL   string
	Steps []abi.Step
	// KeepOpen makes that page the site's open page. With no URL, it lets the call go on with the open page.
	KeepOpen bool
	// Picture is set where the caller asked for one. It gets each, covered, and how many pixels make a CSS pixel.
	Picture func(covered *image.RGBA, zoom float64)
	// Replays is the budget of replayed requests.
	Replays int
	// TurnsPages is the caller's paginate, which stands for the clicks that lead through a list.
	TurnsPages bool
	Files      Files

	// AllowWrite is the caller's flag. Without it, only a page's load may POST.
	AllowWrite bool
	// Approve asks the user, and returns nil for yes. A nil Approve means that nobody can be asked.
	Approve func(context.Context, []Write) error
	// BeforeWrite, if set, hears each replayed write just before it leaves. An error keeps it from leaving.
	BeforeWrite func(Write) error
	// Check returns [Revoked] once the site is revoked. Any other error fails the command and closes nothing.
	// It is called for each command, and from another goroutine while a sign-in window is open.
	Check func() error
}

// Files is what a call may read from and write to the user's disk. The zero value allows nothing.
type Files struct {
	// MaxBytes bounds one upload or download.
	MaxBytes int64
	// Save writes a new file in the download folder, and leaves none if content fails.
	Save func(name string, content io.Reader) (abi.SavedFile, error)
	// SaveAnswer lets one replayed answer be saved. ItemsName lets the guest save one file, of that name.
	SaveAnswer bool
	ItemsName  string
	// Items gathers that file's parts, and refuses more than MaxBytes.
	Items io.ReadWriter
	// Uploads lists the paths that the caller gave. Open reads one, or says why it may not be sent.
	Uploads []string
	Open    func(path string) (content io.ReadCloser, realPath string, err error)
	// Convert turns a document of up to MaxDocumentBytes into text.
	Convert          func(context.Context, abi.ConvertInput, []byte) (*abi.Converted, error)
	MaxDocumentBytes int
}

func (s Site) origins() []string { return append([]string{s.Origin}, s.APIOrigins...) }

func (s Site) has(u *weburl.URL) bool { return slices.Contains(s.origins(), u.Origin()) }

func (s Site) signsInAt(u *weburl.URL) bool {
	return !s.has(u) && slices.Contains(s.SignInOrigins, u.Origin())
}

// bars reports whether u is another site's. A cookie goes to every port and scheme of its host.
func (g *Grant) bars(u *weburl.URL) bool {
	return !g.Site.has(u) && !g.Site.signsInAt(u) && slices.Contains(g.OtherHosts, u.Host)
}

// reach is where the browser may connect: public hosts, and the site's own origins and any more that are
// given, at their approved addresses.
func (g *Grant) reach(more ...string) egress.Rules {
	rules := g.Rules
	rules.Policy.Private, rules.Policy.MaxURLLength = nil, maxBrowserURL
	for _, origin := range append(g.Site.origins(), more...) {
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

const reasonRevoked = "revoked"

func (g *Grant) checkAuthorized() error {
	if g.Check == nil {
		return nil
	}
	return g.Check()
}

// Revoked is the error of a grant whose site is no longer authorised.
func Revoked(origin string) error {
	return fault.New(fault.OriginNotAuthorized, reasonRevoked, "the authorisation of %s has been revoked", origin).
		Fix("If the user wants it back, call web_site_authorize (airlock site authorize).")
}

func offSite(origin, format string) error {
	return fault.New(fault.OriginNotAuthorized, "off-site", format, origin).
		Fix("If that is where the user signs in, add it to signInOrigins with web_site_authorize (airlock site " +
			"authorize) and call " +
			"web_browser_login (airlock login). Otherwise the user can authorise it as a site, or among apiOrigins.")
}

func hostsOf(origins []string) (hosts []string) {
	for _, origin := range origins {
		if u, err := weburl.Parse(origin); err == nil && !slices.Contains(hosts, u.Host) {
			hosts = append(hosts, u.Host)
		}
	}
	return hosts
}

// checkStart refuses, before any browser starts, a grant that is revoked or whose URL is out of bounds.
func (g *Grant) checkStart() (*weburl.URL, error) {
	u, err := g.onSite(cmp.Or(g.URL, g.Site.Origin))
	if err == nil {
		err = g.checkAuthorized()
	}
	if err == nil {
		rules := g.reach()
		err = rules.Policy.Check(u)
	}
	return u, err
}
