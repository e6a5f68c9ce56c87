package flow

import (
	"cmp"
	"regexp"
	"slices"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// maxIdle is how many records in a row may send nothing, as where each has its values already.
const maxIdle = 3

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// writePages takes the step's page steps for each record, and stops at the first that is not seen to be done. The host
// asks the user when the first record writes.
func (r *stepRun) writePages(all []job) error {
	switch {
	case r.failure != nil:
		return fault.From(r.failure).AddFix("An earlier step stopped at that, so nothing was written.")
	case r.IsRepeat:
		return invalid("offset-on-write", "offset would send the writes again").Fix("Leave allowWrite out.")
	case r.Where != nil:
		return invalid("filter-on-write", "it may write, and where would only filter what it gives").
			Fix("Put where on the step that forEach names, or leave allowWrite out.")
	}
	jobs := r.toSend(all)
	keys := make([]string, len(jobs))
	for i, j := range jobs {
		keys[i] = j.key
	}
	visit, err := r.announce(jobs, true)
	if err == nil {
		err = r.client.Plan(r.digest, keys)
	}
	if err != nil {
		return err
	}
	r.Writes = &Writes{}
	if err := r.visitEach(jobs, visit); err != nil {
		return r.stopped(all, err)
	}
	if r.Extract != nil && len(r.Writes.Done) == 0 && !r.IsResumed { // it has only read
		r.Writes, r.Outcomes = nil, nil
		r.conclude(len(jobs))
	}
	if err := r.checkPaths(); err != nil {
		r.warn("%s", fault.From(err).Message)
	}
	return nil
}

func (r *stepRun) visitEach(jobs []keyedJob, visit func(int) (*Visited, error)) error {
	listed, idle := keysOf(jobs), 0
	for i, j := range jobs {
		if !listed[j.key] {
			continue
		}
		visited, err := visit(i)
		written, stop := r.settlePage(j, visited, err)
		switch {
		case stop != nil:
			return r.blameRow(j.item, stop)
		case err != nil:
			return err
		case written.Outcome == abi.WriteFailed:
			return r.blameRow(j.item,
				fault.New(fault.ProviderError, "step-failed", "the site refused it: %s", written.Evidence))
		case written.Outcome == abi.WriteUnknown:
			return r.blameRow(j.item, fault.New(fault.ProviderError, "write-unknown",
				"nothing shows whether it took effect: %s", written.Evidence).Fix("Check that record in the app."))
		case written.Outcome == abi.WriteDone:
			r.Writes.Done, idle = append(r.Writes.Done, r.describeJob(j.job)), 0
		case r.Extract == nil:
			idle++
		}
		if idle == maxIdle {
			return fault.New(fault.ProviderError, "nothing-sent", "%d records in a row have sent nothing", idle).
				Fix("They may have these values already. If not, take the steps with web_page to see why.")
		}
		if written.Outcome == abi.WriteDone || r.Extract != nil {
			r.readVisited(j.job, visited)
		}
		// The user has just answered.
		if written.Outcome == abi.WriteDone && len(r.Writes.Done) == 1 && i+1 < len(jobs) {
			rest, err := r.stillListed(slices.Clone(jobs[i+1:]))
			if err != nil {
				return err
			}
			listed = keysOf(rest)
		}
	}
	return nil
}

// settlePage records what became of a record. stop is the host's reason for letting no more pass.
func (r *stepRun) settlePage(j keyedJob, visited *Visited, failure error) (written replay.Written, stop error) {
	written = replay.Written{Key: j.key, Outcome: abi.WriteUnknown}
	if visited != nil {
		written.Outcome, written.Evidence = visited.Outcome, visited.Evidence
	}
	if failure != nil && written.Outcome != abi.WriteFailed {
		written.Outcome, written.Evidence = abi.WriteUnknown, prose.Line(fault.From(failure).Message, 200)
	}
	settled, err := r.client.Run(abi.Command{Name: abi.CommandOutcome, Key: j.key, Outcome: written.Outcome})
	if err == nil {
		written.Outcome = settled.Outcome
	}
	if err == nil && settled.Stop != nil {
		settled.Stop.Message = prose.Line(settled.Stop.Message, 600)
		stop, written.Evidence = settled.Stop, prose.Line(settled.Stop.Message, 200)
	}
	r.settle(written)
	return written, cmp.Or(stop, err)
}
