package host

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/store"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxAPIOrigins = 20
	maxNoteBytes  = 2000
)

type siteArguments struct {
	Origin     string
	APIOrigins []string
	Note       string
	Endpoint   string
}

// siteResult is what a caller may see of an authorisation.
type siteResult struct {
	Origin           string   `json:"origin"`
	APIOrigins       []string `json:"apiOrigins"`
	AllowedEndpoints []string `json:"allowedEndpoints"`
	Note             string   `json:"note,omitempty"`
	AuthorizedAt     string   `json:"authorizedAt"`
	RevokedAt        string   `json:"revokedAt,omitempty"`
}

func describeSite(site *store.Site) siteResult {
	return siteResult{
		site.Origin, append([]string{}, site.APIOrigins...), append([]string{}, site.AllowedEndpoints...), site.Note, site.AuthorizedAt, site.RevokedAt,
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

// authorizeSite adds to a current authorisation. The question shows all that will then be authorised.
func (c *call) authorizeSite(ctx context.Context, arguments siteArguments) (*Result, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	current, err := c.store.Site(u.Origin())
	if err != nil {
		return nil, err
	}
	if current.Active() {
		arguments.APIOrigins = slices.Concat(current.APIOrigins, arguments.APIOrigins)
	}
	granted, q, err := c.surveySite(ctx, u, arguments)
	if err != nil {
		return nil, err
	}
	if err := c.approve(ctx, q); err != nil {
		return nil, err
	}
	return c.changeSite(granted.Origin, "authorize", func(site *store.Site) error {
		site.APIOrigins, site.Private, site.AuthorizedAt, site.RevokedAt = granted.APIOrigins, granted.Private, now(), ""
		if arguments.Note != "" {
			site.Note = arguments.Note
		}
		return nil
	})
}

// surveySite finds where each of a site's origins lies, and words the question.
func (c *call) surveySite(ctx context.Context, u *weburl.URL, arguments siteArguments) (*store.Site, question, error) {
	site, origins := &store.Site{Origin: u.Origin(), Private: map[string][]netip.Addr{}}, []*weburl.URL{u}
	for _, text := range arguments.APIOrigins {
		api, err := weburl.Parse(text)
		if err != nil {
			return nil, question{}, err
		}
		if !site.Covers(api.Origin()) {
			site.APIOrigins, origins = append(site.APIOrigins, api.Origin()), append(origins, api)
		}
	}
	if len(site.APIOrigins) > maxAPIOrigins || len(arguments.Note) > maxNoteBytes {
		return nil, question{}, fault.New(fault.InvalidArgs, "site-limits", "a site takes at most %d API origins and a note of %d bytes", maxAPIOrigins, maxNoteBytes).
			Fix("Give fewer or a shorter note. Revoking the site clears its API origins.")
	}
	q := question{action: "authorize-site", target: site.Origin, what: "authorising " + site.Origin}
	command, rules := "airlock site authorize "+shellWord(site.Origin), c.rules(false)
	for _, origin := range origins {
		found, err := c.surveyHost(ctx, rules, origin, false)
		if err != nil {
			return nil, question{}, err
		}
		if len(found.private) > 0 {
			site.Private[origin.Origin()] = found.private
		}
		if origin == u {
			q.text = "Let the agent use " + site.Origin + found.String() + " in Airlock's browser, as whoever is signed in there?"
			continue
		}
		q.text += "\nIt may also call " + origin.Origin() + found.String() + " for that site."
		command += " --api-origin " + shellWord(origin.Origin())
	}
	q.text += "\nIt can read all that you can until you revoke this. Each write asks you again."
	q.otherwise = "The user can run `" + command + "` at a terminal."
	return site, q, nil
}

func (c *call) revokeSite(ctx context.Context, arguments siteArguments) (*Result, error) {
	u, err := weburl.Parse(arguments.Origin)
	if err != nil {
		return nil, err
	}
	var revoked store.Site
	result, err := c.changeSite(u.Origin(), "revoke", func(site *store.Site) error {
		if site.AuthorizedAt == "" {
			return fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s was never authorised", site.Origin).Fix("web_site_list (airlock site list) gives the origins.")
		}
		if site.Active() {
			site.RevokedAt, site.AllowedEndpoints = now(), nil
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
		return nil, fault.New(failure.Code, failure.Reason, "%s is revoked, but its session is not cleared yet: %s", revoked.Origin, failure.Message).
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
		return nil, fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s is not an API origin of %s", id.Origin, site.Origin).
			Fix("Run `airlock site authorize %s --api-origin %s` first.", shellWord(site.Origin), shellWord(id.Origin))
	}
	endpoint := id.Text(site.Origin)
	if err := c.approve(ctx, question{
		action: "allow-endpoint", target: id.Origin + id.Path, what: "a standing approval",
		text:      "Let the agent send " + escape(id.Text("")) + whereItIs(site.Private[id.Origin]) + " with any values, from now on and without asking you?",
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
		at := slices.Index(site.AllowedEndpoints, id.Text(site.Origin))
		if at < 0 {
			return fault.New(fault.EndpointNotFound, "no-standing-approval", "%s has no standing approval for %q", site.Origin, id.Text(site.Origin)).
				Fix("`airlock site list` gives those that it has.")
		}
		site.AllowedEndpoints = slices.Delete(site.AllowedEndpoints, at, at+1)
		return nil
	})
}
