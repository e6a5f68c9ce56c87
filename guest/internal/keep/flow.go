package keep

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

const (
	// maxLabel bounds the name of an argument, in bytes.
	maxLabel = 60
	// telling is the length from which a value is known again inside a longer text.
	telling = 4
)

// Flow is a trail as a flow of one step.
type Flow struct {
	Steps *tree.Value
	// Args has each argument with the value that it had this time.
	Args *tree.Value
	// Writes says that it changes something.
	Writes bool
}

// Flow writes the trail out. now is the page at its end, and site the origin that addresses need not repeat.
func (t *Trail) Flow(now *extract.Page, site string) (*Flow, error) {
	address, steps := start(t.URL, withoutFalseStarts(t.Steps), now.Documents[0].URL)
	if t.IsTooLong || len(steps) > abi.MaxFlowPageSteps {
		return nil, fault.New(fault.InvalidArgs, "too-many-steps",
			"the steps since the page was opened are too many, or their texts too long; a flow keeps %d",
			abi.MaxFlowPageSteps).Fix("Open the page again with url, and take only the steps of the job.")
	}
	f := &Flow{Args: &tree.Value{Kind: tree.Object}, Writes: slices.ContainsFunc(steps, Taken.hasTried)}
	if path, isOnSite := strings.CutPrefix(address, site+"/"); isOnSite {
		address = "/" + path
	}
	step := new(tree.Value).With("url", tree.Text(f.address(address)))
	written, err := json.Marshal(f.pageSteps(steps))
	if err != nil {
		return nil, err
	}
	if len(steps) > 0 {
		step = step.With("page", tree.From(written))
	}
	switch request := f.request(steps); {
	case request != nil:
		step = request
	case f.Writes:
	case len(now.Rows("").Items) == 0 || f.Args.Get("id") != nil:
		step = step.With("extract", tree.Text("fields"))
	case len(steps) > 0:
		step = step.With("extract", tree.Text("rows"))
	default:
		step = step.With("extract", tree.Text("rows")).With("paginate", tree.Bool(true))
	}
	f.Steps = tree.List([]*tree.Value{step})
	return f, nil
}

var notInNames = regexp.MustCompile(`[\s.\[\]{}*$:"?#]+`)

// argument returns the placeholder of a new argument.
func (f *Flow) argument(label, value string) string {
	name := strings.TrimSpace(notInNames.ReplaceAllString(label, " "))
	if len(value) >= telling && strings.Contains(name, value) || redact.Text(name) != name || name == "rows" {
		name = ""
	}
	name = cmp.Or(name, "text")
	free := name
	isTaken := func(key string) bool { return prose.Fold(key) == prose.Fold(free) }
	for n := 2; slices.ContainsFunc(f.Args.Keys, isTaken); n++ {
		free = fmt.Sprint(name, " ", n)
	}
	f.Args = f.Args.With(free, tree.Text(value))
	return abi.Placeholder("args." + free)
}

// known returns the placeholder of the argument that has this value, or "".
func (f *Flow) known(value string) string {
	for name, given := range f.Args.Members {
		if value != "" && strings.EqualFold(given.Text, value) {
			return abi.Placeholder("args." + name)
		}
	}
	return ""
}

// withArguments puts placeholders where a text repeats an argument's value.
func (f *Flow) withArguments(text string) string {
	var pairs []string
	longestFirst := func(a, b *tree.Value) int { return len(b.Text) - len(a.Text) }
	for _, value := range slices.SortedFunc(slices.Values(f.Args.Items), longestFirst) {
		if len(value.Text) >= telling {
			pairs = append(pairs, value.Text, f.known(value.Text))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

var originPart, addressPart = regexp.MustCompile(`^\w+://[^/]*`), regexp.MustCompile(`[/?&#;][^/?&#;]*`)

// address makes arguments of an address's ids and search words, and leaves its tokens out.
func (f *Flow) address(address string) string {
	start := len(originPart.FindString(address))
	return address[:start] + addressPart.ReplaceAllStringFunc(address[start:], func(part string) string {
		mark, text := part[:1], part[1:]
		key, value, isPair := strings.Cut(text, "=")
		if !isPair {
			key, value = "", text
		}
		plain, err := url.QueryUnescape(value)
		switch {
		case isPair && (effect.AntiForgery(key) || secret.Named(key) || redact.Pair(key, plain)):
			return strings.Trim(mark, "&;")
		case err != nil || value == "" || value == "0" ||
			prose.OneOf(key, "page paged per_page limit offset pos start"):
			return part
		case shape.IsID(plain) || shape.IsIDName(key):
			return strings.TrimSuffix(part, value) + f.id(key, plain)
		case prose.OneOf(strings.ToLower(key), "q s search query keyword"):
			return strings.TrimSuffix(part, value) + f.argument("search", plain)
		}
		return part
	})
}

// id calls an address's first id just that, and any other by its key.
func (f *Flow) id(key, value string) string {
	if key == "" || f.Args.Get("id") == nil {
		key = "id"
	}
	return f.argument(key, value)
}

func (f *Flow) pageSteps(steps []Taken) (kept []abi.Step) {
	var column string
	for i, taken := range steps {
		if taken.fills() && taken.Label == "" { // a cell's editor has no name of its own
			steps[i].Label = column
		} else if taken.Step.NamesElement() {
			column = taken.Column
		}
	}
	for _, taken := range steps {
		step := taken.Step
		if record := taken.Record; record != "" {
			placeholder := f.known(record)
			if placeholder == "" {
				placeholder = f.argument(recordLabel(step, steps), record)
			}
			step.Name = strings.Replace(step.Name, record, placeholder, 1)
			step.Row = strings.Replace(step.Row, record, placeholder, 1)
		}
		switch {
		case step.Action == "wait":
			step = f.wait(step)
		case step.Action == "choose" && effect.NamesChange(step.Value) && listsActions(taken):
		case prose.OneOf(step.Action, "type choose upload drag") && step.Value != "":
			if step.Old != "" {
				step.Old = f.argument("old "+taken.Label, step.Old)
			}
			step.Value = f.argument(taken.Label, step.Value)
		case step.Old != "":
			step.Old = f.argument("old "+taken.Label, step.Old)
		case step.Role == "option" || step.Role == "": // a suggestion for what was typed
			step.Name = cmp.Or(f.known(step.Name), step.Name)
		}
		if step.Answer != "" && step.Answer != "cancel" {
			step.Answer = f.argument("answer", step.Answer)
		}
		kept = append(kept, step)
	}
	return kept
}

// listsActions tells a list of what to do with the ticked rows from a record's own field, such as its state.
func listsActions(taken Taken) bool { return prose.Mentions(taken.Label, "action", "操作") }

// recordLabel names the argument that picks a record. A field of the same name holds its new value.
func recordLabel(step abi.Step, steps []Taken) string {
	isNamesake := func(t Taken) bool { return t.fills() && prose.Fold(t.Label) == prose.Fold(step.Column) }
	if step.Column != "" && slices.ContainsFunc(steps, isNamesake) {
		return "current " + step.Column
	}
	return cmp.Or(step.Column, "record")
}

// wait keeps a text to wait for only if it can be any record's. A flow waits for each step's element anyway.
func (f *Flow) wait(step abi.Step) abi.Step {
	const pause = 1000
	step.Name = f.withArguments(step.Name)
	if step.Ref+step.Selector+step.Row != "" || strings.ContainsAny(step.Name, "0123456789") {
		return abi.Step{Action: "wait", Ms: pause}
	}
	return step
}

// request returns the one request that does all that the steps did, or nil. The evidence is that the steps only filled
// fields in and sent them, and that the request holds each of those values as it was typed, and nothing else.
func (f *Flow) request(steps []Taken) *tree.Value {
	last := len(steps) - 1
	isOther := func(t Taken) bool { return t.Step.Action != "type" || t.Step.Old != "" || t.hasTried() }
	if last < 1 || slices.ContainsFunc(steps[:last], isOther) || len(steps[last].Writes) != 1 {
		return nil
	}
	write, used := steps[last].Writes[0], map[string]bool{}
	var fill func(_ string, value *tree.Value) *tree.Value
	fill = func(_ string, value *tree.Value) *tree.Value {
		if value.Is(tree.Object) {
			return value.Map(fill)
		}
		placeholder := ""
		for name, typed := range f.Args.Members {
			if value.Is(tree.String) && value.Text == typed.Text {
				placeholder = abi.Placeholder("args." + name)
			}
		}
		used[placeholder] = true
		return tree.Text(placeholder)
	}
	params, _ := tree.Parse(cmp.Or(write.Params, "{}"))
	body, _ := tree.Parse(write.Body)
	if !write.IsSent || write.Endpoint == "" || !body.Is(tree.Object) {
		return nil
	}
	step := new(tree.Value).With("endpoint", tree.Text(write.Endpoint))
	if len(params.Items) > 0 {
		step = step.With("params", params.Map(fill))
	}
	step = step.With("body", body.Map(fill))
	if used[""] || len(used) != len(f.Args.Items) {
		return nil
	}
	return step
}
