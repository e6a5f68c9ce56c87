// Package apps_test checks recon on real web apps. Transmission and Django's admin always run; with
// AIRLOCK_TEST_APPS=all so do the others, most of which the script named install fetches.
package apps_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

var allowWrite = object{"allowWrite": true}

// app describes one real app.
type app struct {
	name string
	// heavy apps are left out of CI.
	heavy bool
	start func(*testing.T) *server
	// page is the path of the landing page, and title that of its window.
	page, title string
	signIn      signInForm
	// standing lists the reads that are POSTs.
	standing []string
	// read is an endpoint that needs the session, and readHolds a part of its answer.
	read, readHolds string
	// use checks the app's writes and flows.
	use func(*testing.T, *visit)
}

var apps = []app{syncthing, transmission, nodeRED, vendure}

// flag is what the app's reads need: a POST takes allowWrite even under a standing approval.
func (a app) flag() object { return object{"allowWrite": a.standing != nil} }

// visit is a running app after the sign-in and one pass.
type visit struct {
	*server
	agent *rig.Agent
	pass  rig.Pass
}

func (a app) visit(t *testing.T) *visit {
	t.Helper()
	if a.heavy && os.Getenv("AIRLOCK_TEST_APPS") != "all" {
		t.Skip("set AIRLOCK_TEST_APPS=all")
	}
	desktop, home := rig.NewDesktop(t), rig.NewHome(t, nil)
	home.Env = append(home.Env, desktop.Env)
	v := &visit{server: a.start(t), agent: rig.NewAgent(t, home)}
	v.agent.Authorize(t, v.origin)
	v.agent.Call(t, "web_browser_login", object{"url": v.origin + a.page}).OK(t)
	a.signIn.fill(t, desktop, a.title, v.server)
	desktop.CloseWindow(t, a.title)
	v.pass = v.agent.WaitForSignIn(t, v.origin+a.page)
	for _, endpoint := range a.standing {
		home.RunAtTerminal(t, "y\n", "site", "allow", v.origin, endpoint).Want(t, 0)
	}
	return v
}

func TestRealApps(t *testing.T) {
	content, err := os.ReadFile(lab.Shared(t, "apps", "endpoints.json"))
	lab.Check(t, err)
	var listed map[string][]string
	lab.Check(t, json.Unmarshal(content, &listed))

	var allFound, allListed, visited int
	for _, a := range apps {
		t.Run(a.name, func(t *testing.T) {
			v := a.visit(t)
			want, got := listed[a.name], v.pass.IDs()
			missed, extra := without(want, got), without(got, want)
			found := len(want) - len(missed)
			allFound, allListed, visited = allFound+found, allListed+len(want), visited+1
			t.Logf("found %d of %d listed, in %d reported; missed %q; not listed %q", found, len(want), len(got), missed, extra)
			if found*100 < len(want)*90 || found*100 < len(got)*80 {
				t.Errorf("want 90%% of the list found, and 80%% of the report on the list:\n%s", v.pass.Text)
			}

			for _, id := range got {
				v.agent.Describe(t, v.origin, id)
			}
			v.agent.Replay(t, v.origin, a.read, a.flag()).Holds(t, a.readHolds)
			a.use(t, v)
			rig.OpenAPI(t, v.agent.Home.Run(t, "playbook", "export", v.origin).Want(t, 0).Stdout)
			v.agent.KeptSecret(t, v.credentials()...)
		})
	}
	if visited == len(apps) && allFound*100 < allListed*95 {
		t.Errorf("found %d of all %d listed endpoints, want 95%%", allFound, allListed)
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// write checks that a call whose request holds mark reaches the app only when approved, and then once.
func (v *visit) write(t *testing.T, mark, endpoint string, args object) {
	t.Helper()
	arrived := func() int {
		return len(slices.DeleteFunc(v.Requests(), func(r rig.Request) bool { return !strings.Contains(r.Body, mark) }))
	}
	call := rig.Target(v.origin, endpoint, args)
	v.agent.Call(t, "web_replay", call).Fails(t, "APPROVAL_REQUIRED")
	v.agent.Refuse(t, "web_replay", rig.With(call, allowWrite)).Fails(t, "APPROVAL_DENIED")
	if arrived() != 0 {
		t.Fatal("a write that was not approved reached the app")
	}
	result, question := v.agent.Approve(t, "web_replay", rig.With(call, allowWrite))
	result.OK(t)
	lab.Contains(t, question, mark)
	if arrived() != 1 {
		t.Errorf("the approved write arrived %d times: %s", arrived(), result.Text)
	}
}

// teach adds endpoints to the playbook by hand, as a user does from an app's manual.
func (v *visit) teach(t *testing.T, endpoints ...object) {
	t.Helper()
	name := "web-recon/playbooks/" + strings.NewReplacer("://", "_", ":", "_").Replace(v.origin) + ".json"
	var playbook object
	lab.Check(t, json.Unmarshal([]byte(v.agent.Home.Read(t, name)), &playbook))
	for _, endpoint := range endpoints {
		playbook["endpoints"] = append(playbook["endpoints"].([]any), endpoint)
	}
	lab.Check(t, os.WriteFile(v.agent.Home.Path(name), []byte(rig.JSON(t, playbook)), 0o600))
}
