package browser

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/merge"
	"airlock/shared/abi"
	"airlock/shared/effect"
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
	// The next four are a form's. asLoaded has its entries at the page's first step, if they are a record's and
	// loading the page again would give them.
	form     abi.Form
	key      string
	index    int
	asLoaded []Field
	// showed names the form's text fields and lists that were showing at first. parts have been put into it since.
	showed []string
	parts  []*original
	// read and record are those of JSON.
	read   *jsonRead
	record *merge.Value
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
	request effect.Request
	body    string
}

// noteOriginals reads the forms before a step. Each answers as it was when a step first found it showing.
func (s *pageSession) noteOriginals(ctx context.Context, step abi.Step) error {
	t := s.page
	var sent []string
	var isGot bool
	t.locked(func() {
		sent, t.sentForms = t.sentForms, nil
		isGot = t.document.Paused != nil && t.document.Method == http.MethodGet
	})
	var forms []*original
	err := s.inFrames(ctx, func(_ chrome.Frame, w chrome.World) error {
		var found struct {
			Forms []struct {
				abi.Form         `json:",embed"`
				Key              string
				Before, AsLoaded []Field
				IsShown          bool
				Showed           []string
				Parts            []struct {
					abi.Form `json:",embed"`
					Before   []Field
				}
			}
		}
		err := w.Run(ctx, "form", &found, map[string]any{"sent": append([]string{""}, sent...)})
		for i, form := range found.Forms {
			was := &original{fields: form.Before, form: form.Form, key: form.Key, index: i, showed: form.Showed}
			for _, part := range form.Parts {
				was.parts = append(was.parts, &original{fields: part.Before, form: part.Form, key: form.Key})
			}
			if isGot && holdsRecord(form.Controls, form.AsLoaded) {
				was.asLoaded = form.AsLoaded
			}
			if form.IsShown { // a hidden one may be a template, whose values are no record's
				forms = append(forms, was)
			}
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

// holdsRecord tells a form that edits something from one that starts empty.
func holdsRecord(controls []abi.Control, entries []Field) bool {
	values := byName(entries)
	return slices.ContainsFunc(controls, func(c abi.Control) bool {
		return slices.Contains([]string{"text", "textarea", "email", "number"}, c.Type) &&
			strings.Join(values[c.Name], "") != ""
	})
}

// keepRead keeps the JSON that the site has answered.
func (t *page) keepRead(x *exchange, body []byte) {
	if x.response.Status/100 == 2 && len(body) <= maxReadBytes && t.grant.Site.has(x.URL) {
		t.jsonReads = append(t.jsonReads[max(0, len(t.jsonReads)-maxReads):], jsonRead{x.Request.Request, string(body)})
	}
}

// outdate forgets what a write that is being sent makes old.
func (t *page) outdate(x *exchange) {
	switch {
	case x.original == nil:
	case x.original.read == nil:
		t.sentForms = append(t.sentForms, x.original.key)
	default:
		t.jsonReads = nil
	}
}

// originalOf finds the record that x writes, or nil. sent is x's body.
func (t *page) originalOf(x *exchange, sent []Field) *original {
	var candidates []*original
	if body := merge.Parse(x.Body); body.IsObject() {
		for _, read := range slices.Backward(t.jsonReads) {
			candidates = append(candidates, read.recordsFor(x, body)...)
		}
	}
	// A script's JSON is better compared with JSON than with the form that it was made from.
	if best := likest(candidates, sent); best != nil || x.Method == http.MethodGet {
		return best
	}
	form := likest(t.forms, sent)
	if form == nil {
		return nil
	}
	values := byName(sent)
	shared := slices.DeleteFunc(slices.Clone(form.showed), func(name string) bool { return values[name] == nil })
	// What has little of the fields that the form showed is not that form, but may be a row that opened in it.
	if 2*len(shared) < min(len(form.showed), len(values)) && x.Kind != "Document" {
		return likest(form.parts, sent)
	}
	return form
}

// likest returns the first candidate that shares most values with sent, of those that have most of its names.
func likest(candidates []*original, sent []Field) (best *original) {
	most := -1
	for _, candidate := range candidates {
		names, values := map[string]bool{}, map[Field]bool{}
		for _, f := range gate.Unnest(candidate.fields) {
			names[f.Name], values[f] = true, true
		}
		for _, c := range candidate.form.Controls {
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

// recordsFor lists the objects in a read that can be the record which a write changes: what that same address
// answered, and an object with the write's id from an address next to it. Another record is never taken, since a copy
// of it would seem to change nothing.
func (read jsonRead) recordsFor(write *exchange, sent *merge.Value) (records []*original) {
	u, from := write.URL, read.request.URL
	own, other := path.Clean(u.Path), path.Clean(from.Path)
	if from.Origin() != u.Origin() || !strings.HasPrefix(other, path.Dir(own)) {
		return nil
	}
	answer := merge.Parse(read.body)
	add := func(record *merge.Value) {
		if record != nil && len(records) < maxReads {
			records = append(records, &original{fields: fieldsOf(record), read: &read, record: record})
		}
	}
	if own == other && u.Query == from.Query {
		add(recordIn(answer, sent))
	}
	var ids []string
	if other == path.Dir(own) || other == own {
		ids = append(ids, path.Base(own))
	}
	// The body's id names the record where the address does not. A POST to the collection makes a new one.
	isByBody := other != own && !strings.ContainsAny(path.Base(own), "0123456789") &&
		(path.Dir(other) != own || write.Method == http.MethodPut)
	if id, _ := sent.Get("id").Plain(); id != "" && isByBody {
		ids = append(ids, id)
	}
	for _, object := range answer.Objects() {
		if id, _ := object.Get("id").Plain(); slices.Contains(ids, id) {
			add(object)
		}
	}
	return records
}
