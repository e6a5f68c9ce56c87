package extract

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/tree"
)

// isList reports whether the element is a table with a head, whose rows are records.
func isList(n *node) bool { return n.IsTable() && len(n.TableStart().Head) > 0 }

// isLabelled reports whether the table holds one record, with a label at the start of each row.
func isLabelled(t *page.Table) bool {
	return len(t.Head) == 0 && !slices.ContainsFunc(t.Body, func(r page.Row) bool {
		return len(r.Cells)%2 != 0 || !r.Cells[0].IsLabel()
	})
}

// headersOf joins the rows of the head: "2024" over "Q1" gives "2024 Q1".
func headersOf(t *page.Table) []string {
	headers := make([]string, t.Width())
	for i := range headers {
		var parts []string
		for _, r := range t.Head {
			if i < len(r.Cells) {
				parts = append(parts, headerText(r.Cells[i]))
			}
		}
		headers[i] = strings.Join(strings.Fields(strings.Join(slices.Compact(parts), " ")), " ")
	}
	return headers
}

// headerText leaves out the marks of sorting, so that a column keeps its name however the list is sorted.
func headerText(cell *node) string {
	text := cell.Line()
	if link := cell.Find(func(n *node) bool { return n.Tag == "a" && n.Line() != "" }); link != nil {
		if strings.Trim(strings.Replace(text, link.Line(), "", 1), "0123456789 ") == "" &&
			strings.HasSuffix(text, link.Line()) {
			text = link.Line()
		}
	}
	if text == "" && cell.Find((*node).IsBox) == nil {
		text = cell.Description()
	}
	return strings.Trim(text, " ▲▼△▽▴▾↑↓↕⇅")
}

func (p *Page) tableItems(t *page.Table) []*tree.Value {
	var items []*record
	var rows []*node
	headers := headersOf(t)
	names := distinct(headers)
	for _, r := range t.Body {
		item := newRecord()
		for i, cell := range r.Cells {
			if headers[i] != "" {
				item.Keys, item.Items = append(item.Keys, names[i]), append(item.Items, valueOf(cell))
			} else if i == 0 || cell != r.Cells[i-1] {
				addUnnamed(item, names[i], cell)
			}
		}
		if slices.ContainsFunc(item.Items, func(v *tree.Value) bool { return v.Scalar() != "" }) {
			items, rows = append(items, item), append(rows, r.Node)
		}
	}
	return p.withLinks(items, rows)
}

// addUnnamed keeps a cell that has no header. The box that picks a row has the record's id as its value.
func addUnnamed(item *record, name string, cell *node) {
	text := cell.Lines()
	if box := cell.Find((*node).IsBox); box != nil && cell.Line() == "" {
		name, text = cmp.Or(strings.TrimSuffix(box.Attr("name"), "[]"), name), box.Attr("value")
	}
	if text != "" {
		item.add(name, tree.Text(text))
	}
}
