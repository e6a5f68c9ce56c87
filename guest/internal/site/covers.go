package site

import (
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// coverer lists the nodes that a view would mask, for a picture to cover.
type coverer struct {
	covers []abi.Element
	// line holds the texts since the last block began or ended.
	line []*page.Node
}

func coversOf(p *page.Page) []abi.Element {
	var c coverer
	for root := range p.Roots() {
		c.visit(root, false)
		c.endLine()
	}
	return c.covers
}

func (c *coverer) visit(n *page.Node, inPre bool) {
	// Of a value in several texts, the page's model leaves the mask in the first and nothing in the rest.
	wasEmptied := n.Tag == "" && n.Text == "" && n.Size > 0
	if wasEmptied || isMasked(n.Text) || isMasked(n.Attr("placeholder")) || isMasked(n.Attr("alt")) {
		c.covers = append(c.covers, n.Element())
	}
	if n.Tag == "" {
		c.line = append(c.line, n)
	} else if (n.IsBlock() || n.IsFrame()) && !inPre && !n.IsCell() {
		c.endLine()
		defer c.endLine()
	}
	for child := n.First; child != nil; child = child.Next {
		c.visit(child, inPre || n.Tag == "pre")
	}
}

func isMasked(text string) bool { return strings.Contains(redact.Text(text), secret.Mask) }

// endLine covers all of a line whose secret lies across texts, or is named in another.
func (c *coverer) endLine() {
	line := c.line
	c.line = c.line[:0]
	if len(line) < 2 {
		return
	}
	var whole, byParts strings.Builder
	for _, n := range line {
		whole.WriteString(n.Text)
		byParts.WriteString(redact.Text(n.Text))
	}
	if redact.Text(whole.String()) != byParts.String() {
		for _, n := range line {
			c.covers = append(c.covers, n.Element())
		}
	}
}
