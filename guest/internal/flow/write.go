package flow

import (
	"cmp"
	"fmt"
	"strings"

	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const standingHint = "If the call only reads, the user can say so: name it in readEndpoints of web_site_authorize."

// Writes lists the approved writes of a flow that ran to its end.
type Writes struct {
	Done []string `json:"done"`
}

// write sends the last step's requests in order, each once, and stops at the first that fails.
func (r *stepRun) write(jobs []job, needsApproval bool) error {
	if r.Limit > 0 && len(jobs) > r.Limit {
		jobs, r.limited = jobs[:r.Limit], true
	}
	switch {
	case needsApproval && (r.paginates() || r.Where != nil):
		return invalid("filter-on-write",
			"%s counts as a write, so it can have neither where nor paginate", jobs[0].call.Endpoint.ID).
			Fix("Put where on the step that forEach names. %s", standingHint)
	case needsApproval && len(jobs) > abi.MaxFlowWrites, requestsFor(jobs) > r.client.Room():
		const problem = "%d writes are too many; a flow may have %d, and %d requests in all. None was sent"
		return invalid("too-many-writes", problem, len(jobs), abi.MaxFlowWrites, abi.MaxFlowRequests).
			Fix("Narrow the earlier step with where or limit, and run the flow more than once.")
	}
	calls := callsOf(jobs)
	r.client.Partial = r.Incomplete || r.limited
	if err := r.client.Approve(calls...); err != nil {
		return err
	}
	writes := &Writes{}
	// Under a standing approval they are most likely reads that are sent by POST.
	if needsApproval {
		r.Writes = writes
	}
	for i, j := range jobs {
		if r.client.Millis > maxWriteMillis {
			return stopped(calls[:i], nil, calls[i:],
				fault.New(fault.Timeout, "flow-time", "the flow has used its %d seconds", maxWriteMillis/1000))
		}
		reply, err := r.client.Send(j.call)
		if err == nil && !reply.Worked() {
			err = refusal(j.call, reply).Fix("The site refused that write.")
		}
		if err != nil {
			return stopped(calls[:i], calls[i:i+1], calls[i+1:], err)
		}
		writes.Done = append(writes.Done, j.call.String())
		// Nothing may fail now: the caller has to learn that the write was done.
		r.notice(j.call, reply)
		items, err := r.itemsOf(j.call, reply, r.Select)
		if err != nil {
			r.warn("%s. %s", fault.From(err).Message, fault.From(err).Hint)
		}
		r.add(j, items)
	}
	if err := r.checkPaths(); err != nil {
		r.warn("%s", fault.From(err).Message)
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
			lines[i] = call.String()
		}
		return fmt.Sprintf(". %s (%d): %s", label, len(calls), cmp.Or(strings.Join(lines, "; "), "none"))
	}
	failure := *fault.From(cause)
	failure.Message += list("Done", done) + list("Failed", failed) + list("Not sent", notSent)
	const advice = " Nothing was retried or undone; leave out the writes that are done when you run the flow again."
	return failure.Fix("%s", strings.TrimSpace(failure.Hint+advice))
}
