package site

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/site/infer"
	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pass is one visit to a page.
type pass struct {
	infer.Pass
	status   int
	controls []playbook.Control
	axNodes  int
	// unfinished says that the page was still at work when the last wait ended.
	unfinished bool
	// showsSignIn says that the page's visible controls ask for a password.
	showsSignIn bool
	// stepError is why the steps ended early. What the pass saw until then is still worth keeping.
	stepError error
}

func (p *pass) run(browser Browser, url string) error {
	loaded, err := browser.Call(abi.Command{Name: abi.CommandNavigate, URL: url})
	if err != nil {
		return err
	}
	p.status = loaded.Status
	if p.unfinished, err = settle(browser, quietAtEnd, loadLimit); err != nil {
		return err
	}
	for i := range p.Steps {
		if _, err := browser.Call(abi.Command{Name: abi.CommandStep, Step: i + 1}); fault.Is(err, fault.InvalidArgs) {
			p.stepError = err
			break
		} else if err != nil {
			return err
		}
		quiet := quietBetweenSteps
		if i == len(p.Steps)-1 {
			quiet = quietAtEnd
		}
		if p.unfinished, err = settle(browser, quiet, stepLimit); err != nil {
			return err
		}
	}
	return p.look(browser)
}

func (p *pass) look(browser Browser) error {
	// The forms come first, so that the capture's record of the site has their tokens.
	markup, err := browser.Call(abi.Command{Name: abi.CommandForms})
	if err != nil {
		return err
	}
	traffic, err := browser.Call(abi.Command{Name: abi.CommandCapture})
	if err != nil {
		return err
	}
	p.Forms, p.Links, p.Capture = markup.Forms, markup.Links, cmp.Or(traffic.Capture, &abi.Capture{})
	tree, err := browser.Call(abi.Command{Name: abi.CommandControls})
	if err != nil {
		return err
	}
	p.axNodes, p.showsSignIn = tree.NodeCount, isSignInScreen(tree.Nodes)
	return p.addControls(browser, usable(tree.Nodes))
}

// isSignInScreen recognises an app that draws its sign-in with script, while its API answers 200.
func isSignInScreen(nodes []abi.Node) bool {
	var passwords int
	var hasButton bool
	for _, node := range nodes {
		if node.Role == "textbox" && prose.Mentions(node.Name, "password", "密码") {
			passwords++
		}
		hasButton = hasButton || node.Role == "button" && prose.OneOf(prose.Fold(node.Name), "login signin logon 登录")
	}
	return passwords == 1 && hasButton
}

// rank orders controls by how likely they are to cause a call; it is negative for a node that is none.
func rank(node abi.Node) int {
	isField := prose.OneOf(node.Role, "searchbox textbox combobox listbox spinbutton slider")
	switch {
	case node.Disabled:
		return -1
	case node.Name == "" && (isField || node.Role == "button"):
		return 3
	case node.Name == "":
		return -1
	case isField || prose.OneOf(node.Role, "button tab"):
		return 0
	case prose.OneOf(node.Role, "checkbox radio switch menuitem menuitemcheckbox menuitemradio treeitem DisclosureTriangle"):
		return 1
	case node.Role == "link":
		return 2
	}
	return -1
}

// usable returns the controls, most useful first. Of those with one role and name, as in a table's rows, it keeps the first.
func usable(nodes []abi.Node) []abi.Node {
	const most = 120
	seen := map[[2]string]bool{}
	var kept []abi.Node
	for _, node := range nodes {
		// An icon font's glyphs are private-use characters, which mean nothing outside the page.
		node.Name = strings.Join(strings.FieldsFunc(node.Name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Co, r) }), " ")
		if identity := [2]string{node.Role, node.Name}; rank(node) >= 0 && (!seen[identity] || node.Name == "") {
			seen[identity], kept = true, append(kept, node)
		}
	}
	slices.SortStableFunc(kept, func(a, b abi.Node) int { return rank(a) - rank(b) })
	kept = repeatsLast(kept)
	return kept[:min(len(kept), most)]
}

// repeatsLast keeps a long table from crowding out the rest of its page. Its rows' controls differ
// only in their digits, or after their first words.
func repeatsLast(nodes []abi.Node) []abi.Node {
	const examples, firstWords = 3, 3
	counts := map[string]int{}
	var first, last []abi.Node
	for _, node := range nodes {
		words := strings.FieldsFunc(node.Name, func(r rune) bool { return r == ' ' || unicode.IsDigit(r) })
		kind := node.Role + " " + strings.Join(words[:min(len(words), firstWords)], " ")
		if counts[kind]++; counts[kind] <= examples {
			first = append(first, node)
		} else {
			last = append(last, node)
		}
	}
	return append(first, last...)
}

func (p *pass) addControls(browser Browser, nodes []abi.Node) error {
	if len(nodes) == 0 {
		return nil
	}
	ids := make([]int, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	found, err := browser.Call(abi.Command{Name: abi.CommandSelectors, Nodes: ids})
	if err != nil {
		return err
	}
	page := infer.Page(p.Capture.URL)
	for i, selector := range found.Selectors[:min(len(found.Selectors), len(nodes))] {
		if selector != "" && len(selector) <= 300 && redact.Text(selector) == selector {
			name := prose.Line(redact.Text(nodes[i].Name), 80)
			p.controls = append(p.controls, playbook.Control{Page: page, Role: nodes[i].Role, Name: name, Selector: selector})
		}
	}
	return nil
}
