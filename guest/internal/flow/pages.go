package flow

import (
	"cmp"
	"errors"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

const describePaging = `describe it: "paginate": {"kind": "page", "param": "page"}; kind may also be offset, ` +
	`cursor or link`

// pagingOf takes the step's paging, or else the playbook's, or else what the first page shows.
func (r *stepRun) pagingOf(call *replay.Call, first paging.Sample) (*playbook.Paging, error) {
	found := cmp.Or(r.Paginate.described, call.Endpoint.Paging)
	if found == nil && first.Answer == nil {
		found = &playbook.Paging{Kind: playbook.ByLink}
	} else if found == nil {
		found = paging.Detect(first)
	}
	if found == nil {
		return nil, invalid("no-paging", "nothing shows how %s is paged", call.Endpoint.ID).
			Fix("Leave paginate out if one answer has it all, or %s.", describePaging)
	}
	p := *found
	if p.Items == "" {
		p.Items, _ = paging.Items(first.Answer)
	}
	if p.In == "" && first.Body != nil && first.Query.Get(p.Param) == nil {
		p.In = playbook.InBody
	}
	return &p, nil
}

// paged is a list on its way through its pages.
type paged struct {
	tally
	job
	*playbook.Paging
	reply *replay.Reply
	// pages and listed count what the site has given, with its repeats.
	pages, listed       int
	firstPage, lastPage string
}

func (r *stepRun) readPages(j job, reply *replay.Reply) error {
	p, err := r.pagingOf(j.call, reply.PagingSample(j.call))
	if err != nil {
		return err
	}
	list := &paged{job: j, Paging: p, reply: reply}
	defer r.close(&list.tally)
	for list.reply != nil {
		next, err := r.takePage(list)
		if err != nil || next == nil {
			return err
		}
		if r.isFull() {
			r.limited = true
			return nil
		}
		if err := r.turnPage(list, next); err != nil {
			return err
		}
	}
	return nil
}

// takePage adds the items of the present page, and returns what asks for the next, if anything does.
func (r *stepRun) takePage(list *paged) (next *tree.Value, err error) {
	reply, call := list.reply, list.call
	list.pages++
	items, err := r.itemsOf(call, reply, cmp.Or(r.Select, &list.Items))
	if err != nil && list.pages > 1 && reply.JSON != nil && reply.Whole {
		list.end = pagerEnded // past the end, some APIs leave the list out
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if reply.IsHTML() && len(items) == 0 && reply.SaysTimedOut() {
		return nil, unlike(call, "it is a page that says the session has ended")
	}
	sample, text := reply.PagingSample(call), tree.List(items).String()
	// Some APIs repeat their last page for ever. One that repeats its first ignores the parameter.
	switch {
	case len(items) == 0:
	case text == list.firstPage:
		r.leaveOut("page %d repeats the first, so %q may not be how this list is paged; "+
			"paginate can name another param", list.pages, cmp.Or(list.Param, "its link"))
		return nil, nil
	case text == list.lastPage:
		list.end = pagerEnded
		return nil, nil
	}
	list.firstPage, list.lastPage = cmp.Or(list.firstPage, text), text
	onPage := len(items)
	if elements := reply.JSON.At(list.Items); elements.Is(tree.Array) {
		onPage = len(elements.Items)
	}
	if list.pages == 1 && reply.JSON != nil && onPage == len(items) && isFromStart(list.Paging, sample) {
		list.total, _ = paging.Rest(list.Paging, sample, list.Items)
	}
	list.listed += onPage
	next = paging.Next(list.Paging, sample, onPage, list.listed)
	if next == nil && list.Kind == playbook.ByLink && reply.IsHTML() {
		return r.followPager(list, items)
	}
	if next == nil {
		list.end = pagerEnded
	}
	r.add(list.job, r.fresh(&list.tally, items))
	return next, nil
}

// isFromStart reports whether the caller has left the list to start at its first page.
func isFromStart(p *playbook.Paging, s paging.Sample) bool {
	sent := s.Sent(p)
	return sent.Scalar() == "" || sent.Scalar() == paging.Start(p, sent).Scalar()
}

// fresh drops the repeats. The parts that select picks from records may well be equal.
func (r *stepRun) fresh(t *tally, items []*tree.Value) []*tree.Value {
	if len(items) > 0 && !items[0].Is(tree.Object) {
		t.count += len(items)
		return items
	}
	return t.take(items)
}

// turnPage asks for the next page. It leaves the list without a reply where it has ended, or may not go on.
func (r *stepRun) turnPage(list *paged, next *tree.Value) error {
	before := list.reply
	list.reply = nil
	call, err := r.turn(list.job, list.Paging, next)
	if err != nil {
		return err
	}
	if call.NeedsApproval {
		r.leaveOut("the next page, %s, counts as a write and was not asked for. %s", call, standingHint)
		return nil
	}
	reply, err := r.nextPage(call, list.pages)
	if reply == nil {
		return err
	}
	r.notice(call, reply)
	isLink := list.Kind == playbook.ByLink
	if sign := reply.SignOfActing(call, before.URL); sign != "" && isLink && reply.IsHTML() {
		r.client.NoteActing(call)
		r.leaveOut("%s was answered %s, so it may have changed something, and no more were sent", call, sign)
		return nil
	}
	// Past the end, a server-rendered list sends its reader back to a page that exists.
	isPage := reply.IsHTML() && reply.Worked()
	isSentBack := list.pages > 1 && !isLink && reply.Redirected && !before.Redirected && isPage
	switch how := r.siblings.differs(reply, true); {
	case isSentBack && before.IsHTML() && !reply.SaysTimedOut(), reply.Status == 404 && list.Kind == playbook.ByPage:
		list.end = pagerEnded
	case !reply.Worked():
		return refusal(call, reply)
	case how != "":
		return unlike(call, how)
	default:
		list.call, list.reply = call, reply
	}
	return nil
}

// nextPage sends the call for the page that follows so many. At a limit it warns, and returns no reply.
func (r *stepRun) nextPage(call *replay.Call, pages int) (*replay.Reply, error) {
	if r.limitReached() == "" && pages < maxPages {
		if reply, err := r.client.Send(call); !errors.Is(err, replay.ErrNoRoom) {
			return reply, err
		}
	}
	limit := cmp.Or(r.limitReached(), "pages")
	r.leaveOut("stopped after %d pages, at the limit of %s; the rest starts at %s", pages, limit, call)
	return nil, nil
}

// followPager adds a page's items, and returns its link to the next page. Where no link leads on, the running page may.
func (r *stepRun) followPager(list *paged, items []*tree.Value) (next *tree.Value, err error) {
	reply := list.reply
	page, err := reply.Page()
	if err != nil {
		return nil, err
	}
	pager := page.Pager()
	if list.pages == 1 {
		list.total = pager.Total
	}
	mayGoOn := pager.HasMore(list.pages) || list.count+len(items) < list.total
	isWorthRunning := pager.Control != nil || page.HasScript() && (mayGoOn || list.pages == 1 && r.mayScroll(items))
	isEnough := r.Limit > 0 && r.Sort == "" && r.Where == nil && len(r.items)+len(items) >= r.Limit
	if pager.Next == "" && r.listsRows() && isWorthRunning && !isEnough && mayRun(list.call) {
		return nil, r.readRunning(list, items)
	}
	r.noteNoRows(list.call, reply, items)
	r.add(list.job, r.fresh(&list.tally, items))
	switch {
	case len(items) == 0 && list.pages > 1:
		r.leaveOut("page %d, to which the page before it links, does not hold the same list", list.pages)
	case pager.Next != "" && (pager.Next == list.call.Request.URL || !paging.NamesPosition(reply.URL, pager.Next)):
		r.leaveOut(`the "Next" of page %d names no new page number or cursor, so it may act and was not followed; `+
			`if a parameter turns the page, %s`, list.pages, describePaging)
	case pager.Next != "":
		return tree.Text(pager.Next), nil
	case isEnough && (mayGoOn || isWorthRunning):
		r.limited = true
	case pager.HasMore(list.pages) && !list.isMet():
		r.leaveOut(noWayOn, list.pages)
	case list.pages > 1:
		list.end = pagerEnded
	default:
		list.end = noSignOfMore
	}
	return nil, nil
}

const noWayOn = "page %d offers a next page, but by nothing that is known only to read; use web_page or, if a " +
	"parameter turns the page, " + describePaging

// turn builds the call for the next page.
func (r *stepRun) turn(j job, p *playbook.Paging, next *tree.Value) (*replay.Call, error) {
	if p.Kind == playbook.ByLink {
		return r.client.Follow(j.call, next.Text)
	}
	if p.In != playbook.InBody {
		j.args.Query = j.args.Query.With(p.Param, next)
	} else if path, err := tree.ParsePath(p.Param); err == nil {
		j.args.Body = path.Set(j.call.Body, next)
	}
	return r.build(j.args)
}
