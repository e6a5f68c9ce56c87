package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Outcome is what a flow found and did.
type Outcome struct {
	// Items are the last step's, redacted.
	Items    []*tree.Value
	Warnings []string
	// Incomplete says that a limit or a failure left items out.
	Incomplete bool
	// Writes is nil unless the user was asked.
	Writes *Writes
}

type runner struct {
	Outcome
	playbook *playbook.Playbook
	session  *replay.Session
	scope    scope
	isRepeat bool
	// limited says that a step's own limit may have left items out.
	limited bool
}

// job is a step's call for one item of its forEach, or its only call.
type job struct {
	item  *tree.Value
	args  replay.Args
	where *tree.Value
	call  *replay.Call
}

func callsOf(jobs []job) []*replay.Call {
	calls := make([]*replay.Call, len(jobs))
	for i, j := range jobs {
		calls[i] = j.call
	}
	return calls
}

// Run runs the flow. The user is asked once, when the last step's writes are known. isRepeat
// says that it has run before and only the rest of its items are wanted, so that it must not write.
func (plan *Plan) Run(session *replay.Session, args *tree.Value, isRepeat bool) (*Outcome, error) {
	for _, name := range plan.args {
		if args.Get(name) == nil {
			return nil, invalid("missing-argument", "the flow needs the argument %.100q", name).
				Fix("Give in args: %s.", prose.Line(strings.Join(plan.args, ", "), 400))
		}
	}
	r := runner{playbook: plan.playbook, session: session, scope: scope{"args": args}, isRepeat: isRepeat}
	for i, s := range plan.steps {
		h := &harvest{step: s, present: map[string]bool{}}
		if err := r.step(h, i == len(plan.steps)-1); err != nil {
			return nil, s.blame(err)
		}
		r.limited = r.limited || h.stoppedEarly
		r.sort(h)
		r.Items, r.scope[s.As] = h.items, tree.List(h.items)
	}
	return &r.Outcome, nil
}

func (r *runner) warn(s *step, format string, args ...any) {
	if text := fmt.Sprintf("step %d: ", s.number) + fmt.Sprintf(format, args...); len(r.Warnings) < 20 &&
		!slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}

func (r *runner) leaveOut(s *step, format string, args ...any) {
	r.Incomplete = true
	r.warn(s, format, args...)
}

func (r *runner) step(h *harvest, isLast bool) error {
	jobs, err := r.jobs(h.step)
	if err != nil {
		return err
	}
	needsApproval := slices.ContainsFunc(jobs, func(j job) bool { return j.call.NeedsApproval })
	switch {
	case needsApproval && r.isRepeat:
		return invalid("offset-on-write", "offset would send the writes again").
			Fix("Read the records with a flow that does not write.")
	case needsApproval && !isLast:
		return invalid("write-before-last",
			"%s counts as a write, and only the last step may write", jobs[0].call.Endpoint.ID).
			Fix("Split the flow. %s", standingHint)
	case needsApproval || isLast && !h.paginates() && slices.ContainsFunc(jobs, func(j job) bool {
		return !j.call.IsRead
	}):
		return r.write(h, jobs, needsApproval)
	}
	if err := r.session.Approve(callsOf(jobs)...); err != nil {
		return err
	}
	if err := r.readAll(h, jobs); err != nil {
		return err
	}
	return r.checkPaths(h)
}

func (r *runner) limitReached(h *harvest) string {
	switch {
	case r.session.Requests > abi.MaxFlowRequests-abi.MaxReplayRequests:
		return prose.Count(abi.MaxFlowRequests, "request")
	case r.session.Millis > maxMillis:
		return prose.Count(maxMillis/1000, "second")
	case len(h.items) >= MaxItems:
		return prose.Count(MaxItems, "item")
	}
	return ""
}

// jobs builds all of a step's requests before any is sent.
func (r *runner) jobs(s *step) ([]job, error) {
	items := []*tree.Value{nil}
	if name, isArgument := strings.CutPrefix(s.ForEach, "args."); isArgument {
		items = r.scope["args"].Get(name).Elements()
	} else if s.ForEach != "" {
		items = r.scope[s.ForEach].Items
	}
	values, jobs := maps.Clone(r.scope), make([]job, len(items))
	for i, item := range items {
		var failure error
		values["item"] = item
		fill := func(template *tree.Value) *tree.Value {
			filled, err := expand(template, values.lookup)
			failure = cmp.Or(failure, err)
			return filled
		}
		j := job{item: item, where: fill(s.Where), args: replay.Args{
			Params: fill(s.Params), Query: fill(s.Query), Body: fill(s.Body), Files: fill(s.Files),
			URL: fill(tree.Text(s.URL)).Scalar(), Form: fill(tree.Text(s.Form)).Scalar(),
			Charset: s.Charset, Pages: s.Pages,
		}}
		if failure == nil && (s.URL != "" && j.args.URL == "" || s.Form != "" && j.args.Form == "") {
			failure = invalid("missing-value", "%.100s is empty for item %d", s.URL+s.Form, i+1).
				Fix("Leave such items out with where.")
		}
		if failure == nil {
			j.call, failure = r.build(s, j.args)
		}
		if failure != nil {
			return nil, failure
		}
		jobs[i] = j
	}
	return jobs, nil
}

func (r *runner) build(s *step, args replay.Args) (*replay.Call, error) {
	call, err := r.session.Build(r.playbook, s.endpoint, args)
	if err != nil || !call.IsRead && s.Extract == nil {
		return call, err
	}
	return call, r.session.ReadDocuments(call, s.Extract != nil)
}

// notice passes on what a reply shows of itself.
func (r *runner) notice(s *step, call *replay.Call, reply *replay.Reply) {
	if len(reply.Changes) > 0 {
		r.warn(s, "the shape of %s has changed: %s", call.Endpoint.ID, strings.Join(reply.Changes, ", "))
	}
	if reply.Cut || reply.JSON != nil && !reply.Whole {
		r.leaveOut(s,
			"the answer of %s was too long, and only its start was read; ask the site for less, or get it with "+
				"web_replay's save", describe(call))
	}
	if unread := reply.Unread(); unread != "" {
		r.leaveOut(s, "%s", unread)
	}
	if problem := reply.PartialFailure(); problem != "" {
		r.leaveOut(s, "%s gave data and also an error: %s", describe(call), problem)
	}
	for _, note := range reply.Notes {
		r.warn(s, "%s", note)
	}
}

func refusal(call *replay.Call, reply *replay.Reply) *fault.Error {
	return fault.New(fault.ProviderError, "step-failed", "%s answered %d: %s", describe(call), reply.Status,
		reply.Complaint()).
		Fix("Try that call alone with web_replay.")
}
