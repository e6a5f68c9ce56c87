package page

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"

	"airlock/guest/internal/markup"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// maxTags keeps a page's tree within the guest's memory.
const maxTags = 400_000

// FromHTML builds a page from what a server sent. It reads no style sheet, so only the markup says what shows.
func FromHTML(source, address string) (*Page, error) {
	tooLarge := fault.New(fault.ProviderError, "page-too-large",
		"the page has over %d tags, or nests them too deeply, to be read as data", maxTags).
		Fix("Ask the site for fewer rows on a page, or use its export.")
	if strings.Count(source, "<") > maxTags {
		return nil, tooLarge
	}
	parsed, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, tooLarge
	}
	size := 0
	for range parsed.Descendants() {
		size++
	}
	d := newDocument(abi.Document{URL: address}, size)
	d.copyChildren(parsed, d.Root, false)
	p := (&Page{Documents: []*Document{d}}).finish()
	if base := d.Root.Find(func(n *Node) bool { return n.Tag == "base" && n.Has("href") }); base != nil {
		p.base = cmp.Or(p.Target(base), p.URL)
	}
	return p, nil
}

func (d *Document) copyChildren(from *html.Node, to *Node, inCell bool) {
	var n *Node
	for child := from.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode && to.Tag == "textarea":
			to.Text = child.Data
		case child.Type == html.TextNode:
			n = d.add(to, n)
			n.Text, n.flags = child.Data, Visible|Inline
		case child.Type == html.ElementNode:
			n = d.add(to, n)
			n.copyElement(child, inCell)
			d.copyChildren(child, n, inCell || n.Tag == "td" || n.Tag == "th")
		}
	}
}

func (n *Node) copyElement(from *html.Node, inCell bool) {
	n.Tag = from.Data
	isBlock := isBlockTag(n.Tag)
	isHidden := n.IsCode()
	var attributes strings.Builder
	for _, a := range from.Attr {
		switch a.Key {
		case "hidden":
			isHidden = isHidden || markup.AttributeHides(a.Val)
		case "style":
			style := markup.ReadStyle(a.Val)
			isHidden, isBlock = isHidden || style.Hidden, isBlock || style.Block
		case "class":
			isHidden = isHidden || n.Tag == "span" && markup.AudienceOf(a.Val, inCell) == markup.Nobody
		case "checked", "selected":
			n.flags |= abi.NodeChecked
		case "type", "autocomplete":
			n.flags |= flag(n.Tag == "input" && prose.Mentions(a.Val, "password"), abi.NodeSecret)
		case "value":
			if n.Tag == "input" {
				n.Text, a.Val = a.Val, "" // it stands once, so that it can be masked
			}
		}
		for _, field := range [...]string{a.Key, a.Val} {
			attributes.WriteString(strings.ReplaceAll(field, string(abi.FieldEnd), " "))
			attributes.WriteByte(abi.FieldEnd)
		}
	}
	n.attributes = attributes.String()
	if n.Is(abi.NodeSecret) {
		n.Text = ""
	}
	isHidden = isHidden || n.Tag == "dialog" && !n.Has("open") || n.Tag == "input" && n.Type() == "hidden"
	n.flags |= flag(!isBlock, Inline) | flag(!isHidden, Visible) | flag(isHidden, withheld)
}

func isBlockTag(tag string) bool {
	switch tag {
	case "html", "body", "div", "p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "pre", "blockquote", "address", "center",
		"main", "section", "article", "aside", "nav", "header", "footer", "hgroup", "search", "figure", "figcaption",
		"ul", "ol", "menu", "li", "dl", "dt", "dd", "details", "summary", "dialog", "form", "fieldset", "legend",
		"table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th", "option", "optgroup":
		return true
	}
	return false
}

// IsCode reports whether the element's content is never shown, whatever a script does.
func (n *Node) IsCode() bool {
	switch n.Tag {
	case "head", "title", "template", "datalist", "rp":
		return true
	}
	return n.isRawText()
}

// isRawText reports whether the parser takes the element's content as it stands. A frame that a snapshot has filled
// has none.
func (n *Node) isRawText() bool {
	switch n.Tag {
	case "script", "style", "noscript", "noembed", "noframes":
		return true
	}
	return n.Tag == "iframe" && n.Document.Nodes == ""
}

// HTML writes a served page again, with its secrets masked, and without its comments and the elements to omit.
func (p *Page) HTML(omit func(*Node) bool) []byte { return p.Root().appendHTML(nil, omit) }

func (n *Node) appendHTML(out []byte, omit func(*Node) bool) []byte {
	for child := n.First; child != nil; child = child.Next {
		switch {
		case child.Tag == "" && n.isRawText():
			out = append(out, child.Text...)
		case child.Tag == "":
			out = append(out, html.EscapeString(child.Text)...)
		case !omit(child):
			out = child.appendHTML(child.appendStartTag(out), omit)
			if !prose.OneOf(child.Tag, "br hr img input meta link base col area wbr source track embed frame") {
				out = append(out, "</"+child.Tag+">"...)
			}
		}
	}
	return out
}

func (n *Node) appendStartTag(out []byte) []byte {
	out = append(out, "<"+n.Tag...)
	for rest := n.attributes; rest != ""; {
		var name, value string
		name, rest = cutField(rest)
		value, rest = cutField(rest)
		if n.Tag == "input" && name == "value" {
			value = n.Text
		}
		out = append(out, " "+name+`="`+html.EscapeString(value)+`"`...)
	}
	if n.Tag == "textarea" {
		return append(out, ">"+html.EscapeString(n.Text)...)
	}
	return append(out, '>')
}
