package form

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// filler fills one form in. It records only what differs from the form as it is.
type filler struct {
	abi.Form
	want Want
	page string

	changes   []abi.Change
	submitter int
	files     map[string]string
	// given holds the controls that the caller has spoken of, by index.
	given map[int]bool
}

func (f *filler) fill() error {
	f.given = map[int]bool{}
	if err := f.setAll("", f.want.Body); err != nil {
		return err
	}
	for _, edit := range f.want.Edits {
		if err := f.edit(edit); err != nil {
			return err
		}
	}
	for key, path := range f.want.Files.Members {
		if err := f.attach(key, path.Text); err != nil {
			return err
		}
	}
	// Where the operation is a choice in the form, the endpoint makes it.
	for _, operation := range f.operations() {
		if at := f.offering(operation); at >= 0 && !f.given[at] && prose.OneOf(f.Controls[at].Type, "select radio") {
			if err := f.set(f.Controls[at].Name, tree.Text(operation)); err != nil {
				return err
			}
		}
	}
	if f.submitter == 0 {
		if err := f.chooseButton(); err != nil {
			return err
		}
	}
	return f.checkRequired()
}

// edit leaves the replacing to the host, since the text may hold what is masked here.
func (f *filler) edit(edit abi.Edit) error {
	controls, err := f.named(edit.Field)
	if err != nil {
		return err
	}
	if len(controls) > 1 || !isText(f.Controls[controls[0]]) {
		return invalid("bad-edit", "%.100q is not one text field", edit.Field).Fix("Give its value in body.")
	}
	f.given[controls[0]], f.changes = true, append(f.changes, abi.Change{Control: controls[0] + 1, Edit: &edit})
	return f.checkChanges(f.changes[len(f.changes)-1:])
}

// setAll also reads {"issue": {"subject": …}} as issue[subject].
func (f *filler) setAll(parent string, fields *tree.Value) error {
	for key, value := range fields.Members {
		if parent != "" {
			key = parent + "[" + key + "]"
		}
		set := f.set
		if value.Is(tree.Object) {
			set = f.setAll
		}
		if err := set(key, value); err != nil {
			return err
		}
	}
	return nil
}

func sameWords(a, b string) bool {
	plain := func(text string) string { return strings.Join(strings.Fields(strings.Trim(text, " :：*\u00a0")), " ") }
	return plain(a) != "" && strings.EqualFold(plain(a), plain(b))
}

// named returns the controls that key means: by name, or else by label, or else by the last part of a name.
func (f *filler) named(key string) ([]int, error) {
	for _, matches := range []func(abi.Control) bool{
		func(c abi.Control) bool { return c.Name == key },
		func(c abi.Control) bool { return c.Name == key+"[]" },
		func(c abi.Control) bool {
			return sameWords(c.Label, key) || c.Type == "submit" && sameWords(c.Value, key)
		},
		func(c abi.Control) bool { return strings.HasSuffix(strings.TrimSuffix(c.Name, "[]"), "["+key+"]") },
	} {
		var found []int
		var names []string
		for i, c := range f.Controls {
			if matches(c) {
				found, names = append(found, i), append(names, c.Name)
			}
		}
		names = slices.Compact(names)
		if len(names) > 1 {
			return nil, invalid("field-ambiguous", "%.100q could mean several fields", key).
				Fix("Use one of: %s.", prose.List(names, 400))
		} else if len(found) > 0 {
			return found, nil
		}
	}
	return nil, invalid("unknown-field", "the form at %s has no field %.100q", f.page, key).
		Fix("It has: %s.", f.fieldNames())
}

func withLabel(name, label string) string { return strings.TrimSuffix(name+" ("+label+")", " ()") }

func (f *filler) fieldNames() string {
	var names []string
	listed := map[string]bool{"": true}
	for _, c := range f.Controls {
		if !c.Locked && c.Type != "hidden" && !listed[c.Name] {
			listed[c.Name], names = true, append(names, withLabel(c.Name, prose.Line(c.Label, 40)))
		}
	}
	return prose.Line(cmp.Or(strings.Join(names, ", "), "no field that can be changed"), 1500)
}

// isStandIn reports whether another control of the same name is the one that a person works. A hidden field stands in
// for a box that is not ticked, and a locked one for a field that script would enable.
func (f *filler) isStandIn(c abi.Control) bool {
	isHidden := c.Type == "hidden"
	return (isHidden || c.Locked) && slices.ContainsFunc(f.Controls, func(other abi.Control) bool {
		return other.Name == c.Name && !prose.OneOf(other.Type, "hidden submit") && (isHidden || !other.Locked)
	})
}

func (f *filler) set(key string, value *tree.Value) error {
	all, err := f.named(key)
	if err != nil {
		return err
	}
	controls := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return f.isStandIn(f.Controls[i]) })
	if len(controls) == 0 {
		controls = all
	}
	for _, i := range all {
		f.given[i] = true
	}
	var values []string
	for _, element := range value.Elements() {
		if !element.IsScalar() {
			return invalid("bad-field", "the value of %.100q is not text, a number, a boolean or a list of those", key).
				Fix("Give JSON for a text field as a string.")
		}
		values = append(values, element.Text)
	}
	before := len(f.changes)
	switch first := f.Controls[controls[0]]; first.Type {
	case "file":
		if strings.Join(values, "") != "" {
			err = PathAsText(first.Name)
		}
	case "submit":
		err = f.press(key, controls, values)
	case "checkbox", "radio":
		err = f.tick(key, controls, values)
	case "select":
		err = f.choose(key, controls, values)
	default:
		err = f.write(key, controls, values)
	}
	return cmp.Or(err, f.checkChanges(f.changes[before:]))
}

// PathAsText is the error for a file field that is given in the body.
func PathAsText(field string) error {
	return invalid("path-as-text", "%q is a file field, and its value would be sent as text", field).
		Fix(`Give it in files: {%q: PATH}.`, field)
}

// checkChanges refuses what a person could not do. A hidden field often says whose form this is, and
// changing it would write this record's values over another's.
func (f *filler) checkChanges(changes []abi.Change) error {
	for _, change := range changes {
		switch c := f.Controls[change.Control-1]; {
		case c.Locked:
			return invalid("locked-field", "%q cannot be changed: it is disabled, read-only or a token", c.Name).
				Fix("Leave it out.")
		case c.Type != "hidden" || f.want.OnlyReads:
		case isOwnID(c.Name), f.want.Page == "" && (c.Value != "" || shape.IsIDName(c.Name)):
			hint := "Leave it out, or give as form the URL of the page that has the form of the record you mean."
			if !isOwnID(c.Name) {
				hint += " With form given, a hidden field other than the id may be changed."
			}
			return invalid("other-record", "the form at %s has the hidden %s %.60q, so it may be another record's",
				f.page, c.Name, c.Value).Fix("%s", hint)
		}
	}
	return nil
}

func (f *filler) write(key string, controls []int, values []string) error {
	if len(values) == 0 {
		values = make([]string, len(controls))
	}
	if len(values) != len(controls) {
		return invalid("bad-field", "%.100q is %s, and has %s", key, prose.Count(len(controls), "field"),
			prose.Count(len(values), "value")).Fix("Give one value for each, in a list.")
	}
	lines := strings.NewReplacer("\r\n", "\n")
	for n, i := range controls {
		// A password's and a token's value is not known here.
		if c := f.Controls[i]; lines.Replace(c.Value) != lines.Replace(values[n]) || c.Type == "password" {
			f.changes = append(f.changes, abi.Change{Control: i + 1, Values: values[n : n+1]})
		}
	}
	return nil
}

// pick finds an option by its value, or else by its label.
func pick(key string, options []abi.Option, text string) (int, error) {
	if at := slices.IndexFunc(options, func(o abi.Option) bool { return o.Value == text }); at >= 0 {
		return at, nil
	}
	var found []int
	var listed []string
	for i, option := range options {
		isRepeat := slices.ContainsFunc(found, func(at int) bool { return options[at].Value == option.Value })
		if sameWords(option.Label, text) && !isRepeat {
			found = append(found, i)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	// Of many options, those that resemble the text help most.
	for _, isLike := range []bool{true, false} {
		for _, option := range options {
			if prose.Mentions(option.Label, strings.ToLower(text)) == isLike {
				listed = append(listed, withLabel(option.Value, option.Label))
			}
		}
	}
	return 0, invalid("unknown-option", "%.100q has %s for %.100q", key, prose.Count(len(found), "option"), text).
		Fix("Give one of these, by value or label: %s.", prose.List(listed, 800))
}

func (f *filler) choose(key string, controls []int, values []string) error {
	for n, i := range controls {
		c, own := f.Controls[i], values
		switch {
		case len(controls) > 1 && len(values) == len(controls):
			own = values[n : n+1]
		case len(controls) > 1 || len(values) > 1 && !c.Multiple:
			return invalid("bad-field", "%.100q takes %s", key, prose.Count(len(controls), "value")).
				Fix("Give one value for each list of that name.")
		case len(values) == 0 && !c.Multiple:
			own = []string{""}
		}
		chosen := map[int]bool{}
		for _, value := range own {
			at, err := pick(key, c.Options, value)
			if err != nil {
				return err
			}
			switch option := c.Options[at]; {
			case option.Disabled && !option.Selected:
				return invalid("locked-field", "the option %.100q of %.100q is disabled", value, key).
					Fix("Choose another.")
			case strings.Contains(option.Value, secret.Mask):
				return invalid("masked-value", "the value of the option %.100q of %.100q is masked", value, key).
					Fix("Choose it with web_page.")
			}
			chosen[at] = true
		}
		var now, wanted []string
		for at, option := range c.Options {
			if option.Selected {
				now = append(now, option.Value)
			}
			if chosen[at] {
				wanted = append(wanted, option.Value)
			}
		}
		if !slices.Equal(now, wanted) {
			f.changes = append(f.changes, abi.Change{Control: i + 1, Values: wanted})
		}
	}
	return nil
}

func (f *filler) asOptions(controls []int) (options []abi.Option) {
	for _, i := range controls {
		options = append(options, abi.Option{Value: f.Controls[i].Value, Label: f.Controls[i].Label})
	}
	return options
}

// tick leaves exactly the given boxes of a group ticked. A box on its own also takes yes and no.
func (f *filler) tick(key string, controls []int, values []string) error {
	options, ticked := f.asOptions(controls), map[int]bool{}
	for _, value := range values {
		at, err := pick(key, options, value)
		switch {
		case err == nil:
			ticked[at] = true
		case len(controls) == 1 && prose.OneOf(strings.ToLower(value), "true 1 on yes checked"):
			ticked[0] = true
		case value != "" && (len(controls) > 1 || !prose.OneOf(strings.ToLower(value), "false 0 off no")):
			return err
		}
	}
	if f.Controls[controls[0]].Type == "radio" && len(ticked) != 1 {
		return invalid("bad-field", "%.100q takes exactly one of its options", key).
			Fix("Give that option's value or label.")
	}
	for n, i := range controls {
		c := f.Controls[i]
		// Ticking a radio button clears the others.
		if c.Checked != ticked[n] && (c.Type != "radio" || ticked[n]) {
			f.changes = append(f.changes, abi.Change{Control: i + 1, Checked: ticked[n]})
		}
	}
	return nil
}

func (f *filler) press(key string, controls []int, values []string) error {
	text := strings.Join(values, "")
	at, err := pick(key, f.asOptions(controls), text)
	switch {
	case err != nil && (len(values) == 0 || text == "false"):
		return nil
	case err != nil && len(controls) > 1 && text != "true":
		return err
	}
	button := f.Controls[controls[at]]
	if f.submitter != 0 || button.Locked || !f.leadsThere(cmp.Or(button.Action, f.Action)) {
		return invalid("bad-button", "%.100q is disabled, leads to another endpoint, or is a second button", key).
			Fix("Name one button of this form, or none.")
	}
	f.submitter = controls[at] + 1
	return nil
}

func (f *filler) attach(key, path string) error {
	controls, err := f.named(key)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(controls, func(i int) bool { return f.Controls[i].Type == "file" && !f.Controls[i].Locked })
	if at < 0 || f.Enctype != playbook.MultipartType {
		return invalid("not-a-file-field", "%.100q is no file field of a form that sends files", key).
			Fix("The form has: %s.", f.fieldNames())
	}
	if f.files == nil {
		f.files = map[string]string{}
	}
	f.files[f.Controls[controls[at]].Name], f.given[controls[at]] = path, true
	return nil
}

// checkRequired stops where a browser would: at a required field that is left empty. On a page that
// is not one record's, it also wants the hidden id, or the write would go to whichever record is there.
func (f *filler) checkRequired() error {
	for i, c := range f.Controls {
		param := f.want.Endpoint.Param(playbook.InForm, c.Name)
		if f.given[i] || c.Locked || param == nil || !param.Required {
			continue
		}
		isEmpty := c.Required && c.Value == "" && !prose.OneOf(c.Type, "select checkbox radio")
		isAnyRecord := c.Type == "hidden" && c.Value != "" && shape.IsIDName(c.Name) && !f.namesOneRecord()
		if isEmpty || isAnyRecord {
			return invalid("missing-value", "%s needs %q", f.want.Endpoint.ID, c.Name).
				Fix("Give it in body. The form has: %s.", f.fieldNames())
		}
	}
	return nil
}

// namesOneRecord reports whether the caller has said which record: by a page, a URL's values or a hidden id.
func (f *filler) namesOneRecord() bool {
	for i, c := range f.Controls {
		if f.given[i] && c.Type == "hidden" && shape.IsIDName(c.Name) {
			return true
		}
	}
	return f.want.Page != "" || len(f.want.Params.Elements())+len(f.want.Query.Elements()) > 0
}
