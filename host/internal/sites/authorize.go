package sites

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/store"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxOrigins       = 20
	maxReadEndpoints = 20
	maxNoteBytes     = 2000
)

// Authorize is the web_site_authorize tool. It adds to a current authorisation. What it withdraws ends first,
// whatever the user says to the rest.
func (r *Registry) Authorize(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	if len(arguments.Withdraw) > 0 {
		result, err := r.withdraw(c, arguments.Origin, arguments.Withdraw...)
		if err != nil || !arguments.addsAnything() {
			return result, err
		}
	}
	asked, err := r.prepare(ctx, c, arguments)
	if err != nil {
		return nil, err
	}
	if err := approvals.Ask(ctx, c, approvals.Authorize(asked)); err != nil {
		return nil, err
	}
	agreed := &asked.Site
	return r.change(c, agreed.Origin, "authorize", func(site *store.Site) error {
		site.APIOrigins, site.SignInOrigins, site.Private = agreed.APIOrigins, agreed.SignInOrigins, agreed.Private
		site.AuthorizedAt, site.RevokedAt, site.Note = store.Now(), "", cmp.Or(arguments.Note, site.Note)
		for _, read := range asked.Reads {
			site.ReadEndpoints = addSorted(site.ReadEndpoints, read.ID.Text(""))
		}
		if agreed.Certificates != nil {
			site.Certificates = agreed.Certificates
		}
		return nil
	})
}

// prepare finds out all that the user is to be shown.
func (r *Registry) prepare(ctx context.Context, c *call.Call, arguments Arguments) (*approvals.Authorization, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	current, err := r.Store.Site(u.Origin())
	if err != nil {
		return nil, err
	}
	if current.Active() {
		arguments.APIOrigins = slices.Concat(current.APIOrigins, arguments.APIOrigins)
		arguments.SignInOrigins = slices.Concat(current.SignInOrigins, arguments.SignInOrigins)
	}
	a := &approvals.Authorization{Site: store.Site{Origin: u.Origin()}}
	if err := addOrigins(&a.Site, arguments); err != nil {
		return nil, err
	}
	if err := r.locateOrigins(ctx, c, a); err != nil {
		return nil, err
	}
	if arguments.TrustCertificate {
		if err := r.addCertificate(ctx, c, a, u); err != nil {
			return nil, err
		}
	}
	for _, endpoint := range arguments.ReadEndpoints {
		if err := r.addReadEndpoint(a, u, endpoint); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// addOrigins gives site each of the arguments' origins once, and checks the limits.
func addOrigins(site *store.Site, arguments Arguments) error {
	for i, text := range slices.Concat(arguments.APIOrigins, arguments.SignInOrigins) {
		u, err := weburl.Parse(text)
		switch {
		case err != nil:
			return err
		case site.Covers(u.Origin()) || slices.Contains(site.SignInOrigins, u.Origin()):
		case i < len(arguments.APIOrigins):
			site.APIOrigins = append(site.APIOrigins, u.Origin())
		default:
			site.SignInOrigins = append(site.SignInOrigins, u.Origin())
		}
	}
	if len(site.APIOrigins) > maxOrigins || len(site.SignInOrigins) > maxOrigins ||
		len(arguments.ReadEndpoints) > maxReadEndpoints || len(arguments.Note) > maxNoteBytes {
		return fault.New(fault.InvalidArgs, "site-limits",
			"a site takes at most %d API origins, as many sign-in origins, %d read endpoints in one call, "+
				"and a note of %d bytes", maxOrigins, maxReadEndpoints, maxNoteBytes).
			Fix("Give fewer or a shorter note. Revoking the site clears its origins.")
	}
	return nil
}

// locateOrigins finds where each origin lies. A yes covers only the private addresses that are found here.
func (r *Registry) locateOrigins(ctx context.Context, c *call.Call, a *approvals.Authorization) error {
	a.Places, a.Site.Private = map[string]approvals.Place{}, map[string][]netip.Addr{}
	rules := r.Router.Rules(c)
	for _, origin := range slices.Concat([]string{a.Site.Origin}, a.Site.APIOrigins, a.Site.SignInOrigins) {
		u, err := weburl.Parse(origin)
		if err != nil {
			return err
		}
		place, err := r.Router.Locate(ctx, c, rules, u, false)
		if err != nil {
			return err
		}
		a.Places[origin] = place
		if len(place.Private) > 0 {
			a.Site.Private[origin] = place.Private
		}
	}
	return nil
}

func (r *Registry) addCertificate(ctx context.Context, c *call.Call, a *approvals.Authorization, u *weburl.URL) error {
	if u.Scheme != "https" {
		return fault.New(fault.InvalidArgs, "no-certificate", "%s is not https, so it has no certificate", u.Origin()).
			Fix("Leave trustCertificate out.")
	}
	certificate, fingerprint, err := r.Driver.Certificate(ctx, c, &a.Site)
	if err != nil {
		return err
	}
	a.Certificate, a.Site.Certificates = certificate, map[string]string{u.Origin(): fingerprint}
	return nil
}
