package host

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/store"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

type siteArguments struct {
	Origin                                   string
	APIOrigins, SignInOrigins, ReadEndpoints []string
	TrustCertificate                         bool
	Note                                     string
	Endpoint                                 string
}

// siteResult is what a caller may see of an authorisation.
type siteResult struct {
	Origin           string   `json:"origin"`
	APIOrigins       []string `json:"apiOrigins"`
	AllowedEndpoints []string `json:"allowedEndpoints"`
	SignInOrigins    []string `json:"signInOrigins,omitempty"`
	ReadEndpoints    []string `json:"readEndpoints,omitempty"`
	Certificate      string   `json:"certificate,omitempty"`
	Note             string   `json:"note,omitempty"`
	AuthorizedAt     string   `json:"authorizedAt"`
	RevokedAt        string   `json:"revokedAt,omitempty"`
}

func describeSite(site *store.Site) siteResult {
	return siteResult{
		site.Origin, append([]string{}, site.APIOrigins...), append([]string{}, site.AllowedEndpoints...),
		site.SignInOrigins, site.ReadEndpoints, site.Certificates[site.Origin], site.Note,
		site.AuthorizedAt, site.RevokedAt,
	}
}

func (s siteResult) String() string {
	text := s.Origin + ": authorised " + s.AuthorizedAt
	if s.RevokedAt != "" {
		text += ", revoked " + s.RevokedAt
	}
	if len(s.APIOrigins) > 0 {
		text += "; API origins " + strings.Join(s.APIOrigins, ", ")
	}
	if len(s.AllowedEndpoints) > 0 {
		text += "; standing approvals " + strings.Join(s.AllowedEndpoints, ", ")
	}
	if len(s.SignInOrigins) > 0 {
		text += "; sign-in origins " + strings.Join(s.SignInOrigins, ", ")
	}
	if len(s.ReadEndpoints) > 0 {
		text += "; POSTs that only read " + strings.Join(s.ReadEndpoints, ", ")
	}
	if s.Certificate != "" {
		text += "; trusted certificate " + s.Certificate
	}
	if s.Note != "" {
		text += fmt.Sprintf("; note %q", s.Note)
	}
	return text
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func notAuthorized(site *store.Site) error {
	state := "is not authorised"
	if site.RevokedAt != "" {
		state = "was revoked at " + site.RevokedAt
	}
	return fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s %s", site.Origin, state).
		Fix("Call web_site_authorize, or the user can run `airlock site authorize %s`.", shellWord(site.Origin))
}

// activeSite returns the current authorisation of the site that url is on.
func (c *call) activeSite(url string) (*weburl.URL, *store.Site, error) {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil, nil, err
	}
	site, err := c.store.Site(u.Origin())
	if err == nil && !site.Active() {
		err = c.trail.Refuse("browser", "open", u.Origin(), notAuthorized(site))
	}
	return u, site, err
}

// changeSite records a change of authority, and answers with the site as it then stands.
func (c *call) changeSite(origin, action string, change func(*store.Site) error) (*Result, error) {
	var changed siteResult
	err := c.store.ChangeSite(origin, func(site *store.Site) error {
		if err := change(site); err != nil {
			return err
		}
		changed = describeSite(site)
		return c.trail.Allow("store", action, origin, "sites-file")
	})
	if err != nil {
		return nil, err
	}
	return &Result{Text: changed.String(), Structured: changed}, nil
}

func (c *call) revokeSite(ctx context.Context, arguments siteArguments) (*Result, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	var revoked store.Site
	result, err := c.changeSite(u.Origin(), "revoke", func(site *store.Site) error {
		if site.AuthorizedAt == "" {
			return fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s was never authorised", site.Origin).
				Fix("web_site_list (airlock site list) gives the origins.")
		}
		if site.Active() {
			site.RevokedAt, site.AllowedEndpoints, site.ReadEndpoints, site.Certificates = now(), nil, nil, nil
		}
		revoked = *site
		return nil
	})
	if err != nil {
		return nil, err
	}
	ctx, clock := withDeadline(ctx, c.browserLimit())
	defer clock.release()
	if err := c.browser.Forget(ctx, c.browserGrant(&revoked)); err != nil {
		failure := fault.From(err)
		return nil, fault.New(failure.Code, failure.Reason,
			"%s is revoked, but its session is not cleared yet: %s", revoked.Origin, failure.Message).
			Fix("%s Then revoke it again.", failure.Hint)
	}
	result.Text += "\nIts session is cleared."
	return result, nil
}

func (c *call) listSites(context.Context) (*Result, error) {
	sites, err := c.store.Sites()
	if err != nil {
		return nil, err
	}
	listed, lines := []siteResult{}, []string{}
	for i := range sites {
		listed = append(listed, describeSite(&sites[i]))
		lines = append(lines, listed[i].String())
	}
	if len(lines) == 0 {
		lines = append(lines, "No site is authorised. Start with web_site_authorize (airlock site authorize ORIGIN).")
	}
	return &Result{Text: strings.Join(lines, "\n"), Structured: map[string]any{"sites": listed}}, nil
}

func (c *call) allowEndpoint(ctx context.Context, arguments siteArguments) (*Result, error) {
	_, site, err := c.activeSite(arguments.Origin)
	if err != nil {
		return nil, err
	}
	id, err := effect.ParseID(site.Origin, arguments.Endpoint)
	if err != nil {
		return nil, err
	}
	if !site.Covers(id.Origin) {
		return nil, fault.New(fault.OriginNotAuthorized, "unauthorised-origin",
			"%s is not an API origin of %s", id.Origin, site.Origin).
			Fix("Run `airlock site authorize %s --api-origin %s` first.", shellWord(site.Origin), shellWord(id.Origin))
	}
	endpoint := id.Text(site.Origin)
	if err := c.approve(ctx, question{
		action: "allow-endpoint", target: id.Origin + id.Path, what: "a standing approval",
		text: "Let the agent send " + escape(id.Text("")) + whereItIs(site.Private[id.Origin]) +
			" with any values, from now on and without asking you?",
		otherwise: "The user can run this command at a terminal.",
	}); err != nil {
		return nil, err
	}
	result, err := c.changeSite(site.Origin, "allow", func(site *store.Site) error {
		if !site.Active() {
			return notAuthorized(site)
		}
		site.AllowedEndpoints = slices.Compact(slices.Sorted(slices.Values(append(site.AllowedEndpoints, endpoint))))
		return nil
	})
	if err == nil {
		result.Text += "\nA call still sets allowWrite (--allow-write), but nobody is asked."
	}
	return result, err
}

func (c *call) disallowEndpoint(_ context.Context, arguments siteArguments) (*Result, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	id, err := effect.ParseID(u.Origin(), arguments.Endpoint)
	if err != nil {
		return nil, err
	}
	return c.changeSite(u.Origin(), "disallow", func(site *store.Site) error {
		before := len(site.AllowedEndpoints) + len(site.ReadEndpoints)
		site.AllowedEndpoints = slices.DeleteFunc(site.AllowedEndpoints, func(e string) bool {
			return e == id.Text(site.Origin)
		})
		site.ReadEndpoints = slices.DeleteFunc(site.ReadEndpoints, func(e string) bool { return e == id.Text("") })
		if len(site.AllowedEndpoints)+len(site.ReadEndpoints) == before {
			return fault.New(fault.EndpointNotFound, "no-standing-approval",
				"%s has no standing approval for %q", site.Origin, id.Text(site.Origin)).
				Fix("`airlock site list` gives those that it has.")
		}
		return nil
	})
}
