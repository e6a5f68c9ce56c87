package judged_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

// copyPHPApp copies a Debian package's app, so that it can be given settings of its own.
func copyPHPApp(t *testing.T, name, dir string) (root string) {
	source := "/usr/share/" + name
	if _, err := os.Stat(source); err != nil {
		lab.Missing(t, "Debian's "+name)
	}
	// It fails on the links to packages that are only recommended. Any other lack keeps the app from starting.
	_ = lab.Command(t, "cp", "-rL", source, dir).Run()
	return filepath.Join(dir, name)
}

var phpSessions = records("sessions", `file\tname="/sessions/`)

// servePHP keeps the sessions in dir's folder of that name.
func servePHP(t *testing.T, dir, root string, port uint16) *realapp.Server {
	sessions := filepath.Join(dir, "sessions")
	lab.Check(t, os.Mkdir(sessions, 0o700))
	cmd := lab.Command(t, lab.Need(t, "php"), "-q", "-d", "session.save_path="+sessions,
		"-S", "127.0.0.1:"+realapp.InnerPort(port), "-t", root)
	cmd.Env = realapp.Env(dir, port, "PHP_CLI_SERVER_WORKERS=3")
	lab.EndWithChildren(cmd)
	return realapp.Start(t, port, cmd)
}

// place copies a file of testdata to where an app looks for it.
func place(t *testing.T, name string, elements ...string) {
	content, err := os.ReadFile(testdata(t, name))
	lab.Check(t, err)
	lab.Check(t, os.WriteFile(filepath.Join(elements...), content, 0o600))
}

func rewrite(t *testing.T, path string, old *regexp.Regexp, replacement string) {
	content, err := os.ReadFile(path)
	lab.Check(t, err)
	lab.Check(t, os.WriteFile(path, old.ReplaceAll(content, []byte(replacement)), 0o600))
}
