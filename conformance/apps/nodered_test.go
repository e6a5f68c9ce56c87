package apps_test

import (
	"strings"
	"testing"

	"airlock/conformance/recon/rig"
)

var nodeRED = app{
	name: "node-red", heavy: true, start: startNodeRED, page: "/", title: "Node-RED",
	signIn: signInForm{signedIn: func(r rig.Request) bool { return r.Route == "GET /flows" }},
	read:   "GET /settings", readHolds: user,
	use: useNodeRED,
}

func startNodeRED(t *testing.T) *server {
	return serve(t, 1880, nodeApp(t, 1880, func(modules string) []string {
		return []string{modules + "/node-red/red.js", "-u", t.TempDir(), "-s", testdata(t, "node-red-settings.js"), "--no-telemetry"}
	}))
}

func useNodeRED(t *testing.T, v *visit) {
	v.teach(t, object{"id": "POST /flow"})
	v.write(t, "Greenhouse", "POST /flow", object{"body": object{"label": "Greenhouse", "nodes": []any{}}})
	if flows := v.agent.Replay(t, v.origin, "GET /flows").Excerpt; strings.Count(flows, "Greenhouse") != 1 {
		t.Errorf("the flows are %s", flows)
	}
}
