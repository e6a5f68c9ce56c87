package site

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// checkEffect looks at what the step with that index has done. before is the page on which it was taken, or nil.
func (p *pass) checkEffect(i int, before *page.Page) error {
	step := p.Steps[i]
	if p.typed != nil {
		return p.readBack(i)
	}
	isDrag := step.To != "" || step.ToAt != nil
	// The view of what changed speaks for a step that is alone.
	if before == nil || p.refs == nil || len(p.Steps) == 1 && !p.hasOpened ||
		!prose.OneOf(step.Action, "click dblclick rightclick check uncheck choose upload") && !isDrag {
		return nil
	}
	now, err := p.snapshot()
	isSame := func(a, b *page.Document) bool { return a.ID == b.ID && a.Nodes == b.Nodes }
	if err == nil && slices.EqualFunc(before.Documents, now.Documents, isSame) {
		p.idle = append(p.idle, i+1)
	}
	if i == len(p.Steps)-1 { // the result shows the page as it is once its writes are answered
		p.page = nil
	}
	return err
}

// noteIdleSteps names the steps that neither changed the page nor made it do anything else.
func (p *pass) noteIdleSteps() {
	for _, number := range p.idle {
		asked := slices.ContainsFunc(p.Capture.Exchanges, func(x abi.Exchange) bool { return x.Step == number })
		if !asked && len(p.Capture.Downloads)+len(p.Capture.Dialogs) == 0 {
			p.note("Step %d (%s) changed nothing that the view shows.", number, p.Steps[number-1].Action)
		}
	}
}

func (p *pass) note(format string, values ...any) {
	p.Capture.Notes = append(p.Capture.Notes, fmt.Sprintf(format, values...))
}

// readBack fails the step unless an editor or a slider holds what was typed. A plain field may format its text or
// hand it on, so there only a text that was cut short is a failure.
func (p *pass) readBack(i int) error {
	t := p.typed
	isStrict := t.read.Keyed || t.field.IsEditable() || t.field.Role == "slider"
	read, err := p.browser.Call(t.read)
	switch {
	case fault.Is(err, fault.GuestFailed):
		return err
	case err != nil && fault.From(err).Reason != "stale-element":
		p.stepError = explainProblem(err, i, p.Steps[i])
	case err != nil && isStrict:
		p.note("Step %d (type): the page replaced the field, so its text was not read back.", i+1)
	case err != nil || t.isIn(read.Text):
	case isStrict || read.Text != "" && strings.HasPrefix(t.want, read.Text):
		p.stepError = fault.New(fault.ProviderError, "text-not-taken",
			"step %d (type) was taken, but the field does not hold exactly what was typed", i+1).
			Fix("Look at what it holds now before you save: it may have a limit, or be read-only, or reformat text.")
	case !strings.Contains(prose.Fold(read.Text), prose.Fold(t.want)):
		p.note("Step %d (type): the field did not keep the text as it was typed.", i+1)
	}
	return nil
}

func (t *typing) isIn(text string) bool {
	got, want := t.normal(text), t.normal(t.want)
	return got == want || got == t.normal(redact.Text(t.want))
}

// normal leaves out what a field cannot keep. Rich text has paragraphs in place of empty lines.
func (t *typing) normal(text string) string {
	text = page.PlainSpaces(strings.ReplaceAll(text, "\r\n", "\n"))
	if t.read.Keyed && strings.TrimSpace(text) != "" {
		return text
	}
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \n")
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// answerGiven says how the page's boxes were answered.
func (p *pass) answerGiven() string {
	if slices.ContainsFunc(p.Steps, func(step abi.Step) bool { return step.Answer != "" }) {
		return "as the step says, or else OK"
	}
	return "OK"
}
