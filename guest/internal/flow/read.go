package flow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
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
		if r.Limit > 0 && r.Sort == "" { // ask for no more than the limit may need
			size = min(size, r.Limit-len(r.items))
		}
		batch, err := r.built(jobs[done:min(len(jobs), done+size)])
		if err != nil {
			return nil, err
		}
		if limit := r.limitReached(); limit != "" {
			r.leaveOut("stopped after %d of %d calls, at the limit of %s; the next is %s. Narrow the earlier step "+
				"with where, and run the rest apart", done, len(jobs), limit, batch[0].call)
			break
		}
		replies, err := r.client.SendAll(callsOf(batch))
		for i, reply := range replies {
			if r.ForEach != "" && (done == 0 || reply.Acted) {
				if err := r.checkOnlyRead(batch[i].call, reply, len(jobs)-done-len(replies)); err != nil {
					return nil, err
				}
			}
			if err := r.read(batch[i], reply); err != nil {
				return nil, r.keep(err, done+i, jobs)
			} else if r.isFull() {
				r.limited = r.limited || done+i+1 < len(jobs)
				return nil, nil
			}
		}
		done += len(replies)
		if err != nil && !errors.Is(err, replay.ErrNoRoom) {
			return jobs[done:], r.keep(err, done, jobs)
		}
	}
	return nil, nil
}

// checkOnlyRead returns an error if a call that went as a read was answered as a write is.
func (r *stepRun) checkOnlyRead(call *replay.Call, reply *replay.Reply, others int) error {
	sign := reply.SignOfActing(call, r.lists[r.ForEach].address)
	if sign == "" {
		return nil
	}
	const problem = "%s was answered %s, so it may have changed something. The other %d were not sent"
	return fault.New(fault.ApprovalRequired, "answered-as-write", problem, call, sign, others).
		Fix("Check that record, and use another link if this one acts. %q now needs allowWrite. %s",
			r.client.NoteActing(call), standingHint)
}

// keep makes a warning of a failure of the site or the network, if something has been read before it.
func (r *stepRun) keep(err error, done int, jobs []job) error {
	failure := fault.From(err)
	ofTheCall := []fault.Code{fault.InvalidArgs, fault.GuestFailed, fault.ApprovalRequired, fault.OriginNotAuthorized}
	if r.sample == nil || slices.Contains(ofTheCall, failure.Code) || failure.Reason == "foreign-next-page" {
		return err
	}
	r.failure, r.Incomplete = err, true
	place := ""
	if r.ForEach != "" {
		place = fmt.Sprintf(" at call %d of %d", done+1, len(jobs))
	}
	// It goes first, since a long run may have used up the warnings.
	r.Warnings = slices.Insert(r.Warnings, 0, fmt.Sprintf("step %d: stopped%s, and kept what was read: %s. %s",
		r.number, place, failure.Message, failure.Hint))
	return nil
}

func (r *stepRun) read(j job, reply *replay.Reply) error {
	r.notice(j.call, reply)
	r.address = cmp.Or(r.address, reply.URL)
	switch {
	case r.ForEach != "" && (reply.Status == 404 || reply.Status == 410):
		// Deleted since it was listed.
		r.leaveOut("%s answered %d, and was left out", j.call, reply.Status)
		return nil
	case !reply.Worked():
		return refusal(j.call, reply)
	}
	if how := r.siblings.differs(reply, false); how != "" {
		return r.passOver(j.call, how)
	}
	if r.paginates() {
		return r.readPages(j, reply)
	}
	path := r.selection(j.call, reply)
	items, err := r.itemsOf(j.call, reply, path)
	if err != nil {
		return err
	}
	if reply.IsHTML() {
		if how := r.siblings.differsAsPage(reply, items, r.listsRows()); how != "" {
			return r.passOver(j.call, how)
		}
	}
	r.siblings.strangers = 0
	return r.readOnePage(j, reply, items, path)
}

// passOver leaves out an answer that is no item. The first, or several in a row, end the step.
func (r *stepRun) passOver(call *replay.Call, how string) error {
	const mostInARow = 3
	r.siblings.strangers++
	if r.sample == nil || r.siblings.strangers >= mostInARow {
		return unlike(call, how)
	}
	r.leaveOut("%s was left out: %s", call, how)
	return nil
}

func unlike(call *replay.Call, how string) error {
	return fault.New(fault.ProviderError, "unlike-answer", "%s gave no item: %s", call, how).
		Fix("Try that call alone with web_replay. If the session has ended, call web_browser_login.")
}

// readOnePage takes the items of a step that does not paginate, and looks for signs of more.
func (r *stepRun) readOnePage(j job, reply *replay.Reply, items []*tree.Value, path *string) (err error) {
	list := tally{count: len(items), end: noSignOfMore}
	switch {
	case reply.IsHTML() && r.listsRows():
		items, list, err = r.rowsOfOnePage(j.call, reply, items)
	case reply.JSON != nil:
		list.total, list.hasMore = r.restOf(j.call, reply, path)
	}
	r.add(j, items)
	switch way := `"paginate": true reads them all, and false only this one`; {
	case !list.hasMore && list.total <= list.count:
		r.reason = list.reason()
	case r.Paginate != nil || r.isFull():
		r.isPart = true
	case list.total > list.count:
		r.leaveOut("this is one page of %d items; %s", list.total, way)
	default:
		r.leaveOut("the list shows signs of more pages; %s", way)
	}
	return err
}

// restOf is [paging.Rest] where the items are the answer's list, and no part of a record.
func (r *stepRun) restOf(call *replay.Call, reply *replay.Reply, path *string) (total int, hasMore bool) {
	p, sample := call.Endpoint.Paging, reply.PagingSample(call)
	items, isList := paging.Items(reply.JSON)
	switch {
	case p != nil:
		items = p.Items
	case isList && r.ForEach == "" && reply.JSON.Get("id") == nil:
		p = paging.Detect(sample)
	default:
		return 0, false
	}
	if path != nil && !strings.HasPrefix(*path, items) {
		return 0, false
	}
	total, hasMore = paging.Rest(p, sample, items)
	if onPage := len(reply.JSON.At(items).Elements()); path == nil || *path != items { // the items are not the list's
		return 0, hasMore || total > onPage
	}
	return total, hasMore
}

func (s *step) listsRows() bool { return s.Extract.Scalar() == "rows" || s.Extract.Get("each") != nil }
