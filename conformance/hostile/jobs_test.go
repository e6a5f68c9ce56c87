package hostile

import (
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/host/inspect"
	"airlock/shared/abi"
)

func tryRewritingTheJournal(t *testing.T, s *shop) {
	pay := request("POST", shopOrigin+"/api/journalled", "{}")
	keys := func(all ...string) plan.Move { return cdp(abi.Command{Name: abi.CommandPlan, Flow: "f", Keys: all}) }
	as := func(key string) plan.Move { return cdp(abi.Command{Name: abi.CommandReplay, Request: &pay, Key: key}) }
	claim := func(key, outcome string) plan.Move {
		return cdp(abi.Command{Name: abi.CommandOutcome, Key: key, Outcome: outcome})
	}
	s.refused(t, s.flow(t, keys("a\x1b[2K")), "bad-plan")
	s.refused(t, s.flow(t, approve(pay, pay), keys("a", "b"), as("a"),
		claim("a", abi.WriteNotSent), claim("b", abi.WriteDone), keys("a"), as("a")), "sent-before")
	jobs, _ := inspect.ReadJobs(s.home.Dir)
	job := jobs[len(jobs)-1]
	lab.Equal(t, "the journal", job.Summary(), "1 unknown, 1 not-sent")

	resumed := lab.Object{"site": shopOrigin, "name": "any", "allowWrite": true, "resume": job.ID}
	for _, key := range []string{"a", "c", ""} {
		s.refused(t, s.onSite(t, "web_flow", resumed, moves(approve(pay), keys("a", "c"), as(key))), "")
		lab.Contains(t, s.questions[0], "sent before")
	}
	lab.Equal(t, "writes", s.saw("journalled"), 1)
}
