package approvals

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// Review is what a question about writes says, as data. Its texts are a page's or a caller's, and are not escaped.
type Review struct {
	Site string
	// Partial says that the writes come from a list that is incomplete.
	Partial bool
	// Repeats counts those that were sent before.
	Repeats int
	Records []Record
}

// Record is one write.
type Record struct {
	// Context is what led to it. Name is what the site calls the record, and Listed what the caller's list does.
	browser.Context
	Name, Listed string
	Method, URL  string
	// Notes are Airlock's own sentences.
	Notes []string
	// Changes differ from the record as it was read. Typed hold the caller's text, where no record was read.
	Changes, Typed []Row
	Files          []browser.File
	// Sent is the rest of a body whose change cannot be told, and Kept the rest of one whose change can.
	Sent, Kept []Row
	// LeftOut names the record's fields that the write lacks.
	LeftOut        []string
	Query, Headers []Row
	// FromPage says that the page made the body, and the caller only what is Typed.
	FromPage bool
}

// Row is a field, with its values as the page shows them.
type Row struct {
	Name, Label, Old, New string
	// IsNew says that the record did not have it, and Hidden that its form does not show it.
	IsNew, Hidden bool
}

// whyAWrite words the evidence against a request whose method would make it a read.
var whyAWrite = map[effect.Effect]string{
	effect.MethodOverride:  "it tells the site to take it for another method",
	effect.GraphQLMutation: "it is a GraphQL mutation",
	effect.NamedChange:     "its address names a change",
	effect.AfterBox:        "the page asked for confirmation first",
	effect.ControlActs:     "the control that sends it names a change",
	effect.CarriesToken:    "it carries a token with which the site guards its changes",
	effect.KnownWrite:      "it is known to have changed something before",
}

func newReview(site string, writes []browser.Write) *Review {
	review := &Review{Site: site, Partial: writes[0].Partial}
	// Many apps head every record's page alike, and name the record only in the title.
	isHeadingShared := len(writes) > 1 && writes[0].Context.Heading == writes[1].Context.Heading
	for _, w := range writes {
		r := newRecord(w)
		if !w.FromPage && len(writes) > 1 && r.Name == "" {
			r.Name, r.Page, r.Heading = cmp.Or(r.Heading, r.Page), "", ""
			if isHeadingShared {
				r.Name = cmp.Or(w.Context.Page, r.Name)
			}
		}
		if w.SentBefore != "" {
			review.Repeats++
		}
		review.Records = append(review.Records, r)
	}
	return review
}

func newRecord(w browser.Write) Record {
	r := Record{
		Context: w.Context, Name: w.Name, Listed: w.Listed, Method: w.Method, URL: w.URL, Files: w.Files,
		FromPage: w.FromPage, Query: rowsOf(w.Query), Notes: notesOn(w),
	}
	if w.ContentType != "" && w.Controls == nil {
		r.Headers = []Row{{Name: "content-type", New: w.ContentType}}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Headers)) {
		r.Headers = append(r.Headers, Row{Name: name, New: w.Headers[name]})
	}
	if w.Before != nil {
		r.compare(w)
		return r
	}
	for _, row := range append(rowsOf(w.Fields), textRuns(w.Bytes)...) {
		if slices.ContainsFunc(w.Typed, func(typed string) bool { return holdsTyped(row.New, typed) }) {
			r.Typed = append(r.Typed, row)
		} else {
			r.Sent = append(r.Sent, row)
		}
	}
	return r
}

func notesOn(w browser.Write) (notes []string) {
	if w.SentBefore != "" {
		notes = append(notes, "this very request was sent before, "+w.SentBefore)
	}
	if w.HeldBefore {
		notes = append(notes, "the page tried this before and was held back, and now tries again by itself")
	}
	if why := whyAWrite[w.Effect]; why != "" && (w.Method == "GET" || w.Method == "HEAD") {
		notes = append(notes, "this looks like a plain link, but counts as a write because "+why)
	}
	switch {
	case w.Method == "PUT" && w.Before == nil && !w.FromPage && len(w.Fields) > 0:
		notes = append(notes, "no record was read at this address. If there is one, its other fields are unknown, and "+
			"the site may empty them")
	case w.Binary && w.Method == effect.MethodSocket:
		notes = append(notes, "this message is not text, so only the step that caused it and its words can be shown")
	case w.Binary:
		notes = append(notes, "it has a body that cannot be shown, most likely the file that you gave to this page")
	}
	return notes
}

func rowsOf(fields []browser.Field) (rows []Row) {
	for _, f := range fields {
		rows = append(rows, Row{Name: f.Name, New: f.Value})
	}
	return rows
}

// holdsTyped takes a short text, such as "1", only for a whole value.
func holdsTyped(value, typed string) bool {
	const telling = 4
	value, typed = strings.Trim(withPlainBreaks(value), `"`), strings.TrimSpace(typed)
	return typed != "" && (value == typed || len(typed) >= telling && strings.Contains(value, typed))
}

func withPlainBreaks(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

var textRun = regexp.MustCompile(`[\pL\pN\pP\pM $+<=>|~]{3,}`)

var hash = regexp.MustCompile(`\b[0-9a-f]{32,}`)

// textRuns finds the words in a binary message, less the hashes that name its widgets.
func textRuns(message []byte) (rows []Row) {
	for _, run := range textRun.FindAll(message, -1) {
		rows = append(rows, Row{Name: "text in it", New: hash.ReplaceAllString(string(run), "…")})
	}
	return rows
}

// compare sorts the fields by whether they differ from the record's. It starts from what is really sent, so a field
// that a script adds or alters is a change like any other.
func (r *Record) compare(w browser.Write) {
	controls := map[string][]abi.Control{}
	for _, c := range w.Controls {
		controls[c.Name] = append(controls[c.Name], c)
	}
	old, oldNames := byName(w.Before)
	next, names := byName(w.Fields)
	members := map[string]bool{}
	for _, name := range names {
		members[topMember(name)] = true
	}
	for _, name := range oldNames {
		switch {
		case next[name] != nil:
		case w.Controls != nil || members[topMember(name)]: // a box that is no longer ticked, a list that has shrunk
			names = append(names, name)
		case w.Method != "PATCH":
			r.LeftOut = append(r.LeftOut, topMember(name))
		}
	}
	r.LeftOut = slices.Compact(r.LeftOut)
	for _, name := range names {
		visible := slices.DeleteFunc(slices.Clone(controls[name]), func(c abi.Control) bool {
			return c.Type == "hidden"
		})
		row := Row{
			Name: name, Old: inWords(visible, old[name]), New: inWords(visible, next[name]),
			IsNew: old[name] == nil && len(visible) == 0, Hidden: w.Controls != nil && len(visible) == 0,
		}
		if len(visible) == 1 {
			row.Label = visible[0].Label
		}
		switch {
		case len(visible) > 0 && visible[0].Type == "file" && row.New == "": // a file has a line of its own
		case slices.Equal(old[name], next[name]):
			if w.Controls == nil && secret.Named(name) {
				row.New = secret.Mask
			}
			r.Kept = append(r.Kept, row)
		case len(visible) > 0 && visible[0].Type == "submit":
			r.Sent = append(r.Sent, Row{Name: name, New: strings.Join(next[name], ", ")})
		case w.Controls != nil && !row.IsNew && isBlank(row, old[name], next[name]):
			if next[name] != nil {
				r.Sent = append(r.Sent, Row{Name: name})
			}
		case row.Old == row.New && !row.IsNew: // the words would hide it
			row.Old, row.New = bracketed(old[name]), bracketed(next[name])
			fallthrough
		default:
			r.Changes = append(r.Changes, row)
		}
	}
}

// isBlank reports whether a field is empty before and after, however often it stands. A ticked box never is.
func isBlank(row Row, old, next []string) bool {
	return strings.Join(slices.Concat(old, next), "") == "" && strings.Trim(row.Old+row.New, ", ") == ""
}

func bracketed(values []string) string {
	if values == nil {
		return "(absent)"
	}
	return "[" + strings.Join(values, "] [") + "]"
}

func topMember(name string) string {
	member, _, _ := strings.Cut(name, ".")
	return member
}

func byName(fields []browser.Field) (values map[string][]string, names []string) {
	values = map[string][]string{}
	for _, f := range fields {
		if values[f.Name] == nil {
			names = append(names, f.Name)
		}
		values[f.Name] = append(values[f.Name], withPlainBreaks(f.Value))
	}
	return values, names
}

// inWords gives a field's values as the page shows them: an option by its label, a checkbox by its state.
func inWords(visible []abi.Control, values []string) string {
	labels := map[string]string{}
	for _, c := range visible {
		if c.Type == "checkbox" || c.Type == "radio" {
			labels[c.Value] = c.Label
		}
		for _, option := range c.Options {
			labels[option.Value] = option.Label
		}
	}
	if len(visible) == 1 && visible[0].Type == "checkbox" {
		state := "not checked"
		if slices.Contains(values, visible[0].Value) {
			state = "checked"
		}
		return strings.TrimSuffix(state+" ("+strings.Join(values, ", ")+")", " ()")
	}
	var words []string
	for _, value := range values {
		if label := labels[value]; label != "" && label != value {
			value = strings.TrimSuffix(label+" ("+value+")", " ()")
		}
		words = append(words, value)
	}
	return strings.Join(words, ", ")
}
