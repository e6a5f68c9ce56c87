package markdown

import (
	"bytes"

	"airlock/guest/internal/tex"
)

// writeFormula writes a <math> element as TeX in inline code: the page's own, or else a translation.
func (r *renderer) writeFormula(i int32, n *node) {
	r.scratch = appendDecoded(r.scratch[:0], r.bytes(r.attributes(n).label), true)
	// The annotation comes last.
	for j := n.end - 1; len(r.scratch) == 0 && j > max(i, n.end-6); j-- {
		if r.node(j).tag == tagAnnotation {
			r.scratch = r.appendPlain(r.scratch, j)
		}
	}
	if len(r.scratch) == 0 {
		m := mathML{page: r.page, Writer: tex.Writer{Out: r.scratch}}
		m.write(i, 0)
		r.scratch = m.Out
	}
	r.writeCode(trim(r.scratch))
	r.formulaEnd = n.end
}

func (w *writer) writeCode(text []byte) {
	w.changeStyle(code, 1)
	w.text(text)
	w.changeStyle(code, -1)
}

// repeatsFormula recognises the drawn copy that typesetters put after a formula's MathML.
func (r *renderer) repeatsFormula(i int32, n *node) bool {
	return i == r.formulaEnd && r.attributes(n).ariaHidden
}

// mathML translates a page's MathML into TeX.
type mathML struct {
	*page
	tex.Writer
}

// write translates node i. Children that an element has no use for follow it, so that no text is lost.
func (m *mathML) write(i int32, depth int) {
	const deepest = 64
	n, child := m.node(i), i+1
	next := func() {
		if at := child; at < n.end {
			child = m.node(at).end
			m.write(at, depth+1)
		}
	}
	rest := func(between tex.Part) {
		for next(); child < n.end; next() {
			between()
		}
	}
	nothing := func() {}
	nextRow := func() { m.Separator(tex.NextRow) }
	switch {
	case n.tag == tagText && m.node(n.parent).tag == tagMtext:
		m.writeSource(m.textOf(n))
	case n.tag == tagText:
		m.writeSource(trim(m.textOf(n)))
	case depth == deepest:
		m.Text(string(m.appendPlain(nil, i)))
		return
	case n.tag == tagMfrac:
		thickness := m.bytes(m.attributes(n).value)
		m.Fraction(next, next, !hasPrefixFold(thickness, "0") || bytes.ContainsAny(thickness, "123456789"))
	case n.tag == tagMsqrt:
		m.Root(nil, func() { rest(nothing) })
	case n.tag == tagMroot && child < n.end:
		child = m.node(child).end // the index follows the base here, and precedes it in TeX
		m.Root(next, func() { m.write(i+1, depth+1) })
	case n.tag == tagMsub:
		m.Scripts(next, next, nil)
	case n.tag == tagMsup:
		m.Scripts(next, nil, next)
	case n.tag == tagMsubsup:
		m.Scripts(next, next, next)
	case n.tag == tagMtable && n.holds&holdsEquals != 0: // lines of equations
		rest(nextRow)
	case n.tag == tagMtable:
		m.Matrix(func() { rest(nextRow) })
	case n.tag == tagMtr && m.node(n.parent).holds&holdsEquals == 0:
		rest(func() { m.Separator(tex.NextCell) })
	case n.tag == tagMfenced:
		m.writeBracket(m.attributes(n).value, "(")
		rest(func() { m.Text(",") })
		m.writeBracket(m.attributes(n).label, ")")
	}
	rest(nothing)
}

func (m *mathML) writeSource(source []byte) { m.Text(string(appendDecoded(nil, source, false))) }

func (m *mathML) writeBracket(attribute span, otherwise string) {
	if attribute.to == 0 {
		m.Text(otherwise)
	} else {
		m.writeSource(m.bytes(attribute))
	}
}

// delimiters are those between which a page leaves TeX in its text, for a script to typeset.
var delimiters = [...]struct{ open, close string }{
	{`\(`, `\)`}, {`\[`, `\]`}, {"$$", "$$"}, {`\begin{`, `\end{`}, {"$", "$"},
}

// texLength measures the TeX that s starts with, or is zero. unclosed notes the delimiters that s never
// closes, so that the rest of s is searched only once for each.
func texLength(s []byte, unclosed *[len(delimiters)]bool) int {
	for kind, d := range delimiters {
		if unclosed[kind] || !hasPrefixFold(s, d.open) {
			continue
		}
		closer := bytes.Index
		if d.open == `\begin{` {
			closer = bytes.LastIndex // environments nest
		}
		inside := closer(s[len(d.open):], []byte(d.close))
		unclosed[kind] = inside < 0
		length := len(d.open) + inside + len(d.close)
		switch {
		case inside <= 0, d.open == "$" && !isInlineTeX(s[1:1+inside], s[length:]):
			return 0
		case d.open == `\begin{`:
			return min(find(s, length, '}')+1, len(s))
		}
		return length
	}
	return 0
}

// isInlineTeX tells "$a_i$" from two prices.
func isInlineTeX(inside, after []byte) bool {
	return len(trim(inside)) == len(inside) && bytes.ContainsAny(inside, `\_^`) &&
		(len(after) == 0 || !isAlnum(after[0]))
}
