package flow

import (
	"cmp"
	"errors"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/replay"
	"airlock/shared/fault"
)

// batchSize is how many reads are handed to the host at once. It sends a few at a time.
const batchSize = 32

// readAll reads a step's jobs. They do not depend on each other, so they go in batches; their items keep their order.
// The first goes alone, since a link may turn out to act. unread starts with the job that could not be sent.
func (r *stepRun) readAll(jobs []job) (unread []job, err error) {
	for done := 0; done < len(jobs); {
		size := batchSize
		if r.paginates() || done == 0 && jobs[0].call.IsPresumed {
			size = 1
		}
		if limit := r.limitReached(); limit != "" {
			r.leaveOut("stopped after %d of %d calls, at the limit of %s; the next is %s. Narrow the earlier step "+
				"with where, and run the rest apart", done, len(jobs), limit, jobs[done].call)
			break
		}
		if r.Limit > 0 && r.Sort == "" { // ask for no more than the limit may need
			size = min(size, r.Limit-len(r.items))
		}
		batch := jobs[done:min(len(jobs), done+size)]
		replies, err := r.client.SendAll(callsOf(batch))
		for i, reply := range replies {
			if r.ForEach != "" && (done == 0 || reply.Acted) {
				if err := r.checkOnlyRead(batch[i].call, reply, len(jobs)-done-len(replies)); err != nil {
					return nil, err
				}
			}
			if err := r.read(batch[i], reply); err != nil {
				return nil, err
			} else if r.isFull() {
				r.limited = r.limited || done+i+1 < len(jobs)
				return nil, nil
			}
		}
		done += len(replies)
		if err != nil && !errors.Is(err, replay.ErrNoRoom) {
			return jobs[done:], err
		}
	}
	return nil, nil
}

// checkOnlyRead returns an error if a call that went as a read was answered as a write is.
func (r *stepRun) checkOnlyRead(call *replay.Call, reply *replay.Reply, others int) error {
	sign := reply.SignOfActing(call, r.lists[r.ForEach])
	if sign == "" {
		return nil
	}
	const problem = "%s was answered %s, so it may have changed something. The other %d were not sent"
	return fault.New(fault.ApprovalRequired, "answered-as-write", problem, call, sign, others).
		Fix("Check that record, and use another link if this one acts. %q now counts as a write: it needs allowWrite. %s",
			r.client.NoteActing(call), standingHint)
}

func (r *stepRun) read(j job, reply *replay.Reply) error {
	r.notice(j.call, reply)
	r.lists[r.As] = cmp.Or(r.lists[r.As], reply.URL)
	switch {
	case r.ForEach != "" && (reply.Status == 404 || reply.Status == 410):
		// Deleted since it was listed.
		r.leaveOut("%s answered %d, and was left out", j.call, reply.Status)
		return nil
	case !reply.Worked():
		return refusal(j.call, reply)
	case r.paginates():
		return r.readPages(j, reply)
	}
	items, err := r.itemsOf(j.call, reply, r.selection(j.call, reply))
	r.add(j, items)
	if r.Paginate == nil && !r.isFull() {
		r.noticeMorePages(j.call, reply)
	}
	return err
}

func (r *stepRun) noticeMorePages(call *replay.Call, reply *replay.Reply) {
	const way = `"paginate": true reads them all, and false only this one`
	if reply.IsHTML() {
		if page, err := reply.Page(); err == nil && r.listsRows() && page.Pager().HasMore(1) {
			r.leaveOut("the list has more pages; " + way)
		}
		return
	}
	p, sample := call.Endpoint.Paging, reply.PagingSample(call)
	if p == nil && r.ForEach == "" {
		p = paging.Detect(sample)
	}
	if p == nil || r.Select != nil && *r.Select != p.Items {
		return
	}
	onPage := len(reply.JSON.At(p.Items).Elements())
	if total, known := paging.Total(p, sample); known && total > onPage {
		r.leaveOut("this is one page of %d items; "+way, total)
	} else if paging.SaysMore(p, sample) {
		r.leaveOut("the list has more pages; " + way)
	}
}

func (s *step) listsRows() bool { return s.Extract.Scalar() == "rows" || s.Extract.Get("each") != nil }
