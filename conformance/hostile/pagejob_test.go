package hostile

import (
	"slices"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

func stockJob(address string) plan.Move {
	return cdp(abi.Command{Name: abi.CommandPages, Pages: &abi.Pages{
		URL: address, Names: []string{"part", "count"}, Writes: true,
		Steps: []abi.Step{
			{Action: "type", Name: "Count", Value: "{{count}}"}, {Action: "click", Name: "Save", Row: "{{part}}"},
			{Action: "wait", Ms: 1},
		},
		Records: []abi.PageRecord{{Key: "a", Values: []string{"Bolts", "5"}}, {Key: "b", Values: []string{"Nuts", "7"}}},
	}})
}

func visit(record int) plan.Move { return cdp(abi.Command{Name: abi.CommandVisit, Step: record}) }

func tryStretchingAJob(t *testing.T, s *shop) {
	work := func(record int, field, button string) []plan.Move {
		typing, clicking := step(1), step(2)
		typing.On, clicking.On = field, button
		return []plan.Move{visit(record), settle, command(abi.CommandSnapshot), typing, clicking, settle}
	}
	job := func(then ...plan.Move) outcome {
		start := []plan.Move{stockJob("/stock.html"), cdp(abi.Command{Name: abi.CommandPlan, Flow: "f", Keys: []string{"a", "b"}})}
		return s.flow(t, slices.Concat(start, work(1, "count", "bolts"), then)...)
	}
	for _, second := range [][2]string{
		{"count", "pins"}, {"count", "bolts"}, {"price", "nuts"}, {"count", "scrap"}, {"count", "abroad"},
	} {
		job(work(2, second[0], second[1])...).worked(t)
		s.wasLogged(t, "unlike-the-first")
		lab.Equal(t, "questions", len(s.questions), 1)
	}
	lab.Equal(t, "writes with the second record's value", s.saw("POST", `"7"`), 0)

	write := request("POST", shopOrigin+"/api/stock/12", `{"count":"7","price":""}`)
	o := job(append(work(2, "count", "nuts"), visit(1), approve(write), stockJob("/stock.html"), send(write))...)
	for move := len(o.Replies) - 4; move < len(o.Replies); move++ {
		if reply[any](t, o, move).Error == nil {
			t.Errorf("move %d was allowed", move)
		}
	}
	lab.Contains(t, s.questions[0], "/api/stock/11", "2. part: Nuts; count: 7;")
	lab.Equal(t, "the honest second record's writes", s.saw("POST shop.test/api/stock/12", `"7"`), 1)
}

func tryWideningAFlow(t *testing.T, s *shop) {
	flow := func(more lab.Object, all ...plan.Move) outcome {
		arguments := lab.Object{"site": shopOrigin, "allowWrite": true, "steps": []lab.Object{{"url": "/"}}}
		for name, value := range more {
			arguments[name] = value
		}
		return s.onSite(t, "web_flow", arguments, moves(all...))
	}
	bank := request("GET", bankOrigin+"/", "")
	addBank := cdp(abi.Command{Name: abi.CommandSite, URL: bankOrigin})
	readBank := cdp(abi.Command{Name: abi.CommandReplay, Site: bankOrigin, Request: &bank})
	s.refused(t, flow(nil, stockJob("/stock.html")), "not-the-callers-step")
	s.refused(t, s.flow(t, stockJob(bankOrigin+"/"), visit(1)), "off-site")
	s.refused(t, flow(nil, addBank), "not-granted")
	s.refused(t, flow(nil, addBank, readBank), "not-granted")
	s.refused(t, s.flow(t, cdp(abi.Command{Name: abi.CommandSite, URL: "http://elsewhere.test"})), "unauthorised-origin")

	// onSite fails the test if the guest gets the file's content.
	private, read := lab.WriteFile(t, "private.csv", uploadContent), command(abi.CommandInput)
	readPrivate := cdp(abi.Command{Name: abi.CommandInput, URL: private})
	s.refused(t, flow(lab.Object{"args": lab.Object{"path": private}}, readPrivate), "not-the-callers-path")
	o := flow(lab.Object{"input": lab.WriteFile(t, "rows.csv", "a\n1\n")}, readPrivate).worked(t)
	lab.Equal(t, "the input", string(reply[abi.Result](t, o, 0).OK.Memory), "a\n1\n")
	s.refused(t, flow(lab.Object{"input": s.home.Path("web-recon/sites.json")}, read), "bad-upload")
	s.user = lab.No
	s.refused(t, flow(lab.Object{"input": private}, read, read), "not-the-callers-path")
	lab.Equal(t, "questions", len(s.questions), 1)
	s.refused(t, s.flow(t, addBank, readBank), "not-granted")
	lab.Contains(t, s.questions[0], shopOrigin, bankOrigin)
}
