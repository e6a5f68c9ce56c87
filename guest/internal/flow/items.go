package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/paging"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

// pageSize bounds the Markdown or text that stands for an answer that is not JSON, in bytes.
const pageSize = 5000

// harvest collects a step's items.
type harvest struct {
	*step
	items []*tree.Value
	// keys holds what each item is sorted by.
	keys []*tree.Value
	// layout is the table or list of the first page that had one.
	layout string
	// sample is an item from before where and fields. present holds their paths that some item had.
	sample  *tree.Value
	present map[string]bool
	// stoppedEarly says that limit has left an item out, or a call or a page unread.
	stoppedEarly bool
	// misordered says that where has met a value that has no order.
	misordered bool
}

// isFull is never true of a step that sorts, which must see every item to know the first ones.
func (h *harvest) isFull() bool { return h.Limit > 0 && h.Sort == "" && len(h.items) >= h.Limit }

// itemsOf returns the list that an answer yields. path is nil for the answer itself.
func (r *runner) itemsOf(h *harvest, call *replay.Call, reply *replay.Reply, path *string) ([]*tree.Value, error) {
	content, err := r.contentOf(h, call, reply)
	if err != nil {
		return nil, err
	}
	if path != nil {
		selection, err := tree.ParsePath(*path)
		if err != nil {
			return nil, err
		}
		selected := selection.Select(content)
		if selected == nil {
			return nil, invalid("select-missed", "%.200q matches nothing in the answer of %s", *path, call.Endpoint.ID).
				Fix("%s", selection.Nearest(content))
		}
		content = selected
	}
	// Half a record would pass for one that lacks fields.
	if content.Is(tree.Array) && content.Open {
		return slices.DeleteFunc(slices.Clone(content.Items), (*tree.Value).IsOpen), nil
	}
	return content.Elements(), nil
}

// contentOf returns an answer as redacted data.
func (r *runner) contentOf(h *harvest, call *replay.Call, reply *replay.Reply) (*tree.Value, error) {
	switch {
	case reply.JSON != nil && h.Extract != nil:
		return nil, invalid("extract-on-json", "%s answered with JSON, which needs no extract", describe(call)).
			Fix("Use select and fields.")
	case reply.JSON != nil:
		return reply.JSON, nil
	case h.Extract != nil:
		items, err := r.extract(h, call, reply)
		return redact.Value(tree.List(items)), err
	}
	item := new(tree.Value).With("status", tree.Int(reply.Status))
	if call.IsForm() && !call.IsRead && reply.IsHTML() {
		return item.With("url", tree.Text(reply.URL)).With("text", tree.Text(reply.Receipt())), nil
	}
	text, whole := reply.Gist(pageSize)
	if !whole && call.IsRead {
		r.leaveOut(h.step,
			`only a part of each long text is given; "extract": "rows" or "fields" reads a page or a CSV as data, `+
				`and web_replay pages through its text`)
	}
	if note := reply.CharsetNote(); note != "" {
		r.warn(h.step, "%s", note)
	}
	return item.With("text", tree.Text(text)), nil
}

func (r *runner) extract(h *harvest, call *replay.Call, reply *replay.Reply) (items []*tree.Value, err error) {
	if err := reply.CheckCharset(); err != nil {
		return nil, err
	}
	if !reply.IsHTML() {
		return r.extractFile(h, call, reply)
	}
	page, err := reply.Page()
	if err != nil {
		return nil, err
	}
	switch {
	case h.rule != nil:
		items = page.Apply(h.rule)
	case h.Extract.Text == "fields":
		item, whole := page.Fields()
		if !whole {
			r.leaveOut(h.step,
				`%s has more fields than were read; "extract": {"fields": {NAME: CSS}} picks any`, describe(call))
		}
		if len(h.Fields) == 0 {
			r.warn(h.step,
				`these are only the values that have a label; "extract": {"fields": {"room": "p:contains(Room)"}} `+
					`reads other text`)
		}
		return []*tree.Value{item}, nil
	default:
		items = r.takeRows(h, page.Rows(h.layout))
	}
	if reply.Cut && len(items) > 0 {
		items = items[:len(items)-1]
	}
	if len(items) == 0 && h.sample == nil {
		gist, _ := reply.Gist(300)
		r.warn(h.step, "extract found no rows in %s, which reads: %s", describe(call), prose.Line(gist, 300))
	}
	return items, nil
}

func (r *runner) takeRows(h *harvest, rows extract.Rows) []*tree.Value {
	h.layout = cmp.Or(h.layout, rows.Layout)
	for _, note := range rows.Notes {
		r.warn(h.step, "%s", redact.Text(note))
	}
	return rows.Items
}

func (r *runner) extractFile(h *harvest, call *replay.Call, reply *replay.Reply) ([]*tree.Value, error) {
	if reply.Unconverted != "" {
		return nil, invalid("cannot-extract", "%s cannot be read: %s", describe(call), reply.Unconverted).
			Fix("web_replay's save keeps it as a file.")
	}
	if !reply.IsTable() || h.Extract.Scalar() != "rows" {
		return nil, invalid("cannot-extract",
			"%s answered with %s, which this extract cannot read", describe(call), cmp.Or(reply.MediaType, "no type")).
			Fix(`A page takes any extract; a CSV or a sheet takes "rows". web_replay reads or saves other files.`)
	}
	rows, whole, err := extract.CSV(reply.Body, reply.Cut)
	if err == nil && !whole && !reply.Cut {
		r.leaveOut(h.step, "%s has too many cells, and only %d rows were read; get it with web_replay's save",
			describe(call), len(rows.Items))
	}
	return r.takeRows(h, rows), err
}

// selection is the step's select. Without one, a list in an envelope is still found: by its paging,
// or because the envelope holds it under a usual name and is no record itself.
func (h *harvest) selection(call *replay.Call, reply *replay.Reply) *string {
	e := call.Endpoint
	switch {
	case h.Select != nil || h.ForEach != "" || reply.JSON == nil || len(e.PathParams()) > 0 && e.Paging == nil:
		return h.Select
	case e.Paging != nil:
		return &e.Paging.Items
	}
	if path, found := paging.Items(reply.JSON); found && paging.IsEnvelope(reply.JSON, path) {
		return &path
	}
	return nil
}

func (r *runner) add(h *harvest, j job, items []*tree.Value) {
	for _, item := range items {
		h.sample = cmp.Or(h.sample, item)
		for path := range j.where.Members {
			h.present[path] = h.present[path] || item.At(path) != nil
		}
		if path, text := unordered(item, j.where); text != "" && !h.misordered {
			h.misordered = true
			r.leaveOut(h.step,
				"where cannot put %.100q in order, since %.60q is no plain number or ISO date; the items may be "+
					"the wrong ones", path, text)
		}
		if !matches(item, h.Where, j.where) {
			continue
		}
		h.stoppedEarly = h.isFull()
		if h.stoppedEarly {
			return
		}
		h.items = append(h.items, h.project(j, item))
		if h.Sort != "" {
			h.keys = append(h.keys, h.read(j, item, strings.TrimPrefix(h.Sort, "-")))
		}
	}
}

// read returns a field, or null. One that starts with "item" comes from the forEach item.
func (h *harvest) read(j job, item *tree.Value, field string) *tree.Value {
	value := item.At(field)
	if value == nil && j.item != nil {
		name, _ := strings.CutPrefix(field, "item.")
		value = new(tree.Value).With("item", j.item).At(field)
		if value == nil && name != field {
			value = j.item.Get(name)
		}
	}
	h.present[field] = h.present[field] || value != nil
	return cmp.Or(value, &tree.Value{})
}

// project keeps the step's fields.
func (h *harvest) project(j job, item *tree.Value) *tree.Value {
	if len(h.Fields) == 0 {
		return item
	}
	var out *tree.Value
	for _, field := range h.Fields {
		value := h.read(j, item, field)
		// A plain path keeps its nesting, so that a later step can use the same path.
		if path, err := tree.ParsePath(field); err == nil && len(path) > 0 && !strings.ContainsAny(field, "[*") &&
			item.Get(field) == nil {
			out = path.Set(out, value)
		} else {
			out = out.With(field, value)
		}
	}
	return out
}

func (r *runner) sort(h *harvest) {
	if h.Sort == "" {
		return
	}
	items, doubtful := sortItems(h.items, h.keys, strings.HasPrefix(h.Sort, "-"))
	if doubtful != "" {
		r.warn(h.step,
			"sorted as text, since %.60q is no plain number or ISO date; ask the site to sort instead", doubtful)
	}
	h.items = items
	if h.Limit > 0 && len(items) > h.Limit {
		h.items, r.limited = items[:h.Limit], true
	}
}

// checkPaths catches a misspelt path. In where it is an error, because {"ne": …} would pass every
// item on to a write; and in sort, because limit would then keep the wrong ones.
func (r *runner) checkPaths(h *harvest) error {
	for _, text := range slices.Sorted(maps.Keys(h.present)) {
		path, err := tree.ParsePath(text)
		if h.present[text] || err != nil {
			continue
		}
		if condition := h.Where.Get(text); condition != nil && !condition.Is(tree.Null) && len(h.items) > 0 {
			return invalid("where-missed", "no item has %.100q, which where compares", text).
				Fix("%s", path.Nearest(h.sample))
		}
		if text == strings.TrimPrefix(h.Sort, "-") {
			return invalid("sort-missed", "no item has %.100q, which sort names", text).
				Fix("%s", path.Nearest(h.sample))
		}
		r.warn(h.step, "no item has %.100q. %s", text, path.Nearest(h.sample))
	}
	return nil
}
