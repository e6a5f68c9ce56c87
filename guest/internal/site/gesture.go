package site

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
)

var refPattern = regexp.MustCompile(`^\[?e\d+\]?$`)

// perform adds to a step's command what its action needs beside the element, and has the host take it.
func (p *pass) perform(i int, target *page.Node, command abi.Command) error {
	switch step := p.Steps[i]; {
	case step.Action == "type":
		return p.typeInto(target, step, command)
	case step.Action == "press":
		command.Element = new(target.Input().Element())
	case step.Action == "choose" && target.Tag != "select" && target.Tag != "label" && target.Role != "option":
		return p.chooseFromList(i, target, command)
	case step.Action == "drag" && step.To == "" && !showsText(target, step.Value):
		return problem("no-text")
	case step.Action == "drag" && step.To != "":
		goal, err := p.goalOf(step, target)
		if err != nil {
			return err
		}
		if top := func(n *page.Node) bool { return n.Parent == nil }; goal.Closest(top) != target.Closest(top) {
			return problem("out-of-reach")
		}
		command.To = new(goal.Element())
	}
	_, err := p.browser.Call(command)
	return err
}

// showsText keeps a step from testing guesses at what the view masks.
func showsText(n *page.Node, text string) bool {
	return text == "" || strings.Contains(page.Tidy(redact.Text(n.Value().Text)), page.Tidy(text))
}

// goalOf finds where a drag ends. A column is named by its heading, and takes cards in the list below that.
func (p *pass) goalOf(step abi.Step, dragged *page.Node) (*page.Node, error) {
	named := abi.Step{Action: step.Action, Name: step.To}
	if refPattern.MatchString(step.To) {
		named = abi.Step{Ref: step.To}
	}
	goal, err := p.find(p.page, named)
	if err != nil || step.ToAt != nil {
		return goal, err
	}
	// own and other are the two columns: the largest elements that hold one and not the other.
	column := func(of, other *page.Node) *page.Node {
		return of.Closest(func(at *page.Node) bool { return at.Parent == nil || at.Parent.Contains(other) })
	}
	own, other := column(dragged, goal), column(goal, dragged)
	for list := dragged.Parent; list != nil && list != own && own.Contains(list); list = list.Parent {
		if list.Size == dragged.Size && len(list.Children()) == 1 && list.Parent != own && !list.HasStructure {
			continue // a wrapper of the card
		}
		twin := other.Find(func(n *page.Node) bool {
			return n.Shows && n.LooksLike(list) && depthIn(other, n) == depthIn(own, list) && !n.Contains(goal)
		})
		isCard := goal.Closest(func(at *page.Node) bool { return at.LooksLike(dragged) && at.Parent.LooksLike(list) })
		if twin != nil && isCard == nil {
			return twin, nil
		}
	}
	return goal, nil
}

func depthIn(outer, n *page.Node) (depth int) {
	for ; n != outer; n = n.Parent {
		depth++
	}
	return depth
}

// chooseFromList opens a list that is made of ordinary elements, filters it if need be, and clicks the option.
func (p *pass) chooseFromList(i int, list *page.Node, command abi.Command) error {
	if !list.OffersOptions() && !list.IsField() {
		return &missed{reason: "no-option", message: "it has no options", fix: "Click it, and then the option."}
	}
	shown := map[abi.Element]bool{}
	for n := range p.page.All {
		shown[n.Element()] = n.Shows
	}
	part := func(name string, on *page.Node) error {
		partial := command
		partial.Part, partial.Element = name, new(on.Element())
		_, err := p.browser.Call(partial)
		p.page = nil
		if err == nil {
			_, err = settle(p.browser, briefly)
		}
		return err
	}
	if list.Role != "listbox" && list.Attr("aria-expanded") != "true" {
		if err := part(abi.PartOpen, list); err != nil {
			return err
		}
	}
	isFiltered, value := false, p.Steps[i].Value
	return p.retry(i, elementWait, func(now *page.Page) error {
		options, search := optionsOf(now, list, shown)
		var names []string
		for _, option := range options {
			names = append(names, option.Name())
			if strings.EqualFold(option.Name(), page.Tidy(value)) || value != "" && option.Attr("data-value") == value {
				command.Element = new(option.Element())
				_, err := p.browser.Call(command)
				return err
			}
		}
		if search != nil && !isFiltered {
			isFiltered = true
			if err := part(abi.PartFilter, search); err != nil {
				return err
			}
		}
		return &missed{
			reason: "no-option", message: fmt.Sprintf("the list does not offer %.200q", value), mayPass: true,
			fix: "It shows: " + cmp.Or(prose.Clip(redact.Text(strings.Join(names, ", ")), 400), "nothing") + ".",
		}
	})
}

// optionsOf returns the options that a list owns or that have come to show, and the field that filters them.
func optionsOf(now *page.Page, list *page.Node, shown map[abi.Element]bool) (options []*page.Node, search *page.Node) {
	list = cmp.Or(now.Node(list.Element()), list)
	owned := strings.Fields(list.Attr("aria-controls") + " " + list.Attr("aria-owns"))
	owns := func(at *page.Node) bool { return at == list || slices.Contains(owned, at.Attr("id")) }
	for n := range now.All {
		switch {
		case !n.Acts || n.IsDisabled():
		case n.Tag == "input" && !n.IsSwitch() && !n.Has("readonly"):
			if list.Contains(n) || !shown[n.Element()] {
				search = n
			}
		case n != list && (!shown[n.Element()] || n.Role == "option" && n.Closest(owns) != nil):
			options = append(options, n)
		}
	}
	return options, search
}

// typing is what a step has put into a field.
type typing struct {
	field *page.Node
	// read asks the host what the field holds, which should be want.
	read abi.Command
	want string
}

func (p *pass) typeInto(target *page.Node, step abi.Step, command abi.Command) error {
	field, editor := target.Input(), target.CodeEditor()
	command.Element, command.Keyed = new(field.Element()), editor != nil && editor.Input() == field
	if !command.Keyed && !showsText(field, step.Old) {
		return problem("no-text")
	}
	before, err := p.browser.Call(command)
	if err != nil {
		return err
	}
	command.Part = abi.PartRead
	p.typed = &typing{field: field, read: command, want: step.Value}
	if step.Old != "" {
		p.typed.want = strings.Replace(page.PlainSpaces(before.Text), step.Old, step.Value, 1)
	}
	return nil
}
