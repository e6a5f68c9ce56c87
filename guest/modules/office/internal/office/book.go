package office

import (
	"cmp"
	"html"
	"path"
	"slices"
	"strings"
	"time"

	"airlock/guest/modules/office/internal/xmltree"
)

// bookContainer is the part of an EPUB file that leads to the others.
const bookContainer = "META-INF/container.xml"

// convertBook writes an EPUB file. Each file in its order of reading counts as a chapter.
func (d *document) convertBook() error {
	name := d.resolve("", d.part(bookContainer).tree().Child("rootfiles", "rootfile").Attr("full-path"))
	book := d.part(name).tree()
	d.describe(book.Child("metadata"), "creator")
	d.out.Published = publishedOn(book.Child("metadata"))
	items, locked := map[string]*xmltree.Node{}, map[string]bool{}
	for item := range book.Child("manifest").All("item") {
		items[item.Attr("id")] = item
	}
	for _, n := range d.optional("META-INF/encryption.xml").tree().Find("CipherReference") {
		locked[d.resolve("", n.Attr("URI"))] = true // a free book may have its fonts here
	}
	spine := slices.Collect(book.Child("spine").All("itemref"))
	if len(spine) == 0 {
		return damaged("it lists no chapter")
	}
	return d.writePages(len(spine), "chapter", func(number int) (string, bool) {
		item, p := items[spine[number-1].Attr("idref")], d.newPage(nil)
		switch file := d.resolve(path.Dir(name), item.Attr("href")); {
		case locked[file]:
			d.fail(encrypted())
		case strings.HasPrefix(item.Attr("media-type"), "image/"):
			p.picture("")
		default:
			root := d.part(file).tree()
			p.block(d.markupOf(cmp.Or(root.Child("body"), root)))
		}
		return p.markdown(), true
	})
}

func publishedOn(metadata *xmltree.Node) string {
	for n := range metadata.All("date") {
		date, _, _ := strings.Cut(strings.TrimSpace(n.Text()), "T")
		_, err := time.Parse(time.DateOnly[:min(len(date), len(time.DateOnly))], date)
		if err == nil && cmp.Or(n.Attr("event"), "publication") == "publication" {
			return date
		}
	}
	return ""
}

// outsideAddress is address for a link that may also lead to a part of the file, which has none.
func (d *document) outsideAddress(target string) string {
	if scheme, _, found := strings.Cut(target, ":"); !found || strings.ContainsAny(scheme, "/#?") {
		return ""
	}
	return d.address(target)
}

// markupOf writes XHTML or MathML as HTML, in which <script/> would swallow the rest.
func (d *document) markupOf(root *xmltree.Node) string {
	var out strings.Builder
	d.writeMarkup(&out, root)
	return out.String()
}

func (d *document) writeMarkup(out *strings.Builder, n *xmltree.Node) {
	switch {
	case n == nil:
		return
	case n.Name == "":
		out.WriteString(html.EscapeString(n.Text()))
		return
	case n.Name == "script", n.Name == "style", n.Name == "head":
		return
	case n.Name == "annotation" && !strings.Contains(strings.ToLower(n.Attr("encoding")), "tex"):
		return
	case n.Name == "img", n.Name == "svg":
		text := strings.TrimSpace(cmp.Or(n.Attr("alt"), n.Child("desc").Text(), n.Child("title").Text()))
		if text != "" {
			out.WriteString(escaped(" (picture: " + text + ") "))
		} else {
			d.omitted["pictures without a description"]++
		}
		return
	case n.Name == "audio", n.Name == "video":
		d.omitted[recordings]++
		return
	}
	out.WriteString("<" + n.Name)
	for name, value := range n.Attrs() {
		if name == "href" {
			value = d.outsideAddress(value)
		}
		if value != "" || name != "href" {
			out.WriteString(" " + name + `="` + html.EscapeString(value) + `"`)
		}
	}
	out.WriteString(">")
	for child := range n.Nodes() {
		d.writeMarkup(out, child)
	}
	if n.Name != "br" { // HTML reads </br> as another break
		out.WriteString("</" + n.Name + ">")
	}
}
