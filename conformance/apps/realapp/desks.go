package realapp

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
)

// Title is that of record n, from 1 to 120. Its serial number is "SN-" and 37 times n.
func Title(n int) string {
	if n%3 == 0 {
		return fmt.Sprint("打印机故障 ", n)
	}
	return fmt.Sprint("Printer fault ", n)
}

// Database is the SQLite file of an app that was started in dir.
func Database(dir string) string { return filepath.Join(dir, "db.sqlite3") }

func script(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(lab.Root(t), "conformance", "apps", "testdata", name)
}

// Django starts a help desk that is Django's admin. Its database and attachments go into dir.
func Django(t testing.TB, dir string) *Server {
	t.Helper()
	const port = 8000
	if lab.Command(t, Python, "-c", "import django").Run() != nil {
		lab.Missing(t, "Debian's python3-django")
	}
	cmd := lab.Command(t, Python, "-B", script(t, "django/serve.py"))
	cmd.Env = Env(dir, port)
	return Start(t, port, cmd)
}

// Redmine is like [Django]. It needs to read the files of Debian's package, as root or the group www-data may.
func Redmine(t testing.TB, dir string) *Server {
	t.Helper()
	const port = 3001
	empty, err := os.ReadFile("/var/lib/dbconfig-common/sqlite3/redmine/instances/default/redmine_default")
	if err != nil {
		lab.Missing(t, "conformance/apps/install to have run, and the right to read Redmine's files")
	}
	lab.Check(t, os.WriteFile(Database(dir), empty, 0o600))
	cmd := lab.Command(t, "/usr/share/redmine/bin/rails", "runner", script(t, "redmine/serve.rb"))
	cmd.Dir = "/usr/share/redmine"
	cmd.Env = Env(dir, port, "RAILS_ENV=production", "REDMINE_INSTANCE=default", "RAILS_SERVE_STATIC_FILES=1",
		"LANG=C.UTF-8", "DATABASE_URL=sqlite3:"+Database(dir))
	return Start(t, port, cmd)
}
