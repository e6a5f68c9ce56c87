package flow

import (
	"cmp"
	"fmt"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const standingHint = "If the call only reads, the user can say so: name it in readEndpoints of web_site_authorize."

// Writes lists the approved writes of a flow that ran to its end.
type Writes struct {
	Done []string `json:"done"`
}

// describe names a request by what tells it from its neighbours: its path or, failing that, its body.
func describe(call *replay.Call) string {
	e := call.Endpoint
	text := call.Request.Method + " " + redact.Text(strings.TrimPrefix(call.Request.URL, e.Origin)) + " " + e.Operation
	if body := call.Given(); body != nil && len(body.Items) > 0 && len(e.PathParams()) == 0 {
		excerpt, _ := redact.Value(body).Excerpt(120)
		text += " " + excerpt
	}
	return prose.Line(text, 170) // a hundred of them must fit the host's limit on an error
}

// write sends the last step's requests in order, each once, and stops at the first that fails.
func (r *runner) write(h *harvest, jobs []job, needsApproval bool) error {
	if h.Limit > 0 && len(jobs) > h.Limit {
		jobs, r.limited = jobs[:h.Limit], true
	}
	switch {
	case needsApproval && (h.paginates() || h.Where != nil):
		return invalid("filter-on-write",
			"%s counts as a write, so it can have neither where nor paginate", jobs[0].call.Endpoint.ID).
			Fix("Put where on the step that forEach names. %s", standingHint)
	case needsApproval && len(jobs) > abi.MaxFlowWrites, r.session.Requests+requestsFor(jobs) > abi.MaxFlowRequests:
		return invalid("too-many-writes",
			"%d writes are too many; a flow may have %d, and %d requests in all. None was sent", len(jobs),
			abi.MaxFlowWrites, abi.MaxFlowRequests).
			Fix("Narrow the earlier step with where or limit, and run the flow more than once.")
	}
	calls := callsOf(jobs)
	r.session.Partial = r.Incomplete || r.limited
	if err := r.session.Approve(calls...); err != nil {
		return err
	}
	writes := &Writes{}
	// Under a standing approval they are most likely reads that are sent by POST.
	if needsApproval {
		r.Writes = writes
	}
	for i, j := range jobs {
		if r.session.Millis > maxWriteMillis {
			return stopped(calls[:i], nil, calls[i:],
				fault.New(fault.Timeout, "flow-time", "the flow has used its %d seconds", maxWriteMillis/1000))
		}
		reply, err := r.session.Send(j.call)
		if err == nil && !reply.Worked() {
			err = refusal(j.call, reply).Fix("The site refused that write.")
		}
		if err != nil {
			return stopped(calls[:i], calls[i:i+1], calls[i+1:], err)
		}
		writes.Done = append(writes.Done, describe(j.call))
		// Nothing may fail now: the caller has to learn that the write was done.
		r.notice(h.step, j.call, reply)
		items, err := r.itemsOf(h, j.call, reply, h.Select)
		if err != nil {
			r.warn(h.step, "%s. %s", fault.From(err).Message, fault.From(err).Hint)
		}
		r.add(h, j, items)
	}
	if err := r.checkPaths(h); err != nil {
		r.warn(h.step, "%s", fault.From(err).Message)
	}
	return nil
}

// requestsFor counts a form twice, since its page is read first.
func requestsFor(jobs []job) (count int) {
	for _, j := range jobs {
		count++
		if j.call.IsForm() {
			count++
		}
	}
	return count
}

// stopped says which writes were done and which were not.
func stopped(done, failed, notSent []*replay.Call, cause error) error {
	list := func(label string, calls []*replay.Call) string {
		lines := make([]string, len(calls))
		for i, call := range calls {
			lines[i] = describe(call)
		}
		return fmt.Sprintf("%s (%d): %s", label, len(calls), cmp.Or(strings.Join(lines, "; "), "none"))
	}
	failure := *fault.From(cause)
	failure.Message = strings.Join([]string{
		failure.Message, list("Done", done), list("Failed", failed), list("Not sent", notSent),
	}, ". ")
	return failure.Fix("%s",
		strings.TrimSpace(failure.Hint+
			" Nothing was retried or undone; leave out the writes that are done when you run the flow again."))
}
