package flow

import (
	"airlock/guest/internal/tree"
)

const (
	// maxItemBytes bounds the memory of the items that a flow holds, well within the guest's.
	maxItemBytes = 40 << 20
	// stashBytes is how much the last step gathers before it stashes its items, if they go to a file.
	stashBytes = 1 << 20
	// builtAhead is how many of a step's reads keep their call. The rest are built again in their turn.
	builtAhead = 500
)

// hold adds an item to the step's.
func (r *stepRun) hold(item *tree.Value) {
	canStash := r.IsSaved && r.client.Job != nil && r.number == len(r.plan.steps) && r.Sort == "" && r.Limit == 0
	if canStash && r.ownBytes >= stashBytes {
		r.stash()
	}
	size := sizeOf(item)
	r.items, r.itemBytes, r.ownBytes = append(r.items, item), r.itemBytes+size, r.ownBytes+size
}

func (r *stepRun) stash() {
	if r.Stashed == 0 {
		r.First = r.items
	}
	if r.StashFailure == nil {
		r.StashFailure = r.client.Stash(r.items)
	}
	r.Stashed, r.itemBytes = r.Stashed+len(r.items), r.itemBytes-r.ownBytes
	r.items, r.ownBytes = nil, 0
}

// sizeOf is about the memory that a value takes.
func sizeOf(v *tree.Value) int {
	const perValue = 120
	size := perValue + len(v.Text)
	for _, key := range v.Keys {
		size += len(key)
	}
	for _, item := range v.Items {
		size += sizeOf(item)
	}
	return size
}

// built returns a copy of jobs in which each has its call. A long step's calls would otherwise fill the memory.
func (r *stepRun) built(jobs []job) (all []job, err error) {
	all = make([]job, len(jobs))
	for i, j := range jobs {
		if j.call == nil && j.values == nil {
			j, err = r.jobFor(j.item, i) // it was built once before
		}
		if err != nil {
			return nil, err
		}
		all[i] = j
	}
	return all, nil
}
