package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/input"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Result is what a flow found and did.
type Result struct {
	// Items are the last step's, masked.
	Items []*tree.Value
	// Stashed counts those before them that the host keeps, and First is the first of those. After a StashFailure, some
	// are lost.
	Stashed      int
	First        []*tree.Value
	StashFailure error
	Warnings     []string
	// Incomplete says that a limit or a failure left items out.
	Incomplete bool
	// Complete says why the items count as all that there are. It may be empty though nothing is known to be missing.
	Complete string
	// Writes is nil unless the user was asked.
	Writes *Writes
	// Outcomes has one for each write of the job, those of its earlier runs too.
	Outcomes []replay.Written
}

// Options are the caller's, beside the steps.
type Options struct {
	// IsSaved says that the items go to a file.
	IsSaved bool
	// IsRepeat says that only the rest of its items are wanted, so that it must not write.
	IsRepeat bool
	// IsResumed says that it goes on with the client's job.
	IsResumed bool
	// Input reads the caller's file, given the columns that the flow uses. It is nil where there is none.
	Input func(columns []string) (*input.Table, error)
	// OtherSite opens another authorised site, and Visit works a page.
	OtherSite func(origin string) (Site, error)
	Visit     func(Visit) (*Visited, error)
}

// Site is one that a flow's steps work on.
type Site struct {
	Client   *replay.Client
	Playbook *playbook.Playbook
}

// run is what the steps of a running flow share.
type run struct {
	Result
	Options
	plan *Plan
	// sites has the flow's own under "", and the others under their origins.
	sites map[string]Site
	scope scope
	// rows are the input's. rowOf has the row that an item is, or that it was found for.
	rows  []input.Row
	rowOf map[*tree.Value]input.Row
	// isRecheck says that it only reads again what another run has.
	isRecheck bool
	// digest stands for the steps and their arguments. outcomeAt finds a key among the Outcomes.
	digest    string
	outcomeAt map[string]int
	// hasPosted says that a step before the last has sent what counts as a write, under a standing approval.
	hasPosted bool
	// itemBytes is the memory that the items of all steps take.
	itemBytes int
	// limited says that a step's own limit has left an item out, or a call or a page unread.
	limited bool
	// lists holds what is known of each step's list, by the step's name.
	lists map[string]listing
	// failure is what cut a step short. Its items are kept, but no write may follow.
	failure error
}

// stepRun runs one step, and collects its items.
type stepRun struct {
	*run
	*step
	playbook *playbook.Playbook
	client   *replay.Client
	items    []*tree.Value
	// ownBytes is their part of itemBytes.
	ownBytes int
	// keys holds what each item is sorted by.
	keys []*tree.Value
	// layout is the table or list of the first page that had one.
	layout string
	// sample is an item from before where and fields. present holds their paths that some item had.
	sample  *tree.Value
	present map[string]bool
	// misordered says that where has met a value that has no order.
	misordered bool
	// mismatched says that match has met a value that it does not fit.
	mismatched bool
	listing
	siblings siblings
	look     look
	// rowsByKey has the input's row for each of the step's writes.
	rowsByKey map[string]int
}

// job is a step's call for one item of its forEach, or its only call.
type job struct {
	item  *tree.Value
	args  replay.Args
	where *tree.Value
	// call is nil in a read that is far ahead. See [stepRun.built].
	call *replay.Call
	// values stands in place of args and call for a step on a page.
	values []string
}

func callsOf(jobs []job) []*replay.Call {
	calls := make([]*replay.Call, len(jobs))
	for i, j := range jobs {
		calls[i] = j.call
	}
	return calls
}

// Run runs the flow, once. The user is asked about its writes when those of the last step are known.
func (plan *Plan) Run(client *replay.Client, args *tree.Value, options Options) (*Result, error) {
	table, err := plan.readRows(args, options)
	if err != nil {
		return nil, err
	}
	for _, name := range plan.args {
		if args.Get(name) == nil {
			return nil, invalid("missing-argument", "the flow needs the argument %.100q", name).
				Fix("Give in args: %s. For many records, give a list of those as args.rows, or input.",
					prose.List(plan.args, 400))
		}
	}
	all := &run{
		Options: options, plan: plan, sites: map[string]Site{"": {client, plan.playbook}}, scope: scope{"args": args},
		rowOf: map[*tree.Value]input.Row{}, digest: plan.digest(args), outcomeAt: map[string]int{},
		lists: map[string]listing{},
	}
	if options.IsResumed && (client.Job == nil || client.Job.Flow != all.digest) {
		return nil, invalid("other-flow", "the steps or the args differ from those with which that job ran").
			Fix("%s", ResumeHint)
	}
	if table != nil {
		all.useRows(table)
	}
	if err := all.openSites(); err != nil {
		return nil, err
	}
	return &all.Result, all.runSteps(plan.once())
}

// ResumeHint says what resume needs beside the job.
const ResumeHint = "The journal holds no values, so give resume with the same steps or name, and the same args."

func (plan *Plan) digest(args *tree.Value) string {
	given := []*tree.Value{tree.From(plan.written)}
	for _, name := range slices.Sorted(slices.Values(plan.args)) {
		given = append(given, new(tree.Value).With(name, args.Get(name)))
	}
	canonical := redact.Value(tree.List(given)).Raw()
	_ = canonical.Format(jsontext.ReorderRawObjects(true)) // it is valid JSON
	return replay.Digest(string(canonical))
}

// openSites comes before any request, so that a site or an endpoint that is missing wastes none.
func (all *run) openSites() (err error) {
	for _, s := range all.plan.steps {
		if _, isOpen := all.sites[s.Site]; !isOpen {
			all.sites[s.Site], err = all.OtherSite(s.Site)
		}
		if err == nil && s.Site != "" && s.Page == nil {
			s.endpoint, err = replay.Target(all.sites[s.Site].Playbook, s.Endpoint, s.Args)
		}
		if err != nil {
			return s.blame(err)
		}
	}
	return nil
}

// afresh returns a run of the same flow that has read nothing yet.
func (all *run) afresh() *run {
	return &run{
		Options: all.Options, plan: all.plan, sites: all.sites, scope: maps.Clone(all.scope),
		rows: all.rows, rowOf: all.rowOf, lists: map[string]listing{},
	}
}

func (all *run) newStep(s *step) *stepRun {
	site := all.sites[s.Site]
	return &stepRun{run: all, step: s, playbook: site.Playbook, client: site.Client, present: map[string]bool{}}
}

func (all *run) runSteps(steps []*step) error {
	for _, s := range steps {
		r := all.newStep(s)
		if err := r.send(s.number == len(all.plan.steps)); err != nil {
			return s.blame(err)
		}
		r.sort()
		if len(r.items) > maxItems {
			r.leaveOut("only the first %d of %d items are kept; narrow them with where", maxItems, len(r.items))
			r.items = r.items[:maxItems]
		}
		all.Items, all.scope[s.As] = r.items, tree.List(r.items)
	}
	return nil
}

func (r *stepRun) warn(format string, args ...any) {
	if len(r.Warnings) < maxWarnings {
		r.Warnings = prose.AppendNew(r.Warnings, fmt.Sprintf("step %d: ", r.number)+fmt.Sprintf(format, args...))
	}
}

func (r *stepRun) leaveOut(format string, args ...any) {
	r.Incomplete = true
	r.warn(format, args...)
}

func (r *stepRun) send(isLast bool) error {
	jobs, err := r.jobs()
	if err == nil && r.Page != nil {
		return r.workPages(jobs, isLast)
	}
	if err == nil && (isLast && r.IsResumed || slices.ContainsFunc(jobs, isWrite)) {
		jobs, err = r.built(jobs)
	}
	if err != nil {
		return err
	}
	return r.sendJobs(jobs, isLast)
}

func isWrite(j job) bool { return j.call != nil && !j.call.IsRead }

func (r *stepRun) sendJobs(jobs []job, isLast bool) error {
	needsApproval := slices.ContainsFunc(jobs, func(j job) bool { return isWrite(j) && j.call.NeedsApproval })
	switch {
	case r.failure != nil && slices.ContainsFunc(jobs, isWrite):
		return fault.From(r.failure).AddFix("An earlier step stopped at that, so nothing was written.")
	case needsApproval && r.IsRepeat:
		return invalid("offset-on-write", "offset would send the writes again").
			Fix("Read the records with a flow that does not write.")
	case needsApproval && !isLast:
		return invalid("write-before-last",
			"%s counts as a write, and only the last step may write", jobs[0].call.Endpoint.ID).
			Fix("Split the flow. %s", standingHint)
	case needsApproval || isLast && (r.IsResumed || !r.paginates() && slices.ContainsFunc(jobs, isWrite)):
		return r.write(jobs, needsApproval)
	}
	if slices.ContainsFunc(jobs, isWrite) {
		r.hasPosted = true
		if err := r.client.Approve(callsOf(jobs)...); err != nil {
			return err
		}
	}
	unread, err := r.readAll(jobs)
	if fault.Is(err, fault.ApprovalRequired) {
		unread, _ = r.built(unread) // with none, err stands
	}
	if r.client.TakeForWrites(err, callsOf(unread)...) {
		return r.sendJobs(unread, isLast)
	} else if err != nil {
		return err
	}
	r.conclude(len(jobs))
	return r.checkPaths()
}

func (r *stepRun) limitReached() string {
	switch {
	case r.client.Room() == 0:
		return prose.Count(abi.MaxFlowRequests, "request")
	case r.client.Millis > maxMillis:
		return prose.Count(maxMillis/60_000, "minute")
	case len(r.items) >= maxItems:
		return prose.Count(maxItems, "item")
	case r.itemBytes > maxItemBytes:
		return "memory for items (fields keeps less of each, and save has no such limit)"
	case r.StashFailure != nil:
		return "the file"
	}
	return ""
}

// jobs builds all of a step's requests before any is sent.
func (r *stepRun) jobs() ([]job, error) {
	if r.rows != nil && r.plan.eachRow != nil && r.number == len(r.plan.steps) {
		return r.jobsOfRows()
	}
	items := []*tree.Value{nil}
	if name, isArgument := strings.CutPrefix(r.ForEach, "args."); isArgument {
		items = r.scope["args"].Get(name).Elements()
	} else if r.ForEach != "" {
		items = r.scope[r.ForEach].Items
	}
	jobs := make([]job, len(items))
	for i, item := range items {
		j, err := r.jobFor(item, i)
		if err != nil {
			return nil, r.blameRow(item, err)
		}
		if i >= builtAhead && j.call != nil && j.call.IsRead {
			j = job{item: item}
		}
		jobs[i] = j
	}
	return jobs, nil
}

func (r *stepRun) jobFor(item *tree.Value, index int) (j job, failure error) {
	if r.Page != nil {
		return r.pageJob(item)
	}
	values := r.scopeFor(item)
	fill := func(template *tree.Value) *tree.Value {
		filled, err := expand(template, values.lookup)
		failure = cmp.Or(failure, err)
		return filled
	}
	j = job{item: item, where: fill(r.Where), args: replay.Args{
		Params: fill(r.Params), Query: fill(r.Query), Body: fill(r.Body), Edit: fill(r.Edit), Files: fill(r.Files),
		URL: fill(tree.Text(r.URL)).Scalar(), Form: fill(tree.Text(r.Form)).Scalar(),
		Charset: r.Charset, Pages: r.Pages,
	}}
	if failure == nil && (r.URL != "" && j.args.URL == "" || r.Form != "" && j.args.Form == "") {
		failure = invalid("missing-value", "%.100s is empty for item %d", r.URL+r.Form, index+1).
			Fix("Leave such items out with where.")
	}
	if failure == nil {
		j.call, failure = r.build(j.args)
	}
	return j, failure
}

func (r *stepRun) build(args replay.Args) (*replay.Call, error) {
	call, err := r.client.Build(r.playbook, r.endpoint, args)
	if err == nil && (call.IsRead || r.Extract != nil) {
		err = call.ReadDocuments(r.Extract != nil)
	}
	return call, err
}

// notice passes on what a reply shows of itself.
func (r *stepRun) notice(call *replay.Call, reply *replay.Reply) {
	if len(reply.Changes) > 0 {
		r.warn("the shape of %s has changed: %s", call.Endpoint.ID, prose.List(reply.Changes, 400))
	}
	if reply.IsCut() {
		r.leaveOut("the answer of %s was too long, and only its start was read; ask the site for less, "+
			"or get it with web_replay's save", call)
	}
	if unread := reply.Unread(); unread != "" {
		r.leaveOut("%s", unread)
	}
	if problem := reply.PartialFailure(); problem != "" {
		r.leaveOut("%s gave data and also an error: %s", call, problem)
	}
	for _, note := range reply.Notes {
		r.warn("%s", note)
	}
}

func refusal(call *replay.Call, reply *replay.Reply) *fault.Error {
	return fault.New(fault.ProviderError, "step-failed", "%s answered %d: %s", call, reply.Status, reply.Complaint()).
		Fix("Try that call alone with web_replay.")
}
