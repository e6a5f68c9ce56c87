package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/paging"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

// pageSize bounds the Markdown or text that stands for an answer that is not JSON, in bytes.
const pageSize = 5000

// isFull is never true of a step that sorts, which must see every item to know the first ones.
func (r *stepRun) isFull() bool { return r.Limit > 0 && r.Sort == "" && len(r.items) >= r.Limit }

// itemsOf returns the list that an answer yields. path is nil for the answer itself.
func (r *stepRun) itemsOf(call *replay.Call, reply *replay.Reply, path *string) ([]*tree.Value, error) {
	content, err := r.contentOf(call, reply)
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

// contentOf returns an answer as masked data.
func (r *stepRun) contentOf(call *replay.Call, reply *replay.Reply) (*tree.Value, error) {
	switch {
	case reply.JSON != nil && r.Extract != nil:
		return nil, invalid("extract-on-json", "%s answered with JSON, which needs no extract", call).
			Fix("Use select and fields.")
	case reply.JSON != nil:
		return reply.JSON, nil
	case r.Extract != nil:
		items, err := r.extract(call, reply)
		return redact.Value(tree.List(items)), err
	}
	item := new(tree.Value).With("status", tree.Int(reply.Status))
	if call.IsForm() && !call.IsRead && reply.IsHTML() {
		return item.With("url", tree.Text(reply.URL)).With("text", tree.Text(reply.Receipt())), nil
	}
	text, whole := reply.Gist(pageSize)
	if !whole && call.IsRead {
		r.leaveOut(`only a part of each long text is given; "extract": "rows" or "fields" reads a page or a CSV ` +
			`as data, and web_replay pages through its text`)
	}
	if note := reply.CharsetNote(); note != "" {
		r.warn("%s", note)
	}
	return item.With("text", tree.Text(text)), nil
}

func (r *stepRun) extract(call *replay.Call, reply *replay.Reply) (items []*tree.Value, err error) {
	if err := reply.CheckCharset(); err != nil {
		return nil, err
	}
	if !reply.IsHTML() {
		return r.extractFile(call, reply)
	}
	page, err := reply.Page()
	if err != nil {
		return nil, err
	}
	switch {
	case r.rule != nil && !r.listsRows():
		return r.recordOf(call, reply, page)
	case r.rule != nil:
		items = page.Apply(r.rule)
	case r.Extract.Text == "fields":
		if len(r.Fields) == 0 {
			r.warn(`these are only the values that have a label; ` +
				`"extract": {"fields": {"room": "p:contains(Room)"}} reads other text`)
		}
		return r.recordOf(call, reply, page)
	default:
		items = r.takeRows(page.Rows(r.layout))
	}
	if reply.Cut && len(items) > 0 {
		items = items[:len(items)-1]
	}
	return items, nil
}

func (r *stepRun) takeRows(rows extract.Rows) []*tree.Value {
	r.layout = cmp.Or(r.layout, rows.Layout)
	for _, note := range rows.Notes {
		r.warn("%s", redact.Text(note))
	}
	return rows.Items
}

func (r *stepRun) extractFile(call *replay.Call, reply *replay.Reply) ([]*tree.Value, error) {
	if reply.Unconverted != "" {
		return nil, invalid("cannot-extract", "%s cannot be read: %s", call, reply.Unconverted).
			Fix("web_replay's save keeps it as a file.")
	}
	if !reply.IsTable() || r.Extract.Scalar() != "rows" {
		return nil, invalid("cannot-extract",
			"%s answered with %s, which this extract cannot read", call, cmp.Or(reply.MediaType, "no type")).
			Fix(`A page takes any extract; a CSV or a sheet takes "rows". web_replay reads or saves other files.`)
	}
	rows, whole, err := extract.CSV(reply.Body, reply.Cut)
	if err == nil && !whole && !reply.Cut {
		r.leaveOut("%s has too many cells, and only %d rows were read; get it with web_replay's save",
			call, len(rows.Items))
	}
	return r.takeRows(rows), err
}

// selection is the step's select. Without one, a list in an envelope is still found: by its paging,
// or because the envelope holds it under a usual name and is no record itself.
func (r *stepRun) selection(call *replay.Call, reply *replay.Reply) *string {
	e := call.Endpoint
	switch {
	case r.Select != nil || r.ForEach != "" || reply.JSON == nil || len(e.PathParams()) > 0 && e.Paging == nil:
		return r.Select
	case e.Paging != nil:
		return &e.Paging.Items
	}
	if path, found := paging.Items(reply.JSON); found && paging.IsEnvelope(reply.JSON, path) {
		return &path
	}
	return nil
}

func (r *stepRun) add(j job, items []*tree.Value) {
	for _, item := range items {
		r.siblings.noteColumns(item)
		item = r.match(item)
		r.sample = cmp.Or(r.sample, item)
		for path := range j.where.Members {
			r.present[path] = r.present[path] || item.At(path) != nil
		}
		if path, text := unordered(item, j.where); text != "" && !r.misordered {
			r.misordered = true
			r.leaveOut("where cannot put %.100q in order, since %.60q is no plain number or ISO date; "+
				"the items may be the wrong ones", path, text)
		}
		if !matches(item, r.Where, j.where) {
			continue
		}
		if r.isFull() {
			r.limited = true
			return
		}
		r.hold(r.project(j, item))
		if r.Sort != "" {
			r.keys = append(r.keys, r.field(j, item, strings.TrimPrefix(r.Sort, "-")))
		}
	}
}

// field returns the value at a path, or null. A path that starts with "item" leads into the forEach item.
func (r *stepRun) field(j job, item *tree.Value, field string) *tree.Value {
	value := item.At(field)
	if value == nil && j.item != nil {
		name, _ := strings.CutPrefix(field, "item.")
		value = new(tree.Value).With("item", j.item).At(field)
		if value == nil && name != field {
			value = j.item.Get(name)
		}
	}
	r.present[field] = r.present[field] || value != nil
	return cmp.Or(value, &tree.Value{})
}

// project keeps the step's fields.
func (r *stepRun) project(j job, item *tree.Value) *tree.Value {
	if len(r.Fields) == 0 {
		return item
	}
	var out *tree.Value
	for _, field := range r.Fields {
		value := r.field(j, item, field)
		// A plain path keeps its nesting, so that a later step can use the same path.
		path, _ := tree.ParsePath(field) // Compile has checked it
		if len(path) > 0 && !strings.ContainsAny(field, "[*") && item.Get(field) == nil {
			out = path.Set(out, value)
		} else {
			out = out.With(field, value)
		}
	}
	return out
}

func (r *stepRun) sort() {
	if r.Sort == "" {
		return
	}
	items, doubtful := sortItems(r.items, r.keys, strings.HasPrefix(r.Sort, "-"))
	if doubtful != "" {
		r.warn("sorted as text, since %.60q is no plain number or ISO date; ask the site to sort instead", doubtful)
	}
	r.items = items
	if r.Limit > 0 && len(items) > r.Limit {
		r.items, r.limited = items[:r.Limit], true
	}
}

// checkPaths catches a misspelt path. In where it is an error, because {"ne": …} would pass every
// item on to a write; and in sort, because limit would then keep the wrong ones.
func (r *stepRun) checkPaths() error {
	for _, text := range slices.Sorted(maps.Keys(r.present)) {
		path, err := tree.ParsePath(text)
		if r.present[text] || err != nil {
			continue
		}
		if condition := r.Where.Get(text); condition != nil && !condition.Is(tree.Null) && len(r.items) > 0 {
			return invalid("where-missed", "no item has %.100q, which where compares", text).
				Fix("%s", path.Nearest(r.sample))
		}
		if text == strings.TrimPrefix(r.Sort, "-") {
			return invalid("sort-missed", "no item has %.100q, which sort names", text).
				Fix("%s", path.Nearest(r.sample))
		}
		r.warn("no item has %.100q. %s", text, path.Nearest(r.sample))
	}
	return nil
}
