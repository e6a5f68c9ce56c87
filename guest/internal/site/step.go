package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/keep"
	"airlock/guest/internal/locate"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	// elementWait is how long a step's element may take to appear, in milliseconds.
	elementWait = 3000
	// textWait is how long a wait step waits for its text unless it says otherwise, and longestWait the most.
	textWait, longestWait = 10_000, 30_000
	// suggestions is how many elements an error offers.
	suggestions = 6
)

// take has the host take the step with that index, on the element that it means.
func (p *pass) take(i int) error {
	step, command := p.Steps[i], abi.Command{Name: abi.CommandStep, Step: i + 1}
	p.typed, p.described = nil, keep.Taken{Step: step}
	patience := elementWait
	if p.visit != nil && step.Action != "wait" {
		now, err := p.snapshot()
		if err != nil {
			return err
		}
		p.beforeStep, patience = now, textWait
	}
	if step.NamesElement() && step.Action != "wait" {
		return p.retry(i, patience, func(now *page.Page) error { return p.takeOnElement(now, i, command) })
	}
	if _, err := p.browser.Call(command); err != nil {
		return err
	}
	if !step.NamesElement() {
		p.noteInput(i, "")
		return nil
	}
	patience = min(cmp.Or(step.Ms, textWait), longestWait)
	return p.retry(i, patience, func(now *page.Page) error { return p.shows(now, step) })
}

// retry looks at the page again and again while try misses an element that may yet come.
func (p *pass) retry(i, patience int, try func(*page.Page) error) error {
	for began := -1; ; {
		now, err := p.snapshot()
		if err == nil {
			err = try(now)
		}
		miss, isMiss := errors.AsType[*missed](err)
		if !isMiss {
			return err
		}
		events, err := p.browser.Events(eventWait)
		if err != nil {
			return err
		}
		if began < 0 {
			began = events.NowMs
		}
		if !miss.mayPass || events.NowMs >= began+patience {
			return p.explain(miss, i)
		}
		p.page = nil
	}
}

// missed says why a step has no element.
type missed struct {
	reason, message, fix string
	// mayPass says that the page may just not be ready.
	mayPass bool
	// candidates are the elements that fit equally well.
	candidates []*page.Node
}

func (m *missed) Error() string { return m.message }

func (p *pass) find(now *page.Page, step abi.Step) (*page.Node, error) {
	switch {
	case step.Ref != "":
		return p.byRef(now, step)
	case step.Selector != "" && step.Row+step.Nth == "" && p.visit == nil:
		return bySelector(now, step)
	}
	return p.byName(now, step)
}

// shows is what a wait step waits for. A text may run through several elements.
func (p *pass) shows(now *page.Page, step abi.Step) error {
	target, err := p.find(now, step)
	miss, isMiss := errors.AsType[*missed](err)
	switch {
	case target != nil && target.Shows, isMiss && miss.candidates != nil:
		return nil
	case err != nil && (!isMiss || !miss.mayPass):
		return err
	case step.Ref+step.Selector+step.Role == "" && now.Says(step.Name):
		return nil
	}
	return &missed{
		reason: "no-element", message: fmt.Sprintf("%.200q has not shown", subjectOf(step)), mayPass: true,
		fix: "Wait again, or look at the page.",
	}
}

func subjectOf(step abi.Step) string {
	return strings.Join(strings.Fields(step.Ref+" "+step.Selector+" "+step.Role+" "+step.Name), " ")
}

func (p *pass) takeOnElement(now *page.Page, i int, command abi.Command) error {
	target, err := p.find(now, p.Steps[i])
	if err != nil {
		return err
	}
	if (p.refs != nil || p.visit != nil) && target.IsDisabled() && !prose.OneOf(p.Steps[i].Action, "hover scroll") {
		return &missed{
			reason: "disabled-element", message: view.Describe(target, p.refs) + " cannot be used now",
			fix: "Fill in what the page asks for first.", mayPass: true,
		}
	}
	switch {
	case p.trail != nil:
		p.described = p.describeStep(now, target, i)
	case p.visit != nil && p.visit.Check != nil:
		err = p.visit.Check(i, target)
	}
	if err != nil {
		return err
	}
	if step := p.Steps[i]; p.visit != nil && step.Action == "type" && step.Old == "" {
		if old := target.Value().Scalar(); old != "" && old != step.Value {
			p.replaced = append(p.replaced, replaced{step, old})
		}
	}
	p.beforeStep, command.Element = now, new(target.Element())
	err = p.perform(i, target, command)
	if err != nil && fault.From(err).Reason == "stale-element" {
		return &missed{
			reason: "stale-element", message: "the page keeps replacing that element", fix: "Name it by a selector.",
			mayPass: true,
		}
	} else if err != nil {
		return err
	}
	p.noteInput(i, target.Name())
	// The playbook says what caused a call. A ref would mean nothing there, and a row's text is a record's.
	if step := &p.Steps[i]; step.Ref != "" {
		step.Selector, step.Role, step.Name = "", target.Role, target.Name()
		if target.Role == "row" {
			step.Name = ""
		}
	}
	return nil
}

func (p *pass) noteInput(i int, label string) {
	if step := p.Steps[i]; step.Action == "type" || step.Action == "choose" {
		p.Inputs = append(p.Inputs, infer.Input{
			Text: step.Value, Label: label, Chosen: step.Action == "choose", Step: i + 1,
		})
	}
}

func (p *pass) byRef(now *page.Page, step abi.Step) (*page.Node, error) {
	if p.refs == nil {
		return nil, &missed{
			reason: "ref-in-recon", message: "a ref belongs to the open page of web_page, and recon loads its own",
			fix: "Call web_page with site, or name the element by role and name.",
		}
	}
	target, isHidden := p.refs.Resolve(now, step.Ref)
	switch {
	case target != nil:
		return target, nil
	case isHidden:
		return nil, &missed{
			reason: "hidden-element", message: fmt.Sprintf("%.20s does not show now", step.Ref),
			fix: "Open the menu, tab or dialog that it is in.", mayPass: true,
		}
	}
	return nil, &missed{
		reason: "stale-ref", message: fmt.Sprintf("the ref %.20q is stale: its element has gone or changed", step.Ref),
		fix: "Use a ref of the latest view, or name the element by role and name. web_page with only site shows " +
			"the page.",
	}
}

func bySelector(now *page.Page, step abi.Step) (*page.Node, error) {
	if found, err := now.Select(step.Selector); found != nil || err != nil {
		return found, err
	}
	return nil, &missed{
		reason: "no-element", message: fmt.Sprintf("no element matches %.200q", step.Selector), mayPass: true,
	}
}

func (p *pass) byName(now *page.Page, step abi.Step) (*page.Node, error) {
	best, exact, err := locate.Find(now, step)
	if err != nil {
		return nil, err
	}
	subject := strings.TrimSpace(cmp.Or(step.Selector, step.Role+" "+step.Name))
	if step.Row != "" {
		subject += " in the row of " + step.Row
	}
	if len(best) == 0 || !exact && p.visit != nil {
		return nil, &missed{
			reason: "no-element", message: fmt.Sprintf("no element matches %.200q", subject), mayPass: true,
		}
	}
	if step.Nth != "" {
		if chosen := locate.Nth(best, step.Nth); chosen != nil {
			return chosen, nil
		}
		return nil, &missed{
			reason: "several-elements", candidates: best[:min(len(best), suggestions)], mayPass: true,
			message: fmt.Sprintf("%d elements match %.200q, and the step is for %.20q", len(best), subject, step.Nth),
		}
	}
	leadsElsewhere := func(n *page.Node) bool {
		return len(n.Attr("href")) <= 1 || n.Attr("href") != best[0].Attr("href")
	}
	// Recon takes the first of several with that very name, since one row teaches what all do.
	if len(best) == 1 || exact && (p.refs == nil && p.visit == nil || !slices.ContainsFunc(best, leadsElsewhere)) {
		return best[0], nil
	}
	return nil, &missed{
		reason: "several-elements", message: fmt.Sprintf("%d elements match %.200q", len(best), subject),
		candidates: best[:min(len(best), suggestions)], mayPass: !exact,
	}
}

func (p *pass) explain(miss *missed, i int) error {
	failure := fault.New(fault.InvalidArgs, miss.reason, "step %d (%s): %s", i+1, p.Steps[i].Action, miss.message)
	switch {
	case miss.fix != "":
		return failure.Fix("%s", miss.fix)
	case miss.candidates != nil && p.visit != nil:
		return failure.Fix("%s", p.offer("A flow never guesses. Say which, by row, nth or selector:", miss.candidates))
	case miss.candidates != nil:
		return failure.Fix("%s", p.offer("Say which, by its ref or selector:", miss.candidates))
	}
	return p.withNearest(failure, p.Steps[i])
}

func (p *pass) withNearest(failure *fault.Error, step abi.Step) error {
	p.page = nil
	now, err := p.snapshot()
	if err != nil {
		return failure
	}
	nearest := now.Nearest(step, suggestions)
	if len(nearest) == 0 {
		return failure.Fix("The page shows nothing that can be acted on.")
	}
	return failure.Fix("%s", p.offer("The nearest are:", nearest))
}

// offer lists elements with their selectors too, since a command's refs end with its process.
func (p *pass) offer(heading string, elements []*page.Node) string {
	const size = 1000
	p.refs.Bind(p.page)
	selectors := page.NewLocator(p.page)
	var lines []string
	for _, n := range elements {
		lines = append(lines, view.Describe(n, p.refs)+" "+selectors.For(n))
	}
	return strings.TrimSpace(prose.Section(heading, lines, size))
}
