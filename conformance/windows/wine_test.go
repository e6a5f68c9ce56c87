// Package windows_test runs the real airlock.exe under Wine, inside the lab.
package windows_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

const (
	// Debian's own `wine` is a script that complains of the missing 32-bit half.
	wineProgram = "/usr/lib/wine/wine64"
	wineServer  = "/usr/lib/wine/wineserver64"

	internetSettings = `HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings`
)

// machine is one Windows installation, whose airlock.exe is what a [lab.Home] runs.
type machine struct {
	// drive is where C:\ lies.
	drive string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("Debian's Wine runs airlock.exe only on amd64")
	}
	lab.Need(t, wineProgram)
	prefix := t.TempDir()
	m := &machine{drive: filepath.Join(prefix, "drive_c")}
	t.Setenv("WINEPREFIX", prefix)
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=") // no downloads, and no entries in the user's menus
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Setenv("DISPLAY", "")
	t.Setenv("NODE_EXTRA_CA_CERTS", windowsPath(lab.TrustedCA().File))

	// Wine's own processes stay between commands, and end by themselves should this one be killed.
	lab.Check(t, lab.Command(t, wineServer, "--persistent=120").Run())
	t.Cleanup(func() {
		_ = lab.Command(t, wineServer, "--kill").Run() // only this prefix's; it fails if they have gone
		lab.Check(t, lab.Command(t, wineServer, "--wait").Run())
	})
	boot := lab.Command(t, wineProgram, "wineboot", "--init")
	lab.Check(t, boot.Start())
	exe := filepath.Join(t.TempDir(), "airlock.exe")
	goForWindows(t, "build", "-o", exe, "airlock/cmd/shim")
	lab.Check(t, boot.Wait())
	lab.Check(t, os.WriteFile(m.path("windows/system32/bcryptprimitives.dll"), randomDLL(t), 0o644))

	t.Setenv("AIRLOCK_EXE", exe)
	t.Setenv("AIRLOCK_TEST_BINARY", lab.WriteFile(t, "airlock", "#!/bin/sh\nexec "+wineProgram+` "$AIRLOCK_EXE" "$@"`+"\n"))
	return m
}

func goForWindows(t *testing.T, arguments ...string) {
	t.Helper()
	command := lab.Command(t, "go", arguments...)
	command.Env = append(os.Environ(), "GOOS=windows", "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go %v: %v\n%s", arguments, err, output)
	}
}

func (m *machine) path(name string) string { return filepath.Join(m.drive, filepath.FromSlash(name)) }

func windowsPath(path string) string { return "Z:" + strings.ReplaceAll(path, "/", `\`) }

// run runs a Windows program to its end.
func (m *machine) run(t *testing.T, arguments ...string) string {
	t.Helper()
	output, err := lab.Command(t, wineProgram, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", arguments, err, output)
	}
	return string(output)
}

// set puts a value into the registry until the test ends.
func (m *machine) set(t *testing.T, key, name, kind, value string) {
	t.Helper()
	m.run(t, "reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")
	t.Cleanup(func() {
		_ = lab.Command(t, wineProgram, "reg", "delete", key, "/v", name, "/f").Run() // it may have been set twice
	})
}

// newHome makes a home with a space and Chinese in its path, as users have. All homes share one compile cache.
func (m *machine) newHome(t *testing.T, settings lab.Object) *lab.Home {
	t.Helper()
	dir, err := os.MkdirTemp(m.drive, "用户 home ")
	lab.Check(t, err)
	home := &lab.Home{Dir: dir, Env: []string{`DSH_HOME=C:\` + filepath.Base(dir)}}
	caches, err := os.UserCacheDir()
	lab.Check(t, err)
	cache := filepath.Join(caches, "airlock-lab-wine")
	lab.Check(t, os.MkdirAll(cache, 0o700))
	lab.Check(t, os.Mkdir(home.Path("airlock"), 0o700))
	lab.Check(t, os.Symlink(cache, home.Path("airlock/cache")))
	if settings != nil {
		encoded, err := json.Marshal(settings)
		lab.Check(t, err)
		asNotepadSavesIt := "\ufeff" + string(encoded) + "\r\n"
		lab.Check(t, os.WriteFile(home.Path("airlock/config.yaml"), []byte(asNotepadSavesIt), 0o600))
	}
	return home
}
