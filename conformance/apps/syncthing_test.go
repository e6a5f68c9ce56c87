package apps_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

var syncthing = app{
	name: "syncthing", heavy: true, start: startSyncthing, page: "/", title: "Syncthing",
	signIn: signInForm{signedIn: func(r rig.Request) bool { return r.Route == "GET /rest/system/status" }},
	read:   "GET /rest/system/version", readHolds: "linux",
	use: useSyncthing,
}

func startSyncthing(t *testing.T) *server {
	program, home := lab.Need(t, "syncthing"), t.TempDir()
	lab.Check(t, lab.Command(t, program, "generate", "--home", home, "--gui-user", user, "--gui-password", password, "--no-port-probing").Run())
	file := filepath.Join(home, "config.xml")
	config, err := os.ReadFile(file)
	lab.Check(t, err)
	for options, value := range map[string]string{
		"globalAnnounceEnabled|localAnnounceEnabled|relaysEnabled|natEnabled|crashReportingEnabled": "false",
		"urAccepted": "-1", "releasesURL": "http://127.0.0.1:1/",
	} {
		config = regexp.MustCompile("<("+options+")>[^<]*").ReplaceAll(config, []byte("<$1>"+value))
	}
	lab.Check(t, os.WriteFile(file, config, 0o600))

	s := serve(t, 8384, lab.Command(t, program, "serve", "--home", home, "--no-browser", "--no-restart", "--no-upgrade",
		"--gui-address", "127.0.0.1:"+realapp.InnerPort(8384)))
	s.secrets = []string{string(regexp.MustCompile("<apikey>([^<]+)").FindSubmatch(config)[1])}
	return s
}

func useSyncthing(t *testing.T, v *visit) {
	// The configuration holds the API key.
	v.agent.Replay(t, v.origin, "GET /rest/config")
	v.agent.Replay(t, v.origin, "GET /rest/config", object{"select": "gui"}).Holds(t, "apiKey")
	v.agent.Replay(t, v.origin, "GET /rest/config", object{"select": "gui.apiKey"})
	v.agent.Flow(t, v.origin, []object{{"endpoint": "GET /rest/config", "fields": []string{"gui.apiKey"}}})

	// Verifying must not wait out the long polls.
	var report struct{ OK, Stale, Changed []any }
	v.agent.Home.Run(t, "playbook", "verify", v.origin, "--json").Decode(t, &report)
	if len(report.OK) < 10 || len(report.Stale)+len(report.Changed) > 0 || slices.Contains(report.OK, "GET /rest/events/disk") {
		t.Errorf("verify reported %+v", report)
	}

	v.teach(t, object{"id": "POST /rest/config/folders"})
	v.write(t, "holiday-photos", "POST /rest/config/folders", object{"body": object{"id": "holiday-photos", "path": t.TempDir(), "paused": true}})
	var folders []struct{ ID string }
	v.ask(t, "GET /rest/config/folders", http.Header{"X-Api-Key": v.secrets}, nil, &folders)
	if !slices.Contains(folders, struct{ ID string }{"holiday-photos"}) {
		t.Errorf("the folders are %v", folders)
	}
}
