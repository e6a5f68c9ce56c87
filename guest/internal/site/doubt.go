package site

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/flow"
	"airlock/guest/internal/locate"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// replaced is a step of a flow that typed over a field's value.
type replaced struct {
	step abi.Step
	old  string
}

// doubt returns what speaks against a record whose writes were answered without a refusal, or "".
func (p *pass) doubt(writes []abi.Exchange, loaded *extract.Page, visited *flow.Visited) string {
	if idle := p.unsentStep(writes); idle > 0 {
		return fmt.Sprintf("only earlier steps sent anything, and not page step %d; "+
			"the record may have had that value already", idle)
	}
	last, now := writes[len(writes)-1], visited.Page
	isNew := func(message string) bool { return !slices.Contains(loaded.Messages().Successes, message) }
	saysSuccess := slices.ContainsFunc(now.Messages().Successes, isNew)
	for _, r := range p.replaced {
		sent, _ := tree.Parse(last.Body)
		answer, _ := tree.Parse(last.Response)
		if key := r.keptIn(sent, answer); key != "" {
			return fmt.Sprintf("the answer still has the old value of %.60q", key)
		}
		fields, isExact, _ := locate.Find(now.Page, r.step) // the step was taken, so it is well formed
		if isExact && len(fields) == 1 && fields[0].Value().Scalar() == r.old && !saysSuccess &&
			!now.Says(r.step.Value) {
			return fmt.Sprintf("%.60q has its old value again", subjectOf(r.step))
		}
	}
	if last.Method != effect.MethodSocket || saysSuccess {
		return ""
	}
	visited.Answer = p.newWords(now)
	for _, line := range visited.Answer {
		isUnusual := p.visit.Usual != nil && !slices.Contains(p.visit.Usual, line) && !strings.Contains(line, valueMark)
		if isUnusual || refusing.MatchString(line) {
			return fmt.Sprintf("the page answered its message with %.100q", line)
		}
	}
	return ""
}

// keptIn returns the member for which the new value was sent and the old one came back, or "".
func (r replaced) keptIn(sent, answer *tree.Value) string {
	for key, value := range sent.Members {
		if value.Scalar() == r.step.Value && answer.Get(key).Scalar() == r.old {
			return key
		}
		if inner := r.keptIn(value, answer.Get(key)); inner != "" {
			return inner
		}
	}
	return ""
}

const valueMark = "…"

var (
	figures  = regexp.MustCompile(`\d+`)
	refusing = regexp.MustCompile(`(?i)\b(no such|not|cannot|can't|error|failed|invalid|denied|already)\b|失败|错误|无效`)
)

// newWords lists the lines that the last step brought, with the steps' values and all figures made alike.
func (p *pass) newWords(now *extract.Page) (lines []string) {
	var pairs []string
	for _, step := range p.Steps {
		if value := page.Tidy(step.Value); value != "" && prose.OneOf(step.Action, "type choose") {
			pairs = append(pairs, value, valueMark)
		}
	}
	before, withoutValues := (&extract.Page{Page: p.beforeStep}).Lines(), strings.NewReplacer(pairs...)
	for _, line := range now.Lines() {
		if !slices.Contains(before, line) {
			lines = append(lines, figures.ReplaceAllString(withoutValues.Replace(line), "N"))
		}
	}
	return lines
}

// unsentStep returns the number of a step after the last write that gives a value or names a change, or zero. The
// writes were then only the way to the record, such as a search.
func (p *pass) unsentStep(writes []abi.Exchange) int {
	for i, step := range slices.Backward(p.Steps) {
		if slices.ContainsFunc(writes, func(x abi.Exchange) bool { return x.Step > i }) {
			break
		}
		if prose.OneOf(step.Action, "type choose check uncheck upload") ||
			step.Action == "click" && effect.NamesChange(step.Name) && prose.Fold(step.Name) != "close" {
			return i + 1
		}
	}
	return 0
}
