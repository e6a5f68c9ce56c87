package markdown

// enterInline starts a style, or notation that Markdown lacks and plain text can show.
func (r *renderer) enterInline(i int32, n *node) {
	if s := styleOf(n); s != plain && (r.heading == 0 || s != bold) {
		n.flags |= styling
		r.changeStyle(s, 1)
	}
	before, _ := r.notation(i, n)
	if before != "" {
		r.text([]byte(before))
	}
}

func (r *renderer) leaveInline(i int32, n *node) {
	if _, after := r.notation(i, n); after != "" {
		r.text([]byte(after))
	}
}

// notation returns what stands before and after an element's text, so that 10<sup>6</sup> is not read as 106.
func (r *renderer) notation(i int32, n *node) (before, after string) {
	if n.text == 0 {
		return "", ""
	}
	switch n.tag {
	case tagQ:
		return "“", "”"
	case tagRt:
		return "(", ")"
	case tagOption:
		if n.end < r.node(n.parent).end-1 {
			return "", ","
		}
	case tagSup:
		if n.holds&holdsLink == 0 && r.link == 0 {
			return r.operand("^", i, n)
		}
	case tagMsqrt:
		return "√(", ")"
	}
	switch parent := r.node(n.parent); parent.tag {
	case tagMsup, tagMsub, tagMsubsup, tagMfrac:
		return r.operand(r.operator(i, n, parent), i, n)
	}
	return "", ""
}

// operator is the sign that precedes a part of a MathML script or fraction.
func (r *renderer) operator(i int32, n, parent *node) string {
	switch {
	case i == n.parent+1:
		return ""
	case parent.tag == tagMfrac:
		return "/"
	case parent.tag == tagMsub || parent.tag == tagMsubsup && n.end < parent.end:
		return "_"
	}
	return "^"
}

// operand brackets an element after sign, unless it is one number or word.
func (r *renderer) operand(sign string, i int32, n *node) (before, after string) {
	if n.end-i > 3 {
		return sign + "(", ")"
	}
	r.scratch = r.appendPlain(r.scratch[:0], i)
	for at, c := range r.scratch {
		if at > 0 && (c == '+' || c == '-' || c == '/' || c == ' ') {
			return sign + "(", ")"
		}
	}
	return sign, ""
}

// writeTeX writes a formula's TeX as code, if it has any.
func (r *renderer) writeTeX(i int32, n *node) bool {
	r.scratch = appendDecoded(r.scratch[:0], r.bytes(r.attributes(n).label), true)
	// The annotation comes last.
	for j := n.end - 1; len(r.scratch) == 0 && j > max(i, n.end-6); j-- {
		if r.node(j).tag == tagAnnotation {
			r.scratch = r.appendPlain(r.scratch, j)
		}
	}
	if len(r.scratch) > 0 {
		r.changeStyle(code, 1)
		r.text(trim(r.scratch))
		r.changeStyle(code, -1)
	}
	r.formulaEnd = n.end
	return len(r.scratch) > 0
}

// repeatsFormula recognises the drawn copy that typesetters put after a formula's MathML.
func (r *renderer) repeatsFormula(i int32, n *node) bool {
	return i == r.formulaEnd && r.attributes(n).ariaHidden
}
