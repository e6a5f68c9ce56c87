// Package feed turns RSS and Atom into a short list of entries: call [Convert].
package feed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/xmltree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	longestTitle   = 200
	longestSummary = 240
)

type reader struct {
	in abi.ConvertInput
	// atom says that text is HTML only where it says so. In RSS it may always be.
	atom      bool
	shortened bool
}

// Convert reads RSS 0.9 to 2.0 or Atom. in.MaxBytes must be set.
func Convert(in abi.ConvertInput, data []byte) (*abi.Converted, error) {
	source := charset.Decode(data, charset.Declared{Header: in.Charset, XML: true}, false)
	root, err := xmltree.Parse([]byte(mdtext.Clean(string(source))))
	if root == nil || root.Name != "feed" && root.Child("channel") == nil {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType, "this is not an RSS or Atom feed").
			Fix(`Format "raw" gives its source.`)
	}
	r := &reader{in: in, atom: root.Name == "feed"}
	channel := cmp.Or(root.Child("channel"), root)
	base := baseOf(channel, in.URL)
	out := &abi.Converted{Title: mdtext.Line(r.text(ownChild(channel, "title")), longestTitle), Author: author(channel)}

	var text strings.Builder
	heading := mdtext.Link(cmp.Or(out.Title, "Feed"), r.link(channel, "alternate", base))
	text.WriteString("# " + heading + "\n\n")
	if about := r.summary(channel); about != "" && about != out.Title {
		text.WriteString(mdtext.Start(mdtext.Inline(about)) + "\n\n")
	}
	entries := slices.Concat(root.Find("item"), root.Find("entry"))
	for _, entry := range entries {
		text.WriteString(r.entry(entry, baseOf(entry, base)))
	}
	if len(entries) == 0 && err == nil {
		text.WriteString("It has no entries.\n")
	}
	if older := r.link(channel, "next", base); older != "" {
		text.WriteString("\n" + mdtext.Link("More entries", older) + "\n")
	}

	out.Text = mdtext.Head(text.String(), in.MaxBytes)
	if len(out.Text) < text.Len() {
		err = errors.New("its text is over the limit")
	}
	if err != nil {
		out.Cut = true
		out.Notes = append(out.Notes, fmt.Sprintf("The feed is incomplete: %v.", err))
	}
	if r.shortened {
		out.Notes = append(out.Notes, `Entries are shortened; their links, or format "raw", give them whole.`)
	}
	return out, nil
}

func (r *reader) entry(entry *xmltree.Node, base string) string {
	title, summary := mdtext.Line(r.text(ownChild(entry, "title")), longestTitle), r.summary(entry)
	if title == "" || title == summary {
		title, summary = cmp.Or(summary, "(no title)"), ""
	}
	line := "- " + mdtext.Start(mdtext.Link(title, r.link(entry, "alternate", base)))
	var facts []string
	for _, fact := range []string{date(entry), author(entry)} {
		if fact != "" {
			facts = append(facts, mdtext.Inline(fact))
		}
	}
	if file := r.link(entry, "enclosure", base); file != "" {
		facts = append(facts, mdtext.Link("attachment", file))
	}
	if len(facts) > 0 {
		line += " (" + strings.Join(facts, ", ") + ")"
	}
	if summary != "" {
		line += ": " + mdtext.Inline(summary)
	}
	return line + "\n"
}

// ownChild prefers a child of the feed's own vocabulary to one such as <media:title>.
func ownChild(parent *xmltree.Node, name string) *xmltree.Node {
	for child := range parent.All(name) {
		if child.Prefix == parent.Prefix {
			return child
		}
	}
	return parent.Child(name)
}

func baseOf(n *xmltree.Node, outer string) string {
	return cmp.Or(mdtext.Address(outer, n.Attr("base")), outer)
}

// link finds an address by Atom's name for its relation, in either notation.
func (r *reader) link(parent *xmltree.Node, relation, base string) string {
	var candidates []string
	for n := range parent.Elements() {
		switch {
		case n.Name == "link" && cmp.Or(n.Attr("rel"), "alternate") == relation:
			candidates = append(candidates, cmp.Or(n.Attr("href"), n.Text()))
		case n.Name == "enclosure" && relation == "enclosure":
			candidates = append(candidates, n.Attr("url"))
		}
	}
	id := parent.Child("guid")
	if relation == "alternate" && id.Bool("isPermaLink", true) && strings.Contains(id.Text(), "://") {
		candidates = append(candidates, id.Text())
	}
	if r.in.Plain {
		return ""
	}
	return mdtext.Address(base, cmp.Or(candidates...))
}

func (r *reader) summary(parent *xmltree.Node) (summary string) {
	for _, n := range []*xmltree.Node{
		ownChild(parent, "description"), ownChild(parent, "summary"), ownChild(parent, "subtitle"),
		ownChild(parent, "content"), parent.Child("encoded"), parent.Child("group", "description"),
	} {
		text := strings.TrimSpace(r.text(n))
		r.shortened = r.shortened || summary != "" && len(text) > len(summary)+longestSummary
		if summary == "" {
			summary = mdtext.Line(text, longestSummary)
			r.shortened = r.shortened || strings.HasSuffix(summary, "…") && !strings.HasSuffix(text, "…")
		}
	}
	return summary
}

// text returns an element's words without their markup.
func (r *reader) text(n *xmltree.Node) string {
	var text strings.Builder
	for child := range n.Nodes() {
		if child.Name != "" { // XHTML
			text.WriteString(gapAround(child.Name) + r.text(child) + gapAround(child.Name))
		} else {
			text.WriteString(child.Text())
		}
	}
	// An RSS title is plain text, in which "Vec<T>" is no tag, unless it shows otherwise.
	plainTitle := n != nil && n.Name == "title" && !strings.Contains(text.String(), "</")
	switch {
	case n.Attr("type") == "html", !r.atom && !plainTitle:
		return stripTags(text.String())
	case !r.atom:
		return html.UnescapeString(text.String())
	}
	return text.String()
}

func stripTags(markup string) string {
	var text strings.Builder
	tokens, unseen := html.NewTokenizer(strings.NewReader(markup)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			if words := tokens.Text(); !unseen {
				text.Write(words)
			}
			continue
		}
		name, _ := tokens.TagName()
		unseen = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
		text.WriteString(gapAround(string(name)))
	}
	return text.String()
}

func gapAround(tag string) string {
	switch tag {
	case "a", "b", "i", "u", "s", "em", "strong", "span", "code", "sub", "abbr", "small", "mark":
		return ""
	}
	return " "
}

func author(parent *xmltree.Node) string {
	var names []string
	for _, n := range slices.Concat(slices.Collect(parent.All("creator")), slices.Collect(parent.All("author"))) {
		if name := strings.TrimSpace(cmp.Or(n.Child("name"), n).Text()); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return mdtext.Line(strings.Join(names, ", "), 80)
}

// date gives the day in ISO 8601, with the time and zone as written. A date in another form stays as it is.
func date(parent *xmltree.Node) string {
	written := ""
	for _, name := range []string{"published", "pubDate", "date", "updated"} {
		written = cmp.Or(written, mdtext.Line(parent.Child(name).Text(), 40))
	}
	withoutWeekday := strings.TrimSpace(written[strings.IndexByte(written, ',')+1:])
	for _, layout := range []string{time.RFC3339, "2 Jan 2006 15:04:05 -0700"} {
		if moment, err := time.Parse(layout, withoutWeekday); err == nil {
			return moment.Format("2006-01-02 15:04Z07:00")
		}
	}
	if moment, err := time.Parse("2 Jan 2006 15:04:05 MST", withoutWeekday); err == nil {
		return moment.Format("2006-01-02 15:04 MST")
	}
	return written
}
