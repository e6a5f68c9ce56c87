package flow

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
)

// Describe says what the flow takes and does, to follow its name: " (args: team): all of GET /items; then …".
func (plan *Plan) Describe() string {
	const longestStep = 110
	var steps []string
	for _, s := range plan.steps {
		text := cmp.Or(s.Endpoint, s.URL)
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
		steps = append(steps, prose.Line(text, longestStep))
	}
	args := cmp.Or(strings.Join(slices.Sorted(slices.Values(plan.args)), ", "), "none")
	return " (args: " + args + "): " + strings.Join(steps, "; then ")
}
