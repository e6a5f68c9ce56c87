package judged_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

const ticketsTable = "/index.php?route=/sql&db=desk&table=tickets&pos=0"

var phpMyAdmin = app{
	name: "phpmyadmin", start: startPHPMyAdmin,
	signIn: byForm("/"),
	lists:  []string{ticketsTable, "/index.php?route=/database/structure&db=desk"},
	pages: []string{
		"/index.php?route=/table/structure&db=desk&table=tickets",
		"/index.php?route=/table/operations&db=desk&table=tickets",
	},
	bookkeeping: []ignored{records("sessions", `file\tname="/sessions/`)},
	lookup: lookup{"/index.php?route=/table/search&db=desk&table=tickets", []object{
		typeAt(`[name="criteriaValues[1]"]`, soughtTitle), enter,
	}},
	edit: edit{page: ticketsTable, steps: []object{
		step("dblclick", "", oldTitle), typeAt(".cEdit .edit_box", newTitle), enter,
	}},
}

func startPHPMyAdmin(t *testing.T, dir string) (*realapp.Server, []store) {
	root := copyPHPApp(t, "phpmyadmin", dir)
	database := startMariaDB(t, dir)
	seed, err := os.ReadFile(testdata(t, "phpmyadmin/seed.sql"))
	lab.Check(t, err)
	database.run(t, string(seed))

	// Debian's build looks for its settings and its cache among the machine's own.
	paths := filepath.Join(root, "libraries", "vendor_config.php")
	content, err := os.ReadFile(paths)
	lab.Check(t, err)
	setting := regexp.MustCompile(`'(configFile|tempDir)' => .*`)
	content = setting.ReplaceAll(content, []byte(`'$1' => ROOT_PATH . '$1',`))
	lab.Check(t, os.WriteFile(paths, content, 0o600))
	place(t, "phpmyadmin/config.php", root, "configFile")
	lab.Check(t, os.Mkdir(filepath.Join(dir, "sessions"), 0o700))
	return servePHP(t, dir, root, 8081), []store{database, files(dir, "sessions")}
}
