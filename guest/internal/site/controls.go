package site

import (
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/page"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
)

// survey is what recon lists of a page.
type survey struct {
	controls []playbook.Control
	// nodeCount counts what a person can perceive of the page.
	nodeCount int
}

// control is an element that recon may list. ID is its place among the page's.
type control struct {
	ID         int
	Role, Name string
	Disabled   bool
}

// surveySnapshot lists the controls of the pass's last snapshot.
func (p *pass) surveySnapshot(elements []*page.Node) (s survey) {
	// Only a long table has more, and its further rows add nothing. The page's foot may.
	const fromStart, fromEnd = 2000, 500
	if len(elements) > fromStart+fromEnd {
		elements = slices.Concat(elements[:fromStart], elements[len(elements)-fromEnd:])
	}
	nodes := make([]control, len(elements))
	for i, n := range elements {
		nodes[i] = control{ID: i, Role: n.Role, Name: n.Name(), Disabled: n.IsDisabled()}
		if rank(nodes[i]) < 0 { // a row or a heading that listens for clicks
			nodes[i].Role = page.Clickable
		}
	}
	for n := range p.page.All {
		if n.Shows {
			s.nodeCount++
		}
	}
	selectors := page.NewLocator(p.page)
	for _, node := range usable(nodes) {
		node.Role = elements[node.ID].Role
		s.add(p.Capture.URL, node, selectors.For(elements[node.ID]))
	}
	return s
}

func (s *survey) add(address string, node control, selector string) {
	if selector != "" && len(selector) <= 300 && redact.Text(selector) == selector {
		s.controls = append(s.controls, playbook.Control{
			Page: infer.Page(address), Role: node.Role, Name: prose.Line(redact.Text(node.Name), 80),
			Selector: selector, Disabled: node.Disabled,
		})
	}
}

// rank orders controls by how likely they are to cause a call; it is negative for a node that is none.
func rank(node control) int {
	isField := prose.OneOf(node.Role, "searchbox textbox combobox listbox spinbutton slider file")
	switch {
	case node.Name == "" && (isField || node.Role == "button"):
		return 3
	case node.Name == "":
		return -1
	case isField || prose.OneOf(node.Role, "button tab"):
		return 0
	case prose.OneOf(node.Role,
		"checkbox radio switch menuitem menuitemcheckbox menuitemradio treeitem DisclosureTriangle"):
		return 1
	case node.Role == "link" || node.Role == page.Clickable:
		return 2
	}
	return -1
}

// usable returns the controls, most useful first. Of those with one role and name, as in a table's rows, it keeps the
// first.
func usable(nodes []control) []control {
	const most = 120
	seen := map[[2]string]bool{}
	var kept []control
	for _, node := range nodes {
		// An icon font's glyphs are private-use characters, which mean nothing outside the page.
		isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Co, r) }
		node.Name = strings.Join(strings.FieldsFunc(node.Name, isGap), " ")
		if identity := [2]string{node.Role, node.Name}; rank(node) >= 0 && (!seen[identity] || node.Name == "") {
			seen[identity], kept = true, append(kept, node)
		}
	}
	slices.SortStableFunc(kept, func(a, b control) int { return rank(a) - rank(b) })
	kept = repeatsLast(kept)
	return kept[:min(len(kept), most)]
}

// repeatsLast keeps a long table from crowding out the rest of its page. Its rows' controls differ
// only in their digits, or after their first words.
func repeatsLast(nodes []control) []control {
	const examples, firstWords = 3, 3
	counts := map[string]int{}
	var first, last []control
	for _, node := range nodes {
		words := strings.FieldsFunc(node.Name, func(r rune) bool { return r == ' ' || unicode.IsDigit(r) })
		kind := node.Role + " " + strings.Join(words[:min(len(words), firstWords)], " ")
		counts[kind]++
		if counts[kind] <= examples {
			first = append(first, node)
		} else {
			last = append(last, node)
		}
	}
	return append(first, last...)
}
