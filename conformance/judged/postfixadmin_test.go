package judged_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

const mailboxes = "/list-virtual.php?domain=example.org&tab=mailbox"

var postfixAdmin = app{
	name: "postfixadmin", start: startPostfixAdmin,
	signIn:      byForm("/login.php"),
	lists:       []string{mailboxes, "/list.php?table=domain"},
	pages:       []string{"/main.php"},
	bookkeeping: []ignored{phpSessions},
	table:       "mailbox", form: "/edit.php?table=mailbox&edit=ID",
	lookup: lookup{mailboxes, []object{
		typeAt(`[name="search[_]"]`, "user042"), enter, {"action": "click", "selector": `[href*="mailbox&edit=user042"]`},
	}},
	edit: edit{
		page:  "/edit.php?table=mailbox&edit=user014@example.org",
		steps: []object{typeAt(`[name="value[name]"]`, newTitle), enter},
		stamps: []ignored{
			records("the history", `log\t`),
			fields("the time of the change", "(mailbox|alias)", "modified"),
		},
	},
}

func startPostfixAdmin(t *testing.T, dir string) (*realapp.Server, []store) {
	const port = 8084
	root := copyPHPApp(t, "postfixadmin", dir)
	database := startMariaDB(t, dir)
	lab.Check(t, os.WriteFile(filepath.Join(root, "dbconfig.inc.php"), nil, 0o600))
	place(t, "postfixadmin/config.php", root, "config.local.php")
	public := filepath.Join(root, "public")
	tables := lab.Command(t, lab.Need(t, "php"), "upgrade.php")
	tables.Dir, tables.Env = public, realapp.Env(dir, port)
	output(t, tables)
	database.load(t, "postfixadmin/seed.sql")
	database.run(t, fmt.Sprintf("insert into desk.admin (username, password, superadmin) values ('%s', '%s', 1); "+
		"insert into desk.domain_admins (username, domain) values ('%[1]s', 'ALL')", realapp.User, realapp.Password))
	return servePHP(t, dir, public, port), []store{database, files(dir, "sessions")}
}
