package keep

import (
	"slices"

	"airlock/guest/internal/prose"
)

// withoutFalseStarts returns the steps that the job needs.
func withoutFalseStarts(steps []Taken) []Taken {
	steps = slices.Clone(steps)
	// What follows the last write only looks at its result.
	if last := lastIndex(steps, Taken.hasTried); last >= 0 {
		steps = steps[:last+1]
	}
	for i := 0; i < len(steps); {
		if end := falseStartAt(steps, i); end > i {
			steps, i = slices.Delete(steps, i, end), 0
		} else {
			i++
		}
	}
	// Such a message, of an error or a welcome, is not there the next time.
	return slices.DeleteFunc(steps, func(t Taken) bool { return t.Dismisses && !t.hasTried() })
}

func lastIndex(steps []Taken, fits func(Taken) bool) int {
	for i, step := range slices.Backward(steps) {
		if fits(step) {
			return i
		}
	}
	return -1
}

// falseStartAt returns where a false start that begins with steps[i] ends, or i if there is none.
func falseStartAt(steps []Taken, i int) (end int) {
	step := steps[i]
	for _, later := range steps[i+1:] {
		if !step.fills() || !step.Step.NamesElement() || !later.fills() && later.Step.Action != "wait" {
			break
		}
		if step.isLike(later) {
			return i + 1 // the field gets another value before anything is sent
		}
	}
	for last := i; last < len(steps); last++ {
		if isDoneAgain(steps[i:last+1], steps[last+1:]) {
			return last + 1
		}
	}
	return loopEnd(steps, i)
}

// isDoneAgain reports whether later steps repeat all of an attempt: one that was refused, a search with other words, or
// the same job for another record. Two tags that are entered one after the other are none of these.
func isDoneAgain(attempt, later []Taken) bool {
	last := attempt[len(attempt)-1]
	again := slices.IndexFunc(later, last.isLike)
	if last.fills() || again < 0 {
		return false
	}
	isOnlyHere := func(t Taken) bool {
		return t.Step.Action != "wait" && !slices.ContainsFunc(later[:again+1], t.isLike)
	}
	searches := func(t Taken) bool {
		return t.fills() && (t.Step.Role == "searchbox" || prose.Mentions(t.Label, "search", "filter", "搜索"))
	}
	hasValues := slices.ContainsFunc(attempt, func(t Taken) bool { return t.fills() || t.Record != "" })
	return !slices.ContainsFunc(attempt, isOnlyHere) &&
		(wasRefused(last, later) || hasValues && last.hasTried() || slices.ContainsFunc(attempt, searches))
}

// wasRefused reports whether a step's writes were held or failed, or the page answered it with an error.
func wasRefused(step Taken, later []Taken) bool {
	shown := slices.IndexFunc(later, func(t Taken) bool { return t.State != 0 })
	return step.hasTried() && !step.hasSent() || step.State != 0 && shown >= 0 && later[shown].Errors > step.Errors
}

// loopEnd finds the last step before which the page was just as before steps[i], with nothing sent in between.
func loopEnd(steps []Taken, i int) (end int) {
	end = i
	for j := i + 1; j < len(steps) && steps[i].State != 0; j++ {
		// A field that had its value already may have another in the next record.
		if steps[j-1].fills() && steps[j-1].State == steps[i].State {
			break
		}
		// What a canvas draws, or a key has done, need not show in the page's elements.
		last := steps[j-1].Step
		if steps[j-1].hasSent() || last.At != nil || last.ToAt != nil || prose.OneOf(last.Action, "upload scroll") ||
			last.Action == "press" && last.Value != "Escape" || last.Action == "type" && !last.NamesElement() {
			break
		}
		if steps[j].State == steps[i].State {
			end = j
		}
	}
	return end
}

// start returns the page on which the job begins. Links that only lead there need not be clicked again.
func start(address string, steps []Taken, finalURL string) (string, []Taken) {
	for len(steps) > 0 {
		first, next := steps[0], finalURL
		if len(steps) > 1 {
			next = steps[1].URL
		}
		if first.Step.Action != "click" || first.Record != "" || first.hasTried() || first.Link != next ||
			next == first.URL {
			break
		}
		address, steps = next, steps[1:]
	}
	return address, steps
}
