// Package flow runs several replays, and steps on pages, as one job. A flow is data: it has no loops but forEach and
// paginate, and no expressions but paths. Start with [Compile].
package flow

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Limits of a flow, beside the host's on requests, writes and time.
const (
	maxSteps    = 10
	maxItems    = 25_000
	maxPages    = 2000
	maxWarnings = 20
	// maxMillis stops the reads, and leaves the writes as long again.
	maxMillis = abi.MaxJobMs / 2
)

// step is a step as the caller writes it, and what Compile makes of it.
type step struct {
	replay.Args `json:",embed"`
	Endpoint    string      `json:"endpoint"`
	As          string      `json:"as"`
	ForEach     string      `json:"forEach"`
	Select      *string     `json:"select"`
	Paginate    *pagination `json:"paginate"`
	Where       *tree.Value `json:"where"`
	Limit       int         `json:"limit"`
	Fields      []string    `json:"fields"`
	Extract     *tree.Value `json:"extract"`
	Sort        string      `json:"sort"`
	Match       *tree.Value `json:"match"`
	Page        []abi.Step  `json:"page"`
	Site        string      `json:"site"`

	number int
	// endpoint is nil in a step that has a URL.
	endpoint *playbook.Endpoint
	// rule is the caller's, where Extract is an object.
	rule *extract.Rule
	// patterns are those of Match, in its order.
	patterns []*regexp.Regexp
	// references are its placeholders, without their braces.
	references []string
	// readsInput says that its forEach is the call's rows.
	readsInput bool
}

// pagination is a step's paginate: true, false, or a description of the paging.
type pagination struct {
	isOn      bool
	described *playbook.Paging
}

func (p *pagination) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind == 't' || kind == 'f' {
		return json.UnmarshalDecode(decoder, &p.isOn)
	}
	d := &playbook.Paging{}
	p.isOn, p.described = true, d
	err := json.UnmarshalDecode(decoder, d)
	isKnown := prose.OneOf(d.Kind, "page offset cursor link") && prose.OneOf(cmp.Or(d.In, "query"), "query body")
	isComplete := (d.Kind == playbook.ByLink || d.Param != "") && (d.Kind != playbook.ByCursor || d.Next != "")
	if err != nil || len(d.Unknown) > 0 || !isKnown || !isComplete {
		return invalid("bad-paginate", "paginate is neither true nor a description of the paging").
			Fix(`Write {"kind": "page", "param": "page"}. kind may also be offset, cursor or link; in is query or ` +
				`body; items, next (needed for a cursor), more and total are paths into the answer.`)
	}
	return nil
}

func (s *step) paginates() bool { return s.Paginate != nil && s.Paginate.isOn }

// templates are the members of a step that may hold placeholders.
func (s *step) templates() *tree.Value {
	return tree.List([]*tree.Value{
		s.Params, s.Query, s.Body, s.Edit, s.Files, s.Where, tree.Text(s.URL), tree.Text(s.Form), s.pageTexts(),
	})
}

// Plan is a flow that has been checked against a playbook.
type Plan struct {
	playbook *playbook.Playbook
	steps    []*step
	// args names the arguments that the steps use.
	args []string
	// columns names those that the call's rows give instead. eachRow is the steps from the first that uses one.
	columns []string
	eachRow []*step
	// written is the steps as the caller gave them.
	written jsontext.Value
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format, args...)
}

// blame puts the step's number before an error's message.
func (s *step) blame(err error) error {
	failure := *fault.From(err)
	failure.Message = "step " + strconv.Itoa(s.number) + ": " + failure.Message
	return &failure
}

// Compile reads the steps, and checks all that can be checked before a request is sent.
func Compile(p *playbook.Playbook, steps jsontext.Value) (*Plan, error) {
	var written []jsontext.Value
	if json.Unmarshal(steps, &written) != nil || len(written) == 0 || len(written) > maxSteps {
		return nil, invalid("bad-steps", "steps must be a list of 1 to %d steps", maxSteps).
			Fix(`The shortest flow is [{"endpoint": "GET /api/items"}].`)
	}
	plan := &Plan{playbook: p, written: steps}
	for i := range written {
		s := &step{number: i + 1}
		err := s.decode(written[i])
		if err == nil {
			err = plan.check(s)
		}
		if err != nil {
			return nil, s.blame(err)
		}
		plan.steps = append(plan.steps, s)
	}
	return plan, nil
}

func (s *step) decode(written jsontext.Value) error {
	err := json.Unmarshal(written, s, json.RejectUnknownMembers(true))
	if err == nil || fault.Is(err, fault.InvalidArgs) {
		return err
	}
	problem := invalid("bad-step", "it is not an object with each member once")
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		problem = invalid("bad-step", "%.100q has the wrong type", string(mismatch.JSONPointer)[1:])
		if errors.Is(err, json.ErrUnknownName) {
			problem = invalid("bad-step", "%.100q is not known", mismatch.JSONPointer.LastToken())
		}
	}
	return problem.Fix(`The members are endpoint, url, form, charset, pages, site, as, forEach, select and sort ` +
		`(strings), params, query, files, match and where (objects), body, page (a list of steps), ` +
		`paginate (true or an object), ` +
		`extract ("rows", "fields" or an object), limit (a number) and fields (a list of paths).`)
}

// HoldsSecret reports whether a step has a secret written out, where it could have a placeholder.
func (plan *Plan) HoldsSecret() bool {
	return slices.ContainsFunc(plan.steps, func(s *step) bool {
		literal := withoutPlaceholders(s.templates())
		return redact.Value(literal).String() != literal.String()
	})
}

func withoutPlaceholders(v *tree.Value) *tree.Value {
	if strings.Contains(v.Scalar(), "{{") {
		return nil
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value { return withoutPlaceholders(item) })
}

func (plan *Plan) check(s *step) (err error) {
	if err := plan.checkTarget(s); err != nil {
		return err
	}
	s.readsInput = s.ForEach == forEachInput && !plan.has(s.ForEach)
	if name, isArgument := strings.CutPrefix(s.ForEach, "args."); isArgument {
		plan.args = prose.AppendNew(plan.args, name)
	}
	switch {
	case s.As != "" && (prose.OneOf(s.As, "item args") || strings.ContainsAny(s.As, ".[]{} *$") || plan.has(s.As)):
		return invalid("bad-step-name", "%.100q cannot name it", s.As).
			Fix("Use a plain word, other than item and args, that no other step has.")
	case s.ForEach != "" && !s.readsInput && !plan.has(s.ForEach) && !strings.HasPrefix(s.ForEach, "args."):
		return invalid("unknown-step", "forEach names %.100q, and no earlier step has that name", s.ForEach).
			Fix(`Name the step with "as", or write input for the rows of a file, or args.NAME for a list in args.`)
	case s.Limit < 0 || s.Limit > maxItems:
		return invalid("bad-limit", "limit must be between 1 and %d", maxItems).Fix("Leave it out for all items.")
	}
	for _, path := range append(slices.Clone(s.Fields), *cmp.Or(s.Select, new("")), strings.TrimPrefix(s.Sort, "-")) {
		if _, err := tree.ParsePath(path); err != nil {
			return err
		}
	}
	if s.Extract != nil && !prose.OneOf(s.Extract.Scalar(), "rows fields") {
		s.rule, err = extract.NewRule(s.Extract)
	}
	return cmp.Or(err, s.compileMatch(), checkWhere(s.Where), plan.checkPlaceholders(s))
}

// checkTarget finds the step's endpoint. That of another site has to wait for that site's playbook.
func (plan *Plan) checkTarget(s *step) (err error) {
	if s.Site != "" {
		u, err := weburl.Parse(s.Site)
		if err != nil {
			return err
		}
		s.Site = u.Origin()
	}
	if s.Site == plan.playbook.Site {
		s.Site = ""
	}
	switch {
	case s.Page != nil:
		err = s.checkPage()
	case s.Site == "":
		s.endpoint, err = replay.Target(plan.playbook, s.Endpoint, s.Args)
	}
	return err
}

func (plan *Plan) has(name string) bool {
	return slices.ContainsFunc(plan.steps, func(s *step) bool { return s.As == name })
}

func (plan *Plan) checkPlaceholders(s *step) error {
	_, err := expand(s.templates(), func(reference string) (*tree.Value, error) {
		s.references = prose.AppendNew(s.references, reference)
		path, err := tree.ParsePath(reference)
		switch root, rest := path.Head(); {
		case err != nil:
			return nil, err
		case root == "args":
			if name, _ := rest.Head(); name != "" {
				plan.args = prose.AppendNew(plan.args, name)
			}
		case root == "" || !plan.has(root) && (root != "item" || s.ForEach == ""):
			return nil, invalid("unknown-reference", "{{%.100s}} refers to nothing", reference).
				Fix(`Start it with args, with an earlier step's "as" name, or with item in a step that has forEach.`)
		}
		return tree.Text(""), nil
	})
	return err
}
