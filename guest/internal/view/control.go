package view

import (
	"strconv"
	"strings"
	"unicode"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
)

func (r *renderer) ref(n *page.Node) string {
	r.Controls = append(r.Controls, n)
	return r.refs.prefix(n)
}

func (r *renderer) control(n *page.Node) {
	// What is inside a control often listens too, and means the same.
	if r.inControl > 0 && !n.IsControl() && (n.Size > 0 || n.IsCell()) {
		r.children(n)
		return
	}
	if n.IsField() || n.Size <= maxNameText && !hasOwnControl(n) {
		name := n.Name()
		text := describe(n, name)
		if name == "" && !n.IsControl() || n.Is(page.Shape) || r.drawing != nil && n.Size > 0 {
			text += r.looks(n)
		}
		r.write(r.ref(n) + text + " ")
		return
	}
	r.write(r.ref(n) + n.Role + states(n) + ": ")
	r.inControl++
	if n.HasStructure {
		r.children(n)
	} else {
		r.inOneLine(func() { r.children(n) })
	}
	r.inControl--
}

func hasOwnControl(n *page.Node) bool {
	return n.HasControl && n.Find(func(inner *page.Node) bool { return inner.Acts && inner.IsControl() }) != nil
}

// Describe names one element as a view does, with the start of the row that it is in.
func Describe(n *page.Node, refs *Refs) string {
	const size = 80
	if !n.HasRef() {
		if outer := n.Closest(func(at *page.Node) bool { return at.Acts }); outer != nil {
			return Describe(outer, refs)
		}
		return "text " + quote(prose.Clip(redact.Text(n.Line()), size))
	}
	text := refs.prefix(n) + n.Role + " " + quote(prose.Clip(redact.Text(n.Name()), size)) + states(n)
	if row := rowOf(n); row != nil && row != n && row.Size > n.Size {
		text += " in " + quote(prose.Clip(redact.Text(rowKey(row)), size))
	}
	return text
}

// rowKey is the text that most likely names a row's record.
func rowKey(row *page.Node) string {
	first := row.Find(func(n *page.Node) bool {
		return n.Tag == "" && n.Size > 0 && strings.ContainsFunc(n.Text, unicode.IsLetter)
	})
	if first == nil {
		return row.Line()
	}
	return page.Tidy(first.Text)
}

func quote(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '[' {
			return strconv.Quote(disarm(text))
		}
	}
	return `"` + text + `"`
}

func describe(n *page.Node, name string) string {
	text := n.Role
	if name != "" {
		text += " " + quote(name)
	}
	switch {
	case n.Tag == "select":
		return text + describeOptions(n)
	case n.IsField() && !n.IsSwitch() && !n.Is(abi.NodeSecret):
		if value := n.Value().Text; value != "" {
			text += " = " + quote(redact.Text(value))
		}
	}
	return text + states(n)
}

func describeOptions(n *page.Node) string {
	var chosen, others []string
	for _, option := range n.Options() {
		switch text := option.OptionText(); {
		case option.Is(abi.NodeChecked):
			chosen = append(chosen, quote(text))
		case text != "" && !option.Has("disabled"):
			others = append(others, quote(text))
		}
	}
	text := ""
	if len(chosen) > 0 {
		text = " = " + strings.Join(chosen, ", ")
	}
	text += states(n)
	if len(others) > 0 {
		text += " (or " + strings.Join(others, ", ") + ")"
	}
	return text
}

// isSelected also asks the wrappers of a row, where a grid makes each row a table.
func isSelected(n *page.Node) bool {
	for at := n; at != nil && at.Size == n.Size && (at == n || n.Role == "row"); at = at.Parent {
		if at.Attr("aria-selected") == "true" || at.Attr("aria-pressed") == "true" || at.HasClass("selected") {
			return true
		}
	}
	return false
}

func states(n *page.Node) string {
	var all []string
	add := func(applies bool, state string) {
		if applies {
			all = append(all, state)
		}
	}
	if n.IsField() {
		isChecked := n.Is(abi.NodeChecked) || n.Attr("aria-checked") == "true"
		add(n.IsSwitch() && isChecked, "checked")
		add(n.IsSwitch() && !isChecked, "unchecked")
		add(n.Is(abi.NodeSecret), "password")
		add(prose.OneOf(n.Attr("type"), "date time datetime-local month"), n.Attr("type"))
		add(n.DrawsPartOfItsText(), "only the lines on screen")
		add(n.Has("required"), "required")
		add(n.Has("readonly"), "read-only")
		add(n.Attr("aria-invalid") == "true", "invalid")
	} else {
		add(isSelected(n), "selected")
	}
	expanded := n.Attr("aria-expanded")
	add(expanded == "true" || n.Tag == "summary" && n.Parent.Has("open"), "expanded")
	add(expanded == "false" || n.Tag == "summary" && !n.Parent.Has("open"), "collapsed")
	add(n.IsDisabled(), "disabled")
	if len(all) == 0 {
		return ""
	}
	return " (" + strings.Join(all, ", ") + ")"
}
