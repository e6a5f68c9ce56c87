package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const standingHint = "If the call only reads, the user can say so: name it in readEndpoints of web_site_authorize."

const (
	// maxWriteMillis stops the writes in time to say what was done before the host's deadline.
	maxWriteMillis = abi.MaxJobMs - 60_000
	// maxCollisions stops a job whose records someone else is working through.
	maxCollisions = 50
)

// Writes lists the approved writes that were seen to be done.
type Writes struct {
	Done []string `json:"done"`
}

// write sends the last step's requests in order, each once, and stops at the first that is not seen to be done.
func (r *stepRun) write(all []job, needsApproval bool) error {
	if needsApproval && (r.paginates() || r.Where != nil) {
		return invalid("filter-on-write",
			"%s counts as a write, so it can have neither where nor paginate", all[0].call.Endpoint.ID).
			Fix("Put where on the step that forEach names. %s", standingHint)
	}
	jobs := r.toSend(all)
	calls, keys := make([]*replay.Call, len(jobs)), make([]string, len(jobs))
	for i, j := range jobs {
		j.call.Request.Name = nameOf(j.item)
		calls[i], keys[i] = j.call, j.key
	}
	if len(jobs) > abi.MaxFlowWrites || requestsFor(calls) > r.client.Room() {
		const problem = "%d writes are too many; a flow may have %d, and %d requests in all. None was sent"
		return invalid("too-many-writes", problem, len(jobs), abi.MaxFlowWrites, abi.MaxFlowRequests).
			Fix("Narrow the earlier step with where or limit, and run the flow more than once.")
	}
	r.client.Partial = r.Incomplete || r.limited
	if err := r.client.Approve(calls...); err != nil {
		if unfit, isUnfit := errors.AsType[replay.Unfit](err); isUnfit {
			return r.blameRow(jobs[slices.Index(calls, unfit.Call)].item, unfit.Err)
		}
		return err
	}
	if err := r.client.Plan(r.digest, keys); err != nil {
		return err
	}
	// Under a standing approval they are most likely reads that are sent by POST.
	if needsApproval || r.IsResumed {
		r.Writes = &Writes{}
	}
	var err error
	if needsApproval && len(jobs) > 0 {
		jobs, err = r.stillListed(jobs)
	}
	if err == nil {
		err = r.sendEach(jobs)
	}
	if err != nil {
		return r.stopped(all, err)
	}
	if err := r.checkPaths(); err != nil {
		r.warn("%s", fault.From(err).Message)
	}
	return nil
}

// toSend chooses the jobs, and starts the outcomes. A resumed job sends only what its journal has as not sent.
func (r *stepRun) toSend(all []job) []keyedJob {
	jobs, repeated := r.keyed(all)
	r.rowsByKey = map[string]int{}
	for _, j := range jobs {
		r.rowsByKey[j.key] = r.rowOf[j.item].Number
	}
	if len(repeated) > 0 {
		r.warn("what is listed twice is written once: %s", prose.List(repeated, 300))
	}
	if r.Limit > 0 && len(jobs) > r.Limit && !r.IsResumed {
		jobs, r.limited = jobs[:r.Limit], true
	}
	if !r.IsResumed {
		for _, j := range jobs {
			if j.call == nil || !j.call.IsRead {
				r.settle(replay.Written{Key: j.key, Outcome: abi.WriteNotSent})
			}
		}
		return jobs
	}
	listed, strangers := keysOf(jobs), []string(nil)
	for _, w := range r.client.Job.Writes {
		earlier := replay.Written{Key: w.Key, Outcome: w.Outcome}
		if w.Outcome != abi.WriteNotSent {
			earlier.Evidence = "the journal of an earlier run"
		} else if !listed[w.Key] {
			earlier.Evidence = noLongerListed
		}
		r.settle(earlier)
	}
	jobs = slices.DeleteFunc(jobs, func(j keyedJob) bool {
		at, isPlanned := r.outcomeAt[j.key]
		if !isPlanned {
			strangers = append(strangers, j.key)
		}
		return !isPlanned || r.Outcomes[at].Outcome != abi.WriteNotSent
	})
	if len(strangers) > 0 {
		r.warn("these are new or have changed since the job began, and are left alone: %s", prose.List(strangers, 300))
	}
	return jobs
}

func keysOf(jobs []keyedJob) map[string]bool {
	keys := map[string]bool{}
	for _, j := range jobs {
		keys[j.key] = true
	}
	return keys
}

func (r *stepRun) settle(written replay.Written) {
	written.Row = r.rowsByKey[written.Key]
	at, isKnown := r.outcomeAt[written.Key]
	if !isKnown {
		at, r.Outcomes = len(r.Outcomes), append(r.Outcomes, written)
	}
	r.outcomeAt[written.Key], r.Outcomes[at] = at, written
}

const noLongerListed = "the earlier steps no longer list it, or its where no longer holds"

// stillListed runs the earlier steps again, since records may have changed while the question was open.
func (r *stepRun) stillListed(jobs []keyedJob) ([]keyedJob, error) {
	earlier := r.plan.steps[:r.number-1]
	if !slices.ContainsFunc(earlier, func(s *step) bool { return s.Where != nil }) {
		return jobs, nil
	}
	if r.Page != nil && slices.ContainsFunc(earlier, func(s *step) bool { return s.Page != nil }) {
		r.warn("where was not checked again after the yes, since an earlier step works a page too")
		return jobs, nil
	}
	if r.hasPosted {
		r.warn("where was not checked again after the yes, since an earlier step may write. %s", standingHint)
		return jobs, nil
	}
	again := r.afresh()
	again.isRecheck = true
	all, err := again.lastJobs(r.plan.once())
	if err != nil && fault.From(err).Reason != "no-items" {
		return nil, err
	}
	if again.Incomplete && !r.Incomplete {
		return nil, fault.New(fault.ProviderError, "recheck-failed",
			"where could not be checked again after the yes: %s", prose.List(again.Warnings, 600))
	}
	fresh, _ := r.keyed(all)
	listed := keysOf(fresh)
	return slices.DeleteFunc(jobs, func(j keyedJob) bool {
		if !listed[j.key] {
			r.settle(replay.Written{Key: j.key, Outcome: abi.WriteNotSent, Evidence: noLongerListed})
		}
		return !listed[j.key]
	}), nil
}

func (r *stepRun) sendEach(jobs []keyedJob) error {
	collisions := 0
	for _, j := range jobs {
		if r.client.Millis > maxWriteMillis {
			return fault.New(fault.Timeout, "flow-time", "the flow has used its %d minutes", abi.MaxJobMs/60_000)
		}
		reply, err := r.sendOne(j)
		if replay.IsCollision(err) && collisions < maxCollisions {
			collisions++
			continue
		} else if err != nil {
			return err
		}
		// Nothing may fail now: the caller has to learn that the write was done.
		r.notice(j.call, reply)
		items, err := r.itemsOf(j.call, reply, r.Select)
		if err != nil {
			r.warn("%s. %s", fault.From(err).Message, fault.From(err).Hint)
		}
		r.add(j.job, items)
	}
	return nil
}

// sendOne fails unless a write is seen to be done.
func (r *stepRun) sendOne(j keyedJob) (*replay.Reply, error) {
	if j.call.IsRead {
		reply, err := r.client.Send(j.call)
		if err == nil && !reply.Worked() {
			err = refusal(j.call, reply)
		}
		return reply, err
	}
	reply, written, err := r.client.Write(j.call, j.key)
	r.settle(written)
	switch {
	case err != nil:
		return nil, err
	case written.Outcome == abi.WriteFailed:
		return nil, refusal(j.call, reply).Fix("The site refused that write: %s.", written.Evidence)
	case written.Outcome != abi.WriteDone:
		return nil, fault.New(fault.ProviderError, "write-unknown",
			"nothing shows whether %s took effect: %s", j.call, written.Evidence).Fix("Check that record in the app.")
	case r.Writes != nil:
		r.Writes.Done = append(r.Writes.Done, r.describeJob(j.job))
	}
	return reply, nil
}

// requestsFor counts a form four times: it is read, drafted, sent and read again. A JSON record is drafted and sent.
func requestsFor(calls []*replay.Call) (count int) {
	for _, call := range calls {
		count += 2
		if call.IsForm() {
			count += 2
		}
	}
	return count
}

// stopped says what became of each write, and how to go on.
func (r *stepRun) stopped(all []job, cause error) error {
	const listBytes = 4000
	names := map[string]string{}
	jobs, _ := r.keyed(all)
	for _, j := range jobs {
		names[j.key] = r.describeJob(j.job)
	}
	byOutcome := map[string][]string{}
	for _, w := range r.Outcomes {
		byOutcome[w.Outcome] = append(byOutcome[w.Outcome], cmp.Or(names[w.Key], w.Key))
	}
	failure := *fault.From(cause)
	for _, list := range [][2]string{
		{"Done", abi.WriteDone}, {"Failed", abi.WriteFailed}, {"Unknown", abi.WriteUnknown},
		{"Not sent", abi.WriteNotSent},
	} {
		named := byOutcome[list[1]]
		text := cmp.Or(prose.Line(strings.Join(named, "; "), listBytes), "none")
		failure.Message += fmt.Sprintf(". %s (%d): %s", list[0], len(named), text)
	}
	advice := "Nothing was retried or undone."
	if job := r.client.Job; job != nil && len(byOutcome[abi.WriteNotSent]) > 0 {
		advice += fmt.Sprintf(" To send only what was not sent, make the same call with resume: %q.", job.ID)
	} else if job != nil {
		advice += " This was job " + job.ID + "."
	}
	if strings.Contains(failure.Hint, "\n") { // it ends with a view of the page
		return failure.Fix("%s\n%s", advice, failure.Hint)
	}
	return failure.AddFix(advice)
}
