package flow

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

// look is what a step has learned by reading its first records both as served and as they run.
type look struct {
	hidden extract.Hidden
	// checked counts those records. isScripted says that a script set a value, so that every record must run.
	checked    int
	isScripted bool
}

// recordOf reads a page that is one item.
func (r *stepRun) recordOf(call *replay.Call, reply *replay.Reply, served *extract.Page) ([]*tree.Value, error) {
	const mostChecks = 3
	item := r.itemIn(call, served)
	isEmpty := func(key string) bool { return r.wants(key) && isBlank(item.Get(key)) }
	lacks := slices.ContainsFunc(item.Keys, isEmpty)
	// What a script leaves empty in one record, it may fill in the next.
	isDue := r.look.isScripted || r.look.checked == 0 && r.rule == nil || lacks && r.look.checked < mostChecks
	if !isDue || !mayRun(call) ||
		!served.HasScript() && (r.look.checked > 0 || r.rule != nil || !served.HasStyleSheet()) {
		return []*tree.Value{item}, nil
	}
	r.look.checked++
	running, err := r.client.Browse(reply.URL)
	if err != nil && r.look.isScripted {
		return nil, err
	} else if err != nil {
		return []*tree.Value{item}, r.didNotRun(err)
	}
	if r.look.hidden == nil {
		r.look.hidden = served.HiddenIn(running.Page)
		item = r.itemIn(call, served)
	}
	for key, value := range r.itemIn(call, running.Page).Members {
		before := item.Get(key)
		isSame := strings.Join(strings.Fields(value.Plain()), "") == strings.Join(strings.Fields(before.Plain()), "")
		if !served.HasScript() || isBlank(value) && (before == nil || r.rule != nil) || before != nil && isSame {
			continue
		}
		item, r.look.isScripted = item.With(key, value), r.look.isScripted || r.wants(key)
	}
	if len(running.Held) > 0 && slices.ContainsFunc(item.Keys, isEmpty) {
		r.warn("a value may be empty because the page's %s was held. %s", prose.List(running.Held, 200), standingHint)
	} else if running.Trouble != "" && slices.ContainsFunc(item.Keys, isEmpty) {
		r.warn("a value may be empty because, in the running page, %s", prose.Line(running.Trouble, 300))
	}
	return []*tree.Value{item}, nil
}

func isBlank(v *tree.Value) bool { return v == nil || v.Text == "" && len(v.Items) == 0 }

func (r *stepRun) itemIn(call *replay.Call, page *extract.Page) *tree.Value {
	if r.rule != nil {
		return cmp.Or(append(page.Apply(r.rule), &tree.Value{Kind: tree.Object})...)
	}
	item, whole := page.Fields(r.look.hidden)
	if !whole {
		r.leaveOut(`%s has more fields than were read; "extract": {"fields": {NAME: CSS}} picks any`, call)
	}
	return item
}

// wants reports whether the step keeps a field, or decides by it.
func (s *step) wants(key string) bool {
	return len(s.Fields) == 0 || slices.Contains(s.Fields, key) || s.Where.Get(key) != nil ||
		strings.TrimPrefix(s.Sort, "-") == key
}
