package flow

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
)

// Describe says what the flow takes and does, to follow its name: " (args: team): all of GET /items; then …".
func (plan *Plan) Describe() string { return " (" + plan.Takes() + "): " + plan.Does() }

// Takes names the flow's arguments, and the columns of its input.
func (plan *Plan) Takes() string {
	text := "args: " + cmp.Or(strings.Join(slices.Sorted(slices.Values(plan.args)), ", "), "none")
	for _, s := range plan.steps {
		if s.readsInput {
			text += "; input's columns: " + strings.Join(s.namesUnder("item."), ", ")
		}
	}
	return text
}

// Does outlines the flow's steps.
func (plan *Plan) Does() string {
	const longestStep = 110
	var steps []string
	for _, s := range plan.steps {
		text := s.Site + cmp.Or(s.Endpoint, s.URL)
		if s.paginates() {
			text = "all of " + text
		}
		if s.ForEach != "" {
			text = "for each " + text
		}
		if s.Where != nil {
			text += " where " + s.Where.String()
		}
		if s.Body != nil && len(s.Body.Keys) > 0 {
			text += " with " + strings.Join(s.Body.Keys, ", ")
		}
		if len(s.Fields) > 0 {
			text += " giving " + strings.Join(s.Fields, ", ")
		}
		steps = append(steps, prose.Line(text, longestStep)+s.describePage())
	}
	return strings.ReplaceAll(strings.Join(steps, "; then "), "{{args.", "{{")
}

func (s *step) describePage() (text string) {
	for _, step := range s.Page {
		if step.Action == "wait" {
			continue
		}
		text += ", " + strings.TrimSpace(step.Action+" "+cmp.Or(step.Name, step.Value, step.Role, step.Selector))
		if step.Row != "" && !strings.Contains(step.Name, step.Row) {
			text += " in the row " + step.Row
		}
	}
	return text
}
