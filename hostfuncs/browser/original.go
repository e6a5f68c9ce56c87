package browser

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// What a page keeps so that a question can tell what a write changes.
const (
	maxReads     = 16
	maxReadBytes = 512 << 10
	maxTyped     = 100
)

// original is a record as it was before the caller's steps: a form's entries, or JSON that the page has read.
type original struct {
	fields []Field
	// form and controls are set for a form.
	form     string
	controls []abi.Control
}

// originals is what a page's writes are compared with. The page's lock covers it.
type originals struct {
	forms []*original
	// sentForms names those that have been sent since the last step, and so start afresh.
	sentForms  []string
	jsonReads  []jsonRead
	typedTexts []string
}

type jsonRead struct {
	url  *weburl.URL
	body string
}

// noteOriginals reads the forms before a step. Each answers as it was when a step first found it showing.
func (s *pageSession) noteOriginals(ctx context.Context, step abi.Step) error {
	t := s.page
	var sent []string
	t.locked(func() { sent, t.sentForms = t.sentForms, nil })
	var forms []*original
	err := s.inFrames(ctx, func(_ chrome.Frame, w chrome.World) error {
		var found struct {
			Forms []struct {
				Key      string
				Before   []chrome.Entry
				Controls []abi.Control
			}
		}
		err := w.Run(ctx, "form", &found, nil, nil, nil, append([]string{""}, sent...))
		for _, form := range found.Forms {
			forms = append(forms, &original{withoutSecrets(nil, form.Before), form.Key, form.Controls})
		}
		return err
	})
	t.locked(func() {
		t.forms = forms
		if step.Action == "type" || step.Action == "choose" {
			t.typedTexts = append(t.typedTexts[max(0, len(t.typedTexts)-maxTyped):], step.Value)
		}
	})
	return err
}

// keepRead keeps the JSON that the site has answered.
func (t *page) keepRead(x *exchange, body []byte) {
	if x.response.Status/100 == 2 && len(body) <= maxReadBytes && t.grant.Site.has(x.URL) {
		t.jsonReads = append(t.jsonReads[max(0, len(t.jsonReads)-maxReads):], jsonRead{x.URL, string(body)})
	}
}

// outdate forgets what a write that is being sent makes old.
func (t *page) outdate(x *exchange) {
	switch {
	case x.original == nil:
	case x.original.form != "":
		t.sentForms = append(t.sentForms, x.original.form)
	default:
		t.jsonReads = nil
	}
}

// originalOf finds the record that x writes, or nil. sent is x's body.
func (t *page) originalOf(x *exchange, sent []Field) (best *original) {
	var candidates []*original
	for _, read := range slices.Backward(t.jsonReads) {
		candidates = append(candidates, read.recordsFor(x.URL, sent)...)
	}
	// A script's JSON is better compared with JSON than with the form that it was made from.
	if best := likest(candidates, sent); best != nil && !x.IsForm() || x.Method == http.MethodGet {
		return best
	}
	return likest(t.forms, sent)
}

// likest returns the first candidate that shares most values with sent, of those that have most of its names.
func likest(candidates []*original, sent []Field) (best *original) {
	most := -1
	for _, candidate := range candidates {
		names, values := map[string]bool{}, map[Field]bool{}
		for _, f := range gate.Unnest(candidate.fields) {
			names[f.Name], values[f] = true, true
		}
		for _, c := range candidate.controls {
			names[c.Name] = true
		}
		named, same := 0, 0
		for _, f := range sent {
			if names[f.Name] {
				named++
			}
			if values[f] {
				same++
			}
		}
		if 2*named > len(sent) && same > most {
			best, most = candidate, same
		}
	}
	return best
}

// recordsFor lists the objects in a read that can be the record which a write to u changes: what that same address
// answered, and an object with the write's id from an address next to it. Another record is never taken, since a copy
// of it would seem to change nothing.
func (read jsonRead) recordsFor(u *weburl.URL, sent []Field) (records []*original) {
	own, other := path.Clean(u.Path), path.Clean(read.url.Path)
	isSame := own == other && u.Query == read.url.Query
	if read.url.Origin() != u.Origin() || !strings.HasPrefix(other, path.Dir(own)) {
		return nil
	}
	ids := []string{path.Base(own)}
	if at := slices.IndexFunc(sent, func(f Field) bool { return f.Name == "id" }); at >= 0 &&
		!strings.ContainsAny(ids[0], "0123456789") && other != own {
		ids = append(ids, strings.Trim(sent[at].Value, `"`))
	}
	fields, _ := gate.JSONFields(read.body)
	var prefixes []string
	if isSame {
		prefixes = []string{"", "data."}
	}
	for _, f := range fields {
		prefix, isID := strings.CutSuffix("."+f.Name, ".id")
		isNear := other == path.Dir(own) || other == own || len(ids) > 1
		if isID && isNear && slices.Contains(ids, strings.Trim(f.Value, `"`)) && len(prefixes) < maxReads {
			prefixes = append(prefixes, strings.TrimPrefix(prefix+".", "."))
		}
	}
	for _, prefix := range prefixes {
		record := &original{}
		for _, f := range fields {
			if name, isInside := strings.CutPrefix(f.Name, prefix); isInside {
				record.fields = append(record.fields, Field{Name: name, Value: f.Value})
			}
		}
		records = append(records, record)
	}
	return records
}
