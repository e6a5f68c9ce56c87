package site

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"airlock/guest/internal/flow"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/sheet"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	// itemsSize bounds the items of a flow's result, in bytes.
	itemsSize = 40_000
	// itemsWithFile is how many items are shown beside a file that has them all.
	itemsWithFile = 3
)

type flowArgs struct {
	Steps      *tree.Value `json:"steps"`
	Name       string      `json:"name"`
	Args       *tree.Value `json:"args"`
	Save       string      `json:"save"`
	Offset     int         `json:"offset"`
	AllowWrite bool        `json:"allowWrite"`
}

type flowResult struct {
	Site       string         `json:"site"`
	Saved      string         `json:"saved,omitempty"`
	Items      []*tree.Value  `json:"items"`
	Count      int            `json:"count"`
	Requests   int            `json:"requests"`
	Truncated  bool           `json:"truncated"`
	NextOffset int            `json:"nextOffset,omitzero"`
	File       *abi.SavedFile `json:"file,omitzero"`
	Warnings   []string       `json:"warnings,omitempty"`
	Writes     *flow.Writes   `json:"writes,omitzero"`
}

// Flow runs several replays in one call. Steps with a name are saved too; a name alone runs the saved steps.
func Flow(in abi.SiteInput, browser Browser) (abi.Output, error) {
	var args flowArgs
	p, err := open(in, &args)
	if err == nil && in.Playbook.Content == nil && (args.Steps == nil || args.Steps.At("[].endpoint") != nil) {
		_, err = openExisting(in, &args)
	}
	if err != nil {
		return abi.Output{}, err
	}
	steps, toSave, err := args.resolve(p)
	if err != nil {
		return abi.Output{}, err
	}
	plan, err := flow.Compile(p, steps)
	if err != nil {
		return abi.Output{}, err
	}
	session := newSession(in, browser, args.AllowWrite)
	outcome, err := plan.Run(session, args.Args, args.Offset > 0)

	var out abi.Output
	result := flowResult{Site: p.Site, Requests: session.Requests}
	// Steps that are at fault must not replace a saved flow that works.
	if toSave == nil || fault.Is(err, fault.InvalidArgs) && p.Flow(toSave.Name) != nil {
		out = storeOutcomes(in, p, session.Outcomes)
	} else if stored, storeErr := store(in, p,
		playbook.Update{Outcomes: session.Outcomes, Flow: toSave}); storeErr != nil {
		result.Warnings = []string{"The flow was not saved: " + fault.From(storeErr).Message}
	} else {
		out, result.Saved = stored, toSave.Name
	}
	if err != nil {
		return out, err
	}
	if err := result.save(session, args.Save, outcome); err != nil {
		return out, err
	}
	text := result.fill(outcome, args.Offset, in.MaxResultBytes)
	return answer(out, text, result)
}

func (a flowArgs) resolve(p *playbook.Playbook) (steps *tree.Value, toSave *playbook.Flow, err error) {
	switch saved := p.Flow(a.Name); {
	case a.Steps == nil && saved != nil:
		return tree.From(saved.Steps), nil, nil
	case a.Steps == nil:
		return nil, nil, fault.New(fault.InvalidArgs, "unknown-flow",
			"no steps are given, and no flow is saved as %.100q", a.Name).
			Fix("Give steps, or one of the saved names: %s.",
				prose.Line(cmp.Or(strings.Join(flowNames(p), ", "), "none"), 600))
	case a.Name == "":
		return a.Steps, nil, nil
	case prose.Line(a.Name, 64) != a.Name:
		return nil, nil, fault.New(fault.InvalidArgs, "bad-flow-name", "%.100q cannot name a flow", a.Name).
			Fix("Use one line of at most 64 bytes.")
	case holdsSecret(a.Steps):
		return nil, nil, fault.New(fault.InvalidArgs, "secret-in-flow",
			"the steps hold what looks like a secret, and a playbook keeps none").
			Fix("Write {{args.NAME}} in its place, and give the value in args.")
	}
	return a.Steps, &playbook.Flow{Name: a.Name, Steps: a.Steps.Raw()}, nil
}

func holdsSecret(steps *tree.Value) bool {
	literal := withoutPlaceholders(steps)
	return redact.Value(literal).String() != literal.String()
}

func withoutPlaceholders(v *tree.Value) *tree.Value {
	if strings.Contains(v.Scalar(), "{{") {
		return nil
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value { return withoutPlaceholders(item) })
}

// save writes all the items to a file. After writes, a failure is only a warning: the caller has to learn that they
// were done.
func (r *flowResult) save(session *replay.Session, format string, outcome *flow.Outcome) (err error) {
	switch format {
	case "csv":
		r.File, err = session.Save(sheet.CSV(outcome.Items))
	case "jsonl":
		r.File, err = session.Save(sheet.JSONLines(outcome.Items))
	}
	if err != nil && outcome.Writes != nil {
		r.Warnings = append(r.Warnings, "The items were not saved: "+fault.From(err).Message)
		return nil
	}
	return err
}

// fill keeps as many whole items as fit in room bytes of text, if that is set, and returns the text.
func (r *flowResult) fill(outcome *flow.Outcome, offset, room int) string {
	const notesSize, ownNotesSize = 2000, 400
	r.Count, r.Writes, r.Truncated = len(outcome.Items), outcome.Writes, outcome.Incomplete
	head := r.head() + savedLine(r.File)
	room = cmp.Or(room, math.MaxInt32)
	r.Warnings = append(r.Warnings, outcome.Warnings...)
	notes := prose.Section("Note:", r.Warnings, min(notesSize, room/3))
	room = min(itemsSize, room-len(head)-len(notes)-ownNotesSize)

	items := outcome.Items[min(offset, r.Count):]
	if r.File != nil {
		items = items[:min(len(items), itemsWithFile)]
	}
	var lines strings.Builder
	var own []string
	for _, item := range items {
		item = item.Portable()
		line, shortened := item.Excerpt(min(excerptSize, room-1))
		if lines.Len()+len(line) >= room {
			break
		}
		if shortened {
			item, _ = tree.Parse(line)
			own = []string{"Long items are shortened at each …; fields picks their parts, and save keeps them whole."}
		}
		r.Items = append(r.Items, item)
		lines.WriteString(line + "\n")
	}
	switch next := offset + len(r.Items); {
	case r.File != nil:
		own, notes = nil, notes+fmt.Sprintf("The file has all %d; these are the first.\n", r.Count)
	case next < r.Count && r.Writes != nil:
		own = append(own,
			fmt.Sprintf("Only the first %d answers fit. All the writes were done; do not run the flow again "+
				"for the rest.", next))
	case next < r.Count:
		r.NextOffset = next
		own = append(own,
			fmt.Sprintf("Only the first %d items fit. Run it with offset %d for the rest or with save for all, or "+
				"narrow them with fields or where.", next, next))
	}
	r.Truncated, r.Warnings = r.Truncated || len(own) > 0, append(r.Warnings, own...)
	return head + notes + prose.Section("Cut:", own, ownNotesSize) + lines.String()
}

func (r *flowResult) head() string {
	head := prose.Count(r.Count, "item") + " from " + prose.Count(r.Requests, "request")
	if r.Truncated {
		head += ", INCOMPLETE"
	}
	if r.Writes != nil {
		head += "; " + prose.Count(len(r.Writes.Done), "write") + " done"
	}
	if r.Saved != "" {
		head += fmt.Sprintf("; saved as %q", r.Saved)
	}
	return head + "\n"
}
