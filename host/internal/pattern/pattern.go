// Package pattern keeps a job on a page to what the user approved. The writes of its first record, which the user has
// seen, make a [Pattern]. [Record.Admit] lets another record's write pass only if it is one of those, sent by the same
// controls, with that record's values in place of the first's.
//
// Beyond its values a write may differ in three things, none of which the guest chooses: the fields that it
// leaves as the host read them, if it is an edit or the user has agreed to that; the record's id if the job does not
// give that; and tokens and counters.
package pattern

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// Pattern is what a job's first record has sent.
type Pattern struct {
	Pages *abi.Pages
	First abi.PageRecord
	// Writes are those that the user has approved.
	Writes []browser.Write
	// SendsPrefilled says that the user lets each record send what its own form was filled in with.
	SendsPrefilled bool
}

// Record is another record of the job, with what it has sent so far.
type Record struct {
	pattern *Pattern
	// values pairs each of the first record's values with this one's, and ownID their ids once those are known.
	values, ownID swaps
	isSpent       []bool
}

// For starts a record.
func (p *Pattern) For(record abi.PageRecord) *Record {
	r := &Record{pattern: p, isSpent: make([]bool, len(p.Writes))}
	for i, value := range record.Values {
		r.values = append(r.values, swap{normal(p.First.Values[i]), normal(value)})
	}
	return r
}

// Admit uses up one of the pattern's writes for w, or says how w differs. That names a field, and never a value.
func (r *Record) Admit(w browser.Write) error {
	difference := errors.New("the first record sent no such request, or not so often")
	for i, first := range r.pattern.Writes {
		if r.isSpent[i] || first.Method != w.Method {
			continue
		}
		ownID, err := r.compare(first, w, r.pattern.SendsPrefilled)
		if err == nil {
			r.isSpent[i], r.ownID = true, ownID
			return nil
		}
		difference = err
	}
	return difference
}

// Prefilled is a field that no step has touched, with the first record's value and this one's.
type Prefilled struct{ Name, First, Own string }

// Prefilled lists the fields in which w's form was filled in otherwise than the first record's, if only those keep it
// from being admitted.
func (r *Record) Prefilled(w browser.Write) (fields []Prefilled) {
	var candidates []browser.Write
	for i, first := range r.pattern.Writes {
		if r.isSpent[i] || first.Method != w.Method {
			continue
		}
		if _, err := r.compare(first, w, r.pattern.SendsPrefilled); err == nil {
			return nil
		}
		if _, err := r.compare(first, w, true); err == nil {
			candidates = append(candidates, first)
		}
	}
	if candidates == nil {
		return nil
	}
	was, now := partsOf(candidates[0]), partsOf(w)
	firstValues, ownValues := byName(candidates[0].Fields), byName(w.Fields)
	names := maps.Clone(firstValues)
	maps.Copy(names, ownValues)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		first, own := was["."+name], now["."+name]
		if (first.isKept || own.isKept) && !r.values.fit(first.value, own.value) {
			fields = append(fields,
				Prefilled{name, strings.Join(firstValues[name], ", "), strings.Join(ownValues[name], ", ")})
		}
	}
	return fields
}

func (r *Record) compare(first, w browser.Write, sendsPrefilled bool) (ownID swaps, err error) {
	was, now := partsOf(first), partsOf(w)
	if !sendsPrefilled && (!editsRecord(first) || !editsRecord(w)) {
		was, now = was.withNoneKept(), now.withNoneKept()
	}
	ownID = r.ownID
	if ownID == nil && !r.hasIDIn(was) {
		ownID = findOwnID(was, now, r.values)
	}
	err = compareParts(was, now, slices.Concat(r.values, ownID))
	if err == nil {
		err = r.compareBytes(first.Bytes, w.Bytes)
	}
	if err != nil {
		return nil, err
	}
	isCarried, before, after := make([]bool, len(r.values)), was.text(), now.text()
	for i, v := range r.values {
		inBytes := len(v.first) >= shortestWord && strings.Contains(normal(string(first.Bytes)), v.first)
		isCarried[i] = inBytes || holds(before, v.first)
		if isCarried[i] && v.own != "" && !holds(after, v.own) && !strings.Contains(normal(string(w.Bytes)), v.own) {
			return nil, fmt.Errorf("it lacks this record's %.60q", r.pattern.Pages.Names[i])
		}
	}
	// Such a write has nothing that a control could have changed unnoticed.
	isAllValues := ownID == nil && w.Before == nil && w.Bytes == nil
	for _, used := range w.Used {
		if !r.isSameControl(used, isCarried, isAllValues) {
			return nil, fmt.Errorf("page step %d used another control than the first record's, or another record's",
				used.Step)
		}
	}
	return ownID, nil
}

// hasIDIn reports whether the job finds its records by an id, which the write carries. Any other id is then not theirs.
func (r *Record) hasIDIn(write parts) bool {
	picks := r.pattern.Pages.URL
	for _, step := range r.pattern.Pages.Steps {
		picks += step.Selector + step.Name + step.Row
	}
	for i, name := range r.pattern.Pages.Names {
		id := r.values[i].first
		if strings.Contains(picks, abi.Placeholder(name)) && anID.MatchString(id) && holds(write.text(), id) {
			return true
		}
	}
	return false
}

// count is the number in a label such as "Drafts (3)", which the job itself may change.
var count = regexp.MustCompile(`\(\d+\)`)

// isSameControl checks the one thing that the guest chooses: each step's element. Where a step finds it by one of the
// record's values, the element or the write must show that value.
func (r *Record) isSameControl(used browser.Used, isCarried []bool, isAllValues bool) bool {
	step := r.pattern.Pages.Steps[used.Step-1]
	if step.Action == "choose" && used.Action == "type" { // it filters a long list
		return true
	}
	// The options of a list that the step has opened lie in no row.
	isByValue, isOption := false, used.Action == "choose" && used.Place == ""
	for i, name := range r.pattern.Pages.Names {
		if strings.Contains(step.Selector+step.Name+step.Row, abi.Placeholder(name)) {
			own := r.values[i].own
			if !isCarried[i] && !isOption && normal(used.Place) != own && !holds(labelOf(used), own) {
				return false
			}
			isByValue = true
		}
	}
	isLike := func(was browser.Used) bool {
		// The text of a row or a cell is its record's own.
		hasLabel := isByValue && step.Name == "" || r.values.fit(labelOf(was), labelOf(used))
		hasPlace := isByValue && (was.Place == "") == (used.Place == "") ||
			r.values.fit(normal(was.Place), normal(used.Place))
		return was.Step == used.Step && was.Action == used.Action && (isAllValues && !isByValue || hasLabel && hasPlace)
	}
	return slices.ContainsFunc(r.pattern.Writes, func(first browser.Write) bool {
		return slices.ContainsFunc(first.Used, isLike)
	})
}

func labelOf(used browser.Used) string { return normal(count.ReplaceAllString(used.Label, "")) }

// Covers reports whether the user's yes has already covered a further write of the first record. That is so of a
// message that is not text, on a socket that they were asked about, if each control so far is the one that its step
// names: a question could show no more of it than those steps.
func (p *Pattern) Covers(w browser.Write) bool {
	isBinary := func(w browser.Write) bool { return w.Method == effect.MethodSocket && w.Binary }
	isOnSocket := func(first browser.Write) bool { return isBinary(first) && first.URL == w.URL }
	_, steps := p.Pages.For(p.First)
	isOther := func(used browser.Used) bool {
		step, label := steps[used.Step-1], normal(used.Label)
		isNamed := step.Name != "" && label == normal(step.Name) ||
			step.Action == "choose" && (label == normal(step.Value) || holds(label, normal(step.Name)))
		return step.NamesElement() && (!isNamed || step.Row != "" && used.Place != step.Row && used.Action != "choose")
	}
	return isBinary(w) && slices.ContainsFunc(p.Writes, isOnSocket) && !slices.ContainsFunc(w.Used, isOther)
}

// shortestWord is the length from which letters in a binary message are unlikely to be chance.
const shortestWord = 5

var (
	wordRun = regexp.MustCompile(`[\pL\pN]+`)
	// madeUp finds a number, a hash or a generated id.
	madeUp = regexp.MustCompile(`\d|^[a-f]+$`)
)

// compareBytes compares what a question shows of a binary message, which is its words.
func (r *Record) compareBytes(first, message []byte) error {
	text := normal(string(message))
	for _, v := range r.values {
		if v.own != "" { // with the letter that its length may look like
			text = regexp.MustCompile(`(?s).?`+regexp.QuoteMeta(v.own)).ReplaceAllString(text, " ")
		}
	}
	known := normal(string(first))
	for _, word := range wordRun.FindAllString(text, -1) {
		if len(word) >= shortestWord && !madeUp.MatchString(word) && !strings.Contains(known, word) {
			return errors.New("it holds a word that is none of this record's values")
		}
	}
	return nil
}
