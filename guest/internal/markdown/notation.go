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
	if n.flags&revealed != 0 { // a footnote, which would run into its sentence
		return " (", ")"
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
	}
	return "", ""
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
