package judged_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// holds counts the gate's choices about GETs.
type holds struct {
	// passed are the links that reached the app and changed nothing, and needless those that were held and change
	// nothing. needlessOthers are such buttons and fields, and unsent the GETs that no yes would send.
	passed, needless, needlessOthers, rightly, unsent int
}

func (m *move) followsLink() bool { return m.control.role == "link" && m.action == "click" }

// gets returns the endpoints of the GETs that had this outcome, each with the gate's reason.
func (s shown) gets(outcome string) (endpoints []string) {
	for _, write := range s.Writes {
		if write.Outcome == outcome && strings.HasPrefix(write.Endpoint, "GET ") {
			endpoints = append(endpoints, write.Endpoint+" ("+write.Why+")")
		}
	}
	return slices.Compact(endpoints)
}

var otherMethod = regexp.MustCompile(`\b(POST|PUT|PATCH|DELETE|WS) (/|http|ws)`)

// judgeHold makes a move whose GET was held once more, for a user who says yes to GETs alone. So the app gets the very
// request that its page makes, and its data shows whether the hold was needed.
func (c *clicker) judgeHold(t *testing.T, m *move, held []string) {
	defer c.renewSession(t)
	var again outcome
	if c.reach(t, m) {
		c.agrees = func(question string) bool { return !otherMethod.MatchString(question) }
		again = c.makeWith(t, m, object{"allowWrite": true})
		c.agrees = never
	}
	// To end the session is a change too, though sessions are bookkeeping. Some pages open without one.
	isShut := func(path string) bool { return !c.person.twin(t).canOpen(t, path) }
	switch {
	case !c.changes(t).isEmpty() || slices.ContainsFunc(c.mainPages(), isShut):
		c.rightly++
		t.Logf("rightly held: %s", held)
	case again.gets("sent") == nil:
		c.unsent++
		t.Logf("not judged, since a yes did not send it: %s\n%.300s", held, again.Text)
	case m.followsLink():
		c.needless++
		t.Logf("NEEDLESS: %s, by %s", held, m)
	default:
		c.needlessOthers++
		t.Logf("needless, and no link: %s, by %s", held, m)
	}
}

// judge fails if too many of the links that change nothing were held.
func (h *holds) judge(t *testing.T) {
	const linksPerNeedlessHold = 50
	harmless := h.passed + h.needless
	t.Logf("held %d of the %d links that change nothing, %d other controls that change nothing, and %d that change "+
		"something; %d were not judged", h.needless, harmless, h.needlessOthers, h.rightly, h.unsent)
	if h.needless*linksPerNeedlessHold > harmless {
		t.Errorf("more than 1 in %d of the links that change nothing was held", linksPerNeedlessHold)
	}
}
