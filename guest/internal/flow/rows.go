package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/input"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/fault"
)

// forEachInput, as a step's forEach, stands for the rows of the caller's file, or else of args.rows.
const forEachInput = "input"

// readRows returns the call's records, checked, or nil if it has none. Where no step asks for them, each gives the last
// step its arguments.
func (plan *Plan) readRows(args *tree.Value, options Options) (table *input.Table, err error) {
	last := plan.steps[len(plan.steps)-1]
	users := slices.DeleteFunc(slices.Clone(plan.steps), func(s *step) bool { return !s.readsInput })
	isWanted := len(users) > 0 || last.ForEach == "" && len(last.namesUnder("args.")) > 0
	isListed := isWanted && args.Get("rows") != nil && !slices.Contains(plan.args, "rows")
	root := "item."
	switch {
	case isListed && options.Input != nil:
		return nil, invalid("two-inputs", "both input and args.rows are given").Fix("Give one of them.")
	case !isListed && options.Input == nil && len(users) > 0:
		return nil, invalid("no-input", "a step has forEach: \"input\", and no input is given").
			Fix("Give input (--input): the path of a CSV, Excel or JSON Lines file.")
	case !isListed && options.Input == nil:
		return nil, nil //nolint:nilnil // it has no records
	case !isWanted:
		return nil, invalid("unused-input", "no step uses the rows of the input").
			Fix(`Give a step "forEach": "input", and {{item.COLUMN}} for its values.`)
	case len(users) == 0:
		users, root, last.ForEach, last.takesRowsAsArgs = []*step{last}, "args.", forEachInput, true
	}
	var names []string
	for _, s := range users {
		names = prose.AppendNew(names, s.namesUnder(root)...)
	}
	if isListed {
		table = input.FromList(args.Get("rows").Elements())
	} else if table, err = options.Input(names); err != nil {
		return nil, err
	}
	var columns []string
	for _, name := range names {
		head, _, _ := strings.Cut(strings.ReplaceAll(name, "[", "."), ".")
		if !table.Has(name) && table.Has(head) {
			name = head
		}
		switch isGiven := last.takesRowsAsArgs && args.Get(name) != nil; {
		case isGiven && table.Has(name):
			return nil, invalid("two-values", "%.100q is both an argument and a column", name).Fix("Leave one out.")
		case !isGiven:
			columns = append(columns, name)
		}
	}
	if last.takesRowsAsArgs {
		plan.args = slices.DeleteFunc(plan.args, func(name string) bool { return slices.Contains(columns, name) })
	}
	return table, table.Use(columns)
}

func (all *run) useRows(table *input.Table) {
	var items []*tree.Value
	for _, row := range table.Rows {
		items, all.rowNumbers[row.Item] = append(items, row.Item), row.Number
	}
	all.scope[forEachInput] = tree.List(items)
	for _, note := range table.Notes {
		all.Warnings = append(all.Warnings, "input: "+note)
	}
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
	if r.takesRowsAsArgs {
		for name, value := range item.Members {
			if slices.Contains(r.references, "args."+name) || values["args"].Get(name) == nil {
				values["args"] = values["args"].With(name, value)
			}
		}
	}
	return values
}

// blameRow puts the input's row before an error, and the column if the error speaks of just one.
func (r *stepRun) blameRow(item *tree.Value, err error) error {
	number, isRow := r.rowNumbers[item]
	if !isRow || err == nil {
		return err
	}
	failure, place := *fault.From(err), "row "+strconv.Itoa(number)
	var columns []string
	for name, value := range item.Members {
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
