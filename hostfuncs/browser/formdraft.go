package browser

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// draftOfForm compares the request that a page has made with its form as that was before the changes.
func (s *replaySession) draftOfForm(f *formPage, index int, changes []abi.Change, before []Field) (*draft, error) {
	p, form := f.paused, f.seen.Forms[index]
	given := map[string]bool{}
	for _, change := range changes {
		given[form.Controls[change.Control-1].Name] = true
	}
	// What the guest has set is never masked, whatever it is called.
	isToken := func(use abi.TokenUse, value string) bool {
		_, onRecord := credentials.TokenFor(s.site.Tokens, p.URL, use)
		isForms := slices.ContainsFunc(form.Controls, func(c abi.Control) bool {
			return isSecret(c) && c.Name == use.Name && c.Value == value
		})
		isGiven := slices.ContainsFunc(changes, func(c abi.Change) bool { return slices.Contains(c.Values, value) })
		isNamed := secret.Named(use.Name) && credentials.IsTokenField(use.Name, value, form.Page)
		return value != "" && !isGiven && !given[use.Name] && (isForms || isNamed || onRecord && s.vault.Holds(value))
	}
	request := p.Request
	if request.Binary && request.Bytes != nil && p.Kind == "Document" { // text/plain in a legacy charset
		request.Binary, request.Body = false, string(request.Bytes)
	}
	if request.Binary {
		return nil, fault.New(fault.ProviderError, "body-not-text",
			"the form's page sends a body that cannot be shown").
			Fix(useThePage)
	}
	charset, _, _ := strings.Cut(strings.ReplaceAll(f.seen.Charsets[index], ",", " "), " ")
	w := show(request, cmp.Or(charset, f.served.charset), isToken)
	w.Body, w.Files = "", nil
	w.Context = Context{Page: f.seen.Title, Heading: f.seen.Heading, Box: f.tab.Box()}
	if p.Kind == "Document" {
		w.Headers = nil
	}
	var was *original
	f.locked(func() {
		f.forms = []*original{{fields: before, form: form}}
		was = f.originalOf(&exchange{Paused: p}, w.Fields)
	})
	if was == nil && p.IsForm() {
		was = f.forms[0]
	}
	if was != nil {
		w.Before = maskedLike(w.Fields, gate.Unnest(withoutPasswords(form.Controls, was.fields)))
		w.Controls = withChosenOptions(was.form.Controls, slices.Concat(w.Before, w.Fields))
	}
	old, sent := byName(before), byName(w.Fields)
	terms := []any{p.Method, steady(w, given)}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isSet := func(c abi.Change) bool {
			return form.Controls[c.Control-1].Name == name && len(c.Values) > 0 &&
				!slices.Contains(old[name], c.Values[0])
		}
		if sent[name] != nil && slices.Equal(old[name], sent[name]) && slices.ContainsFunc(changes, isSet) {
			return nil, fault.New(fault.ProviderError, "value-undone",
				"the page's script sets %s back as it sends the form, so nothing was sent", quote(name)).Fix(useThePage)
		}
		terms = append(terms, name, old[name])
	}
	// Where a page has a form for each row, only its hidden fields say whose it is.
	sibling := func(other abi.Form) bool { return other.Action == form.Action }
	hasSiblings := slices.ContainsFunc(slices.Delete(slices.Clone(f.seen.Forms), index, index+1), sibling)
	for _, c := range form.Controls {
		if isHidden(c) && !c.Token && (hasSiblings || strings.EqualFold(c.Name, "id")) {
			terms = append(terms, c.Name, withoutTimes(c.Value))
		}
	}
	return &draft{shown: w, terms: termsOf(terms...)}, nil
}

var times = regexp.MustCompile(`\b[12]\d{9}(\d{3})?\b|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*`)

func withoutTimes(text string) string { return times.ReplaceAllString(text, "TIME") }

// steady lists a form's address and changes so that two loads of an unchanged record give the same list. So it blanks
// the times that a script adds, and gives a copy of an unchanged field by that field's name.
func steady(w Write, given map[string]bool) (terms []Field) {
	address, _, _ := strings.Cut(strings.ReplaceAll(w.URL, "?", ";"), ";") // servlets append ;jsessionid=
	old, next := byName(w.Before), byName(w.Fields)
	for _, f := range slices.Concat(w.Query, changesOf(w.Before, w.Fields)) {
		source := slices.IndexFunc(w.Before, func(kept Field) bool {
			return kept.Value == f.Value && f.Value != "" && slices.Equal(old[kept.Name], next[kept.Name])
		})
		switch {
		case given[f.Name]:
		case source >= 0 && next[f.Name] != nil:
			f = Field{Name: f.Name + " as in", Value: w.Before[source].Name}
		default:
			f.Value = withoutTimes(f.Value)
		}
		terms = append(terms, f)
	}
	return append(terms, Field{Value: address})
}

// withoutPasswords masks the passwords that a form was served with.
func withoutPasswords(controls []abi.Control, fields []Field) []Field {
	fields = slices.Clone(fields)
	for _, c := range controls {
		if at := slices.Index(fields, Field{Name: c.Name, Value: c.Value}); at >= 0 && c.Value != "" && isSecret(c) {
			fields[at].Value = secret.Mask
		}
	}
	return fields
}

// withChosenOptions leaves of the controls what a question needs to put these fields into words.
func withChosenOptions(controls []abi.Control, fields []Field) []abi.Control {
	values, controls := byName(fields), slices.Clone(controls)
	for i, c := range controls {
		controls[i].Options = slices.Clone(slices.DeleteFunc(slices.Clone(c.Options), func(o abi.Option) bool {
			return !slices.Contains(values[c.Name], o.Value)
		}))
		if c.Type != "checkbox" && c.Type != "radio" {
			controls[i].Value = ""
		}
	}
	return controls
}
