package hostile

import (
	"testing"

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
