package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"airlock/guest/site/paging"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/replay"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pageSize bounds the Markdown or text that stands for an answer that is not JSON, in bytes.
const pageSize = 5000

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
	session *replay.Session
	scope   scope
	millis  int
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

// harvest collects a step's items.
type harvest struct {
	*step
	items []*tree.Value
	// sample is an item from before where and fields. present holds their paths that some item had.
	sample  *tree.Value
	present map[string]bool
}

func (h *harvest) isFull() bool { return h.Limit > 0 && len(h.items) >= h.Limit }

// Run runs the flow. The user is asked once, when the last step's writes are known.
func (plan *Plan) Run(session *replay.Session, args *tree.Value) (*Outcome, error) {
	for _, name := range plan.args {
		if args.Get(name) == nil {
			return nil, invalid("missing-argument", "the flow needs the argument %.100q", name).Fix("Give in args: %s.", prose.Line(strings.Join(plan.args, ", "), 400))
		}
	}
	r := runner{session: session, scope: scope{"args": args}}
	for i, s := range plan.steps {
		h := &harvest{step: s, present: map[string]bool{}}
		if err := r.step(h, i == len(plan.steps)-1); err != nil {
			return nil, s.blame(err)
		}
		r.Items, r.scope[s.As] = h.items, tree.List(h.items)
	}
	return &r.Outcome, nil
}

func (r *runner) warn(s *step, format string, args ...any) {
	if text := fmt.Sprintf("step %d: ", s.number) + fmt.Sprintf(format, args...); len(r.Warnings) < 20 && !slices.Contains(r.Warnings, text) {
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
	case needsApproval && !isLast:
		return invalid("write-before-last", "%s counts as a write, and only the last step may write", h.endpoint.ID).
			Fix("Split the flow. %s", standingHint)
	case needsApproval || isLast && !h.paginates() && slices.ContainsFunc(jobs, func(j job) bool { return !j.call.IsRead }):
		return r.write(h, jobs, needsApproval)
	}
	if err := r.session.Approve(callsOf(jobs)...); err != nil {
		return err
	}
	for i, j := range jobs {
		if h.isFull() {
			break
		}
		if limit := r.limitReached(h); limit != "" {
			r.leaveOut(h.step, "stopped after %d of %d calls, at the limit of %s", i, len(jobs), limit)
			break
		}
		if err := r.read(h, j); err != nil {
			return err
		}
	}
	return r.checkPaths(h)
}

func (r *runner) limitReached(h *harvest) string {
	switch {
	case r.session.Requests > abi.MaxFlowRequests-abi.MaxReplayRequests:
		return prose.Count(abi.MaxFlowRequests, "request")
	case r.millis > maxMillis:
		return prose.Count(maxMillis/1000, "second")
	case len(h.items) >= MaxItems:
		return prose.Count(MaxItems, "item")
	}
	return ""
}

// jobs builds all of a step's requests before any is sent.
func (r *runner) jobs(s *step) ([]job, error) {
	items := []*tree.Value{nil}
	if s.ForEach != "" {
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
		j := job{item: item, args: replay.Args{Params: fill(s.Params), Query: fill(s.Query), Body: fill(s.Body)}, where: fill(s.Where)}
		if failure == nil {
			j.call, failure = replay.Build(r.session.Site, s.endpoint, j.args)
		}
		if failure != nil {
			return nil, failure
		}
		jobs[i] = j
	}
	return jobs, nil
}

func (r *runner) send(s *step, call *replay.Call) (*replay.Reply, error) {
	reply, err := r.session.Send(call)
	if err != nil {
		return nil, err
	}
	if r.millis = reply.NowMs; len(reply.Changes) > 0 {
		r.warn(s, "the shape of %s has changed: %s", s.endpoint.ID, strings.Join(reply.Changes, ", "))
	}
	if reply.Cut || reply.JSON != nil && !reply.Whole {
		r.leaveOut(s, "an answer was too long, and only its start was read")
	}
	return reply, nil
}

func refusal(call *replay.Call, reply *replay.Reply) *fault.Error {
	return fault.New(fault.ProviderError, "step-failed", "%s answered %d: %s", describe(call), reply.Status, reply.Complaint()).
		Fix("Try that call alone with web_replay.")
}

// itemsOf returns the list that an answer yields. path is nil for the answer itself.
func (h *harvest) itemsOf(reply *replay.Reply, path *string) ([]*tree.Value, error) {
	content := redact.Value(reply.JSON)
	if content == nil {
		content = new(tree.Value).With("status", tree.Int(reply.Status)).With("text", tree.Text(prose.Clip(reply.Text(pageSize), pageSize)))
	}
	if path == nil {
		return content.Elements(), nil
	}
	selection, err := tree.ParsePath(*path)
	if err != nil {
		return nil, err
	}
	selected := selection.Find(content)
	if selected == nil {
		return nil, invalid("select-missed", "%.200q matches nothing in the answer of %s", *path, h.endpoint.ID).Fix("%s", selection.Nearest(content))
	}
	return selected.Elements(), nil
}

// selection is the step's select. Without one, a list in an envelope is still found: by its paging,
// or because the envelope holds it under a usual name and is no record itself.
func (h *harvest) selection(reply *replay.Reply) *string {
	switch {
	case h.Select != nil || h.ForEach != "" || len(h.endpoint.PathParams()) > 0 && h.endpoint.Paging == nil:
		return h.Select
	case h.endpoint.Paging != nil:
		return &h.endpoint.Paging.Items
	}
	if path, found := paging.Items(reply.JSON); found && paging.IsEnvelope(reply.JSON, path) {
		return &path
	}
	return nil
}

func (h *harvest) add(j job, items []*tree.Value) {
	for _, item := range items {
		h.sample = cmp.Or(h.sample, item)
		for path := range j.where.Members {
			h.present[path] = h.present[path] || item.At(path) != nil
		}
		if matches(item, h.Where, j.where) && !h.isFull() {
			h.items = append(h.items, h.project(j, item))
		}
	}
}

// project keeps the step's fields. One that starts with "item" comes from the forEach item.
func (h *harvest) project(j job, item *tree.Value) *tree.Value {
	if len(h.Fields) == 0 {
		return item
	}
	var out *tree.Value
	for _, field := range h.Fields {
		value := item.At(field)
		if value == nil && j.item != nil {
			value = out.With("item", j.item).At(field)
		}
		h.present[field] = h.present[field] || value != nil
		value = cmp.Or(value, &tree.Value{})
		// A plain path keeps its nesting, so that a later step can use the same path.
		if path, err := tree.ParsePath(field); err == nil && len(path) > 0 && !strings.ContainsAny(field, "[*") {
			out = path.Set(out, value)
		} else {
			out = out.With(field, value)
		}
	}
	return out
}

// checkPaths catches a misspelt path. In where it is an error, because {"ne": …} would pass every item on to a write.
func (r *runner) checkPaths(h *harvest) error {
	for _, text := range slices.Sorted(maps.Keys(h.present)) {
		path, err := tree.ParsePath(text)
		if h.present[text] || err != nil {
			continue
		}
		if condition := h.Where.Get(text); condition != nil && !condition.Is(tree.Null) && len(h.items) > 0 {
			return invalid("where-missed", "no item has %.100q, which where compares", text).Fix("%s", path.Nearest(h.sample))
		}
		r.warn(h.step, "no item has %.100q. %s", text, path.Nearest(h.sample))
	}
	return nil
}
