package flow

import (
	"cmp"

	"airlock/guest/site/paging"
	"airlock/guest/site/playbook"
	"airlock/guest/site/replay"
	"airlock/guest/site/tree"
)

func (r *runner) read(h *harvest, j job) error {
	reply, err := r.send(h.step, j.call)
	switch {
	case err != nil:
		return err
	case h.ForEach != "" && (reply.Status == 404 || reply.Status == 410):
		r.leaveOut(h.step, "%s answered %d, and was left out", describe(j.call), reply.Status) // deleted since it was listed
		return nil
	case !reply.Worked():
		return refusal(j.call, reply)
	case h.paginates():
		return r.readPages(h, j, reply)
	}
	items, err := h.itemsOf(reply, h.selection(reply))
	h.add(j, items)
	if p := h.endpoint.Paging; p != nil && h.Paginate == nil && !h.isFull() {
		if total, known := paging.Total(p, sampleOf(j.call, reply)); known && total > len(reply.JSON.At(p.Items).Elements()) {
			r.warn(h.step, `this is one page of %d items; "paginate": true reads them all`, total)
		}
	}
	return err
}

func sampleOf(call *replay.Call, reply *replay.Reply) paging.Sample {
	sample := paging.Sample{Query: call.Query, Body: call.Body, Answer: reply.JSON, Link: reply.Headers["link"]}
	if call.Endpoint.Body != nil {
		sample.Document = call.Endpoint.Body.Document
	}
	return sample
}

// pagingOf takes the step's paging, or else the playbook's, or else what the first page shows.
func (h *harvest) pagingOf(first paging.Sample) (*playbook.Paging, error) {
	found := cmp.Or(h.paging, h.endpoint.Paging)
	if found == nil {
		found = paging.Detect(first)
	}
	if found == nil {
		return nil, invalid("no-paging", "nothing shows how %s is paged", h.endpoint.ID).
			Fix(`Leave paginate out if one answer has it all, or describe it: "paginate": {"kind": "page", "param": "page"}; kind may also be offset, cursor or link.`)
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
	p, err := h.pagingOf(sampleOf(j.call, reply))
	if err != nil {
		return err
	}
	var firstPage, lastPage string
	for pages, soFar := 1, 0; ; pages++ {
		items, err := h.itemsOf(reply, cmp.Or(h.Select, &p.Items))
		if err != nil && pages > 1 {
			return nil // past the end, some APIs leave the list out
		} else if err != nil {
			return err
		}
		sample, page := sampleOf(j.call, reply), tree.List(items).String()
		if len(items) > 0 && (page == firstPage || page == lastPage) {
			// Some APIs repeat their last page for ever. One that repeats its first ignores the parameter.
			if page == firstPage {
				r.leaveOut(h.step, "page %d repeats the first, so %q may not be how this list is paged; paginate can name another param", pages, p.Param)
			}
			return nil
		}
		firstPage, lastPage = cmp.Or(firstPage, page), page
		h.add(j, items)
		onPage := len(items)
		if list := reply.JSON.At(p.Items); list.Is(tree.Array) {
			onPage = len(list.Items)
		}
		soFar += onPage
		next := paging.Next(p, sample, onPage, soFar)
		if next == nil || h.isFull() {
			return nil
		}
		if limit := r.limitReached(h); limit != "" || pages == MaxPages {
			r.leaveOut(h.step, "stopped after %d pages, at the limit of %s", pages, cmp.Or(limit, "pages"))
			return nil
		}
		if j.call, err = r.turn(j, p, next); err != nil {
			return err
		}
		wasRedirected := reply.Redirected
		if reply, err = r.send(h.step, j.call); err != nil {
			return err
		}
		// Past the end, a server-rendered list sends its reader back to a page that exists.
		if pages > 1 && reply.Redirected && !wasRedirected && reply.IsHTML() && reply.Worked() {
			return nil
		}
		if _, hasTotal := paging.Total(p, sample); reply.Status == 404 && !hasTotal && p.Kind == playbook.ByPage {
			return nil
		} else if !reply.Worked() {
			return refusal(j.call, reply)
		}
	}
}

// turn builds the call for the next page.
func (r *runner) turn(j job, p *playbook.Paging, next *tree.Value) (*replay.Call, error) {
	if p.Kind == playbook.ByLink {
		return j.call.Follow(r.session.Site, next.Text)
	}
	if p.In != playbook.InBody {
		j.args.Query = j.args.Query.With(p.Param, next)
	} else if path, err := tree.ParsePath(p.Param); err == nil {
		j.args.Body = path.Set(j.call.Body, next)
	}
	return replay.Build(r.session.Site, j.call.Endpoint, j.args)
}
