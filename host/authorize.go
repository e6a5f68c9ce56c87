package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/store"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxOrigins       = 20
	maxReadEndpoints = 20
	maxNoteBytes     = 2000
)

// authorization is what the user is asked to let a site become.
type authorization struct {
	site  store.Site
	lines []string
	// command does the same at a terminal.
	command string
}

// authorizeSite adds to a current authorisation. The question shows all the origins that will then be
// authorised, and what else is new.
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
		arguments.SignInOrigins = slices.Concat(current.SignInOrigins, arguments.SignInOrigins)
	}
	a := &authorization{site: store.Site{Origin: u.Origin(), Private: map[string][]netip.Addr{}},
		command: "airlock site authorize " + shellWord(u.Origin())}
	if err := c.addOrigins(ctx, a, arguments); err != nil {
		return nil, err
	}
	if arguments.TrustCertificate {
		if err := c.addCertificate(ctx, a, u); err != nil {
			return nil, err
		}
	}
	for _, endpoint := range arguments.ReadEndpoints {
		if err := c.addReadEndpoint(a, u, endpoint); err != nil {
			return nil, err
		}
	}
	if err := c.approve(ctx, question{
		action: "authorize-site", target: a.site.Origin, what: "authorising " + a.site.Origin,
		text: strings.Join(a.lines, "\n"), otherwise: "The user can run `" + a.command + "` at a terminal.",
	}); err != nil {
		return nil, err
	}
	return c.changeSite(a.site.Origin, "authorize", func(site *store.Site) error {
		site.APIOrigins, site.SignInOrigins, site.Private = a.site.APIOrigins, a.site.SignInOrigins, a.site.Private
		site.AuthorizedAt, site.RevokedAt, site.Note = now(), "", cmp.Or(arguments.Note, site.Note)
		site.ReadEndpoints = slices.Compact(slices.Sorted(slices.Values(append(site.ReadEndpoints,
			a.site.ReadEndpoints...))))
		if a.site.Certificates != nil {
			site.Certificates = a.site.Certificates
		}
		return nil
	})
}

// addOrigins finds where each of a site's origins lies.
func (c *call) addOrigins(ctx context.Context, a *authorization, arguments siteArguments) error {
	site := &a.site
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
			"a site takes at most %d API origins, as many sign-in origins, %d read endpoints in one call, and a "+
				"note of %d bytes",
			maxOrigins, maxReadEndpoints, maxNoteBytes).
			Fix("Give fewer or a shorter note. Revoking the site clears its origins.")
	}
	rules := c.rules(false)
	for _, origin := range slices.Concat([]string{site.Origin}, site.APIOrigins, site.SignInOrigins) {
		u, err := weburl.Parse(origin)
		if err != nil {
			return err
		}
		found, err := c.surveyHost(ctx, rules, u, false)
		if err != nil {
			return err
		}
		if len(found.private) > 0 {
			site.Private[origin] = found.private
		}
		switch where := origin + found.String(); {
		case origin == site.Origin:
			a.lines = append(a.lines,
				"Let the agent use "+where+" in Airlock's browser, as whoever is signed in there?")
		case site.Covers(origin):
			a.lines, a.command = append(a.lines, "It may also call "+where+" for that site."), a.command+
				" --api-origin "+shellWord(origin)
		default:
			a.lines = append(a.lines, "Signing in may go through "+where+", which the agent cannot read.")
			a.command += " --sign-in-origin " + shellWord(origin)
		}
	}
	a.lines = append(a.lines, "It can read all that you can until you revoke this. Each write asks you again.")
	return nil
}

func (c *call) addCertificate(ctx context.Context, a *authorization, u *weburl.URL) error {
	if u.Scheme != "https" {
		return fault.New(fault.InvalidArgs, "no-certificate", "%s is not https, so it has no certificate", u.Origin()).
			Fix("Leave trustCertificate out.")
	}
	grant := c.browserGrant(&a.site)
	grant.Check = nil // it is not authorised yet
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	certificate, fingerprint, err := c.browser.Certificate(ctx, grant)
	if err != nil {
		return err
	}
	a.site.Certificates, a.command = map[string]string{u.Origin(): fingerprint}, a.command+" --trust-certificate"
	a.lines = append(a.lines,
		"Trust the certificate that it shows now, for this origin alone? Nobody vouches for it, so compare its "+
			"fingerprint with the server's own.",
		"   SHA-256: "+fingerprint+";",
		fmt.Sprintf("   made out to %.200q by %.200q, until %s.", certificate.Subject, certificate.Issuer,
			certificate.NotAfter.Format(time.DateOnly)))
	return nil
}

// changingWord finds a name that suggests a change, also inside camel case.
var changingWord = regexp.MustCompile(`(?i)creat|add|new|insert|updat|edit|modif|chang|save|set|put|patch|delet|remov|destroy|drop|clear|purge|` +
	`send|submit|publish|upload|import|move|renam|approv|cancel|clos|start|stop|restart|run|exec|pay|order|assign|mark|toggle|logout|mutation|删|改|增|存`)

func (c *call) addReadEndpoint(a *authorization, site *weburl.URL, endpoint string) error {
	id, err := effect.ParseID(site.Origin(), endpoint)
	if err != nil {
		return err
	}
	if id.Method != "POST" || !a.site.Covers(id.Origin) { //nolint:usestdlibvars // only hostfuncs may import net/http
		return fault.New(fault.InvalidArgs, "bad-read-endpoint",
			"%.200q is not a POST to one of the site's origins", endpoint).
			Fix("A GET needs no approval, and no other method can be called a read.")
	}
	example, err := c.exampleOf(site, id)
	if err != nil {
		return err
	}
	a.site.ReadEndpoints, a.command = append(a.site.ReadEndpoints, id.Text("")), a.command+" --read-endpoint "+
		shellWord(id.Text(site.Origin()))
	a.lines = append(a.lines,
		"Does "+escape(id.Text(""))+" only read? If you agree, it is sent with any values and without asking you.")
	if word := changingWord.FindString(id.Path + " " + id.Operation); word != "" {
		a.lines = append(a.lines,
			fmt.Sprintf("   WARNING: its name has %q, which suggests that it changes something.", word))
	}
	a.lines = append(a.lines, example...)
	return nil
}

// exampleOf shows a request that a page has made. Values are never stored, so another process has only the playbook's
// account.
func (c *call) exampleOf(site *weburl.URL, id effect.ID) (lines []string, err error) {
	if write, ok := c.browser.Example(site.Origin(), id); ok {
		return append([]string{"   A page sent it as " + requestLine(write) + ", with:"}, detailLines(write)...), nil
	}
	file, err := c.store.Playbook(site)
	var playbook struct {
		Endpoints []struct {
			ID          string
			Query, Body any
		}
	}
	_ = json.Unmarshal(file.Content, &playbook) // without a playbook there is no such endpoint
	for _, e := range playbook.Endpoints {
		if e.ID == id.Text(site.Origin()) {
			account, _ := json.Marshal(map[string]any{"query": e.Query, "body": e.Body})
			return []string{
				fmt.Sprintf("   This process has not seen it sent. The playbook describes it as %.2000s.",
					escape(string(account))),
			}, nil
		}
	}
	return nil, cmp.Or(err,
		error(fault.New(fault.EndpointNotFound, "never-seen",
			"no page was seen to send %.200q, so the user cannot be shown a request", id.Text(site.Origin())).
			Fix("Cause it once with web_page, where it is held, and give its id as the playbook lists it.")))
}
