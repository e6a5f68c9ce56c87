package layout

import (
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// looksTabular tells a table from code, formulas, a table of contents, and the labels of a chart.
func (r *reader) looksTabular(lines []tableLine, box page.Box) bool {
	var rows, cells, aligned, figures, code, contents int
	for i, l := range lines {
		if l.has(page.Monospace) {
			code++
		}
		if !l.isRow() {
			continue
		}
		rows, cells = rows+1, cells+len(l.cells)
		figures += count(l.cells[1:], cell.isFigure)
		aligned += count(l.cells[1:], func(c cell) bool {
			isAligned := func(other tableLine) bool { return other.line != l.line && other.alignsWith(c) }
			return slices.ContainsFunc(lines[max(0, i-12):min(len(lines), i+13)], isAligned)
		})
		if l.isContentsEntry() {
			contents++
		}
	}
	values := cells - rows
	isRuled := r.rules.ruledShare(box, box.Top-r.em, box.Bottom+r.em) > 0.8
	isSmall := rows < 2 || rows == 2 && !isRuled && (values < 4 || figures < 2)
	isCode := !r.typewritten && !isRuled && 10*code >= 7*len(lines)
	return !isSmall && !isCode && 10*aligned >= 6*values && 2*contents < rows && !r.hasCurves(box) &&
		(isRuled || !isFormula(lines))
}

// isFormula reports whether lines are displayed mathematics: they have its signs, and numbers at the right or
// parts that stand above each other.
func isFormula(lines []tableLine) bool {
	var signs, numbered, stacked int
	for i, l := range lines {
		signs += count(l.cells, func(c cell) bool { return !c.isFigure() && strings.ContainsAny(c.text, "=+×∑∫∂") })
		end := last(l.cells).text
		if len(end) <= 8 && firstRune(end) == '(' && lastRune(end) == ')' && strings.ContainsFunc(end, isDigit) {
			numbered++
		}
		if i > 0 && l.firstBase-lines[i-1].base < 0.8*max32(l.size, lines[i-1].size) {
			stacked++
		}
	}
	return 5*signs >= len(lines) && (numbered > 0 && 2*signs >= numbered || 3*stacked >= len(lines))
}

// isContentsEntry reports whether a line is a title with dots that lead to its page's number.
func (l tableLine) isContentsEntry() bool {
	n := len(l.cells)
	return n <= 3 && last(l.cells[n-2].words).leader && strings.Trim(l.cells[n-1].text, "0123456789ivx, ") == ""
}
