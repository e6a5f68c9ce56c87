//go:build wasip1

package pdfium

import (
	"cmp"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// The types of annotation that are more than a remark.
const link, freeText, strikeOut, widget = 2, 3, 12, 20

// The flags of an annotation that is not shown.
const hidden, notOnScreen = 1 << 1, 1 << 5

// remarkKinds names the other types, by PDFium's numbers. A pop-up only shows another annotation's text.
var remarkKinds = map[int32]string{
	1: "Note", 4: "Drawing", 5: "Drawing", 6: "Drawing", 7: "Drawing", 8: "Drawing", 9: "Highlight", 10: "Underline",
	11: "Underline", strikeOut: "Deletion", 13: "Stamp", 14: "Insertion", 15: "Drawing", 17: "Attached file",
	18: "Sound", 19: "Film", 21: "Film", 25: "3D model", 26: "Film", 28: "Redaction",
}

// openForm gives PDFium no callbacks, so a form can do nothing.
func openForm(document uint32) uint32 {
	const version, room = 1, 512
	if formType(document) == 0 {
		return 0
	}
	callbacks := [room]byte{version}
	return initForm(document, copyIn(callbacks[:]))
}

// readAnnotations adds the page's links, fields and remarks. It reports whether others draw text of their own.
func (d document) readAnnotations(handle uint32, p *page.Page) (drawText bool) {
	const maxAnnotations = 5000
	for index := range min(annotationCount(handle), maxAnnotations) {
		annotation := openAnnotation(handle, index)
		if annotationBox(annotation, scratch) != 0 && annotationFlags(annotation)&(hidden|notOnScreen) == 0 {
			drawText = d.readAnnotation(annotation, scratchBox(), p) || drawText
		}
		closeAnnotation(annotation)
	}
	if annotationCount(handle) > maxAnnotations {
		p.Remarks = append(p.Remarks, page.Remark{Kind: "Not read", Text: "this page's further fields and annotations"})
	}
	return drawText
}

func (d document) readAnnotation(annotation uint32, box page.Box, p *page.Page) (drawsText bool) {
	kind := annotationType(annotation)
	remark := page.Remark{Kind: remarkKinds[kind]}
	switch kind {
	case link:
		action := linkAction(annotationLink(annotation))
		if address := scratchString(actionAddress(d.handle, action, scratch, scratchBytes)); address != "" {
			p.Links = append(p.Links, page.Link{Box: box, URL: address})
		}
	case widget:
		value, isKnown := d.valueOf(annotation)
		if !isKnown {
			return true
		}
		if value != "" {
			p.Fields = append(p.Fields, page.Field{Box: box, Name: d.nameOf(annotation), Value: value})
		}
	case freeText:
		if annotationHas(annotation, key("AP")) != 0 {
			return true
		}
		remark.Kind = "Note"
	}
	if remark.Kind != "" {
		remark.Author, remark.Text = entryOf(annotation, "T"), entryOf(annotation, "Contents")
		remark.Marked = markedAreas(annotation)
		if remark.Kind == "Stamp" {
			remark.Text = cmp.Or(remark.Text, entryOf(annotation, "Name"))
		}
		p.Remarks = append(p.Remarks, remark)
	}
	if kind == strikeOut {
		p.Struck = append(p.Struck, remark.Marked...)
	}
	// It has been read, and what it draws may be out of date. So flattening must pass over it.
	if kind != link {
		setAnnotationFlags(annotation, hidden)
	}
	return false
}

func entryOf(annotation uint32, name string) string {
	return wholeUTF16(func(buffer, size uint32) uint32 { return annotationString(annotation, key(name), buffer, size) })
}

func markedAreas(annotation uint32) (areas []page.Box) {
	const maxAreas = 200
	for index := range min(quadCount(annotation), maxAreas) {
		if quad(annotation, index, scratch) == 0 {
			break
		}
		corner := func(n uint32) page.Box { return matrix{a: 1, d: -1}.apply(scratchFloats(8 * n)).box() }
		areas = append(areas, corner(0).Union(corner(1)).Union(corner(2)).Union(corner(3)))
	}
	return areas
}

// valueOf returns what a field holds. Of a button, a signature or a password, only what it draws is known.
func (d document) valueOf(annotation uint32) (value string, isKnown bool) {
	const checkBox, radioButton, comboBox, listBox, textField = 2, 3, 4, 5, 6
	const password = 1 << 13
	kind := fieldType(d.form, annotation)
	state := entryOf(annotation, "AS")
	switch {
	case kind == checkBox || kind == radioButton || kind < 0 && state != "":
		if kind == checkBox {
			state = cmp.Or(entryOf(annotation, "V"), state)
		}
		if state == "" || state == "Off" {
			return page.Unticked, true
		}
		return page.Ticked, true
	case kind == comboBox || kind == listBox:
		value = d.chosenOptions(annotation)
	case kind < 0: // the form does not list it
		value = entryOf(annotation, "V")
	case kind != textField || fieldFlags(d.form, annotation)&password != 0:
		return "", false
	}
	if value == "" {
		value = wholeUTF16(func(buffer, size uint32) uint32 { return fieldValue(d.form, annotation, buffer, size) })
	}
	return strings.TrimSpace(value), value != "" || kind > 0 && annotationHas(annotation, key("V")) != 0
}

// chosenOptions gives the words that a list shows, where its value may be only a code.
func (d document) chosenOptions(annotation uint32) string {
	const maxOptions = 1000
	var labels []string
	for index := range min(optionCount(d.form, annotation), maxOptions) {
		if optionIsSelected(d.form, annotation, index) != 0 {
			labels = append(labels, scratchUTF16(optionLabel(d.form, annotation, index, scratch, scratchBytes)))
		}
	}
	return strings.Join(labels, ", ")
}

func (d document) nameOf(annotation uint32) string {
	return cmp.Or(scratchUTF16(fieldLabel(d.form, annotation, scratch, scratchBytes)),
		scratchUTF16(fieldName(d.form, annotation, scratch, scratchBytes)))
}
