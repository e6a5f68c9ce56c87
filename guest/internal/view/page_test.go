package view_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"airlock/guest/internal/dom"
	"airlock/shared/abi"
)

// snapshot stands in for the browser. An element is hidden, floats or is checked by the attribute of that name. Its
// id is its attribute n where it has one, so that a test can keep an element, or replace it.
func snapshot(t testing.TB, document int, markup string) abi.Document {
	t.Helper()
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	var nodes strings.Builder
	id := 1_000_000
	var visit func(n *html.Node, depth, flags int)
	visit = func(n *html.Node, depth, flags int) {
		id++
		fields := []string{strconv.Itoa(depth), strconv.Itoa(id), "", n.Data, ""}
		if n.Type == html.TextNode {
			fields[3], fields[4] = "", n.Data
		}
		if slices.Contains([]string{"", "a", "b", "code", "input", "button", "label", "select", "span"}, fields[3]) {
			flags |= abi.NodeInline
		}
		for _, a := range n.Attr {
			flags |= map[string]int{
				"onclick": abi.NodeClickable, "pointer": abi.NodePointer, "floats": abi.NodeFloating,
				"checked": abi.NodeChecked, "selected": abi.NodeChecked,
			}[a.Key]
			switch fields = append(fields, a.Key, a.Val); a.Key {
			case "hidden":
				flags &^= abi.NodeVisible
			case "n":
				fields[1] = a.Val
			case "value":
				fields[4] = a.Val
			}
		}
		fields[2] = strconv.Itoa(flags)
		nodes.WriteString(strings.Join(fields, string(abi.FieldEnd)) + string(abi.NodeEnd))
		for child := range n.ChildNodes() {
			visit(child, depth+1, flags&(abi.NodeVisible|abi.NodePointer))
		}
	}
	visit(root.LastChild.LastChild, 0, abi.NodeVisible)
	return abi.Document{ID: document, Nodes: nodes.String()}
}

func page(t testing.TB, markup string) *dom.Page {
	t.Helper()
	return dom.Parse([]abi.Document{snapshot(t, 1, markup)})
}

func repeat(count int, format string) string {
	var all strings.Builder
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}

func mustHave(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
