package flow

import (
	"airlock/guest/internal/paging"
	"airlock/guest/internal/replay"
	"airlock/shared/abi"
)

// batchSize is how many reads are handed to the host at once. It sends a few at a time.
const batchSize = 32

// readAll reads a step's jobs. They do not depend on each other, so they go in batches; their items keep their order.
func (r *runner) readAll(h *harvest, jobs []job) error {
	for done := 0; done < len(jobs); {
		if limit := r.limitReached(h); limit != "" {
			r.leaveOut(h.step,
				"stopped after %d of %d calls, at the limit of %s; the next is %s. "+
					"Narrow the earlier step with where, and run the rest apart",
				done, len(jobs), limit, describe(jobs[done].call))
			break
		}
		batch := jobs[done:min(len(jobs), done+r.nextBatch(h))]
		replies, err := r.session.SendAll(callsOf(batch))
		for i, reply := range replies {
			if err := r.read(h, batch[i], reply); err != nil {
				return err
			} else if h.isFull() {
				h.stoppedEarly = h.stoppedEarly || done+i+1 < len(jobs)
				return nil
			}
		}
		if err != nil {
			return err
		}
		done += len(replies)
	}
	return nil
}

// nextBatch asks for no more than the limit may need, and leaves each read room for its retries.
func (r *runner) nextBatch(h *harvest) int {
	size := min(batchSize, (abi.MaxFlowRequests-r.session.Requests)/abi.MaxReplayRequests)
	if h.Limit > 0 && h.Sort == "" {
		size = min(size, h.Limit-len(h.items))
	}
	if h.paginates() {
		size = 1
	}
	return max(size, 1)
}

func (r *runner) read(h *harvest, j job, reply *replay.Reply) error {
	r.notice(h.step, j.call, reply)
	switch {
	case h.ForEach != "" && (reply.Status == 404 || reply.Status == 410):
		// Deleted since it was listed.
		r.leaveOut(h.step, "%s answered %d, and was left out", describe(j.call), reply.Status)
		return nil
	case !reply.Worked():
		return refusal(j.call, reply)
	case h.paginates():
		return r.readPages(h, j, reply)
	}
	items, err := r.itemsOf(h, j.call, reply, h.selection(j.call, reply))
	r.add(h, j, items)
	if h.Paginate == nil && !h.isFull() {
		r.noticeMorePages(h, j.call, reply)
	}
	return err
}

func (r *runner) noticeMorePages(h *harvest, call *replay.Call, reply *replay.Reply) {
	const way = `"paginate": true reads them all, and false only this one`
	if reply.IsHTML() {
		if page, err := reply.Page(); err == nil && h.listsRows() && page.Pager().HasMore(1) {
			r.leaveOut(h.step, "the list has more pages; "+way)
		}
		return
	}
	p, sample := call.Endpoint.Paging, reply.PagingSample(call)
	if p == nil && h.ForEach == "" {
		p = paging.Detect(sample)
	}
	if p == nil || h.Select != nil && *h.Select != p.Items {
		return
	}
	onPage := len(reply.JSON.At(p.Items).Elements())
	if total, known := paging.Total(p, sample); known && total > onPage {
		r.leaveOut(h.step, "this is one page of %d items; "+way, total)
	} else if paging.SaysMore(p, sample) {
		r.leaveOut(h.step, "the list has more pages; "+way)
	}
}

func (s *step) listsRows() bool { return s.Extract.Scalar() == "rows" || s.Extract.Get("each") != nil }
