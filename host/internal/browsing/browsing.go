// Package browsing does the work of the tools that use the signed-in browser: login, recon, page, replay and flow.
// Each makes a browser.Grant from the site's authorisation and the caller's own arguments, and runs the guest, whose
// commands reach package browser through socket.go. A write that needs a yes waits there for Grant.Approve, which asks
// the user. Commands about the journal (job.go), a finished picture (picture.go), a flow's input file (input.go) or
// its other sites (seats.go) are answered here instead. pagejob.go has a flow's steps on a page, and their one
// question.
package browsing

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/host/internal/journal"
	"airlock/host/internal/playbooks"
	"airlock/host/internal/routing"
	"airlock/host/internal/store"
	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// longCallFactor multiplies timeoutMs for a call that makes many requests.
	longCallFactor = 4
	minLongLimit   = 2 * time.Minute
)

// Driver runs calls in the browser. It is safe for concurrent use.
type Driver struct {
	Settings *settings.Settings
	// Home is Airlock's folder, from which nothing is uploaded.
	Home      string
	Browser   *browser.Browser
	Store     store.Store
	Journal   journal.Journal
	Router    *routing.Router
	Runner    *guests.Runner
	Playbooks *playbooks.Library

	// unreported maps a site to what a cancelled call on a page could not tell of its writes.
	unreported sync.Map
}

// Arguments is what the host reads of any browser tool's arguments. The guest reads the rest.
type Arguments struct {
	URL        string
	Site       string
	AllowWrite bool
	// Picture is web_page's alone.
	Picture string
}

// Target is the site or the page, for the audit log.
func (a Arguments) Target() string { return cmp.Or(a.Site, a.URL) }

// PageArguments are those of web_page, which has Steps, and of web_recon, which has Interact.
type PageArguments struct {
	Arguments
	Steps, Interact Steps
}

// ReplayArguments are those of web_replay and web_flow. Paths to upload and the wish to save are taken from here, so
// that neither is the guest's choice.
type ReplayArguments struct {
	Arguments
	// Save is true for a replay, and a format for a flow.
	Save         any
	Files, Args  any
	Name, Resume string
	Input        string
	Steps        []flowStep
}

// flowStep is what the host reads of a flow's step.
type flowStep struct{ Files, Paginate, Page, Site any }

// runsSavedFlow reports whether the steps are the playbook's, and so only the guest's word.
func (a ReplayArguments) runsSavedFlow() bool { return a.Name != "" && a.Steps == nil }

// turnsPages reports whether the caller asks for a list's further pages. A saved flow may.
func (a ReplayArguments) turnsPages() bool {
	paginates := func(step flowStep) bool { return step.Paginate != nil && step.Paginate != false }
	return a.runsSavedFlow() || slices.ContainsFunc(a.Steps, paginates)
}

// visitsPages reports whether the caller asks for steps on a page. A saved flow may.
func (a ReplayArguments) visitsPages() bool {
	return a.runsSavedFlow() || slices.ContainsFunc(a.Steps, func(step flowStep) bool { return step.Page != nil })
}

func (a ReplayArguments) namesSite(origin string) bool {
	return slices.ContainsFunc(a.Steps, func(step flowStep) bool {
		named, _ := step.Site.(string)
		u, err := weburl.Parse(named)
		return err == nil && u.Origin() == origin
	})
}

// Recon is the web_recon tool.
func (d *Driver) Recon(ctx context.Context, c *call.Call, arguments PageArguments) (*call.Result, error) {
	return d.visit(ctx, c, arguments.Arguments, arguments.Interact, false)
}

// Page is the web_page tool.
func (d *Driver) Page(ctx context.Context, c *call.Call, arguments PageArguments) (*call.Result, error) {
	if arguments.URL+arguments.Site == "" {
		return nil, fault.New(fault.InvalidArgs, "bad-arguments", "url or site is needed").
			Fix("Give url to open a page, or site to go on with its open page.")
	}
	return d.visit(ctx, c, arguments.Arguments, arguments.Steps, true)
}

// visit grants the caller's URL, or the site's open page, and the caller's steps.
func (d *Driver) visit(
	ctx context.Context, c *call.Call, arguments Arguments, steps Steps, keepOpen bool,
) (*call.Result, error) {
	u, site, err := d.ActiveSite(c, cmp.Or(arguments.URL, arguments.Site))
	if err != nil {
		return nil, err
	}
	c.Target = u.Href() // url wins over site
	grant := d.grant(c, site)
	grant.Steps, grant.KeepOpen, grant.AllowWrite = steps, keepOpen, arguments.AllowWrite
	grant.Files = d.pageFiles(steps)
	if arguments.URL != "" {
		grant.URL = u.Href()
	}
	socket := &socket{driver: d, call: c, home: seat{grant: grant}}
	if arguments.Picture != "" {
		socket.home.grant.Picture = socket.camera.take
	}
	result, err := d.run(ctx, u, socket, d.longLimit())
	if err == nil {
		result.Picture = socket.camera.file
	}
	return result, err
}

// Replay is the web_replay tool.
func (d *Driver) Replay(ctx context.Context, c *call.Call, arguments ReplayArguments) (*call.Result, error) {
	return d.replay(ctx, c, arguments, abi.MaxReplayRequests)
}

// Flow is the web_flow tool, and any other that replays many requests.
func (d *Driver) Flow(ctx context.Context, c *call.Call, arguments ReplayArguments) (*call.Result, error) {
	return d.replay(ctx, c, arguments, abi.MaxFlowRequests)
}

func (d *Driver) replay(
	ctx context.Context, c *call.Call, arguments ReplayArguments, maxRequests int,
) (*call.Result, error) {
	u, site, err := d.ActiveSite(c, arguments.Site)
	if err != nil {
		return nil, err
	}
	job, err := d.openJob(site.Origin, arguments.Resume)
	if err != nil {
		return nil, err
	}
	socket := &socket{driver: d, call: c, job: job, arguments: arguments, others: map[string]*seat{}}
	socket.home.grant = socket.replayGrant(site, maxRequests)
	files, limit := &socket.home.grant.Files, d.longLimit()
	if maxRequests > abi.MaxReplayRequests {
		job.endsAt = time.Now().Add(abi.MaxJobMs * time.Millisecond)
	} else if !files.SaveAnswer && len(files.Uploads) == 0 {
		limit = d.Settings.Timeout()
	}
	if files.ItemsName != "" {
		items := d.newSpool()
		defer items.Close()
		files.Items, job.stash = items, d.newSpool()
		defer job.stash.Close()
	}
	return d.run(ctx, u, socket, limit)
}

// replayGrant lets a call make so many requests to a site. Its writes go into the journal.
func (s *socket) replayGrant(site *store.Site, requests int) browser.Grant {
	d, job := s.driver, s.job
	grant := d.grant(s.call, site)
	grant.Replays, grant.AllowWrite, grant.TurnsPages = requests, s.arguments.AllowWrite, s.arguments.turnsPages()
	grant.Files = d.replayFiles(s.call, s.arguments)
	grant.BeforeWrite = func(w browser.Write) error { return job.sending(digest(w)) }
	grant.Approve = func(ctx context.Context, writes []browser.Write) error {
		d.markRepeats(job.Site, writes)
		defer job.leaveOutTimeSince(time.Now())
		question := approvals.Writes(site.Origin, site.Private, writes)
		return approvals.Ask(ctx, s.call, question.From(s.sources(site.Origin)))
	}
	return grant
}

// sources names what a flow has read beside the site that it writes to.
func (s *socket) sources(target string) []string {
	sources := append(slices.Sorted(maps.Keys(s.others)), s.home.grant.Site.Origin, s.inputPath)
	return slices.DeleteFunc(sources, func(source string) bool { return source == target || source == "" })
}

// grant opens a site to the browser, and allows nothing in it yet.
func (d *Driver) grant(c *call.Call, site *store.Site) browser.Grant {
	var others []string
	all, unread := d.Store.Sites()
	for _, other := range all {
		for _, origin := range append([]string{other.Origin}, other.APIOrigins...) {
			if u, err := weburl.Parse(origin); err == nil && other.Active() && other.Origin != site.Origin {
				others = append(others, u.Host)
			}
		}
	}
	return browser.Grant{
		Site:  browser.Site{Site: site.Record(), Private: site.Private, Certificates: site.Certificates},
		Rules: d.Router.Rules(c), Trail: c.Trail, OtherHosts: others,
		Check: func() error { return cmp.Or(unread, d.checkUnchanged(site)) },
		Approve: func(ctx context.Context, writes []browser.Write) error {
			return approvals.Ask(ctx, c, approvals.Writes(site.Origin, site.Private, writes))
		},
	}
}

// checkUnchanged stops a running call once the user has taken back any of what it was granted.
func (d *Driver) checkUnchanged(granted *store.Site) error {
	current, err := d.Store.Site(granted.Origin)
	if err != nil {
		return err
	}
	if !current.Active() {
		return browser.Revoked(granted.Origin)
	}
	for _, id := range slices.Concat(granted.ReadEndpoints, granted.AllowedEndpoints) {
		if !slices.Contains(current.ReadEndpoints, id) && !slices.Contains(current.AllowedEndpoints, id) {
			return fault.New(fault.ApprovalRequired, "withdrawn", "%s was withdrawn while this call ran", id).
				Fix("Call again. It now counts as a write.")
		}
	}
	return nil
}

// longLimit bounds the wait for the browser, and a call that makes many requests in it.
func (d *Driver) longLimit() time.Duration {
	return max(longCallFactor*d.Settings.Timeout(), minLongLimit)
}

// run runs the tool's export with the browser, and stores what it learned, even if it then failed.
func (d *Driver) run(ctx context.Context, u *weburl.URL, socket *socket, limit time.Duration) (*call.Result, error) {
	c, grant, job := socket.call, socket.home.grant, socket.job
	defer socket.close(ctx)
	if err := d.Router.AskIfScriptIsLost(ctx, c, grant.Rules); err != nil {
		return nil, err
	}
	if err := socket.queue(ctx); err != nil {
		return nil, err
	}
	playbook, err := d.Store.Playbook(u)
	if err != nil {
		return nil, err
	}
	input := playbooks.Input(c, grant.Site.Site, playbook)
	earlier, _ := d.untold(grant.Site.Origin)
	input.Job, input.MaxResultBytes = job.forGuest(), input.MaxResultBytes-len(earlier)
	// A request may be followed by its outcome.
	capabilities := hostfuncs.Grant{Browser: socket, MoreUses: 2 * grant.Replays}
	if socket.arguments.visitsPages() {
		const usesPerPage = 300
		capabilities.MoreUses += usesPerPage * abi.MaxPageRecords
	}
	out, err := d.Runner.Run(ctx, c, c.Export, input, capabilities, limit)
	earlier, markTold := d.untold(grant.Site.Origin) // the call before this one may only now have ended
	out.Text = earlier + out.Text
	result, err := d.Playbooks.Keep(ctx, c, u, playbook, out, cmp.Or(socket.explain(ctx, err), socket.saveLearned()))
	if err == nil {
		markTold()
	} else if earlier != "" {
		err = withHint(err, strings.TrimSpace(earlier))
	}
	return result, err
}

// untold says what the site's cancelled and killed calls could not, until markTold is called.
func (d *Driver) untold(site string) (text string, markTold func()) {
	const mostJobs = 2
	stored, _ := d.unreported.Load(site)
	text, _ = stored.(string)
	jobs := d.Journal.CutOff(site)
	jobs = jobs[:min(len(jobs), mostJobs)]
	for _, job := range jobs {
		text += "An earlier call was cut off. " + howItStands(job) + "\n"
	}
	return text, func() {
		d.unreported.CompareAndDelete(site, stored)
		for _, job := range jobs {
			d.Journal.Told(job.ID)
		}
	}
}

// withHint adds to a failure's hint. A failure in the guest's words stays marked as one.
func withHint(err error, hint string) error {
	hinted := fault.From(err).AddFix(hint)
	if _, fromGuest := errors.AsType[guests.Error](err); fromGuest {
		return guests.Error{Err: hinted}
	}
	return hinted
}
