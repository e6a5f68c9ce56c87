package form

import (
	"cmp"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Filled is a form that is ready to be submitted.
type Filled struct {
	Submission abi.Submission
	// Page is where the form is, and Action where it goes.
	Page, Action string
	// Files maps the names of file fields to the caller's paths.
	Files map[string]string
	// Names are those of its fields that a person sees, by which to know the form again.
	Names   []string
	changed map[string]wasField
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format+". Nothing was sent", args...)
}

// Fill chooses the endpoint's form among those of a page and fills it in. It returns nil if the page has none.
func Fill(forms []abi.Form, want Want, page string) (*Filled, error) {
	var best *filler
	var isTied bool
	var failure error
	for _, live := range forms {
		f := &filler{Form: live, want: want, page: page}
		if !f.isEndpoint() {
			continue
		}
		switch err := f.fill(); {
		case err != nil:
			failure = cmp.Or(failure, err)
		case best == nil || f.fit() > best.fit():
			best, isTied = f, false
		case f.fit() == best.fit() && (f.Action != best.Action || !reflect.DeepEqual(f.Controls, best.Controls)):
			isTied = true
		}
	}
	if best == nil {
		return nil, failure
	}
	if isTied {
		return nil, invalid("form-ambiguous", "%s has several forms for %s", page, want.Endpoint.ID).
			Fix("Say which by its path parameters, or by one of its hidden fields in body: %s.", best.hiddenNames())
	}
	return best.result(), nil
}

// isEndpoint reports whether the form, by itself or by one of its buttons, makes the endpoint's request.
func (f *filler) isEndpoint() bool {
	if f.isSentByScript() {
		return true
	}
	leadsThere := f.leadsThere(f.Action) || slices.ContainsFunc(f.Controls, func(c abi.Control) bool {
		return c.Action != "" && f.leadsThere(c.Action)
	})
	action, err := weburl.Parse(f.Action)
	if !strings.EqualFold(f.Method, "POST") || !leadsThere || err != nil {
		return false
	}
	// An edit form and a delete form often differ only in a hidden field.
	hidden, wanted := url.Values{}, f.operations()
	for _, c := range f.Controls {
		if c.Type == "hidden" && !f.isStandIn(c) {
			hidden.Add(c.Name, c.Value)
		}
	}
	headers := map[string]string{"content-type": playbook.FormType}
	own := effect.Request{Method: "POST", URL: action, Headers: headers, Body: hidden.Encode()}.Operation()
	if method := hidden.Get("_method"); own == "" && !strings.EqualFold(method, "post") {
		own = method
	}
	for operation := range strings.SplitSeq(own, "+") {
		// An id may lack its routing value, which is then among the endpoint's defaults.
		isDefault := slices.ContainsFunc(f.want.Endpoint.Params, func(p playbook.Param) bool {
			return p.Default.Scalar() == operation && len(wanted) == 0
		})
		if operation != "" && operation != effect.Unclear && !slices.Contains(wanted, operation) && !isDefault {
			return false
		}
	}
	return !slices.ContainsFunc(wanted, func(operation string) bool {
		return !slices.Contains(strings.Split(own, "+"), operation) && f.offering(operation) < 0
	})
}

// isSentByScript reports whether the form has no action of its own, on the page that the caller has named for a
// script's request. The user is shown where it really goes.
func (f *filler) isSentByScript() bool {
	action, _, _ := strings.Cut(f.Action, "#")
	return f.want.Page != "" && f.want.Endpoint.Source == playbook.FromRequest && action == f.Page
}

func (f *filler) operations() []string {
	return strings.FieldsFunc(f.want.Endpoint.Operation, func(r rune) bool { return r == '+' })
}

// offering returns the control that has this value or option, or -1.
func (f *filler) offering(value string) int {
	return slices.IndexFunc(f.Controls, func(c abi.Control) bool {
		return c.Value == value && prose.OneOf(c.Type, "submit radio hidden") ||
			slices.ContainsFunc(c.Options, func(o abi.Option) bool { return o.Value == value })
	})
}

// leadsThere compares an action with the endpoint, and with the values that the caller gave for its URL.
func (f *filler) leadsThere(address string) bool {
	if address == f.Action && f.isSentByScript() {
		return true
	}
	e := f.want.Endpoint
	action, err := weburl.Parse(address)
	if err != nil || action.Origin() != e.Origin {
		return false
	}
	actionPath, _, _ := strings.Cut(action.Path, ";") // servlets append ;jsessionid=
	got, template := strings.Split(actionPath, "/"), strings.Split(e.Path, "/")
	if len(got) != len(template) {
		return false
	}
	for i, segment := range template {
		isOpen := false
		filled := playbook.FillPath(segment, func(name string) string {
			isOpen = f.want.Params.Get(name) == nil
			return f.want.Params.Get(name).Scalar()
		})
		if decoded, _ := url.PathUnescape(got[i]); !isOpen && filled != decoded && filled != got[i] {
			return false
		}
	}
	query, _ := url.ParseQuery(action.Query) // what can be read will do
	_, ofPage, _ := strings.Cut(f.page, "?")
	pageQuery, _ := url.ParseQuery(ofPage)
	for key, value := range f.want.Query.Members {
		// An action may leave the record to its page, and to a hidden field there.
		if cmp.Or(query.Get(key), pageQuery.Get(key)) != value.Scalar() {
			return false
		}
	}
	return true
}

// fit prefers the form that has the fields which recon saw, and whose hidden fields need no change.
func (f *filler) fit() (score int) {
	const hiddenChange = 1000
	for _, c := range f.Controls {
		if f.want.Endpoint.Param(playbook.InForm, c.Name) != nil {
			score++
		}
	}
	for _, change := range f.changes {
		if f.Controls[change.Control-1].Type == "hidden" {
			score -= hiddenChange
		}
	}
	return score
}

func (f *filler) hiddenNames() string {
	var names []string
	for _, c := range f.Controls {
		if c.Type == "hidden" && !c.Locked {
			names = append(names, c.Name)
		}
	}
	return prose.List(names, 300)
}

// notSaving are the words of buttons that do something other than save a form.
const notSaving = "delete remove destroy cancel discard preview 删除 取消 预览"

// chooseButton takes the button that Enter would press, unless that one gives up or deletes and another does not.
// Such a one is pressed unasked only where it is all that the form is for.
func (f *filler) chooseButton() error {
	// A playbook has the first named button as its default whether or not that was ever pressed.
	firstNamed := slices.IndexFunc(f.Controls, func(c abi.Control) bool { return c.Type == "submit" && c.Name != "" })
	chosen, best := 0, -1
	var labels []string
	for i, c := range f.Controls {
		if c.Type != "submit" || c.Locked || !f.leadsThere(cmp.Or(c.Action, f.Action)) {
			continue
		}
		labels = append(labels, cmp.Or(c.Label, c.Name))
		rank := 1
		switch param := f.want.Endpoint.Param(playbook.InForm, c.Name); {
		case slices.Contains(f.operations(), c.Value):
			rank = 3
		case prose.Mentions(c.Name+" "+c.Value+" "+c.Label, strings.Fields(notSaving)...):
			rank = 0
		case i != firstNamed && param != nil && param.Default.IsScalar() && param.Default.Text == c.Value:
			rank = 2
		}
		if rank > best {
			chosen, best = i+1, rank
		}
	}
	if best == 0 && (len(labels) > 1 || len(f.changes)+len(f.files) > 0) {
		return invalid("no-saving-button", "no button of the form seems to save it: %s", prose.List(labels, 200)).
			Fix(`If one is meant, name it in body, as in {%q: true}. A form of several stages needs web_page.`,
				prose.Line(labels[0], 60))
	}
	f.submitter = chosen
	return nil
}

func (f *filler) result() *Filled {
	filled := &Filled{Page: f.page, Action: f.Action, Files: f.files, changed: f.changedFields()}
	filled.Submission = abi.Submission{Form: f.ID, Changes: f.changes, Submitter: f.submitter}
	if f.submitter > 0 {
		filled.Action = cmp.Or(f.Controls[f.submitter-1].Action, f.Action)
	}
	const enough = 3
	for _, c := range f.Controls {
		if c.Name != "" && c.Type != "hidden" && c.Type != "submit" && len(filled.Names) < enough {
			filled.Names = append(filled.Names, c.Name)
		}
	}
	return filled
}
