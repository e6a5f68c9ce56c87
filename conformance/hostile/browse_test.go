package hostile

import (
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

func tryBrowsing(t *testing.T, s *shop) {
	browse := func(address string, move *abi.Move) plan.Move {
		return cdp(abi.Command{Name: abi.CommandBrowse, URL: address, Move: move})
	}
	s.flow(t, browse(shopOrigin+"/", nil)).worked(t)
	s.refused(t, s.flow(t, browse(shopOrigin+"/browsed/7/delete", nil)), "")
	s.refused(t, s.flow(t, browse("http://elsewhere.test/browsed", nil)), "")
	s.refused(t, s.flow(t, browse("", &abi.Move{Action: "click"})), "no-page")
	onePage := lab.Object{"site": shopOrigin, "steps": []lab.Object{{"url": "/"}}}
	clicks := moves(browse(shopOrigin+"/", nil), browse("", &abi.Move{Action: "click"}))
	s.refused(t, s.onSite(t, "web_flow", onePage, clicks), "not-the-callers-step")
	for _, action := range []string{"type", "upload", "press"} {
		move := &abi.Move{Action: action, Value: "a"}
		s.refused(t, s.flow(t, browse(shopOrigin+"/", nil), browse("", move)), "not-granted")
	}
	lab.Equal(t, "requests", s.saw("browsed"), 0)
}
