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
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// maxFormBytes bounds the pages whose forms one call keeps.
const maxFormBytes = 64 << 20

// liveForm is a form that the host has read itself, so that "unchanged" is never the guest's word.
type liveForm struct {
	abi.Form
	// index is its place among its page's forms.
	index int
	// requested is the page's URL before any redirect, and charset the caller's for it.
	requested *weburl.URL
	charset   string
	page      content
	context   Context
}

// filledForm is what the browser will submit, and how that differs from the form as it was served.
type filledForm struct {
	chrome.Form
	action        *weburl.URL
	before, after []Field
	controls      []abi.Control
	context       Context
}

func (s *replaySession) readForms(ctx context.Context, c abi.Command) (*abi.Result, error) {
	u, err := s.onSite(c.URL)
	err = cmp.Or(err, s.spend())
	if err != nil {
		return nil, err
	}
	if err := s.allow("form-page"); err != nil {
		return nil, err
	}
	forms, answer, err := s.fetchForms(ctx, u, c.Charset)
	if err != nil {
		return nil, err
	}
	s.formBytes += answer.Size
	if s.formBytes > maxFormBytes {
		return nil, fault.New(fault.TooLarge, "too-many-forms",
			"the pages of this call's forms are over the limit of %d MB", maxFormBytes>>20).
			Fix("Change fewer records in one call.")
	}
	s.stamp(answer)
	result := &abi.Result{Answer: answer}
	for _, form := range forms {
		s.forms = append(s.forms, form)
		form.ID = len(s.forms)
		result.Forms = append(result.Forms, withoutSecretValues(form.Form))
	}
	return result, nil
}

func (s *replaySession) fetchForms(
	ctx context.Context, u *weburl.URL, charset string,
) ([]*liveForm, *abi.Answer, error) {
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
	blank, err := s.blank(ctx)
	if err != nil {
		return nil, nil, err
	}
	var found survey
	err = blank.World.Run(ctx, "form", &found, page.text, c.out.URL.String())
	var forms []*liveForm
	for i, form := range found.Forms {
		s.markTokens(form)
		forms = append(forms, &liveForm{Form: form, index: i, requested: u, charset: charset, page: page,
			context: Context{Page: found.Title, Heading: found.Heading}})
	}
	return forms, &c.answer, err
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

func (s *replaySession) checkForm(ctx context.Context, r *abi.Request) (*outgoing, error) {
	if r.Form.Form < 1 || r.Form.Form > len(s.forms) {
		return nil, hostfuncs.Violation("unknown-form", "it named a form that it has not read in this call")
	}
	return s.fillIn(ctx, s.forms[r.Form.Form-1], r)
}

// refill reads the form again just before it is sent. Its tokens are then fresh, and no field that someone
// else has changed since is set back.
func (s *replaySession) refill(ctx context.Context, r *abi.Request, approved *outgoing) (*outgoing, error) {
	was := s.forms[r.Form.Form-1]
	if err := s.grant.Trail.Allow(hostfuncs.CDP, abi.CommandReadForms, s.vault.Target(was.requested),
		"form-page"); err != nil {
		return nil, err
	}
	forms, _, err := s.fetchForms(ctx, was.requested, was.charset)
	if err != nil {
		return nil, err
	}
	changed := fault.New(fault.ProviderError, "form-changed",
		"the form has changed since it was read, so nothing was sent").
		Fix("Someone may have edited the record, or the session has ended. " +
			"Call again, and the user is shown it as it is now.")
	if was.index >= len(forms) {
		return nil, changed
	}
	out, err := s.fillIn(ctx, forms[was.index], r)
	if err != nil || out.Method != approved.Method || out.URL.String() != approved.URL.String() ||
		out.Operation() != approved.Operation() ||
		s.site.Rules.Classify(out.Request) != s.site.Rules.Classify(approved.Request) ||
		out.form.context.Label != approved.form.context.Label ||
		!slices.Equal(changesOf(out.form.before, out.form.after), changesOf(approved.form.before, approved.form.after)) {
		return nil, cmp.Or(context.Cause(ctx), error(changed))
	}
	out.files = approved.files
	return out, nil
}

// fillIn has the browser fill the form in, and says from its entries what would change.
func (s *replaySession) fillIn(ctx context.Context, form *liveForm, r *abi.Request) (*outgoing, error) {
	if err := checkFilling(form.Controls, r); err != nil {
		return nil, err
	}
	blank, err := s.blank(ctx)
	if err != nil {
		return nil, err
	}
	var got struct {
		Method, Action, Enctype, Charset string
		Before, After                    []chrome.Entry
		Unfit                            int
	}
	filling := map[string]any{"form": form.index, "submitter": r.Form.Submitter, "changes": r.Form.Changes}
	if err := blank.World.Run(ctx, "form", &got, form.page.text, form.Page, filling); err != nil {
		return nil, err
	}
	action, err := s.onSite(got.Action)
	isASCII := func(text string) bool {
		return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	}
	switch {
	case err != nil:
		return nil, err
	case got.Unfit > 0:
		c := form.Controls[got.Unfit-1]
		return nil, fault.New(fault.InvalidArgs, "bad-value",
			"the %s field %s does not take that value, so nothing was sent", c.Type, quote(c.Name)).
			Fix("Give a date as 2030-12-31, a number as 1234.5, and no line break except in a text area.")
	case len(r.Files) > 0 && got.Enctype != gate.MultipartType:
		return nil, invalid("bad-files", "this form is not multipart, so it cannot send a file")
	case form.page.charset+got.Charset == "" && isASCII(form.page.text) &&
		slices.ContainsFunc(got.After, func(e chrome.Entry) bool {
			return !isASCII(e.Value)
		}):
		return nil, undeclaredCharset()
	}
	filled := &filledForm{action: action, controls: form.Controls, context: form.context, Form: chrome.Form{
		Page: form.Page, Enctype: got.Enctype, Charset: got.Charset + " " + cmp.Or(form.page.charset, "utf-8"),
		Entries: got.After,
	}}
	if r.Form.Submitter > 0 {
		filled.context.Action, filled.context.Label = "click", form.Controls[r.Form.Submitter-1].Label
	}
	after := withoutSecrets(form.Controls, got.After)
	filled.before, filled.after = withoutSecrets(form.Controls, got.Before), after

	// A token in the action differs at each reading.
	judged, query := *action, gate.Decode(action.Query)
	judged.Path, _, _ = strings.Cut(action.Path, ";")
	for i, f := range query {
		if secret.Named(f.Name) && credentials.IsTokenField(f.Name, f.Value, form.Page) {
			query[i].Value = secret.Mask
		}
	}
	out := &outgoing{
		form: filled, Request: effect.Request{Method: got.Method, URL: &judged, Headers: map[string]string{}},
	}
	if got.Method == http.MethodGet {
		query = after
	} else {
		out.Body, out.Headers["content-type"] = gate.Encode(after), got.Enctype
	}
	judged.Query, judged.HasQuery = gate.Encode(query), len(query) > 0
	return out, nil
}

// withoutSecrets returns a form's text entries, with its own tokens and the passwords that it was served with masked.
func withoutSecrets(controls []abi.Control, entries []chrome.Entry) (fields []gate.Field) {
	masked := map[gate.Field]bool{}
	for _, c := range controls {
		if c.Value != "" && isSecret(c) {
			masked[gate.Field{Name: c.Name, Value: c.Value}] = true
		}
	}
	for _, entry := range entries {
		field := gate.Field{Name: entry.Name, Value: entry.Value}
		if masked[field] {
			field.Value = secret.Mask
		}
		if !entry.IsFile {
			fields = append(fields, field)
		}
	}
	return fields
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
		case c.Locked || c.Type == "submit" || c.Type == "file":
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
