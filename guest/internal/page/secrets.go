package page

import (
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/secret"
)

// masker goes through a page in order, and masks the values that a label beside them or above them calls secret.
type masker struct {
	// table is the start of the last table, and previous the last text.
	table    *Table
	previous *Node
}

func (m *masker) visit(n *Node) {
	switch {
	case n.IsCode() || n.Tag == "select":
		return
	case n.Tag == "":
		m.visitText(n)
	case n.IsTable():
		m.visitTable(n)
	case n.isTextField() && (n.Text != "" || n.Size > 0):
		if name := n.Name(); secret.Named(name) || secret.Named(n.Attr("name")) || isKey(name, n.Text) {
			n.mask()
		}
	}
	for child := n.First; child != nil; child = child.Next {
		m.visit(child)
	}
}

func (m *masker) visitTable(n *Node) {
	before := m.table
	m.table = n.TableStart().Continue(before)
	isSecret := func(cell *Node) bool { return secret.Label(cell.Line()) }
	if !slices.ContainsFunc(m.table.Head, func(r Row) bool { return slices.ContainsFunc(r.Cells, isSecret) }) {
		return
	}
	whole := n.Table().Continue(before)
	for _, head := range whole.Head {
		for column, header := range head.Cells {
			if !isSecret(header) {
				continue
			}
			for _, r := range whole.Body {
				if column < len(r.Cells) {
					r.Cells[column].mask()
				}
			}
		}
	}
}

func (m *masker) visitText(n *Node) {
	const longest = 200
	if n.Size == 0 {
		return
	}
	text := strings.TrimSpace(n.Text)
	switch {
	case looksRandom(text) && (m.followsKeyName(text) || isKey(m.headerOf(n), text)):
		n.mask()
	case len(text) > longest:
	case secret.Label(text):
		maskAfter(n)
	default:
		maskSentence(n)
	}
	m.previous = n
}

func (m *masker) followsKeyName(text string) bool {
	return m.previous != nil && isKey(strings.TrimSpace(m.previous.Text), text) && !m.previous.isHeaderOrData()
}

// isHeaderOrData reports whether a node is in a table's head or in a wide record, where it is no label of the next
// cell.
func (n *Node) isHeaderOrData() bool {
	const widestPair = 3 // a name, a value and a button
	row := n.Closest((*Node).IsRow)
	return row != nil && (row.IsHead() || row.isInList() && len(row.Children()) > widestPair)
}

// maskSentence masks "Password: hunter2", and not "Password: too short".
func maskSentence(n *Node) {
	for _, colon := range [...]string{":", "："} {
		if label, value, found := strings.Cut(n.Text, colon); found && isOneWord(value) && secret.Label(label) {
			n.Text = label + colon + " " + secret.Mask + " "
		}
	}
}

// maskAfter masks what follows the text of a secret's label.
func maskAfter(text *Node) {
	const marks, reach = 3, 3
	// The label is the largest element that has little else, such as a colon or a star.
	label := text
	for !label.IsCell() && label.Tag != "dt" && !label.Parent.IsRoot() && label.Parent.Size <= text.Size+marks {
		label = label.Parent
	}
	if label.IsCell() && label.isHeaderOrData() || text.Closest((*Node).IsControl) != nil {
		return
	}
	hasText := func(n *Node) bool { return n.Size > marks || n.HasField || n.Size > 0 && n.IsBlock() }
	value, isLabel := label.sibling(true, hasText), label.IsLabel()
	switch {
	case label.Tag == "dt":
		for value = label.NextElement(); value != nil && value.Tag == "dd"; value = value.NextElement() {
			value.mask()
		}
	case label.IsCell():
		value = label.NextElement()
		if value != nil && (isLabel || isOneWord(value.Line())) {
			value.mask()
		}
	case value != nil && isLabel && isOneWord(value.Line()):
		value.mask()
	default:
		// Words that only head a section, such as "Recovery codes", are followed by sentences too.
		for i := 0; i < reach && value != nil && value.Role != "heading"; i++ {
			value.maskCodes()
			value = value.sibling(true, hasText)
		}
	}
}

// mask replaces the node's value. It spares the names of buttons and links, and the hints around a field.
func (n *Node) mask() {
	isFirst := true
	var visit func(n *Node, besideField bool)
	visit = func(n *Node, besideField bool) {
		switch {
		case n.Tag == "" && n.Size > 0 && !besideField:
			n.Text = ""
			if isFirst {
				n.Text, isFirst = secret.Mask, !n.showsWithAllAround()
			}
		case n.isTextField() && n.Text != "":
			n.Text = secret.Mask
		case n.IsCode() || n.IsControl() && !n.isTextField() && !areCodes(n.Line()):
			return
		}
		for child := n.First; child != nil; child = child.Next {
			visit(child, besideField && !n.isTextField())
		}
	}
	visit(n, n.HasField)
}

func (n *Node) showsWithAllAround() bool {
	return n.Closest(func(at *Node) bool { return !at.Shows }) == nil
}

// maskCodes masks each text in the node that is nothing but codes.
func (n *Node) maskCodes() {
	if n.Size <= 2000 && !n.Holds(func(inner *Node) bool { return inner.IsRow() && inner.IsHead() }) {
		n.Holds(func(inner *Node) bool {
			if inner.Tag == "" && areCodes(inner.Text) {
				inner.mask()
			}
			return false
		})
	}
}

// areCodes reports whether each word is like hunter2 or 4f2a-9c1b, and not a word, a date, a time or an address.
func areCodes(text string) bool {
	const shortest = 4
	words := strings.Fields(strings.TrimLeft(text, ":： "))
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		isDate := len(word) >= len("2006-01-02") && prose.IsDigits(word[:4]) && word[4] == '-' && word[7] == '-'
		return len(word) < shortest || !isOneWord(word) || !strings.ContainsAny(word, "0123456789") ||
			strings.ContainsAny(word, "/:") || isDate
	})
}

// isOneWord is false of a sentence in any script.
func isOneWord(text string) bool {
	text = strings.TrimSpace(strings.TrimLeft(text, ":："))
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func looksRandom(text string) bool { return len(text) >= 16 && secret.Opaque(text) && isOneWord(text) }

// isKey covers the names that are secret only where their value looks it, such as "Key". It leaves alone what is
// masked in part anyway, such as a URL with a token.
func isKey(name, value string) bool {
	const longestName = 40
	return len(name) <= longestName && looksRandom(value) && redact.Pair(name, value) && redact.Text(value) == value
}

// headerOf is the name of the column that a node is in, or nothing.
func (m *masker) headerOf(n *Node) string {
	cell := n.Closest((*Node).IsCell)
	if cell == nil || m.table == nil || len(m.table.Head) == 0 {
		return ""
	}
	headers, column := m.table.Head[len(m.table.Head)-1].Cells, 0
	for cell = cell.PreviousElement(); cell != nil && column < len(headers); cell = cell.PreviousElement() {
		column += cell.span("colspan")
	}
	if column >= len(headers) {
		return ""
	}
	return headers[column].start()
}
