// Package sites does the work of the tools that grant, list and end a site's authority. Nothing else adds to it, and
// every grant needs the user's yes.
package sites

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"airlock/host/internal/approvals"
	"airlock/host/internal/browsing"
	"airlock/host/internal/call"
	"airlock/host/internal/routing"
	"airlock/host/internal/store"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Registry changes the stored authorisations. It is safe for concurrent use.
type Registry struct {
	Store  store.Store
	Router *routing.Router
	Driver *browsing.Driver
}

// Arguments are those of all the site tools.
type Arguments struct {
	Origin                                   string
	APIOrigins, SignInOrigins, ReadEndpoints []string
	Withdraw                                 []string
	TrustCertificate                         bool
	Note                                     string
	Endpoint                                 string
}

// Target is the site, for the audit log.
func (a Arguments) Target() string { return a.Origin }

func (a Arguments) addsAnything() bool {
	return len(a.APIOrigins)+len(a.SignInOrigins)+len(a.ReadEndpoints) > 0 || a.TrustCertificate || a.Note != ""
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
		text += "; endpoints that only read " + strings.Join(s.ReadEndpoints, ", ")
	}
	if s.Certificate != "" {
		text += "; trusted certificate " + s.Certificate
	}
	if s.Note != "" {
		text += fmt.Sprintf("; note %q", s.Note)
	}
	return text
}

// change records a change of authority, and answers with the site as it then stands.
func (r *Registry) change(c *call.Call, origin, action string, change func(*store.Site) error) (*call.Result, error) {
	var changed siteResult
	err := r.Store.ChangeSite(origin, func(site *store.Site) error {
		if err := change(site); err != nil {
			return err
		}
		changed = describeSite(site)
		return c.Trail.Allow("store", action, origin, "sites-file")
	})
	if err != nil {
		return nil, err
	}
	return &call.Result{Text: changed.String(), Structured: changed}, nil
}

// Revoke is the web_site_revoke tool.
func (r *Registry) Revoke(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	var revoked store.Site
	result, err := r.change(c, u.Origin(), "revoke", func(site *store.Site) error {
		if site.AuthorizedAt == "" {
			return fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s was never authorised", site.Origin).
				Fix("web_site_list (airlock site list) gives the origins.")
		}
		if site.Active() {
			site.RevokedAt, site.AllowedEndpoints, site.ReadEndpoints, site.Certificates = store.Now(), nil, nil, nil
		}
		revoked = *site
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := r.Driver.ClearSession(ctx, c, &revoked); err != nil {
		failure := fault.From(err)
		return nil, fault.New(failure.Code, failure.Reason,
			"%s is revoked, but its session is not cleared yet: %s", revoked.Origin, failure.Message).
			Fix("%s Then revoke it again.", failure.Hint)
	}
	result.Text += "\nIts session is cleared."
	return result, nil
}

// List is the web_site_list tool.
func (r *Registry) List(context.Context, *call.Call, struct{}) (*call.Result, error) {
	sites, err := r.Store.Sites()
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
	return &call.Result{Text: strings.Join(lines, "\n"), Structured: map[string]any{"sites": listed}}, nil
}

// Allow gives an endpoint a standing approval.
func (r *Registry) Allow(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	_, site, err := r.Driver.ActiveSite(c, arguments.Origin)
	if err != nil {
		return nil, err
	}
	id, err := effect.ParseID(site.Origin, arguments.Endpoint)
	if err != nil {
		return nil, err
	}
	if id.IsPattern() {
		return nil, fault.New(fault.InvalidArgs, "pattern-approval",
			"a standing approval is for one operation, and %.200q is a pattern", arguments.Endpoint).
			Fix("Name the operation. If they all only read, give the pattern to `site authorize --read-endpoint`.")
	}
	if !site.Covers(id.Origin) {
		return nil, fault.New(fault.OriginNotAuthorized, "unauthorised-origin",
			"%s is not an API origin of %s", id.Origin, site.Origin).
			Fix("Run `airlock site authorize %s --api-origin %s` first.",
				approvals.ShellWord(site.Origin), approvals.ShellWord(id.Origin))
	}
	if err := approvals.Ask(ctx, c, approvals.StandingApproval(site, id)); err != nil {
		return nil, err
	}
	result, err := r.change(c, site.Origin, "allow", func(site *store.Site) error {
		if !site.Active() {
			return browsing.NotAuthorized(site)
		}
		site.AllowedEndpoints = addSorted(site.AllowedEndpoints, id.Text(site.Origin))
		return nil
	})
	if err == nil {
		result.Text += "\nA call still sets allowWrite (--allow-write), but nobody is asked."
	}
	return result, err
}

// Disallow ends an endpoint's standing approval, or makes a read endpoint a write again.
func (r *Registry) Disallow(_ context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	return r.withdraw(c, arguments.Origin, arguments.Endpoint)
}

func addSorted(list []string, item string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(list, item))))
}
