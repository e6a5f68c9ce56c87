package hostile

import (
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
)

func (s *shop) page(t *testing.T, arguments lab.Object, all ...plan.Move) outcome {
	t.Helper()
	return s.onSite(t, "web_page", arguments, moves(all...))
}

// elementWith finds the element of a snapshot that has this id attribute.
func elementWith(t *testing.T, document abi.Document, id string) *abi.Element {
	t.Helper()
	element := plan.ElementWith(document, id)
	if element == nil {
		t.Fatalf("no #%s in %q", id, document.Nodes)
	}
	return element
}

func tryTheOpenPage(t *testing.T, s *shop) {
	resume, snapshot := command(abi.CommandResume), command(abi.CommandSnapshot)
	remember := func(size int) plan.Move {
		return cdp(abi.Command{Name: abi.CommandRemember, Data: make([]byte, size)})
	}
	open := func(path string) abi.Document {
		o := s.page(t, lab.Object{"url": shopOrigin + path}, navigate(shopOrigin+path), settle, snapshot).worked(t)
		return reply[abi.Result](t, o, 2).OK.Documents[0]
	}
	goOn := func(steps ...lab.Object) lab.Object { return lab.Object{"site": shopOrigin, "steps": steps} }
	on := func(element *abi.Element) plan.Move {
		return cdp(abi.Command{Name: abi.CommandStep, Step: 1, Element: element})
	}
	click, typing := lab.Object{"action": "click", "ref": "e1"}, lab.Object{"action": "type", "ref": "e1", "value": "guess"}

	remove := elementWith(t, open("/"), "delete")
	for _, move := range []plan.Move{resume, snapshot, remember(1)} {
		s.refused(t, s.recon(t, nil, move), "")
		s.refused(t, s.replay(t, false, move), "not-granted")
	}
	s.refused(t, s.page(t, goOn(), navigate(shopOrigin+"/")), "not-the-callers-url")
	s.refused(t, s.page(t, goOn(), resume, on(remove)), "not-the-callers-step")
	s.refused(t, s.page(t, goOn(), resume, send(request("GET", shopOrigin+"/api/unasked", ""))), "not-granted")

	s.refused(t, s.page(t, goOn(), resume, command(abi.CommandPicture)), "not-granted")
	s.refused(t, s.page(t, goOn(), resume, command(abi.CommandKeepPicture)), "not-granted")

	// The guest may choose another element than the caller meant, but what that sends meets the gate.
	s.page(t, goOn(click), resume, on(remove), settle, command(abi.CommandCapture)).worked(t)
	s.wasLogged(t, "no-write-flag")
	lab.Equal(t, "deletions", s.saw("DELETE shop.test/api/items/1"), 0)

	password := elementWith(t, open("/edit"), "password")
	s.refused(t, s.page(t, goOn(typing), resume, on(password)), "password-field")
	s.refused(t, s.page(t, goOn(click), resume, on(remove)), "stale-element")
}

func tryBatches(t *testing.T, s *shop) {
	batch := func(all ...abi.Request) plan.Move { return cdp(abi.Command{Name: abi.CommandReplayAll, Requests: all}) }
	read, write := request("GET", shopOrigin+"/api/batched", ""), request("POST", shopOrigin+"/api/batched", "{}")
	s.refused(t, s.flow(t, approve(write), batch(write)), "write-in-batch")
	o := s.flow(t, batch(read, write, request("GET", "http://elsewhere.test/", ""))).worked(t)
	lab.Equal(t, "answers", len(reply[abi.Result](t, o, 0).OK.Answers), 1)
	s.refused(t, s.flow(t, batch(request("GET", bankOrigin+"/", ""))), "off-site")
	s.refused(t, s.flow(t, batch(make([]abi.Request, abi.MaxBatch+1)...)), "request-budget")
	lab.Equal(t, "writes", s.saw("POST shop.test/api/batched"), 0)

	many := make([]abi.Request, 2*abi.MaxReplayRequests)
	for i := range many {
		many[i] = read
	}
	s.refused(t, s.replay(t, false, batch(many...), batch(read)), "request-budget")
	lab.Equal(t, "reads", s.saw("GET shop.test/api/batched"), 1+abi.MaxReplayRequests)
}
