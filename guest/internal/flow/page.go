package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// Visit asks for a step's page to be opened for one record, and its steps taken.
type Visit struct {
	Client *replay.Client
	// Number counts the record among those that the host was told of.
	Number int
	Steps  []abi.Step
	Writes bool
	// Usual is the Answer of the job's first record that was done.
	Usual []string
	// Check, if set, sees each step's element first.
	Check func(index int, target *page.Node) error
}

// Visited is what came of a [Visit].
type Visited struct {
	// Page is how it ended, and Trouble what may have left it incomplete.
	Page    *extract.Page
	Trouble string
	// Outcome is that of its writes together, and Evidence says why.
	Outcome, Evidence string
	// Answer is what the page came to show after a socket's message, without the record's values.
	Answer []string
}

const pageActions = "click dblclick rightclick hover check uncheck type choose press scroll upload back wait drag"

func (s *step) checkPage() error {
	const fix = `Write {"url": "/new", "page": [{"action": "type", "name": "Title", "value": "{{args.title}}"}, ` +
		`{"action": "click", "role": "button", "name": "Save"}]}. web_page's keep writes such a step.`
	hasRequest := s.Endpoint+s.Form+s.Charset+s.Pages != "" || cmp.Or(s.Params, s.Query, s.Body, s.Edit, s.Files) != nil
	switch {
	case s.URL == "" || hasRequest || s.Select != nil || s.paginates():
		return invalid("bad-page", "page needs url, and goes without a request's members, select and paginate").Fix(fix)
	case len(s.Page) > abi.MaxFlowPageSteps:
		return invalid("bad-page", "page has over %d steps", abi.MaxFlowPageSteps).Fix("Split the job.")
	}
	for i, step := range s.Page {
		switch {
		case !prose.OneOf(step.Action, pageActions):
			return invalid("bad-page", "page step %d has no known action", i+1).Fix("They are: %s.", pageActions)
		case step.Ref != "":
			return invalid("bad-page", "page step %d has a ref, which lasts only while its page is open", i+1).Fix(fix)
		case !step.NamesElement() &&
			(!prose.OneOf(step.Action, "type press scroll back wait") || step.Row+step.Old != ""):
			return invalid("bad-page", "page step %d needs a role, a name or a selector", i+1).Fix(fix)
		}
	}
	return nil
}

// pageTexts are those of the step's page that may hold placeholders.
func (s *step) pageTexts() *tree.Value {
	var texts []*tree.Value
	for _, step := range s.Page {
		for _, text := range step.Texts() {
			texts = append(texts, tree.Text(*text))
		}
		if step.Action == "type" { // so that a value is known as a secret by its field
			texts = append(texts, new(tree.Value).With(step.Name, tree.Text(step.Value)))
		}
	}
	return tree.List(texts)
}

// pages is the step as the host takes it, with no records yet. references has the placeholder behind each of its names.
func (s *step) pages() (pages *abi.Pages, references []string) {
	pages = &abi.Pages{URL: s.URL, Steps: slices.Clone(s.Page)}
	rename := func(text *string) {
		renamed, _ := expandText(*text, func(reference string) (*tree.Value, error) {
			if !slices.Contains(references, reference) {
				_, name, _ := strings.Cut(reference, ".")
				if name == "" || slices.Contains(pages.Names, name) {
					name = reference
				}
				references, pages.Names = append(references, reference), append(pages.Names, name)
			}
			return tree.Text(abi.Placeholder(pages.Names[slices.Index(references, reference)])), nil
		})
		*text = renamed.Text
	}
	rename(&pages.URL)
	for i := range pages.Steps {
		for _, text := range pages.Steps[i].Texts() {
			rename(text)
		}
	}
	return pages, references
}

// pageJob finds one record's values. One that picks the record, or its page, must not be empty.
func (r *stepRun) pageJob(item *tree.Value) (j job, err error) {
	values := r.scopeFor(item)
	pages, references := r.pages()
	picks := pages.URL
	for _, step := range pages.Steps {
		picks += step.Selector + step.Name + step.Row + step.To + step.Old
	}
	j = job{item: item, values: []string{}}
	for i, reference := range references {
		value, err := values.lookup(reference)
		text, name := value.Scalar(), pages.Names[i]
		switch {
		case err != nil:
			return j, err
		case value.Is(tree.Array) || value.Is(tree.Object):
			return j, invalid("bad-value", "%.100q is no single value", name).Fix("For many records, give args.rows.")
		case strings.TrimSpace(text) == "" && strings.Contains(picks, abi.Placeholder(name)):
			return j, invalid("missing-value", "%.100q is empty, and the record is found by it", name).
				Fix("Fill it in, or leave that record out.")
		case strings.Contains(text, secret.Mask):
			return j, invalid("masked-value", "%.100q holds %s in place of a real value", name, secret.Mask).
				Fix("Give its real value in args.")
		}
		j.values = append(j.values, text)
	}
	j.where, err = expand(r.Where, values.lookup)
	return j, err
}

// announce tells the host of all the step's records, and returns the function that visits one.
func (r *stepRun) announce(jobs []keyedJob, writes bool) (visit func(index int) (*Visited, error), err error) {
	if len(jobs) > abi.MaxPageRecords {
		return nil, invalid("too-many-writes", "a step on a page takes at most %d records, and this has %d",
			abi.MaxPageRecords, len(jobs)).Fix("Split the job, or set limit. Nothing was sent.")
	}
	pages, _ := r.pages()
	pages.Writes = writes
	for _, j := range jobs {
		pages.Records = append(pages.Records, abi.PageRecord{Key: j.key, Values: j.values})
	}
	_, err = r.client.Run(abi.Command{Name: abi.CommandPages, Pages: pages, Partial: r.Incomplete || r.limited})
	var usual []string
	return func(index int) (*Visited, error) {
		v := Visit{Client: r.client, Number: index + 1, Writes: writes, Usual: usual}
		_, v.Steps = pages.For(pages.Records[index])
		var unfit error
		if index == 0 { // the first record's page shows what its fields take
			v.Check = func(at int, field *page.Node) error {
				unfit = r.checkField(pages, jobs, at, field)
				return unfit
			}
		}
		visited, err := r.Visit(v)
		if usual == nil && err == nil && visited.Outcome == abi.WriteDone {
			usual = append([]string{}, visited.Answer...)
		}
		return visited, cmp.Or(unfit, r.blameRow(jobs[index].item, err))
	}, err
}

// checkField checks each record's value for one step against the field that takes it.
func (r *stepRun) checkField(pages *abi.Pages, jobs []keyedJob, at int, field *page.Node) error {
	step := pages.Steps[at]
	column := slices.IndexFunc(pages.Names, func(name string) bool { return step.Value == abi.Placeholder(name) })
	if column < 0 || step.Old != "" || !prose.OneOf(step.Action, "type choose") {
		return nil
	}
	for _, j := range jobs {
		if why := whyUnfit(field, j.values[column]); why != "" {
			return r.blameRow(j.item, invalid("bad-input", "%.100q %s", pages.Names[column], why).
				Fix("Correct that, and call again."))
		}
	}
	return nil
}

func whyUnfit(field *page.Node, value string) string {
	longest, _ := strconv.Atoi(field.Attr("maxlength")) // zero is no limit
	_, notNumber := strconv.ParseFloat(value, 64)
	var options []string
	for _, option := range field.Options() {
		if option.Attr("value") == value || strings.EqualFold(option.OptionText(), page.Tidy(value)) {
			return ""
		}
		options = append(options, option.OptionText())
	}
	switch {
	case value == "" && field.Has("required"):
		return "is empty, and its field is required"
	case field.Tag == "select":
		return fmt.Sprintf("is %.60q, which the list does not offer; it has: %s", value, prose.List(options, 300))
	case longest > 0 && utf8.RuneCountInString(value) > longest:
		return fmt.Sprintf("is longer than its field's %d characters", longest)
	case value != "" && field.Type() == "number" && notNumber != nil:
		return fmt.Sprintf("is %.60q, and its field takes a plain number such as 1234.5", value)
	case value != "" && field.Type() == "date" && !isoDate.MatchString(value):
		return fmt.Sprintf("is %.60q, and its field takes a date such as 2030-12-31", value)
	case value != "" && field.Type() == "email" && !strings.Contains(value, "@"):
		return fmt.Sprintf("is %.60q, which is no email address", value)
	}
	return ""
}

// workPages runs a step on a page. It may write only if it is the last, and the caller allows it.
func (r *stepRun) workPages(jobs []job, isLast bool) error {
	if isLast && r.client.AllowWrite {
		return r.writePages(jobs)
	}
	if r.IsResumed && isLast {
		return invalid("no-write-flag", "resume needs allowWrite").Fix("Set allowWrite (--allow-write).")
	}
	unkeyed := make([]keyedJob, len(jobs))
	for i, j := range jobs {
		unkeyed[i].job = j
	}
	visit, err := r.announce(unkeyed, false)
	for i := 0; i < len(jobs) && err == nil; i++ {
		if r.isFull() {
			r.limited = true
			break
		}
		visited, failure := visit(i)
		if failure != nil {
			err = r.keep(failure, i, jobs)
			break
		}
		r.readVisited(jobs[i], visited)
	}
	if err != nil {
		return err
	}
	r.conclude(len(jobs))
	return r.checkPaths()
}

// readVisited takes the items of a page whose steps are done.
func (r *stepRun) readVisited(j job, visited *Visited) {
	now := visited.Page
	if visited.Trouble != "" && r.Extract != nil {
		r.leaveOut("%s", visited.Trouble)
	}
	var items []*tree.Value
	switch {
	case r.listsRows():
		items = r.rowsIn(&replay.Running{Page: now})
		pager := now.Pager()
		list := tally{count: len(items), total: pager.Total, end: noSignOfMore}
		isUndrawn := now.Root().Holds(func(n *page.Node) bool { return n.Is(page.Undrawn) })
		switch {
		case list.isMet() || !pager.HasMore(1) && !isUndrawn && list.total == 0:
			r.reason = list.reason()
		case r.Paginate != nil:
			r.isPart = true
		default:
			r.leaveOut("the list shows signs of more than these %d rows; narrow it on the page", len(items))
		}
	case r.rule != nil:
		items = now.Apply(r.rule)
	case r.Extract != nil:
		item, isWhole := now.Fields(nil)
		items = append(items, item)
		if !isWhole {
			r.leaveOut(`the page has more fields than were read; "extract": {"fields": {NAME: CSS}} picks any`)
		}
	default:
		text := strings.Join(now.Lines(), "\n")
		if visited.Outcome == abi.WriteDone {
			text = visited.Evidence
		} else if len(text) > pageSize {
			r.leaveOut(`only the start of the page's text is given; "extract": "rows" or "fields" reads it as data`)
		}
		item := new(tree.Value).With("url", tree.Text(now.Documents[0].URL))
		items = append(items, item.With("text", tree.Text(prose.Clip(redact.Text(text), pageSize))))
	}
	r.add(j, redact.Value(tree.List(items)).Items)
}
