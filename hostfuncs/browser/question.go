package browser

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// Write is a request as it will really be sent, with the site's own tokens masked. One with no Method
// is a step that gives a file to the page at URL.
type Write struct {
	Method, URL, ContentType, Body string
	// Effect is why it counts as a write, and Context what led to it on a page.
	Effect  effect.Effect
	Context Context
	// Headers has lower-case names, and leaves out the content type and what the browser adds.
	Headers map[string]string
	// Query and Fields are the URL's query and the body, decoded. A form's Fields leave out its Changes.
	Query, Fields []Field
	// IsForm says that the host has read the form as it is now, and so knows the Changes.
	IsForm  bool
	Changes []Change
	// Button is the label of the form's button that is pressed.
	Button string
	Files  []File
	// Binary says that the body is not text. HeldBefore says that the page tried this before, and was held.
	Binary, HeldBefore bool
	// Partial says that the list from which the call made its writes is incomplete.
	Partial bool
}

// Field is a decoded name and value. Label is what the page shows for it, where that is known.
type Field struct{ Name, Label, Value string }

// Change is a field of a form with its new value, and the one that it has now.
type Change struct {
	Field
	Old string
}

// File is one that a write sends. Of a file that a page made or was given, only Field and Name are known.
type File struct {
	Field, Name, Path, SHA256 string
	Bytes                     int64
}

// show decodes r for a question. It masks the values for which isToken holds, and nothing else: masking by
// value would let anyone who can make a value a secret take it out of the question.
func show(r gate.Request, pageCharset string, isToken func(abi.TokenUse, string) bool) Write {
	w := Write{Method: r.Method, URL: r.URL.String(), ContentType: r.Headers["content-type"], Body: r.Body,
		Headers: map[string]string{}, Binary: r.Binary}
	for name, value := range r.Headers {
		if isToken(abi.TokenUse{In: abi.InHeader, Name: name}, value) {
			value = secret.Mask
		}
		if !credentials.Reserved(name) && name != "content-type" {
			w.Headers[name] = value
		}
	}
	decode := func(in string, fields []gate.Field, encoded *string) (shown []Field) {
		for _, f := range fields {
			if isToken(abi.TokenUse{In: in, Name: f.Name}, f.Value) {
				*encoded = strings.NewReplacer(f.Value, secret.Mask, url.QueryEscape(f.Value),
					secret.Mask).Replace(*encoded)
				f.Value = secret.Mask
			}
			shown = append(shown,
				Field{Name: fromCharset(f.Name, pageCharset), Value: fromCharset(f.Value, pageCharset)})
		}
		return shown
	}
	w.Query, w.Fields = decode(abi.InQuery, r.QueryFields(), &w.URL), decode(abi.InForm, r.BodyFields(), &w.Body)
	for _, f := range r.Files {
		w.Files = append(w.Files, File{Field: f.Name, Name: f.Value})
	}
	return w
}

// fromCharset decodes what a form on a page in a legacy charset has sent.
func fromCharset(text, label string) string {
	encoding, name := charset.Lookup(label)
	if encoding == nil || name == "utf-8" || utf8.ValidString(text) {
		return text
	}
	decoded, _ := encoding.NewDecoder().String(text) // it replaces what it cannot read
	return decoded
}

// describe returns a page's writes as the user is shown them. It needs the page's lock.
func (t *page) describe(onRecord []abi.Token, exchanges ...*exchange) (shown []Write) {
	tokens := slices.Concat(onRecord, t.locator.Locate(t.vault, onRecord))
	for _, x := range exchanges {
		w := show(x.Request, t.charset, func(use abi.TokenUse, value string) bool {
			_, located := credentials.TokenFor(tokens, x.URL, use)
			if use.In == abi.InHeader {
				return located || secret.Named(use.Name)
			}
			return located && t.vault.Holds(value) || secret.Named(use.Name) && t.locator.Keeps(value)
		})
		w.Effect, w.Context = x.effect, x.context
		w.HeldBefore = x.heldBefore && t.moment != gate.Acting
		shown = append(shown, w)
	}
	return shown
}

// compare lists what a filling changes in a form, and what it leaves as it is.
func compare(controls []abi.Control, before, after []gate.Field) (changes []Change, unchanged []Field) {
	old, next := map[string][]string{}, map[string][]string{}
	named := map[string][]abi.Control{}
	for _, c := range controls {
		named[c.Name] = append(named[c.Name], c)
	}
	order := map[string]int{}
	for i, f := range slices.Backward(slices.Concat(after, before)) {
		order[f.Name] = i
	}
	for _, f := range before {
		old[f.Name] = append(old[f.Name], f.Value)
	}
	for _, f := range after {
		next[f.Name] = append(next[f.Name], f.Value)
	}
	for _, name := range slices.SortedFunc(maps.Keys(order), func(a, b string) int { return order[a] - order[b] }) {
		field := Field{Name: name, Value: inWords(named[name], next[name])}
		if visible := slices.DeleteFunc(slices.Clone(named[name]), isHidden); len(visible) == 1 {
			field.Label = visible[0].Label
		}
		if slices.Equal(old[name], next[name]) {
			unchanged = append(unchanged, field)
			continue
		}
		change := Change{field, inWords(named[name], old[name])}
		if change.Old == change.Value { // the words would hide it
			change.Old, change.Value = strings.Join(old[name], ", "), strings.Join(next[name], ", ")
		}
		changes = append(changes, change)
	}
	return changes, unchanged
}

func isHidden(c abi.Control) bool { return c.Type == "hidden" }

// inWords gives a field's values as the page shows them: an option by its label, a checkbox by its state.
func inWords(controls []abi.Control, values []string) string {
	visible := slices.DeleteFunc(slices.Clone(controls), isHidden)
	labels := map[string]string{}
	for _, c := range visible {
		if c.Type == "checkbox" || c.Type == "radio" {
			labels[c.Value] = c.Label
		}
		for _, option := range c.Options {
			labels[option.Value] = option.Label
		}
	}
	var words []string
	for _, value := range values {
		if label := labels[value]; label != "" && label != value {
			value = strings.TrimSuffix(label+" ("+value+")", " ()")
		}
		words = append(words, value)
	}
	if len(visible) != 1 || visible[0].Type != "checkbox" {
		return strings.Join(words, ", ")
	}
	state := "not checked"
	if slices.Contains(values, visible[0].Value) {
		state = "checked"
	}
	return strings.TrimSuffix(state+" ("+strings.Join(values, ", ")+")", " ()")
}
