package form

import (
	"slices"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// checkServedWhole refuses a form whose values the page's script brings. Sent as it is served, it would empty
// them, and the question would show no change.
func (f *filler) checkServedWhole() error {
	if f.want.OnlyReads {
		return nil
	}
	// Where no text is served at all, script also brings the fields that were empty when recon saw the form.
	isTemplate := slices.ContainsFunc(f.Controls, f.awaitsScript) &&
		!slices.ContainsFunc(f.Controls, func(c abi.Control) bool { return isText(c) && c.Value != "" })
	var unknown []string
	for i, c := range f.Controls {
		isField := !c.Locked && !prose.OneOf(c.Type, "hidden submit file password")
		if isField && !f.given[i] && (isTemplate || f.awaitsScript(c)) {
			unknown = prose.AppendNew(unknown, c.Name)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	const problem = "the page's script fills this form in, so sending it as it is served could empty: %s"
	return invalid("scripted-form", problem, prose.List(unknown, 600)).
		Fix("Make the change with web_page, which runs the script. Or give each of those fields its value.")
}

func isText(c abi.Control) bool {
	return !prose.OneOf(c.Type, "hidden submit file password select checkbox radio color range")
}

// awaitsScript reports whether the field is served without the value, or the options, that script gave it at recon.
func (f *filler) awaitsScript(c abi.Control) bool {
	param := f.want.Endpoint.Param(playbook.InForm, c.Name)
	switch {
	case param == nil || c.Type == "hidden":
		return false
	case c.Type == "select":
		// A search box lists only what is chosen, which may be nothing.
		const searchBoxOptions = 2
		lacksOptions := !c.Multiple && len(param.Options) > searchBoxOptions &&
			!slices.ContainsFunc(c.Options, func(o abi.Option) bool { return o.Value != "" })
		return lacksOptions ||
			param.Scripted && slices.IndexFunc(c.Options, func(o abi.Option) bool { return o.Selected }) < 1
	case isText(c):
		return param.Scripted && c.Value == ""
	}
	return param.Scripted && !slices.ContainsFunc(f.Controls, func(box abi.Control) bool {
		return box.Name == c.Name && box.Checked
	})
}
