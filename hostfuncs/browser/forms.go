package browser

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// formPlace is where to find a form again.
type formPlace struct {
	// requested is the page's URL before any redirect, and charset the caller's for it.
	requested *weburl.URL
	charset   string
	index     int
}

func (s *replaySession) readForms(ctx context.Context, c abi.Command) (*abi.Result, error) {
	u, err := s.onSite(c.URL)
	err = cmp.Or(err, s.spend())
	if err != nil {
		return nil, err
	}
	s.allowed = true
	f, answer, err := s.loadForms(ctx, u, c.Charset)
	if err != nil {
		return nil, err
	}
	s.stamp(answer)
	result := &abi.Result{Answer: answer}
	for i := 0; f != nil && i < len(f.seen.Forms); i++ {
		form := withoutSecretValues(f.seen.Forms[i])
		s.forms = append(s.forms, formPlace{u, c.Charset, i})
		form.ID = len(s.forms)
		result.Forms = append(result.Forms, form)
	}
	return result, nil
}

// loadForms fetches a page and runs it. There is no formPage if the answer is not a page.
func (s *replaySession) loadForms(ctx context.Context, u *weburl.URL, charset string) (*formPage, *abi.Answer, error) {
	if err := s.grant.Trail.Allow(hostfuncs.CDP, abi.CommandReadForms, s.vault.Target(u), "form-page"); err != nil {
		return nil, nil, err
	}
	c, page, err := s.fetchPage(ctx, u, charset, false, func(abi.Token) bool { return true })
	if err != nil || !strings.Contains(c.answer.Headers["content-type"], "html") || c.answer.Status/100 != 2 {
		return nil, &c.answer, err
	}
	switch {
	case c.answer.Cut:
		return nil, nil, fault.New(fault.TooLarge, "form-page-cut",
			"the form's page is over the limit of %d bytes, so nothing was sent", c.answer.Size).
			Fix("The user can raise the maxResponseBytes setting.")
	case page.charset == "" && strings.ContainsRune(page.text, unicode.ReplacementChar):
		return nil, nil, undeclaredCharset()
	}
	f, err := s.runForms(ctx, c, page)
	if err == nil {
		f.requestedAt = u
	}
	return f, &c.answer, err
}

func undeclaredCharset() error {
	return fault.New(fault.InvalidArgs, "undeclared-charset",
		"the form's page declares no charset, so its text cannot be sent back safely; nothing was sent").
		Fix("Give charset, such as gbk, utf-8 or windows-1252.")
}

// markTokens marks and masks the hidden fields that are tokens, and returns their records.
func (c *call) markTokens(form abi.Form) (tokens []abi.Token) {
	action, err := c.grant.onSite(form.Action)
	in := abi.InForm
	if form.Method == http.MethodGet {
		in = abi.InQuery
	}
	for i, field := range form.Controls {
		// A hidden field with the name of a checkbox stands for its "off".
		isTwin := func(other abi.Control) bool { return other.Name == field.Name && !isHidden(other) }
		if !isHidden(field) || !credentials.IsTokenField(field.Name, field.Value, form.Page) ||
			slices.ContainsFunc(form.Controls, isTwin) {
			continue
		}
		c.vault.Add(field.Value)
		form.Controls[i].Token, form.Controls[i].Locked = true, true
		if err == nil {
			tokens = append(tokens, abi.Token{
				Origin: action.Origin(), In: in, Name: field.Name, Path: action.Path,
				Source: abi.TokenSource{Kind: abi.SourceInput, Key: field.Name, Page: form.Page},
			})
		}
	}
	return tokens
}

func isSecret(c abi.Control) bool { return c.Type == "password" || c.Token }

// withoutSecretValues empties passwords and tokens, which may be too short to be masked by their value.
func withoutSecretValues(form abi.Form) abi.Form {
	form.Controls = slices.Clone(form.Controls)
	for i, c := range form.Controls {
		if isSecret(c) {
			form.Controls[i].Value = ""
		}
	}
	return form
}

// pageOf returns the form's page with nothing filled in yet, and loads it again if need be.
func (s *replaySession) pageOf(ctx context.Context, place formPlace) (*formPage, error) {
	if f := s.formPage; f != nil && f.requestedAt == place.requested && !f.isFilled && !f.tab.Gone() {
		return f, nil
	}
	f, _, err := s.loadForms(ctx, place.requested, place.charset)
	if err == nil && (f == nil || place.index >= len(f.seen.Forms)) {
		err = fault.New(fault.ProviderError, "form-gone", "the form is no longer there, so nothing was sent").
			Fix("The record may have been deleted, or the session may have ended.")
	}
	return f, err
}

// composeForm fills a form in, presses its button, and keeps the request that the page then makes.
func (s *replaySession) composeForm(ctx context.Context, r *abi.Request) (*outgoing, error) {
	if r.Form.Form < 1 || r.Form.Form > len(s.forms) {
		return nil, hostfuncs.Violation("unknown-form", "it named a form that it has not read in this call")
	}
	place := s.forms[r.Form.Form-1]
	f, err := s.pageOf(ctx, place)
	if err != nil {
		return nil, err
	}
	controls := f.seen.Forms[place.index].Controls
	if err := cmp.Or(checkFilling(controls, r), f.checkFed()); err != nil {
		return nil, err
	}
	changes := slices.Clone(r.Form.Changes)
	for i, change := range changes {
		if c := controls[change.Control-1]; change.Edit != nil {
			text, err := s.replaceOnce(c.Name, c.Value, *change.Edit)
			if err != nil {
				return nil, err
			}
			changes[i].Values, changes[i].Edit = []string{text}, nil
		}
		if f.served.charset+f.seen.Charsets[place.index] == "" && isASCII(f.served.text) &&
			!isASCII(strings.Join(changes[i].Values, "")) {
			return nil, undeclaredCharset()
		}
	}
	files, err := s.readUploads(r)
	if err != nil {
		return nil, err
	}
	ctx = f.attend(ctx, nil)
	before, err := f.fill(ctx, place.index, changes, files)
	if err != nil {
		return nil, err
	}
	p, err := f.press(ctx, place.index, r.Form.Submitter)
	if err != nil {
		return nil, err
	}
	if _, err := s.onSite(p.URL.String()); err != nil {
		return nil, err
	}
	out := &outgoing{Request: p.Request.Request, form: p}
	out.draft, err = s.draftOfForm(f, place.index, changes, before)
	if r.Form.Submitter > 0 && err == nil {
		shown := &out.draft.shown
		shown.Context.Action, shown.Context.Label = "click", controls[r.Form.Submitter-1].Label
		out.draft.terms = termsOf(out.draft.terms, shown.Context.Label)
	}
	return out, err
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// checkFilling allows only what a person could do in the form, and setting a hidden field that is no token.
func checkFilling(controls []abi.Control, r *abi.Request) error {
	control := func(number int) abi.Control {
		if number < 1 || number > len(controls) {
			return abi.Control{Locked: true}
		}
		return controls[number-1]
	}
	if button := control(r.Form.Submitter); r.Form.Submitter != 0 && (button.Type != "submit" || button.Locked) {
		return invalid("bad-field", "the form has no such button to press")
	}
	for _, change := range r.Form.Changes {
		c := control(change.Control)
		isOffered := func(value string) bool {
			return slices.ContainsFunc(c.Options, func(o abi.Option) bool { return o.Value == value && !o.Disabled })
		}
		switch {
		case c.Locked || c.Type == "submit" || c.Type == "file" || c.Type == "password" && change.Edit != nil:
			return invalid("bad-field", "the form's field %s cannot be set", quote(c.Name))
		case len(change.Values) > 1 && (c.Type != "select" || !c.Multiple):
			return invalid("bad-field", "the form's field %s takes one value", quote(c.Name))
		case slices.ContainsFunc(change.Values, func(value string) bool {
			return strings.Contains(value, secret.Mask)
		}):
			return maskedValue()
		case c.Type == "select" && slices.ContainsFunc(change.Values, func(value string) bool {
			return !isOffered(value)
		}):
			return invalid("bad-field", "the form's field %s does not offer that option", quote(c.Name))
		}
	}
	for name := range maps.Keys(r.Files) {
		if !slices.ContainsFunc(controls, func(c abi.Control) bool {
			return c.Name == name && c.Type == "file" && !c.Locked
		}) {
			return invalid("bad-files", "the form has no file field %s", quote(name))
		}
	}
	return nil
}
