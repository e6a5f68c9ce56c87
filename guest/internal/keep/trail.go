// Package keep turns what was done on a page into a flow. A [Trail] gathers the steps, call by call, and [Trail.Flow]
// writes them out: without the false starts, and with an argument in place of each of the record's values.
package keep

import (
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/locate"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// A trail that grows beyond either limit is given up.
const (
	maxSteps = 200
	maxBytes = 200 << 10
)

// Trail is what has been done since a page was opened. It holds values, so it never goes to disk.
type Trail struct {
	URL       string  `msgpack:"url"`
	Steps     []Taken `msgpack:"steps"`
	IsTooLong bool    `msgpack:"isTooLong"`
}

// Taken is a step that was taken, with its element told in a way that lasts.
type Taken struct {
	Step abi.Step `msgpack:"step"`
	// Label is what the page calls the element, and Record the text that picks its record from a list.
	Label  string `msgpack:"label"`
	Record string `msgpack:"record"`
	// Column is that of the table's cell that it is in. Dismisses says that it only closes a message.
	Column    string `msgpack:"column"`
	Dismisses bool   `msgpack:"dismisses"`
	// Link is where the element leads.
	Link string `msgpack:"link"`
	// URL, State and Errors are of the page before the step: its address, a hash of all that it showed, and how many
	// errors that had. They are unknown for a step with no element.
	URL    string `msgpack:"url"`
	State  uint64 `msgpack:"state"`
	Errors int    `msgpack:"errors"`
	// Writes are those that the step caused.
	Writes []Write `msgpack:"writes"`
}

// Write is one that a step caused.
type Write struct {
	// IsSent is false if it was held, or the site refused it.
	IsSent bool `msgpack:"isSent"`
	// Endpoint is set if the write is a script's request that has only a path and JSON. Params and Body are JSON too.
	Endpoint string `msgpack:"endpoint"`
	Params   string `msgpack:"params"`
	Body     string `msgpack:"body"`
}

// Describe returns a step as a trail keeps it. now and target are nil for one that has no element.
func (t *Trail) Describe(now *page.Page, target *page.Node, step abi.Step) Taken {
	if target == nil {
		return Taken{Step: step}
	}
	var typed []string
	for _, earlier := range t.Steps {
		typed = append(typed, earlier.Record, earlier.Step.Value)
	}
	taken := Taken{
		URL: now.Documents[0].URL, State: stateOf(now), Errors: len((&extract.Page{Page: now}).Messages().Errors),
	}
	taken.Step, taken.Record = locate.Describe(now, target, step, typed)
	if target.CodeEditor() == nil {
		taken.Label = prose.Line(target.Name(), maxLabel)
	}
	message := target.Closest(func(n *page.Node) bool { return n.IsDialog() || n.IsAlert() })
	taken.Column = locate.ColumnOf(target)
	taken.Dismisses = message != nil && !message.HasField && step.Action == "click" &&
		(taken.Label == "×" || prose.OneOf(prose.Fold(taken.Label), "close dismiss gotit 关闭"))
	if target.IsLink() {
		taken.Link = now.Absolute(target.Attr("href"))
	}
	return taken
}

// Add appends a step that has been taken.
func (t *Trail) Add(taken Taken) {
	if !t.IsTooLong {
		t.Steps = append(t.Steps, taken)
	}
	if len(t.Steps) > maxSteps || len(abi.Encode(t)) > maxBytes {
		t.Steps, t.IsTooLong = nil, true
	}
}

// stateOf is the same for two pages only if they show the same. Classes count, since one may mark what is selected.
func stateOf(p *page.Page) uint64 {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, p.Documents[0].URL) // a hash does not fail
	for n := range p.All {
		if n.Shows {
			_, _ = io.WriteString(hash, n.Tag+n.Text+n.Attr("class")+n.Attr("aria-checked")+n.Attr("aria-selected"))
		}
		if n.Is(abi.NodeChecked) {
			_, _ = io.WriteString(hash, "checked"+n.Attr("value")+n.OptionText())
		}
	}
	return hash.Sum64()
}

func (t Taken) hasSent() bool {
	return slices.ContainsFunc(t.Writes, func(w Write) bool { return w.IsSent })
}
func (t Taken) hasTried() bool { return len(t.Writes) > 0 }

// fills reports whether the step only gives a field its value.
func (t Taken) fills() bool { return prose.OneOf(t.Step.Action, "type choose check uncheck") }

// isLike reports whether two steps do the same to the same element, whatever its record and the text that they give it.
func (t Taken) isLike(other Taken) bool {
	a, b := t.Step, other.Step
	if t.Record != "" && other.Record != "" {
		toOther := strings.NewReplacer(t.Record, other.Record)
		a.Name, a.Row = toOther.Replace(a.Name), toOther.Replace(a.Row)
	}
	if t.fills() && other.fills() && a.NamesElement() && b.Old == "" {
		a.Value, a.Old, a.Action = b.Value, "", b.Action
	}
	return a == b
}
