package recon_test

import (
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// managed starts Chromium with $DIR in place of its policies, which only that process sees.
const managed = `exec unshare --mount sh -c 'mount --bind "$DIR" /etc/chromium && exec chromium "$@"' - "$@"`

func TestABrowserThatIsNotOursIsStopped(t *testing.T) {
	t.Parallel()
	lab.Need(t, "unshare")
	a := newApp(t, "managed.test")
	for named, test := range map[string]struct{ policy, script string }{
		"ProxySettings":              {`{"ProxySettings": {"ProxyMode": "system"}}`, managed},
		"RemoteDebuggingAllowed":     {`{"RemoteDebuggingAllowed": false}`, managed},
		"DeveloperToolsAvailability": {`{"DeveloperToolsAvailability": 2}`, managed},
		"HeadlessMode":               {`{"HeadlessMode": 2}`, managed},
		// Linux has no such policy. The last of two flags has the same effect.
		"UserDataDir": {"{}", `exec chromium "$@" --user-data-dir="$DIR/everyday"`},
		"Snap":        {"{}", `exit 21`},
	} {
		t.Run(named, func(t *testing.T) {
			dir, home := t.TempDir(), rig.NewHome(t, nil)
			lab.Check(t, os.MkdirAll(filepath.Join(dir, "policies/managed"), 0o755))
			lab.Check(t, os.WriteFile(filepath.Join(dir, "policies/managed/company.json"), []byte(test.policy), 0o644))
			lab.Check(t, os.WriteFile(filepath.Join(dir, "browser"), []byte("#!/bin/sh\n"+test.script+"\n"), 0o755))
			home.Env = append(home.Env, "DIR="+dir, "DSH_WEB_RECON_CHROME="+filepath.Join(dir, "browser"))
			agent := rig.NewAgent(t, home)
			agent.Authorize(t, a.origin)
			agent.Call(t, "web_recon", object{"url": a.calling("/api/items")}).Fails(t, "BROWSER_NOT_FOUND", named)
			lab.Equal(t, "requests", len(a.Requests()), 0)
			lab.Eventually(t, "the browser to end", func() bool { return len(browserCommands(t, home)) == 0 })
		})
	}
}
