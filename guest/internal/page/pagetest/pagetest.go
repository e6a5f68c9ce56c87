// Package pagetest stands in for the browser in the guest's native tests.
package pagetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"airlock/shared/abi"
)

// Snapshot lays markup out as a snapshot. An element is hidden, floats, has the pointer or is checked by the attribute
// of that name. Its id is its attribute n where it has one, so that a test can keep an element, or replace it.
// The attributes box ("x y width height") and colour ("rgb(…)") give its place and its paint.
func Snapshot(document int, markup string) abi.Document {
	root, _ := html.Parse(strings.NewReader(markup)) // a string has no read errors
	d := abi.Document{ID: document}
	var nodes strings.Builder
	next := 1_000_000
	var visit func(n *html.Node, depth int, visibility, cursor string)
	visit = func(n *html.Node, depth int, visibility, cursor string) {
		next++
		id, flags, display, position := next, 0, "block", "static"
		fields, box, colour := []string{n.Data, ""}, []int{0, 0, 9, 9}, ""
		if n.Type == html.TextNode {
			fields = []string{"", n.Data}
		} else if slices.Contains(strings.Fields("a b code input button label select span"), n.Data) {
			display = "inline"
		}
		for _, a := range n.Attr {
			fields = append(fields, a.Key, a.Val)
			switch a.Key {
			case "onclick":
				flags |= abi.NodeClickable
			case "checked", "selected":
				flags |= abi.NodeChecked
			case "hidden":
				visibility = "hidden"
			case "pointer":
				cursor = "pointer"
			case "floats":
				position = "fixed"
			case "box":
				_, _ = fmt.Sscan(a.Val, &box[0], &box[1], &box[2], &box[3]) // the test's own
			case "colour":
				colour = a.Val
			case "n":
				id, _ = strconv.Atoi(a.Val) // the test's own
			case "value":
				fields[1] = a.Val
			case "type":
				if a.Val == "password" {
					flags |= abi.NodeSecret
				}
			}
		}
		style := strings.Join([]string{display, visibility, cursor, position, "1", "visible", "", colour, colour}, ";")
		if !slices.Contains(d.Styles, style) {
			d.Styles = append(d.Styles, style)
		}
		for _, number := range append([]int{depth, id, flags, slices.Index(d.Styles, style) + 1}, box...) {
			nodes.WriteString(strconv.FormatInt(int64(number), abi.NumberBase) + string(abi.FieldEnd))
		}
		nodes.WriteString(strings.Join(fields, string(abi.FieldEnd)) + string(abi.NodeEnd))
		for child := range n.ChildNodes() {
			visit(child, depth+1, visibility, cursor)
		}
	}
	visit(root.LastChild.LastChild, 0, "visible", "auto")
	d.Nodes = nodes.String()
	return d
}
