// Package flow runs several replays as one job. A flow is data: it has no loops but forEach and
// paginate, and no expressions but paths. Start with [Compile].
package flow

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/fault"
)

// Limits of a flow, beside the host's on requests, writes and time.
const (
	MaxSteps = 10
	MaxItems = 10_000
	MaxPages = 200
	// These stop the reads, and then the writes, in time to say what was done before the host's deadline.
	maxMillis      = 100_000
	maxWriteMillis = 110_000
)

// step is a step as the caller writes it, and what Compile makes of it.
type step struct {
	replay.Args `json:",embed"`
	Endpoint    string      `json:"endpoint"`
	As          string      `json:"as"`
	ForEach     string      `json:"forEach"`
	Select      *string     `json:"select"`
	Paginate    *tree.Value `json:"paginate"`
	Where       *tree.Value `json:"where"`
	Limit       int         `json:"limit"`
	Fields      []string    `json:"fields"`
	Extract     *tree.Value `json:"extract"`
	Sort        string      `json:"sort"`

	number int
	// endpoint is nil in a step that has a URL.
	endpoint *playbook.Endpoint
	// rule is the caller's, where Extract is an object.
	rule *extract.Rule
	// paging is the caller's, where Paginate gives more than true.
	paging *playbook.Paging
}

// Plan is a flow that has been checked against a playbook.
type Plan struct {
	playbook *playbook.Playbook
	steps    []*step
	// args names the arguments that the steps use.
	args []string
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

// Compile checks all that can be checked before a request is sent.
func Compile(p *playbook.Playbook, steps *tree.Value) (*Plan, error) {
	if !steps.Is(tree.Array) || len(steps.Items) == 0 || len(steps.Items) > MaxSteps {
		return nil, invalid("bad-steps", "steps must be a list of 1 to %d steps", MaxSteps).
			Fix(`The shortest flow is [{"endpoint": "GET /api/items"}].`)
	}
	plan := &Plan{playbook: p}
	for i, written := range steps.Items {
		s := &step{number: i + 1}
		if err := plan.compile(p, s, written); err != nil {
			return nil, s.blame(err)
		}
		plan.steps = append(plan.steps, s)
	}
	return plan, nil
}

func decode(written *tree.Value, into any, members string) error {
	err := json.Unmarshal(written.Raw(), into, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	problem := invalid("bad-step", "it is not an object with each member once")
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && mismatch.JSONPointer != "" {
		problem = invalid("bad-step", "%.100q has the wrong type", string(mismatch.JSONPointer)[1:])
		if errors.Is(err, json.ErrUnknownName) {
			problem = invalid("bad-step", "%.100q is not known", mismatch.JSONPointer.LastToken())
		}
	}
	return problem.Fix("The members are %s.", members)
}

func (plan *Plan) compile(p *playbook.Playbook, s *step, written *tree.Value) (err error) {
	err = decode(written, s,
		"endpoint, url, form, charset, pages, as, forEach, select and sort (strings), params, query, files and "+
			"where (objects), "+
			`body, paginate (true or an object), extract ("rows", "fields" or an object), limit (a number) and fields `+
			`(a list of paths)`)
	if err != nil {
		return err
	}
	s.endpoint, err = replay.Target(p, s.Endpoint, s.Args)
	if err != nil {
		return err
	}
	if name, isArgument := strings.CutPrefix(s.ForEach, "args."); isArgument {
		plan.needs(name)
	}
	switch {
	case s.As != "" && (prose.OneOf(s.As, "item args") || strings.ContainsAny(s.As, ".[]{} *$") || plan.has(s.As)):
		return invalid("bad-step-name", "%.100q cannot name it", s.As).
			Fix("Use a plain word, other than item and args, that no other step has.")
	case s.ForEach != "" && !plan.has(s.ForEach) && !strings.HasPrefix(s.ForEach, "args."):
		return invalid("unknown-step", "forEach names %.100q, and no earlier step has that name", s.ForEach).
			Fix(`Name the step with "as", or write args.NAME for a list in args.`)
	case s.Limit < 0 || s.Limit > MaxItems:
		return invalid("bad-limit", "limit must be between 1 and %d", MaxItems).Fix("Leave it out for all items.")
	}
	for _, path := range append(slices.Clone(s.Fields), *cmp.Or(s.Select, new("")), strings.TrimPrefix(s.Sort, "-")) {
		if _, err := tree.ParsePath(path); err != nil {
			return err
		}
	}
	return cmp.Or(s.compilePaging(), s.compileExtract(), checkWhere(s.Where), plan.checkPlaceholders(s))
}

func (plan *Plan) needs(argument string) {
	if argument != "" && !slices.Contains(plan.args, argument) {
		plan.args = append(plan.args, argument)
	}
}

func (s *step) compileExtract() (err error) {
	if s.Extract != nil && !prose.OneOf(s.Extract.Scalar(), "rows fields") {
		s.rule, err = extract.NewRule(s.Extract)
	}
	return err
}

func (plan *Plan) has(name string) bool {
	return slices.ContainsFunc(plan.steps, func(s *step) bool { return s.As == name })
}

func (s *step) compilePaging() error {
	if s.Paginate == nil || s.Paginate.Is(tree.Boolean) {
		return nil
	}
	s.paging = &playbook.Paging{}
	err := json.Unmarshal(s.Paginate.Raw(), s.paging)
	p := s.paging
	if err != nil || len(p.Unknown) > 0 || !prose.OneOf(p.Kind, "page offset cursor link") ||
		!prose.OneOf(cmp.Or(p.In, "query"), "query body") ||
		p.Kind != playbook.ByLink && p.Param == "" || p.Kind == playbook.ByCursor && p.Next == "" {
		return invalid("bad-paginate", "paginate is neither true nor a description of the paging").
			Fix(`Write {"kind": "page", "param": "page"}. ` +
				`kind may also be offset, cursor or link; in is query or body; ` +
				`items, next (needed for a cursor), more and total are paths into the answer.`)
	}
	return nil
}

func (s *step) paginates() bool { return s.paging != nil || s.Paginate.Scalar() == "true" }

func (plan *Plan) checkPlaceholders(s *step) error {
	for _, template := range []*tree.Value{
		s.Params, s.Query, s.Body, s.Files, s.Where, tree.Text(s.URL), tree.Text(s.Form),
	} {
		_, err := expand(template, func(reference string) (*tree.Value, error) {
			path, err := tree.ParsePath(reference)
			switch root, rest := path.Head(); {
			case err != nil:
				return nil, err
			case root == "args":
				name, _ := rest.Head()
				plan.needs(name)
			case root == "" || !plan.has(root) && (root != "item" || s.ForEach == ""):
				return nil, invalid("unknown-reference", "{{%.100s}} refers to nothing", reference).
					Fix(`Start it with args, with an earlier step's "as" name, or with item in a step that ` +
						`has forEach.`)
			}
			return tree.Text(""), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
