package markdown

// field is the kind of an <input>.
type field uint8

const (
	fieldText field = iota
	fieldBox
	fieldRadio
	fieldButton
	fieldPassword
	fieldHidden
)

// fieldAttribute notes an attribute of an <input>, <select>, <option> or <label>.
func (s *scanner) fieldAttribute(start *startTag, key []byte, at span) {
	value := s.bytes(at)
	switch string(key) {
	case "type":
		if kind := fieldOf(value); kind != fieldText {
			start.field = kind
		}
		if equalFold(value, "email") || start.field == fieldPassword {
			start.holds |= holdsField
		}
	case "checked", "selected":
		start.flags |= checked
	case "multiple":
		start.multiple = true
	}
	if !s.showsFields {
		return
	}
	switch string(key) {
	case "value":
		start.value = at
	case "for":
		s.labelled[string(value)] = true
	case "name", "placeholder", "title":
		if start.label.empty() {
			start.label = at
		}
	}
}

func fieldOf(kind []byte) field {
	switch {
	case equalFold(kind, "checkbox"):
		return fieldBox
	case equalFold(kind, "radio"):
		return fieldRadio
	case equalFold(kind, "submit"), equalFold(kind, "button"), equalFold(kind, "reset"), equalFold(kind, "image"):
		return fieldButton
	case equalFold(kind, "password"):
		return fieldPassword
	case equalFold(kind, "hidden"):
		return fieldHidden
	}
	return fieldText
}

// showField makes a field count as text, so that its row and its form are kept.
func (b *builder) showField(start *startTag) {
	start.holds |= holdsValue
	if !start.spoken.empty() {
		start.label = start.spoken
	}
	if b.open[tagLabel] != 0 {
		start.label = span{}
	}
}

// writeInput writes a field's value, or the box of a task list.
func (r *renderer) writeInput(n *node) {
	attrs := r.attributes(n)
	isBox := attrs.field == fieldBox || attrs.field == fieldRadio
	box := "[ ]"
	if n.flags&checked != 0 {
		box = "[x]"
	}
	startsItem := r.started < len(r.containers) && r.containers[len(r.containers)-1].number != quotation &&
		!r.linkWaiting && r.headingLevel == 0
	switch {
	case isBox && (startsItem || r.showsFields):
		r.separate(gapSpace)
		r.writeSign(box)
		r.separate(gapSpace)
		r.writeFieldName(attrs, "")
	case !r.showsFields:
	case attrs.field == fieldButton:
		r.separate(gapSpace)
		r.text(r.decoder.decode(r.bytes(attrs.value), true))
	case attrs.field == fieldPassword:
		r.writeValue(attrs, []byte("not shown"))
	default:
		r.scratch = appendDecoded(r.scratch[:0], r.bytes(attrs.value), true)
		r.writeValue(attrs, r.scratch)
	}
	r.separate(gapSpace)
}

// writeChoice writes the options that a <select> has chosen.
func (r *renderer) writeChoice(i int32, n *node) {
	attrs := r.attributes(n)
	isMultiple := attrs.multiple
	chosen, first := r.scratch[:0], int32(0)
	anyChosen := false
	for j := i + 1; j < n.end; j++ {
		option := r.node(j)
		if option.tag != tagOption {
			continue
		}
		if first == 0 {
			first = j
		}
		if option.flags&checked != 0 {
			if !isMultiple {
				chosen = chosen[:0]
			} else if anyChosen {
				chosen = append(chosen, ", "...)
			}
			chosen, anyChosen = r.appendPlain(chosen, j), true
		}
		j = option.end - 1
	}
	if !anyChosen && !isMultiple && first != 0 {
		chosen = r.appendPlain(chosen, first)
	}
	r.scratch = chosen
	r.writeValue(attrs, chosen)
}

func (r *renderer) writeValue(attrs *attributes, value []byte) {
	r.separate(gapSpace)
	r.writeFieldName(attrs, ":")
	r.writeSign("[")
	r.text(trim(value))
	r.gap = gapNone
	r.writeSign("]")
	r.separate(gapSpace)
}

// writeFieldName names a field that has no <label>.
func (r *renderer) writeFieldName(attrs *attributes, after string) {
	if !attrs.label.empty() && (attrs.id.empty() || !r.labelled[string(r.bytes(attrs.id))]) {
		r.text(r.decoder.decode(r.bytes(attrs.label), true))
		r.text([]byte(after))
		r.separate(gapSpace)
	}
}

// writeSign writes punctuation of our own, unescaped.
func (r *renderer) writeSign(sign string) {
	r.prepare(rune(sign[0]), plain)
	r.out = append(r.out, sign...)
}
