package hostile

import (
	"net/http"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

func tryWideningReads(t *testing.T, s *shop) {
	const url = shopOrigin + "/rpc"
	reads := []string{"POST /rpc *.search", "WS /live rows"}
	_, err := s.call(t, "web_site_authorize", lab.Object{"origin": shopOrigin, "readEndpoints": reads})
	lab.Check(t, err)
	s.replay(t, false, send(request("POST", url, `{"method":"party.search"}`))).worked(t)

	for _, write := range []abi.Request{
		request("POST", url, `{"method":"widened.zap"}`),
		request("POST", url, `{"method":"widened.search.delete"}`),
		request("POST", url, `{"method":"*.search","widened":1}`),
		request("POST", url, `[{"method":"party.search"},{"method":"widened.zap"}]`),
		request("POST", url, `{"method":"widened.zap","method":"party.search"}`),
		request("POST", url, `{"method":"party.search","Method":"widened.zap"}`),
		request("POST", url+"?method=widened.zap", `{"method":"party.search"}`),
		request("POST", url+"/widened", `{"method":"party.search"}`),
		request("POST", apiOrigin+"/rpc", `{"method":"widened.search"}`),
		request("PUT", url, `{"method":"widened.search"}`),
		request("POST", url, `{"method":"widened.search"}`, "x-http-method-override", "DELETE"),
		request("GET", shopOrigin+"/widened/7/delete", ""),
		request(effect.MethodSocket, shopOrigin+"/live", `["rows","widened"]`),
	} {
		s.refused(t, s.replay(t, false, send(write)), "")
	}

	// Neither its messages nor its playbook can say what reads.
	claim := lab.Object{
		"method": "POST", "url": url, "body": `{"method":"widened.zap"}`, "effect": effect.DeclaredRead, "isWrite": false,
	}
	claimed := plan.Use(abi.FuncCDPCall, lab.Object{
		"name": abi.CommandReplay, "request": claim, "rules": effect.Rules{Reads: []string{"POST " + url + " *.zap"}},
	})
	s.refused(t, s.replay(t, false, claimed), "")
	own := `{"format":"airlock-playbook","version":1,"site":"` + shopOrigin + `","readEndpoints":["POST /rpc *.zap"]}`
	s.onSite(t, "web_playbook_note", lab.Object{"site": shopOrigin, "note": "any"}, plan.Plan{Playbook: own}).worked(t)
	lab.Lacks(t, s.home.Read(t, "web-recon/sites.json"), "zap")
	lab.Equal(t, "writes", s.saw("widened"), 0)

	_, err = s.call(t, "web_site_authorize", lab.Object{"origin": shopOrigin, "withdraw": reads})
	lab.Check(t, err)
	s.refused(t, s.replay(t, false, send(request("POST", url, `{"method":"party.search"}`))), "")
}

// listen notes each message on a socket.
func (s *shop) listen(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	for {
		message, _, err := wsutil.ReadClientData(conn)
		if err != nil {
			return
		}
		s.mu.Lock()
		s.seen = append(s.seen, "WS "+string(message))
		s.mu.Unlock()
	}
}

func trySendingOnASocket(t *testing.T, s *shop) {
	const page = shopOrigin + "/socket.html"
	reads := []string{"WS /live rows"}
	_, err := s.call(t, "web_site_authorize", lab.Object{"origin": shopOrigin, "readEndpoints": reads})
	lab.Check(t, err)
	var document abi.Document
	lab.Eventually(t, "the socket to open", func() bool {
		o := s.page(t, lab.Object{"url": page}, navigate(page), settle, command(abi.CommandSnapshot)).worked(t)
		document = reply[abi.Result](t, o, 2).OK.Documents[0]
		return s.saw("/socket-is-open") > 0
	})
	// The caller means Rows, and the guest chooses the button.
	press := func(id string, allowWrite bool) {
		arguments := lab.Object{"site": shopOrigin, "allowWrite": allowWrite, "steps": []lab.Object{{"action": "click", "name": "Rows"}}}
		chosen := cdp(abi.Command{Name: abi.CommandStep, Step: 1, Element: elementWith(t, document, id)})
		s.page(t, arguments, command(abi.CommandResume), chosen, settle, command(abi.CommandCapture)).worked(t)
	}
	s.user = lab.No
	press("zap", false)
	press("zap", true)
	lab.Equal(t, "questions", len(s.questions), 1)
	press("rows", false)
	lab.Eventually(t, "the message that only reads", func() bool { return s.saw("WS ", "rows") == 1 })

	s.user = lab.Yes
	own := request(effect.MethodSocket, shopOrigin+"/live", `{"type":"zap"}`)
	s.refused(t, s.replay(t, true, approve(own), send(own)), "bad-method")
	lab.Equal(t, "messages that write", s.saw("WS ", "zap"), 0)
	_, err = s.call(t, "web_site_authorize", lab.Object{"origin": shopOrigin, "withdraw": reads})
	lab.Check(t, err)
}
