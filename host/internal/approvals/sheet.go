package approvals

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"airlock/shared/weburl"
)

const (
	// The summary of many records names so many fields, and so many values of each.
	fewFields, fewValues = 8, 3
	// longestTitle leaves room below the title, which does not scroll.
	longestTitle = 150
)

// sheet is a question as the window shows it: see scripts/question.js in hostfuncs/browser/internal/chrome.
type sheet struct {
	Title    words   `json:"title"`
	Site     words   `json:"site"`
	Warnings []words `json:"warnings,omitempty"`
	Lines    []words `json:"lines,omitempty"`
	// Facts hold for every record.
	Facts   []fact  `json:"facts,omitempty"`
	Records []group `json:"records,omitempty"`
	// Further and Values follow the table, and are about the other records of a job.
	Further []words `json:"further,omitempty"`
	Values  []group `json:"values,omitempty"`
	// Details and Text are folded.
	Details []group          `json:"details,omitempty"`
	Text    string           `json:"text,omitempty"`
	Labels  map[string]words `json:"labels"`
}

type fact struct {
	Label words `json:"label"`
	Value words `json:"value"`
}

// group is one record's part of a table.
type group struct {
	Number int        `json:"number"`
	Name   words      `json:"name"`
	Facts  []fact     `json:"facts,omitempty"`
	Notes  []words    `json:"notes,omitempty"`
	Rows   []tableRow `json:"rows,omitempty"`
}

type tableRow struct {
	Field words `json:"field"`
	// Old is nil where it is not known.
	Old     *words `json:"old,omitempty"`
	New     words  `json:"new"`
	Changed bool   `json:"changed,omitzero"`
}

// sheet lays writes out as a table, and any other question as its lines.
func (q Question) sheet(client string) *sheet {
	s := new(q.around)
	s.Labels = map[string]words{
		"window": say("Airlock asks"), "no": say("No"), "yes": say("Approve"),
		"footnote": say("Requested through %s. Closing this window means no.", clip(escape(client), 40)),
		"record":   say("Record"), "field": say("Field"), "old": say("Old"), "new": say("New"), "value": say("Value"),
		"empty": say("empty"), "same": say("[unchanged text]"),
		"details": say("What else is sent"), "text": say("The question as text"),
	}
	if q.review != nil {
		s.addWrites(q.review, q.private)
		s.Text = q.text
		return s
	}
	s = &sheet{Labels: s.Labels}
	english, translated := strings.Split(q.text, "\n"), strings.Split(q.chinese, "\n")
	for i, line := range english {
		s.Lines = append(s.Lines, asIs(line))
		if len(translated) == len(english) {
			s.Lines[i].Chinese = translated[i]
		}
	}
	s.Title = say("Allow this?")
	if first := english[0]; strings.HasSuffix(first, "?") && len(first) <= longestTitle {
		s.Title, s.Lines = s.Lines[0], s.Lines[1:]
	}
	return s
}

func (s *sheet) addWrites(review *Review, private map[string][]netip.Addr) {
	count := len(review.Records)
	title := say("Send this change, as you?")
	if count > 1 {
		title = say("Send these %d changes, as you?", count)
	}
	s.Title, s.Site = cmp.Or(s.Title, title), placed(review.Site, private)
	if review.Partial {
		s.Warnings = append(s.Warnings,
			say("They come from a list that is incomplete, so other records may match too."))
	}
	if review.Repeats > 0 && count > 1 {
		s.Warnings = append(s.Warnings, say("%d of them were sent before, and would be done twice.", review.Repeats))
	}
	for i, r := range review.Records {
		shown, folded := r.rows()
		name := asIs(escape(shorten(r.Name)))
		if r.Name == "" && r.Listed != "" {
			name = say("listed as %s", escape(shorten(r.Listed)))
		}
		request := fact{say("Request"), r.request(review.Site, private)}
		s.Records = append(s.Records, group{i + 1, name, append(r.facts(), request), r.notes(), shown})
		if len(folded) > 0 {
			s.Details = append(s.Details, group{Number: i + 1, Name: name, Facts: []fact{request}, Rows: folded})
		}
	}
	if name := s.Records[0].Name; count == 1 && name.English != "" {
		s.Facts = []fact{{say("Record"), name}}
	}
	s.Facts = append(s.Facts, liftShared(s.Records, func(g *group) *[]fact { return &g.Facts })...)
	s.Warnings = append(s.Warnings, liftShared(s.Records, func(g *group) *[]words { return &g.Notes })...)
	if count > 1 {
		s.Facts = append(s.Facts, summary(review.Records, s.Records)...)
	}
}

func placed(origin string, private map[string][]netip.Addr) words {
	return say("%s%s", origin, where(private[origin]))
}

// liftShared removes from the groups what they all have, and returns it.
func liftShared[T comparable](groups []group, list func(*group) *[]T) []T {
	shared := slices.Clone(*list(&groups[0]))
	for i := range groups {
		shared = slices.DeleteFunc(shared, func(item T) bool { return !slices.Contains(*list(&groups[i]), item) })
	}
	for i := range groups {
		own := list(&groups[i])
		*own = slices.DeleteFunc(*own, func(item T) bool { return slices.Contains(shared, item) })
	}
	return shared
}

// summary counts the methods and each field's new values, so that one odd record among many stands out unscrolled.
func summary(records []Record, groups []group) []fact {
	var methods, fields tally
	for i, g := range groups {
		methods.add(asIs(records[i].Method), words{})
		for _, row := range g.Rows {
			fields.add(row.Field, row.New)
		}
	}
	var counts []string
	for _, method := range methods.keys {
		counts = append(counts, fmt.Sprintf("%d × %s", len(methods.values[method]), escape(method.English)))
	}
	facts := []fact{{say("Requests"), asIs(strings.Join(counts, ", "))}}
	var lines []words
	for _, field := range fields.keys[:min(len(fields.keys), fewFields)] {
		var values tally
		for _, value := range fields.values[field] {
			values.add(value, words{})
		}
		if len(values.keys) > fewValues {
			lines = append(lines, say("%s: %d different values", field, len(values.keys)))
			continue
		}
		for _, value := range values.keys {
			start := clip(strings.ReplaceAll(value.English, "\n", ""), contextChars)
			lines = append(lines, say("%d × %s → %s", len(values.values[value]), field, cmp.Or(start, `""`)))
		}
	}
	if more := len(fields.keys) - fewFields; more > 0 {
		lines = append(lines, say("and %d more fields", more))
	}
	if len(lines) > 0 {
		facts = append(facts, fact{say("In all"), joined(lines...)})
	}
	return facts
}

// tally lists values by key, and the keys in the order in which they came.
type tally struct {
	keys   []words
	values map[words][]words
}

func (t *tally) add(key, value words) {
	if t.values == nil {
		t.values = map[words][]words{}
	}
	if t.values[key] == nil {
		t.keys = append(t.keys, key)
	}
	t.values[key] = append(t.values[key], value)
}

// request leaves out the origin only where it is the site's.
func (r Record) request(site string, private map[string][]netip.Addr) words {
	line := requestLine(r.Method, r.URL)
	if u, err := weburl.Parse(r.URL); err == nil && u.Origin() != site {
		return say("%s%s", line, where(private[u.Origin()]))
	}
	return asIs(strings.Replace(line, " "+site+"/", " /", 1))
}

// facts say where a write comes from.
func (r Record) facts() (facts []fact) {
	add := func(label words, text string) {
		if text != "" {
			facts = append(facts, fact{label, asIs(escape(text))})
		}
	}
	page := shorten(r.Page)
	if !strings.Contains(r.Page, r.Heading) {
		page = strings.TrimSuffix(shorten(r.Heading)+" – "+page, " – ")
	}
	add(say("Record"), strings.Join(r.Records, ", "))
	add(say("Page"), page)
	add(say("Step"), strings.TrimSpace(r.Action+" "+r.Label))
	add(say("The page asked"), r.Box)
	return facts
}

func (r Record) notes() (notes []words) {
	for _, note := range r.Notes {
		notes = append(notes, say("Note: %s.", sayNote(note)))
	}
	if len(r.LeftOut) > 0 {
		notes = append(notes, say("Left out, so the site may empty: %s", escape(strings.Join(r.LeftOut, ", "))))
	}
	return notes
}

// rows folds only what the caller did not choose: kept fields, a page's headers, and the rest of its body where the
// change is known.
func (r Record) rows() (shown, folded []tableRow) {
	for _, row := range r.Changes {
		change := tableRow{Field: row.title(), Old: new(cell(row.Old)), New: cell(row.New), Changed: true}
		if row.IsNew {
			change.Old = nil
		}
		shown = append(shown, change)
	}
	for _, row := range r.Typed {
		shown = append(shown, tableRow{Field: row.title(), New: cell(row.New), Changed: true})
	}
	for _, file := range r.Files {
		about := asIs(escape(file.Name))
		if file.Path != "" {
			about = say("%s\n%d bytes, SHA-256 %s", escape(file.Path), file.Bytes, file.SHA256)
		}
		shown = append(shown, tableRow{Field: say("File %s", escape(file.Field)), New: about, Changed: true})
	}
	rest := &shown
	if r.FromPage && len(shown) > 0 {
		rest = &folded
	}
	for _, row := range r.Query {
		shown = append(shown, tableRow{Field: say("%s, in the URL", row.title()), New: cell(row.New)})
	}
	for _, row := range r.Sent {
		*rest = append(*rest, tableRow{Field: row.title(), New: cell(row.New)})
	}
	for _, row := range r.Headers {
		list := &shown
		if r.FromPage || row.Name == "content-type" {
			list = &folded
		}
		*list = append(*list, tableRow{Field: say("%s, a header", row.title()), New: cell(row.New)})
	}
	for _, row := range r.Kept {
		folded = append(folded, tableRow{Field: say("%s, unchanged", row.title()), New: cell(shorten(row.New))})
	}
	return shown, folded
}

func (row Row) title() words {
	label := strings.TrimRight(row.Label, ":：* ")
	if label == "" || strings.EqualFold(label, row.Name) {
		return asIs(escape(row.Name))
	}
	return asIs(escape(shorten(label) + " (" + row.Name + ")"))
}

var lineBreaks = regexp.MustCompile(`↵+`)

// cell shows each line break as ↵, and starts one new line for a run of them, so that none pushes text out of sight.
func cell(value string) words {
	lines := strings.Split(value, "\n")
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(escape(line), "↵", `\u21b5`)
	}
	return asIs(lineBreaks.ReplaceAllString(strings.Join(lines, "↵"), "$0\n"))
}
