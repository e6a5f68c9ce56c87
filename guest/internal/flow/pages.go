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

func (r *stepRun) readPages(j job, reply *replay.Reply) error {
	p, err := r.pagingOf(j.call, reply.PagingSample(j.call))
	if err != nil {
		return err
	}
	var firstPage, lastPage string
	for pages, soFar := 1, 0; ; pages++ {
		items, err := r.itemsOf(j.call, reply, cmp.Or(r.Select, &p.Items))
		if err != nil && pages > 1 && reply.JSON != nil && reply.Whole {
			return nil // past the end, some APIs leave the list out
		} else if err != nil {
			return err
		}
		sample, page := reply.PagingSample(j.call), tree.List(items).String()
		if len(items) > 0 && (page == firstPage || page == lastPage) {
			// Some APIs repeat their last page for ever. One that repeats its first ignores the parameter.
			if page == firstPage {
				r.leaveOut("page %d repeats the first, so %q may not be how this list is paged; "+
					"paginate can name another param", pages, cmp.Or(p.Param, "its link"))
			}
			return nil
		}
		firstPage, lastPage = cmp.Or(firstPage, page), page
		r.add(j, items)
		onPage := len(items)
		if list := reply.JSON.At(p.Items); list.Is(tree.Array) {
			onPage = len(list.Items)
		}
		soFar += onPage
		next := paging.Next(p, sample, onPage, soFar)
		if next == nil && p.Kind == playbook.ByLink && reply.IsHTML() {
			next = r.linkOnPage(j.call, reply, pages, onPage)
		}
		if next == nil || r.isFull() {
			r.limited = r.limited || next != nil
			return nil
		}
		j.call, err = r.turn(j, p, next)
		if err != nil {
			return err
		}
		if j.call.NeedsApproval {
			r.leaveOut("the next page, %s, counts as a write and was not asked for. %s", j.call, standingHint)
			return nil
		}
		wasRedirected, from := reply.Redirected, reply.URL
		reply, err = r.nextPage(j.call, pages)
		if reply == nil {
			return err
		}
		r.notice(j.call, reply)
		if sign := reply.SignOfActing(j.call, from); sign != "" && p.Kind == playbook.ByLink && reply.IsHTML() {
			r.client.NoteActing(j.call)
			r.leaveOut("%s was answered %s, so it may have changed something, and no more were sent", j.call, sign)
			return nil
		}
		isPage := reply.IsHTML() && reply.Worked()
		// Past the end, a server-rendered list sends its reader back to a page that exists.
		if pages > 1 && p.Kind != playbook.ByLink && reply.Redirected && !wasRedirected && isPage {
			return nil
		}
		if _, hasTotal := paging.Total(p, sample); reply.Status == 404 && !hasTotal && p.Kind == playbook.ByPage {
			return nil
		} else if !reply.Worked() {
			return refusal(j.call, reply)
		}
	}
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

// linkOnPage returns the link to the next page, and warns where the list seems to go on without one.
func (r *stepRun) linkOnPage(call *replay.Call, reply *replay.Reply, pages, onPage int) *tree.Value {
	page, err := reply.Page()
	if err != nil {
		r.leaveOut("page %d is too large to be searched for a link; if there are more pages, %s", pages, describePaging)
		return nil
	}
	switch pager := page.Pager(); {
	case onPage == 0 && pages > 1:
		r.leaveOut("page %d, to which the page before it links, does not hold the same list", pages)
	case pager.Next != "" && (pager.Next == call.Request.URL || !paging.NamesPosition(reply.URL, pager.Next)):
		r.leaveOut(`the "Next" of page %d names no new page number or cursor, so it may act and was not followed; `+
			`if a parameter turns the page, %s`, pages, describePaging)
	case pager.Next != "":
		return tree.Text(pager.Next)
	case pager.HasMore(pages):
		r.leaveOut("page %d offers a next page, but by no link that can be followed; if a parameter turns the page, %s",
			pages, describePaging)
	}
	return nil
}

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
