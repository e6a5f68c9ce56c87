package judged_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"airlock/conformance/apps/realapp"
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
	bookkeeping: []ignored{phpSessions},
	table:       "tickets",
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
	database.load(t, "tickets.sql")
	// Debian's build looks for its settings and its cache among the machine's own.
	rewrite(t, filepath.Join(root, "libraries", "vendor_config.php"),
		regexp.MustCompile(`'(configFile|tempDir)' => .*`), `'$1' => ROOT_PATH . '$1',`)
	place(t, "phpmyadmin/config.php", root, "configFile")
	return servePHP(t, dir, root, 8081), []store{database, files(dir, "sessions")}
}
