package site

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/flow"
	"airlock/guest/internal/input"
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
	// Steps stay as they are written, to be saved so. flow.Compile decodes them.
	Steps      *jsontext.Value `json:"steps"`
	Name       string          `json:"name"`
	Args       *tree.Value     `json:"args"`
	Purpose    string          `json:"purpose"`
	Input      string          `json:"input"`
	Resume     string          `json:"resume"`
	Save       string          `json:"save"`
	Offset     int             `json:"offset"`
	AllowWrite bool            `json:"allowWrite"`
}

type flowResult struct {
	Site       string           `json:"site"`
	Saved      string           `json:"saved,omitempty"`
	Items      []*tree.Value    `json:"items"`
	Count      int              `json:"count"`
	Requests   int              `json:"requests"`
	Truncated  bool             `json:"truncated"`
	Complete   string           `json:"complete,omitempty"`
	NextOffset int              `json:"nextOffset,omitzero"`
	File       *abi.SavedFile   `json:"file,omitzero"`
	Warnings   []string         `json:"warnings,omitempty"`
	Writes     *flow.Writes     `json:"writes,omitzero"`
	Job        string           `json:"job,omitempty"`
	Outcomes   []replay.Written `json:"outcomes,omitempty"`
}

// Flow runs several replays in one call. Steps with a name are saved too; a name alone runs the saved steps.
func Flow(in abi.SiteInput, browser Browser) (abi.Output, error) {
	args, p, err := open[flowArgs](in)
	if err != nil {
		return abi.Output{}, err
	}
	plan, err := args.compile(in, p)
	if err != nil {
		return abi.Output{}, orNoPlaybook(in, err)
	}
	clients := []*replay.Client{newClient(in, browser, args.AllowWrite)}
	client := clients[0]
	options := flow.Options{
		IsSaved: args.Save != "", IsRepeat: args.Offset > 0, IsResumed: args.Resume != "",
		Visit: func(v flow.Visit) (*flow.Visited, error) { return visit(in, browser, v) },
		OtherSite: func(origin string) (flow.Site, error) {
			other, err := openOtherSite(browser, *client, origin)
			clients = append(clients, other.Client)
			return other, err
		},
	}
	if args.Input != "" {
		options.Input = func(columns []string) (*input.Table, error) { return readInput(browser, columns) }
	}
	outcome, err := plan.Run(client, args.Args, options)

	result := flowResult{Site: p.Site}
	for _, c := range clients {
		result.Requests += c.Requests
	}
	out := result.store(in, p, args.toSave(in, outcome, err), client)
	if err == nil {
		err = result.save(client, args.Save, outcome)
	}
	if in.Job != nil && outcome != nil && len(outcome.Outcomes) > 0 {
		result.Job, result.Outcomes = in.Job.ID, outcome.Outcomes
	}
	if err != nil && result.Job != "" { // a job that stopped has its outcomes too
		out, _ = answer(out, "", map[string]any{"job": result.Job, "outcomes": result.Outcomes})
	}
	if err != nil {
		return out, err
	}
	text := result.fill(outcome, args.Offset, in.MaxResultBytes)
	return answer(out, text, result)
}

// toSave is what the playbook learns of a named flow: its steps unless they are at fault, and that it worked.
func (a flowArgs) toSave(in abi.SiteInput, outcome *flow.Result, err error) *playbook.Flow {
	saved := &playbook.Flow{Name: a.Name, Purpose: a.Purpose}
	isRefused := err != nil && prose.OneOf(fault.From(err).Reason, "step-failed form-rejected") &&
		(outcome.Writes == nil || len(outcome.Writes.Done) == 0)
	if a.Steps != nil && !fault.Is(err, fault.InvalidArgs) && !isRefused {
		saved.Steps = *a.Steps
	}
	if err == nil && !outcome.Incomplete && (outcome.Writes == nil || len(outcome.Writes.Done) > 0) {
		saved.LastWorked = in.Now
	}
	if a.Name == "" || saved.Steps == nil && saved.LastWorked == "" {
		return nil
	}
	return saved
}

func (r *flowResult) store(in abi.SiteInput, p *playbook.Playbook, saved *playbook.Flow, c *replay.Client) abi.Output {
	if saved == nil {
		return storeReplayed(in, p, c)
	}
	out, err := store(in, p, playbook.Update{Outcomes: c.Outcomes, Flow: saved})
	switch {
	case saved.Steps == nil:
	case err != nil:
		r.Warnings = []string{"The flow was not saved: " + fault.From(err).Message}
	default:
		r.Saved = saved.Name
	}
	return out
}

// openOtherSite returns a client like home whose commands go to another site. Its playbook is only read.
func openOtherSite(browser Browser, home replay.Client, origin string) (flow.Site, error) {
	other := flow.Site{Client: &home}
	opened, err := browser.Call(abi.Command{Name: abi.CommandSite, URL: origin})
	if err != nil {
		return other, err
	}
	other.Client.Site, other.Client.Run = *opened.Site, func(command abi.Command) (*abi.Result, error) {
		command.Site = origin
		return maskingBrowser{browser}.Call(command)
	}
	other.Playbook, err = playbook.Open(abi.File{Name: origin, Content: opened.Memory}, origin)
	return other, err
}

// readInput gets the caller's file. It is the user's own, and what is written must be what it holds, so it is not
// masked.
func readInput(browser Browser, columns []string) (*input.Table, error) {
	read, err := browser.Call(abi.Command{Name: abi.CommandInput})
	switch {
	case err != nil && fault.From(err).Reason == abi.ReasonSeveralSheets:
		return nil, fault.From(err).Fix("Name one after the path, as in book.xlsx#Orders.")
	case err != nil:
		return nil, err
	case read.Converted != nil:
		return input.FromSheet(read.Converted), nil
	}
	return input.FromText(read.Memory, columns)
}

func checkFlowName(name, purpose string) error {
	const longestName, longestPurpose = 64, 200
	if prose.Line(name, longestName) != name || len(purpose) > longestPurpose || redact.Text(purpose) != purpose {
		return invalid("bad-flow-name", "%.100q cannot name a flow, or its purpose cannot be kept", name).
			Fix("Use one line of at most %d bytes, and a purpose of at most %d with no secret.",
				longestName, longestPurpose)
	}
	return nil
}

func (a flowArgs) compile(in abi.SiteInput, p *playbook.Playbook) (*flow.Plan, error) {
	switch saved := p.Flow(a.Name); {
	case a.Steps == nil && saved != nil:
		return flow.Compile(p, saved.Steps)
	case a.Steps == nil && a.Resume != "":
		return nil, invalid("resume-without-steps", "resume is given with no steps, and no saved flow's name").
			Fix("%s", flow.ResumeHint)
	case a.Steps == nil && in.Playbook.Content == nil:
		return nil, noPlaybook(in)
	case a.Steps == nil:
		return nil, invalid("unknown-flow", "no steps are given, and no flow is saved as %.100q", a.Name).
			Fix("Give steps, or one of the saved names: %s.", prose.List(flowNames(p), 600))
	}
	if err := checkFlowName(a.Name, a.Purpose); err != nil {
		return nil, err
	}
	plan, err := flow.Compile(p, *a.Steps)
	if err == nil && a.Name != "" && plan.HoldsSecret() {
		return nil, invalid("secret-in-flow", "the steps hold what looks like a secret, and a playbook keeps none").
			Fix("Write {{args.NAME}} in its place, and give the value in args.")
	}
	return plan, err
}

// save writes all the items to a file. After writes a failure is only a warning, so that they are still reported.
func (r *flowResult) save(client *replay.Client, format string, outcome *flow.Result) (err error) {
	switch {
	case outcome.StashFailure != nil:
		err = outcome.StashFailure
	case format == "csv":
		r.File, err = client.Save(sheet.CSV, outcome.Items)
	case format == "jsonl":
		r.File, err = client.Save(sheet.JSONLines, outcome.Items)
	}
	if err != nil && outcome.Writes != nil {
		r.Warnings = append(r.Warnings, "The items were not saved: "+fault.From(err).Message)
		return nil
	}
	return err
}

// fill keeps as many whole items as fit in room bytes of text, if that is set, and returns the text.
func (r *flowResult) fill(outcome *flow.Result, offset, room int) string {
	const notesSize, ownNotesSize = 2000, 400
	r.Count, r.Writes, r.Truncated = outcome.Stashed+len(outcome.Items), outcome.Writes, outcome.Incomplete
	r.Outcomes = outcome.Outcomes
	head := r.head() + r.notDone() + savedLine(r.File)
	room = cmp.Or(room, math.MaxInt32)
	r.Warnings = append(r.Warnings, outcome.Warnings...)
	notes := prose.Section("Note:", r.Warnings, min(notesSize, room/3))
	room = min(itemsSize, room-len(head)-len(notes)-ownNotesSize)

	items := outcome.Items
	if outcome.Stashed > 0 {
		items = outcome.First
	}
	items = items[min(offset, len(items)):]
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
	case r.File != nil && r.Truncated:
		own, notes = nil, notes+fmt.Sprintf("The file has only the %d that were read; these are the first.\n", r.Count)
	case r.File != nil:
		own, notes = nil, notes+fmt.Sprintf("The file has all %d; these are the first.\n", r.Count)
	case next < r.Count && r.Writes != nil:
		own = append(own, fmt.Sprintf("Only the first %d answers fit; "+
			"do not run the flow again for the rest.", next))
	case next < r.Count:
		r.NextOffset = next
		own = append(own, fmt.Sprintf("Only the first %d items fit. Run it with offset %[1]d for the rest "+
			"or with save for all, or narrow them with fields or where.", next))
	}
	r.Truncated, r.Warnings = r.Truncated || len(own) > 0, append(r.Warnings, own...)
	if !r.Truncated && r.Writes == nil && outcome.Complete != "" { // in the room of the notes on a cut
		r.Complete = outcome.Complete
		head += prose.Line("Complete: "+r.Complete+".", ownNotesSize-1) + "\n"
	}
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
	if r.Job != "" {
		head += "; job " + r.Job
	}
	if r.Saved != "" {
		head += fmt.Sprintf("; saved as %q", r.Saved)
	}
	return head + "\n"
}

// notDone names the writes of a job that ran to its end, and that are not seen to be done.
func (r *flowResult) notDone() string {
	const size = 800
	var lines []string
	for _, w := range r.Outcomes {
		if w.Outcome != abi.WriteDone {
			if w.Row > 0 {
				w.Key = fmt.Sprint("row ", w.Row)
			}
			lines = append(lines, fmt.Sprintf("%s is %s: %s", w.Key, w.Outcome, w.Evidence))
		}
	}
	return prose.Section(fmt.Sprintf("NOT done, %d of the job's %d:", len(lines), len(r.Outcomes)), lines, size)
}

// flowLines says what each saved flow takes, when it last worked, and what it does.
func flowLines(p *playbook.Playbook) (lines []string) {
	for _, saved := range p.Flows {
		plan, err := flow.Compile(p, saved.Steps)
		if err != nil {
			lines = append(lines, saved.Name+": cannot run: "+prose.Line(fault.From(err).Message, 100))
			continue
		}
		run := "not run yet"
		if saved.LastWorked != "" {
			run = "last worked " + prose.Line(saved.LastWorked, 30)
		}
		does := strings.TrimPrefix(saved.Purpose+" – "+plan.Does(), " – ")
		lines = append(lines, fmt.Sprintf("%s (%s; %s): %s", saved.Name, plan.Takes(), run, does))
	}
	return lines
}
