package flow

import (
	"fmt"
	"maps"
	"slices"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

// Why a list without a stated total counts as whole.
const (
	noSignOfMore = "the answer shows no sign of more"
	pagerEnded   = "the pager has ended"
	scrollEnded  = "scrolling brings no more"
)

// listing is what a step knows of its list.
type listing struct {
	// address is that of the first answer.
	address string
	// reason says why the list is whole. isPart says that the caller has asked for less.
	reason string
	isPart bool
}

// conclude says why the step's items are all that there are, if they are.
func (r *stepRun) conclude(calls int) {
	for _, column := range r.siblings.goneEmpty() {
		const finding = "%.100q is filled in the first %d items, and empty in all the rest"
		if r.ForEach != "" { // a list may well be sorted so
			r.leaveOut(finding+"; check one of those with web_replay", column, r.siblings.filled[column])
		} else {
			r.warn(finding, column, r.siblings.filled[column])
		}
	}
	if source, isStep := r.lists[r.ForEach]; isStep && r.ForEach != "" {
		r.reason = fmt.Sprintf("all %d of %s were read, and that list is whole: %s", calls, r.ForEach, source.reason)
		r.isPart = r.isPart || source.isPart
	} else if r.ForEach != "" {
		r.reason = fmt.Sprintf("all %d of %s were read", calls, r.ForEach)
	}
	r.lists[r.As], r.Complete = r.listing, r.reason
	if r.isPart || r.limited || r.Limit > 0 && len(r.items) > r.Limit {
		r.Complete = ""
	}
}

// tally counts the items of one list, page by page.
type tally struct {
	// total is what the first page states, or zero.
	count, total, repeats int
	// end is why no page follows. It is empty while one may.
	end     string
	hasMore bool

	// previous holds the last page's items as text, and ids those of all pages.
	previous []string
	ids      map[string]bool
}

func (t *tally) isMet() bool { return t.total > 0 && t.count >= t.total }

func (t *tally) reason() string {
	if t.total > 0 && t.count == t.total {
		return fmt.Sprintf("its count meets the stated total of %d", t.total)
	}
	return t.end
}

// take returns the items that no earlier page had. An item without an id is a repeat only where the page starts as
// the last one ended, as it does when a new row has pushed the others on, or when the list has grown in place.
func (t *tally) take(items []*tree.Value) (fresh []*tree.Value) {
	texts, ids := make([]string, len(items)), map[string]bool{}
	for i, item := range items {
		texts[i], ids[item.Get("id").Scalar()] = item.String(), true
	}
	if len(ids) == len(items) && !ids[""] {
		fresh = slices.DeleteFunc(slices.Clone(items), func(v *tree.Value) bool { return t.ids[v.Get("id").Text] })
		if t.ids == nil {
			t.ids = map[string]bool{}
		}
		maps.Copy(t.ids, ids)
	} else {
		fresh = items[overlap(t.previous, texts):]
	}
	isGrowing := len(items)-len(fresh) == len(t.previous)
	if !isGrowing {
		t.repeats += len(items) - len(fresh)
	}
	t.previous, t.count = texts, t.count+len(fresh)
	return fresh
}

// overlap is how many texts at the start of now were at the end of before.
func overlap(before, now []string) int {
	same := 0
	for i := range min(len(before), len(now)) {
		if before[i] == now[i] {
			same++
		}
	}
	if len(now) >= len(before) && 2*same > len(before) { // it has grown in place, and a row may show the time
		return len(before)
	}
	size := min(len(before), len(now))
	for size > 0 && !slices.Equal(before[len(before)-size:], now[:size]) {
		size--
	}
	return size
}

// close judges a list whose paging has stopped.
func (r *stepRun) close(t *tally) {
	if t.repeats > 0 {
		r.warn("the list moved while it was read: %s came twice, and a new one may be missing",
			prose.Count(t.repeats, "item"))
	}
	switch {
	case t.end == "":
	case t.count < t.total:
		r.leaveOut("the site states %d items, and %d were read (%s); if a parameter turns the page, %s",
			t.total, t.count, t.end, describePaging)
	default:
		r.reason = t.reason()
	}
}

// siblings knows what a step's answers are like.
type siblings struct {
	// first is the first answer, and keys those that every item from a page has had.
	first *replay.Reply
	keys  []string
	// strangers counts the unlike answers in a row.
	strangers int
	// filled counts, for each field of the first item, the items from the start that have it. broken holds those that
	// were filled again after a gap.
	filled map[string]int
	broken map[string]bool
	items  int
}

func kindOf(reply *replay.Reply) string {
	switch {
	case reply.IsHTML():
		return "a page"
	case reply.JSON.Is(tree.Object), reply.JSON.Is(tree.Array):
		return "JSON"
	}
	return ""
}

// differs says how an answer is unlike the first, or is empty. isPage says that it wraps a part of the same list.
func (s *siblings) differs(reply *replay.Reply, isPage bool) string {
	isWrapper := isPage || reply.IsEnvelope()
	if refusal := reply.Refusal(); isWrapper && refusal != "" {
		return "the answer has " + refusal
	}
	if s.first == nil {
		s.first = reply
		return ""
	}
	first, now := s.first.JSON, reply.JSON
	if kind := kindOf(s.first); kind != "" && kindOf(reply) != "" && kind != kindOf(reply) {
		return fmt.Sprintf("it is %s where the others are %s, and reads: %s", kindOf(reply), kind, reply.Complaint())
	}
	for _, name := range []string{"code", "errcode", "success", "ok"} {
		before, after := first.Get(name), now.Get(name)
		isStatus := isPage || isWrapper && s.first.IsEnvelope() && first.Get("data") != nil
		if isStatus && before.IsScalar() && after.IsScalar() && before.Text != after.Text {
			return fmt.Sprintf("the answer has %s: %.60s where the others have %.60s", name, after.Text, before.Text)
		}
	}
	isShared := func(key string) bool { return first.Get(key) != nil }
	if first != nil && now.Is(tree.Object) && reply.IsEnvelope() && len(now.Keys) > 0 &&
		(len(first.Items) > 0 && !slices.ContainsFunc(now.Keys, isShared) || !isPage && isThinner(first, now)) {
		return "it has another shape than the others, and reads: " + reply.Complaint()
	}
	return ""
}

// isThinner reports whether an answer has lost the first one's id or data.
func isThinner(first, now *tree.Value) bool {
	return first.Get("id") != nil || first.Get("data").Is(tree.Object) && isBlank(now.Get("data"))
}

// differsAsPage says how a page that was read as items is unlike the earlier ones, or is empty.
func (s *siblings) differsAsPage(reply *replay.Reply, items []*tree.Value, isList bool) string {
	var keys []string
	if len(items) > 0 {
		keys = items[0].Only(func(_ string, v *tree.Value) bool { return !v.Is(tree.Null) }).Keys
	}
	shared := slices.DeleteFunc(slices.Clone(s.keys), func(key string) bool { return !slices.Contains(keys, key) })
	const shortText = 200
	isText := slices.Equal(keys, []string{"status", "text"})
	isBare := len(keys) <= 1 || isText && len(items[0].Get("text").Text) < shortText
	hasLost := 2*len(shared) < len(s.keys)
	switch {
	case (isBare && len(shared) != 1 || hasLost) && reply.SaysTimedOut():
		return "it is a page that says the session has ended"
	case !isList && len(s.keys) > 1 && 4*len(shared) < len(s.keys):
		return "it lacks the fields of the other pages, and reads: " + reply.Complaint()
	case s.keys == nil:
		s.keys = keys
	case len(shared) > 0:
		s.keys = shared
	}
	return ""
}

func (s *siblings) noteColumns(item *tree.Value) {
	isFilled := func(v *tree.Value) bool { return v != nil && (v.Text != "" || len(v.Items) > 0) }
	if s.items == 0 {
		s.filled, s.broken = map[string]int{}, map[string]bool{}
		for key := range item.Members {
			s.filled[key] = 0
		}
	}
	for key, count := range s.filled {
		if isFilled(item.Get(key)) {
			s.filled[key], s.broken[key] = count+1, count < s.items
		}
	}
	s.items++
}

// goneEmpty returns the fields that a long run of items has, and that a long run after it lacks to the end.
func (s *siblings) goneEmpty() []string {
	const longRun = 10
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.filled)), func(key string) bool {
		return s.broken[key] || s.filled[key] < longRun || s.items-s.filled[key] < longRun
	})
}
