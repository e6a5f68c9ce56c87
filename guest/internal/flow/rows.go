package flow

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/input"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// forEachInput, as a step's forEach, stands for the rows of the caller's file, or else of args.rows.
const forEachInput = "input"

// readRows returns the call's records, checked, or nil if it has none. Where no step asks for them, each is the flow's
// arguments.
func (plan *Plan) readRows(args *tree.Value, options Options) (table *input.Table, err error) {
	var names []string
	for _, s := range plan.steps {
		if s.readsInput {
			names = prose.AppendNew(names, s.namesUnder("item.")...)
		}
	}
	isAskedFor := slices.ContainsFunc(plan.steps, func(s *step) bool { return s.readsInput })
	if !isAskedFor {
		names = plan.args
	}
	isWanted := isAskedFor || len(names) > 0
	switch isListed := isWanted && args.Get("rows") != nil && !slices.Contains(plan.args, "rows"); {
	case isListed && options.Input != nil:
		return nil, invalid("two-inputs", "both input and args.rows are given").Fix("Give one of them.")
	case isListed:
		table = input.FromList(args.Get("rows").Elements())
	case options.Input == nil && isAskedFor:
		return nil, invalid("no-input", `a step has "forEach": "input", and no input is given`).
			Fix("Give input (--input): the path of a CSV, Excel or JSON Lines file.")
	case options.Input == nil:
		return nil, nil //nolint:nilnil // it has no records
	case !isWanted:
		return nil, invalid("unused-input", "no step uses the rows of the input").
			Fix(`Write {{args.COLUMN}} for a row's value.`)
	default:
		table, err = options.Input(names)
	}
	if err != nil {
		return nil, err
	}
	if !isAskedFor {
		return table, plan.takeArgsFrom(table, args)
	}
	for i, name := range names {
		if head, _, _ := strings.Cut(strings.ReplaceAll(name, "[", "."), "."); !table.Has(name) && table.Has(head) {
			names[i] = head
		}
	}
	return table, table.Use(names)
}

// takeArgsFrom has the rows give each argument that the caller has not. The steps then run for each row, from the first
// that uses one of those.
func (plan *Plan) takeArgsFrom(table *input.Table, args *tree.Value) error {
	var given []string
	for _, name := range plan.args {
		switch {
		case args.Get(name) == nil:
			plan.columns = append(plan.columns, name)
		case table.Has(name):
			return invalid("two-values", "%.100q is both an argument and a column", name).Fix("Leave one out.")
		default:
			given = append(given, name)
		}
	}
	usesColumn := func(s *step) bool {
		return slices.ContainsFunc(plan.columns, func(name string) bool {
			isIn := func(reference string) bool { return strings.HasPrefix(reference, "args."+name) }
			return isIn(s.ForEach) || slices.ContainsFunc(s.references, isIn)
		})
	}
	first, last := slices.IndexFunc(plan.steps, usesColumn), plan.steps[len(plan.steps)-1]
	switch {
	case first < 0:
		return invalid("unused-input", "args has every value, so none is left for the rows").Fix("Leave those out.")
	case last.Limit > 0 && last.ForEach != "":
		return invalid("bad-limit", "the last step's limit would count the items of all rows together").
			Fix("Put it on the step that forEach names.")
	case len(table.Rows) > abi.MaxFlowWrites:
		return input.Problem("the input has %d rows, over the limit of %d", len(table.Rows), abi.MaxFlowWrites)
	}
	plan.args, plan.eachRow, last.ForEach = given, plan.steps[first:], cmp.Or(last.ForEach, forEachInput)
	return table.Use(plan.columns)
}

// once lists the steps that run once, in order. Where the rows are the arguments, the last runs the others itself.
func (plan *Plan) once() []*step {
	if plan.eachRow == nil {
		return plan.steps
	}
	return append(slices.Clone(plan.steps[:len(plan.steps)-len(plan.eachRow)]), plan.steps[len(plan.steps)-1])
}

func (all *run) useRows(table *input.Table) {
	var items []*tree.Value
	for _, row := range table.Rows {
		items, all.rowOf[row.Item] = append(items, row.Item), row
	}
	all.scope[forEachInput], all.rows = tree.List(items), table.Rows
	for _, note := range table.Notes {
		all.Warnings = append(all.Warnings, "input: "+note)
	}
}

// jobsOfRows runs each row's earlier steps, and gathers the last step's jobs for one question.
func (r *stepRun) jobsOfRows() (all []job, err error) {
	for _, row := range r.rows {
		one := r.afresh()
		one.rows, one.scope[forEachInput] = nil, tree.List([]*tree.Value{row.Item})
		for _, name := range r.plan.columns {
			one.scope["args"] = one.scope["args"].With(name, row.Item.Get(name))
		}
		jobs, err := one.lastJobs(r.plan.eachRow)
		// A record that has been renamed is rightly not found again.
		isGone := len(jobs) == 0 && (err == nil || fault.From(err).Reason == "no-items")
		switch {
		case isGone && (r.IsResumed || r.isRecheck):
			continue
		case isGone:
			return nil, r.blameRow(row.Item, input.Problem("the earlier steps find no record for it"))
		case err != nil:
			return nil, r.blameRow(row.Item, err)
		}
		for _, j := range jobs {
			r.rowOf[j.item] = row
		}
		for _, warning := range one.Warnings {
			r.warn("row %d, %s", row.Number, warning)
		}
		all, r.failure = append(all, jobs...), cmp.Or(r.failure, one.failure)
		r.Incomplete, r.hasPosted = r.Incomplete || one.Incomplete, r.hasPosted || one.hasPosted
		r.isPart = r.isPart || one.limited || one.lists[r.ForEach].isPart
	}
	return all, nil
}

// lastJobs runs all but the last of the steps, and builds that one's jobs.
func (all *run) lastJobs(steps []*step) ([]job, error) {
	if err := all.runSteps(steps[:len(steps)-1]); err != nil {
		return nil, err
	}
	last := all.newStep(steps[len(steps)-1])
	jobs, err := last.jobs()
	if err != nil {
		return nil, err
	}
	return last.built(jobs)
}

// namesUnder lists what the step's placeholders take from item or args.
func (s *step) namesUnder(root string) (names []string) {
	for _, reference := range s.references {
		if name, isUnder := strings.CutPrefix(reference, root); isUnder {
			names = append(names, name)
		}
	}
	return names
}

// scopeFor is what the placeholders of one job refer to.
func (r *stepRun) scopeFor(item *tree.Value) scope {
	values := maps.Clone(r.scope)
	values["item"] = item
	return values
}

// blameRow puts the input's row before an error, and the column if the error speaks of just one.
func (r *stepRun) blameRow(item *tree.Value, err error) error {
	row, isRow := r.rowOf[item]
	if !isRow || err == nil || r.rows == nil { // a run for one row leaves that to the whole
		return err
	}
	failure, place := *fault.From(err), "row "+strconv.Itoa(row.Number)
	var columns []string
	for name, value := range row.Item.Members {
		if strings.Contains(failure.Message, strconv.Quote(name)) ||
			value.Scalar() != "" && strings.Contains(failure.Message, strconv.Quote(value.Scalar())) {
			columns = append(columns, name)
		}
	}
	if len(columns) == 1 {
		place += ", column " + strconv.Quote(columns[0])
	}
	failure.Message = place + ": " + failure.Message
	return &failure
}
