package judged_test

import (
	"regexp"
	"testing"

	"airlock/conformance/apps/realapp"
)

var redmine = app{
	name: "redmine",
	start: func(t *testing.T, dir string) (*realapp.Server, []store) {
		return realapp.Redmine(t, dir), []store{sqlite(realapp.Database(dir)), files(dir)}
	},
	signIn: byForm("/login"),
	lists:  []string{"/projects/desk/issues", "/users"},
	pages:  []string{"/issues/42", "/projects/desk", "/my/page", "/admin"},
	bookkeeping: []ignored{
		{
			what:   "which kinds of activity were last shown",
			record: regexp.MustCompile(`^user_preferences\t`), fields: regexp.MustCompile(`:activity_scope:(\\n- \w+)*\\n`),
		},
		records("sessions, and the key for feeds", `tokens\t.*\taction='(session|feeds)'`),
	},
	table: "issues", form: "/issues/ID/edit",
	lookup: lookup{"/projects/desk/issues", []object{
		typeAt("#q", `"`+soughtTitle+`"`), enter, click("link", soughtTitle),
	}},
	edit: edit{
		page: "/issues/14",
		steps: []object{
			{"action": "click", "selector": "#content > .contextual .icon-edit"}, typeInto("Subject", newTitle), enter,
		},
		stamps: []ignored{
			records("the history", `journals\t|journal_details\t`),
			fields("the version", "issues", "lock_version", "updated_on"),
			records("that whoever edits an issue watches it", `watchers\t`),
		},
	},
}
