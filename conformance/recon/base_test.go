package recon_test

import "testing"

func TestALinkIsLearnedAsItsBaseResolvesIt(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "based.test")
	agent.Recon(t, a.origin+"/based.html").Has(t, "GET /shop/orders/{id}")
}
