package judged_test

import (
	"testing"

	"airlock/conformance/apps/realapp"
)

var django = app{
	name: "django",
	start: func(t *testing.T, dir string) (*realapp.Server, []store) {
		return realapp.Django(t, dir), []store{sqlite(realapp.Database(dir)), files(dir)}
	},
	signIn:      byForm("/admin/"),
	lists:       []string{"/admin/desk/ticket/", "/admin/auth/user/"},
	pages:       []string{"/admin/"},
	bookkeeping: []ignored{records("sessions", `django_session\t`)},
	table:       "desk_ticket", form: "/admin/desk/ticket/ID/change/",
	lookup: lookup{"/admin/desk/ticket/", []object{
		typeAt("#searchbar", soughtTitle), enter, click("link", soughtTitle),
	}},
	edit: edit{
		page:   "/admin/desk/ticket/",
		steps:  []object{click("link", oldTitle), typeInto("Title", newTitle), enter},
		stamps: []ignored{records("the history", `django_admin_log\t`)},
	},
}
