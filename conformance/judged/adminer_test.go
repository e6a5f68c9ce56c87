package judged_test

import (
	"net/http"
	"net/url"
	"testing"

	"airlock/conformance/apps/realapp"
)

const adminerDesk = "/?server=127.0.0.1&username=admin&db=desk"

var adminer = app{
	name: "adminer", start: startAdminer, signIn: signInToAdminer,
	lists:       []string{adminerDesk + "&select=tickets", adminerDesk},
	pages:       []string{adminerDesk + "&table=tickets"},
	bookkeeping: []ignored{phpSessions},
	table:       "tickets", form: adminerDesk + "&edit=tickets&where%5Bid%5D=ID",
	lookup: lookup{adminerDesk + "&select=tickets", []object{
		click("link", "Search"), typeAt(`[name="where[0][val]"]`, soughtTitle), enter,
	}},
	edit: edit{
		page:  adminerDesk + "&edit=tickets&where%5Bid%5D=14",
		steps: []object{typeAt(`[name="fields[title]"]`, newTitle), enter},
	},
}

func startAdminer(t *testing.T, dir string) (*realapp.Server, []store) {
	root := copyPHPApp(t, "adminer", dir)
	place(t, "adminer/index.php", root, "index.php")
	database := startMariaDB(t, dir)
	database.load(t, "tickets.sql")
	return servePHP(t, dir, root, 8082), []store{database, files(dir, "sessions")}
}

func signInToAdminer(t *testing.T, p *person) {
	page := p.send(t, http.MethodGet, "/", "")
	// With this cookie its pages do not ask its maker for the newest version.
	p.SetCookies(page.url, []*http.Cookie{{Name: "adminer_version", Value: "0", Path: "/"}})
	values := url.Values{
		"auth[driver]": {"server"}, "auth[server]": {"127.0.0.1"}, "auth[db]": {"desk"},
		"auth[username]": {realapp.User}, "auth[password]": {realapp.Password},
	}
	p.send(t, http.MethodPost, "/", values.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}
