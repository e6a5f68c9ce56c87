package flow

import (
	"cmp"
	"errors"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/page"
	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// mayRun reports whether the browser can load a call's answer as a page.
func mayRun(call *replay.Call) bool { return call.IsRead && call.Request.Method == "GET" }

// mayScroll reports whether a list with no sign of more is worth a look as it runs: a script may draw all its rows, or
// add to a screenful.
func (r *stepRun) mayScroll(items []*tree.Value) bool {
	const screenful = 10
	return r.ForEach == "" && (len(items) == 0 || len(items) >= screenful)
}

func (r *stepRun) noteNoRows(call *replay.Call, reply *replay.Reply, items []*tree.Value) {
	if len(items) == 0 && r.sample == nil && r.Extract != nil {
		gist, _ := reply.Gist(300)
		r.warn("extract found no rows in %s, which reads: %s", call, prose.Line(gist, 300))
	}
}

// rowsIn reads a running page, whose script may have laid the list out anew.
func (r *stepRun) rowsIn(running *replay.Running) []*tree.Value {
	if r.rule != nil {
		return redact.Value(tree.List(running.Apply(r.rule))).Items
	}
	rows := running.Rows(r.layout)
	if rows.Layout == "" && r.sample == nil {
		rows = running.Rows("")
	}
	r.layout = cmp.Or(rows.Layout, r.layout)
	return redact.Value(tree.List(rows.Items)).Items
}

// rowsOfOnePage weighs the signs of more on a page that is read alone.
func (r *stepRun) rowsOfOnePage(
	call *replay.Call, reply *replay.Reply, served []*tree.Value,
) (items []*tree.Value, list tally, err error) {
	defer func() { r.noteNoRows(call, reply, items) }()
	page, err := reply.Page()
	if err != nil {
		return nil, list, err
	}
	pager := page.Pager()
	list = tally{count: len(served), total: pager.Total, end: noSignOfMore}
	list.hasMore = pager.HasMore(1) && !list.isMet()
	wantsNoMore := r.Paginate != nil || r.Limit > 0 && r.Sort == "" && r.Where == nil && len(served) >= r.Limit
	if list.hasMore || list.total > 0 || wantsNoMore && len(served) > 0 || !page.HasScript() ||
		!r.mayScroll(served) || !mayRun(call) {
		return served, list, nil
	}
	running, err := r.client.Browse(reply.URL)
	if err != nil {
		return served, list, r.didNotRun(err)
	}
	items = r.rowsIn(running)
	pager, shown := running.Pager(), len(items)
	if len(items) <= len(served) {
		items = served
	}
	list.count, list.total = len(items), pager.Total
	list.hasMore = pager.HasMore(1) && !list.isMet()
	if !list.hasMore && list.total == 0 && shown > 0 {
		running, err = r.move(scrollOn(running))
		if err != nil {
			return items, list, r.didNotRun(err)
		}
		list.hasMore, list.end = len(r.rowsIn(running)) > shown, scrollEnded
	}
	if !list.hasMore && !list.isMet() {
		r.noteTrouble(running)
	}
	return items, list, nil
}

// didNotRun makes a warning of a page that the browser could not show, since what was served has been read.
func (r *stepRun) didNotRun(err error) error {
	if fault.Is(err, fault.GuestFailed) {
		return err
	}
	r.leaveOut("what the page's script adds may be missing: %s", fault.From(err).Message)
	return nil
}

// noteTrouble reports whether a request of the page may have left the list short, and says so.
func (r *stepRun) noteTrouble(running *replay.Running) bool {
	switch {
	case len(running.Held) > 0:
		call, _ := playbook.Marshal(map[string]any{"origin": r.client.Site.Origin, "readEndpoints": running.Held})
		r.leaveOut("the page asks for more with a request that was held. If it only reads, the user can say so: "+
			"web_site_authorize %s. Then run the flow again", prose.Line(call, 600))
	case running.Trouble != "":
		r.leaveOut("in the running page, %s", prose.Line(running.Trouble, 300))
	case running.IsBusy:
		r.leaveOut("the running page was still waiting for more")
	case running.Documents[0].Cut:
		r.leaveOut("the running page has grown too long to be read; ask the site for less")
	default:
		return false
	}
	return true
}

// scrollOn goes to the end of the list or, where only the rows on screen are drawn, to the last of them.
func scrollOn(running *replay.Running) abi.Move {
	move := abi.Move{Action: "scroll", Value: "bottom", Element: running.LastRecord().Element()}
	if running.Root().Holds(func(n *page.Node) bool { return n.Is(page.Undrawn) }) {
		move.Value = ""
	}
	return move
}

// move makes a move, and waits for the answers to what it has sent.
func (r *stepRun) move(move abi.Move) (*replay.Running, error) {
	const mostWaits = 5
	running, err := r.client.Move(move)
	for waits := 0; err == nil && running.IsBusy && running.Trouble == "" && waits < mostWaits; waits++ {
		running, err = r.wait(running)
	}
	return running, err
}

// wait looks again, and keeps what the page has sent before.
func (r *stepRun) wait(before *replay.Running) (*replay.Running, error) {
	running, err := r.client.Move(abi.Move{Action: "wait"})
	if err == nil {
		running.Held = prose.AppendNew(before.Held, running.Held...)
		running.Trouble = cmp.Or(running.Trouble, before.Trouble)
	}
	return running, err
}

// readRunning reads the rest of a list in the browser, from the page that was served with these items.
func (r *stepRun) readRunning(list *paged, served []*tree.Value) error {
	running, err := r.client.Browse(list.reply.URL)
	var items []*tree.Value
	if err == nil {
		items = r.rowsIn(running)
	}
	if err != nil || len(items) < len(served) {
		return r.keepServed(list, served, running, err)
	}
	r.noteNoRows(list.call, list.reply, items)
	fresh, repeats := list.take(items), list.repeats
	defer func() { list.repeats = repeats }() // rows that stay on screen are no sign of change
	if len(items) == 0 && !r.noteTrouble(running) {
		list.end = noSignOfMore
	}
	for len(fresh) > 0 && err == nil {
		r.add(list.job, fresh)
		running, fresh, err = r.turnRunning(list, running)
	}
	if errors.Is(err, replay.ErrNoRoom) {
		return r.didNotRun(err)
	}
	return err
}

// keepServed ends a list whose running page failed, or shows fewer rows: a script may page through those served.
func (r *stepRun) keepServed(list *paged, served []*tree.Value, running *replay.Running, err error) error {
	r.add(list.job, r.fresh(&list.tally, served))
	if err != nil {
		return r.didNotRun(err)
	}
	pager := running.Pager()
	list.total = cmp.Or(list.total, pager.Total)
	if list.isMet() || !pager.HasMore(list.pages) {
		list.end = noSignOfMore
	} else {
		r.leaveOut("as it runs, the page shows fewer rows than it was served with, so its pager was not followed")
	}
	return nil
}

// turnRunning presses the control that brings more, or else scrolls, and returns the new items. Where there are none,
// the list has ended or a warning says why not.
func (r *stepRun) turnRunning(
	list *paged, running *replay.Running,
) (_ *replay.Running, fresh []*tree.Value, err error) {
	pager := running.Pager()
	list.total = cmp.Or(list.total, pager.Total)
	control := pager.Control
	if pager.Next != "" && (control.Tag == "link" || !paging.NamesPosition(running.Documents[0].URL, pager.Next)) {
		control = nil
	}
	switch limit := r.limitReached(); {
	case list.isMet() && (list.count == list.total || !pager.HasMore(list.pages)):
		list.end = pagerEnded
		return nil, nil, nil
	case r.isFull():
		r.limited = true
		return nil, nil, nil
	case limit != "" || list.pages >= maxPages:
		r.leaveOut("stopped after %d pages, at the limit of %s; ask the site for less",
			list.pages, cmp.Or(limit, "pages"))
		return nil, nil, nil
	}
	next, err := r.press(running, control, pager.Choice)
	var items []*tree.Value
	for try := 0; err == nil && !next.Acted; try++ {
		items = r.rowsIn(next)
		if len(items) > 0 {
			fresh = list.take(items)
		}
		if len(fresh) > 0 || len(next.Held) > 0 || try > 0 {
			break
		}
		next, err = r.wait(next) // a script may take its time
	}
	switch {
	case fault.Is(err, fault.InvalidArgs), fault.Is(err, fault.ApprovalRequired):
		r.leaveOut(noWayOn, list.pages)
		return nil, nil, nil
	case err != nil:
	case len(fresh) > 0:
		list.pages++
	case r.noteTrouble(next):
	case len(items) == 0:
		r.leaveOut("after page %d, the running page no longer holds the list", list.pages)
	case control != nil && next.Pager().Control != nil:
		r.leaveOut("after page %d, %.40q brought no more rows; see the page with web_page", list.pages, control.Name())
	case control == nil && (pager.Scripted || pager.Next != "" || pager.Pages > list.pages):
		r.leaveOut(noWayOn, list.pages)
	case control == nil && list.pages == 1 || pager.Scrolls:
		list.end = scrollEnded
	default:
		list.end = pagerEnded + ", and " + scrollEnded
	}
	return next, fresh, err
}

func (r *stepRun) press(running *replay.Running, control *page.Node, choice string) (*replay.Running, error) {
	switch {
	case control == nil:
		return r.move(scrollOn(running))
	case choice == "":
		return r.move(abi.Move{Action: "click", Element: control.Element()})
	}
	next, err := r.move(abi.Move{Action: "choose", Value: choice, Element: control.Element()})
	if button := extract.SubmitOf(control); err == nil && button != nil && next.Main() == running.Main() &&
		next.Node(button.Element()) != nil {
		return r.move(abi.Move{Action: "click", Element: button.Element()})
	}
	return next, err
}
