package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/mdtext"
)

func (d *document) convertSlides(main *part) error {
	slides := slices.Collect(main.tree().Child("sldIdLst").All("sldId"))
	first, last, err := d.choosePages(len(slides), "slide")
	if err != nil {
		return err
	}
	var text strings.Builder
	for number := first; number <= last && d.err == nil; number++ {
		slide := main.byReference(slides[number-1].PrefixedAttr("id"))
		if slide == nil {
			return damaged("a slide has no part")
		}
		markdown := d.slide(slide, number) + "\n\n"
		if text.Len()+len(markdown) > d.in.MaxBytes {
			d.out.LastPage = max(number-1, first)
			if number == first {
				text.WriteString(mdtext.Head(markdown, d.in.MaxBytes))
				d.noteCut("Slide %d stops at the limit of %s of text.", number, byteCount(d.in.MaxBytes))
			}
			if d.out.LastPage < last {
				d.out.NextPage = d.out.LastPage + 1
			}
			break
		}
		text.WriteString(markdown)
	}
	d.out.Text = text.String()
	return nil
}

// slide gives the title first, and the other shapes in the order in which a screen reader takes them.
func (d *document) slide(slide *part, number int) string {
	p, root := d.newPage(slide), slide.tree()
	shapes := root.Child("cSld", "spTree")
	heading := "Slide " + strconv.Itoa(number)
	if !root.Bool("show", true) {
		heading += " (hidden)"
	}
	for _, shape := range shapes.Find("sp") {
		if role := placeholder(shape); role == "title" || role == "ctrTitle" {
			if title := drawnPlainText(shape); title != "" && !strings.HasSuffix(heading, ": "+title) {
				heading += ": " + title
			}
		}
	}
	p.block(element("h2", escaped(heading)))
	p.shapes(shapes)
	p.speakerNotes(slide.related("notesSlide"))
	for _, comments := range slide.allRelated("comments") {
		for comment := range comments.tree().All("cm") {
			p.block(element("p", escaped("Comment: "+cmp.Or(comment.Child("text").Text(), drawnPlainText(comment)))))
		}
	}
	return p.markdown()
}

func (p *page) speakerNotes(notes *part) {
	p.part = notes
	content := p.capture(func() {
		for _, shape := range notes.tree().Find("sp") {
			if role := placeholder(shape); role == "body" || role == "" {
				p.textBody(shape.Child("txBody"), false)
			}
		}
	})
	if content != "" {
		p.block(element("blockquote", "<p>Speaker notes:</p>"+content))
	}
}
