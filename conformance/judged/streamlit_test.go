package judged_test

import (
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

// Each of its messages carries the state of all widgets, so none can be named as a read.
var streamlit = app{
	name: "streamlit", start: startStreamlit, online: true,
	lists:  []string{"/"},
	table:  "tickets",
	lookup: lookup{"/", []object{typeInto("Search", soughtTitle), enter, {"action": "wait", "ms": 1000}}},
	edit: edit{page: "/", steps: []object{
		typeInto("Search", oldTitle), enter,
		typeInto("New title", newTitle), click("button", "Rename"), {"action": "wait", "ms": 1000},
	}},
}

func startStreamlit(t *testing.T, dir string) (*realapp.Server, []store) {
	const port = 8501
	output(t, lab.Command(t, realapp.Python, testdata(t, "streamlit/seed.py"), realapp.Database(dir)))
	cmd := lab.Command(t, realapp.Installed(t, "streamlit/bin/streamlit"), "run", testdata(t, "streamlit/desk.py"),
		"--server.address=127.0.0.1", "--server.port="+realapp.InnerPort(port), "--server.headless=true",
		"--server.fileWatcherType=none", "--browser.gatherUsageStats=false", "--client.toolbarMode=viewer")
	cmd.Env = realapp.Env(dir, port, "HOME="+dir)
	return realapp.Start(t, port, cmd), []store{sqlite(realapp.Database(dir))}
}
