package markdown

import "bytes"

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
		r.scratch = r.appendTeX(r.scratch, i)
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

// texOf gives what stands before, between and after the children of a MathML element. The last of
// between repeats. Signs stay Unicode, which is shorter than their commands.
func (p *page) texOf(i int32) (before string, between [2]string, after string) {
	switch n := p.node(i); n.tag {
	case tagMfrac:
		if bar := p.bytes(p.attributes(n).value); hasPrefixFold(bar, "0") && !bytes.ContainsAny(bar, "123456789") {
			return "{", [2]string{` \atop `, ` \atop `}, "}" // as in a binomial coefficient
		}
		return "{(", [2]string{")/(", ")/("}, ")}"
	case tagMsqrt:
		return "√{", between, "}"
	case tagMroot:
		return `\sqrt[`, [2]string{"]{"}, "}"
	case tagMsub:
		return "", [2]string{"_{"}, "}"
	case tagMsup:
		return "", [2]string{"^{"}, "}"
	case tagMsubsup:
		return "", [2]string{"_{", "}^{"}, "}"
	case tagMtable:
		if n.holds&holdsEquals != 0 {
			return "", [2]string{` \\ `, ` \\ `}, "" // lines of equations
		}
		return `\begin{matrix}`, [2]string{` \\ `, ` \\ `}, `\end{matrix}`
	case tagMtr:
		if p.node(n.parent).holds&holdsEquals != 0 {
			break
		}
		return "", [2]string{" & ", " & "}, ""
	case tagMfenced:
		return "(", [2]string{",", ","}, ")"
	}
	return "", between, ""
}

// appendTeX translates the MathML in element i.
func (p *page) appendTeX(out []byte, i int32) []byte {
	// A visit is an open element, its next child, and how many it has written.
	type visit struct {
		element, next, written int32
		grouped                bool
	}
	const deepest = 64
	visits := append(make([]visit, 0, deepest), visit{element: i, next: i + 1})
	for len(visits) > 0 {
		v := &visits[len(visits)-1]
		n := p.node(v.element)
		_, between, after := p.texOf(v.element)
		j, first := v.next, v.element+1
		// TeX names a root's index before its base.
		if n.tag == tagMroot && first < n.end && p.node(first).end < n.end {
			j = [...]int32{p.node(first).end, first, n.end}[v.written]
		}
		if j >= n.end {
			if n.tag == tagMfenced && p.attributes(n).label.to != 0 {
				out = appendTeXText(out, p.bytes(p.attributes(n).label))
			} else if v.written > 1 || n.tag != tagMsub && n.tag != tagMsup && n.tag != tagMsubsup {
				out = append(out, after...)
			}
			if v.grouped {
				out = append(out, '}')
			}
			visits = visits[:len(visits)-1]
			continue
		}
		if v.written > 0 {
			out = append(out, between[min(v.written-1, 1)]...)
		}
		child := p.node(j)
		v.next, v.written = child.end, v.written+1
		switch {
		case child.tag == tagText && n.tag == tagMtext:
			out = appendTeXText(out, p.textOf(child))
		case child.tag == tagText:
			out = appendTeXText(out, trim(p.textOf(child)))
		case len(visits) == deepest:
			out = p.appendPlain(out, j)
		default:
			isBase := v.written == 1 && (n.tag == tagMsub || n.tag == tagMsup || n.tag == tagMsubsup)
			grouped := isBase && child.end-j > 2
			if grouped {
				out = append(out, '{')
			}
			if before, _, _ := p.texOf(j); child.tag == tagMfenced && p.attributes(child).value.to != 0 {
				out = appendTeXText(out, p.bytes(p.attributes(child).value))
			} else {
				out = append(out, before...)
			}
			visits = append(visits, visit{element: j, next: j + 1, grouped: grouped})
		}
	}
	return out
}

// appendTeXText escapes what TeX would read as markup, and spaces MathML's invisible operators.
func appendTeXText(out, source []byte) []byte {
	for _, c := range string(appendDecoded(nil, source, false)) {
		switch c {
		case '{', '}', '%', '#', '&', '_', '$':
			out = append(out, '\\', byte(c))
		case '\\':
			out = append(out, `\backslash `...)
		case '\u2061', '\u2062', '\u2063', '\u2064':
			out = append(out, ' ')
		default:
			out = append(out, string(c)...)
		}
	}
	return out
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
