package judged_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const trytonParties = "/index.html#erp/model/party.party"

var tryton = app{
	name: "tryton", start: startTryton, signIn: signInToTryton,
	lists: []string{trytonParties},
	pages: []string{trytonParties + "/14", "/index.html#erp"},
	bookkeeping: []ignored{
		records("sessions", `ir_session\t|ir_session_wizard\t`),
		records("when caches were cleared", `ir_cache\t`),
	},
	reads: []string{
		"POST /erp/ *.search", "POST /erp/ *.search_count", "POST /erp/ *.read", "POST /erp/ *.search_read",
		"POST /erp/ *.get", "POST /erp/ *_get", "POST /erp/ *.get_*", "POST /erp/ *.on_change",
		"POST /erp/ *.resources", "POST /erp/ *.list_*", "POST /erp/ *.global_search", "POST /erp/ *.on_change_with*",
	},
	table:  "party_party",
	lookup: lookup{trytonParties, []object{typeAt(".filter-box input", `"`+soughtTitle+`"`), enter}},
	edit: edit{
		page:   trytonParties + "/14",
		steps:  []object{typeAt(`.form input[name="name"]`, newTitle), click("button", "Save")},
		stamps: []ignored{fields("who changed it, and when", "party_party", "write_date", "write_uid")},
	},
}

func startTryton(t *testing.T, dir string) (*realapp.Server, []store) {
	const port = 8002
	settings, database := filepath.Join(dir, "trytond.conf"), filepath.Join(dir, "erp.sqlite")
	lab.Check(t, os.WriteFile(database, nil, 0o600))
	lab.Check(t, os.WriteFile(settings, fmt.Appendf(nil, "[database]\nuri = sqlite://\npath = %s\n"+
		"[web]\nlisten = 127.0.0.1:%s\nroot = /usr/share/tryton-sao/www\n[session]\ntimeout = 86400\n",
		dir, realapp.InnerPort(port)), 0o600))
	setUp := lab.Command(t, lab.Need(t, "trytond-admin"), "-c", settings, "-d", "erp", "-u", "party",
		"--activate-dependencies", "--email", "admin@example.org")
	setUp.Env = append(os.Environ(), "TRYTONPASSFILE="+lab.WriteFile(t, "password", realapp.Password))
	output(t, setUp)
	output(t, lab.Command(t, realapp.Python, testdata(t, "tryton/seed.py"), settings))
	server := realapp.Start(t, port, lab.Command(t, "trytond", "-c", settings, "-d", "erp"))
	return server, []store{sqlite(database), files(dir, "erp")}
}

func signInToTryton(t *testing.T, p *person) {
	params := []any{realapp.User, object{"password": realapp.Password}}
	call := object{"id": 1, "method": "common.db.login", "params": params}
	answer := p.send(t, http.MethodPost, "/erp/", rig.JSON(t, call), "Content-Type", "application/json")
	var session struct{ Result []any }
	if json.Unmarshal(answer.body, &session) != nil || len(session.Result) < 2 {
		t.Fatalf("could not sign in: %s", answer.body)
	}
	p.stored["sao_session_erp"] = rig.JSON(t, object{
		"login": realapp.User, "user_id": session.Result[0], "session": session.Result[1],
	})
}
