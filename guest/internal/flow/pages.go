package flow

import (
	"cmp"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

const describePaging = `describe it: "paginate": {"kind": "page", "param": "page"}; kind may also be offset, ` +
	`cursor or link`

// pagingOf takes the step's paging, or else the playbook's, or else what the first page shows.
func (h *harvest) pagingOf(call *replay.Call, first paging.Sample) (*playbook.Paging, error) {
	found := cmp.Or(h.paging, call.Endpoint.Paging)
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

func (r *runner) readPages(h *harvest, j job, reply *replay.Reply) error {
	p, err := h.pagingOf(j.call, reply.PagingSample(j.call))
	if err != nil {
		return err
	}
	var firstPage, lastPage string
	for pages, soFar := 1, 0; ; pages++ {
		items, err := r.itemsOf(h, j.call, reply, cmp.Or(h.Select, &p.Items))
		if err != nil && pages > 1 && reply.JSON != nil && reply.Whole {
			return nil // past the end, some APIs leave the list out
		} else if err != nil {
			return err
		}
		sample, page := reply.PagingSample(j.call), tree.List(items).String()
		if len(items) > 0 && (page == firstPage || page == lastPage) {
			// Some APIs repeat their last page for ever. One that repeats its first ignores the parameter.
			if page == firstPage {
				r.leaveOut(h.step,
					"page %d repeats the first, so %q may not be how this list is paged; paginate can name "+
						"another param", pages, cmp.Or(p.Param, "its link"))
			}
			return nil
		}
		firstPage, lastPage = cmp.Or(firstPage, page), page
		r.add(h, j, items)
		onPage := len(items)
		if list := reply.JSON.At(p.Items); list.Is(tree.Array) {
			onPage = len(list.Items)
		}
		soFar += onPage
		next := paging.Next(p, sample, onPage, soFar)
		if next == nil && p.Kind == playbook.ByLink && reply.IsHTML() {
			next = r.linkOnPage(h, reply, pages, onPage)
		}
		if next == nil || h.isFull() {
			h.stoppedEarly = h.stoppedEarly || next != nil
			return nil
		}
		j.call, err = r.turn(h, j, p, next)
		if err != nil {
			return err
		}
		if limit := r.limitReached(h); limit != "" || pages == MaxPages {
			r.leaveOut(h.step, "stopped after %d pages, at the limit of %s; the rest starts at %s", pages,
				cmp.Or(limit, "pages"), describe(j.call))
			return nil
		}
		wasRedirected := reply.Redirected
		reply, err = r.session.Send(j.call)
		if err != nil {
			return err
		}
		r.notice(h.step, j.call, reply)
		// Past the end, a server-rendered list sends its reader back to a page that exists.
		if pages > 1 && p.Kind != playbook.ByLink && reply.Redirected && !wasRedirected &&
			reply.IsHTML() && reply.Worked() {
			return nil
		}
		if _, hasTotal := paging.Total(p, sample); reply.Status == 404 && !hasTotal && p.Kind == playbook.ByPage {
			return nil
		} else if !reply.Worked() {
			return refusal(j.call, reply)
		}
	}
}

// linkOnPage returns the link to the next page, and warns where the list seems to go on without one.
func (r *runner) linkOnPage(h *harvest, reply *replay.Reply, pages, onPage int) *tree.Value {
	page, err := reply.Page()
	if err != nil {
		r.leaveOut(h.step,
			"page %d is too large to be searched for a link; if there are more pages, %s", pages, describePaging)
		return nil
	}
	switch pager := page.Pager(); {
	case onPage == 0 && pages > 1:
		r.leaveOut(h.step, "page %d, to which the page before it links, does not hold the same list", pages)
	case pager.Next != "":
		return tree.Text(pager.Next)
	case pager.HasMore(pages):
		r.leaveOut(h.step,
			"page %d offers a next page, but by no link that can be followed; if a parameter turns the page, %s",
			pages, describePaging)
	}
	return nil
}

// turn builds the call for the next page.
func (r *runner) turn(h *harvest, j job, p *playbook.Paging, next *tree.Value) (*replay.Call, error) {
	if p.Kind == playbook.ByLink {
		return r.session.Follow(j.call, next.Text)
	}
	if p.In != playbook.InBody {
		j.args.Query = j.args.Query.With(p.Param, next)
	} else if path, err := tree.ParsePath(p.Param); err == nil {
		j.args.Body = path.Set(j.call.Body, next)
	}
	return r.build(h.step, j.args)
}
