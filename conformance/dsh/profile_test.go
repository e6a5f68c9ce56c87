//go:build linux

package dsh

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
)

// profile is one DSH profile in a home of its own, outside the checkout.
type profile struct {
	name string
	home *lab.Home
	env  []string
}

func newProfile(t *testing.T, name string) *profile {
	t.Helper()
	if os.Getenv("AIRLOCK_TEST_DSH") == "" {
		lab.Missing(t, "DSH: run .ci/setup and source .ci/env")
	}
	home := lab.NewHome(t, nil)
	return &profile{name: name, home: home, env: []string{"DSH_HOME=" + home.Dir, "DSH_TELEMETRY_DISABLED=1"}}
}

// installed returns a profile to which the package has been added.
func installed(t *testing.T, name string) *profile {
	t.Helper()
	p := newProfile(t, name)
	p.mustAdd(t, tarball(t))
	return p
}

func (p *profile) path(name string) string { return p.home.Path("profiles/" + p.name + "/" + name) }

func (p *profile) binary() string { return p.path("node_modules/dsh-airlock/bin/airlock") }

func (p *profile) dsh(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := lab.Command(t, filepath.Join(os.Getenv("AIRLOCK_TEST_DSH"), "node_modules/.bin/dsh"), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = slices.Concat(os.Environ(), p.env)
	return cmd
}

func (p *profile) add(t *testing.T, spec string) (string, error) {
	t.Helper()
	return p.manage(t, "add", spec)
}

// manage runs `dsh plugin`, with the bundle's dependencies coming from what .ci/setup downloaded.
func (p *profile) manage(t *testing.T, verb, spec string) (string, error) {
	t.Helper()
	offline, err := offlineCaches()
	lab.Check(t, err)
	cmd := p.dsh(t, "plugin", "--profile", p.name, verb, spec,
		"--config.offline=true", "--store-dir", offline+"/store", "--config.cache-dir="+offline+"/metadata")
	cmd.Env = append(cmd.Env, "npm_config_offline=true", "npm_config_cache="+offline+"/npm", "pnpm_config_update_notifier=false")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (p *profile) mustAdd(t *testing.T, spec string) {
	t.Helper()
	if output, err := p.add(t, spec); err != nil {
		t.Fatalf("dsh plugin add: %v\n%s", err, output)
	}
}

// patch writes the user's own patch of the profile.
func (p *profile) patch(t *testing.T, rows string) {
	t.Helper()
	lab.Check(t, os.WriteFile(p.path("cordis.patch.yml"), []byte(rows), 0o600))
}

// plugin returns a patch row that loads one of the plugins in testdata.
func plugin(t *testing.T, name string, config lab.Object) string {
	t.Helper()
	path, err := filepath.Abs("testdata/" + name + ".mjs")
	lab.Check(t, err)
	row, err := json.Marshal(lab.Object{"insert": []lab.Object{{"id": "test-" + name, "name": path, "config": config}}})
	lab.Check(t, err)
	return "- " + string(row) + "\n"
}

// processes maps the id of each process whose command line holds text to that command line.
func processes(t *testing.T, text string) map[int]string {
	t.Helper()
	entries, err := os.ReadDir("/proc")
	lab.Check(t, err)
	found := map[int]string{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if line, err := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); err == nil && strings.Contains(string(line), text) {
			found[pid] = string(line)
		}
	}
	return found
}

// scratch is a folder that lab.Main removes after the last test.
func scratch(name string) string { return filepath.Join(os.Getenv("AIRLOCK_LAB"), name) }

// offlineCaches is a copy, since each install adds its binary to pnpm's store.
var offlineCaches = sync.OnceValues(func() (string, error) {
	dir := scratch("offline")
	return dir, os.CopyFS(dir, os.DirFS(filepath.Join(os.Getenv("AIRLOCK_DEV"), "bundle/offline")))
})

var pack = sync.OnceValues(func() (string, error) {
	var messages strings.Builder
	cmd := exec.Command("go", "run", "airlock/host/dsh/pack", "-o", scratch("dist"), "package")
	cmd.Stderr = &messages
	path, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("packing: %w\n%s", err, &messages)
	}
	return strings.TrimSpace(string(path)), nil
})

// tarball returns the path of what `task package` writes.
func tarball(t *testing.T) string {
	t.Helper()
	path, err := pack()
	lab.Check(t, err)
	return path
}
