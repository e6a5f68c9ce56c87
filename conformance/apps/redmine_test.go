package apps_test

import (
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func redmineIn(dir string) app {
	return app{
		heavy: true, page: "/", title: "Redmine",
		signIn: signInForm{signedIn: func(r rig.Request) bool {
			return r.Route == "GET /" && strings.Contains(r.Header.Get("Referer"), "/login")
		}},
		start: func(t *testing.T) *server { return record(t, realapp.Redmine(t, dir)) },
	}
}

func TestWholeJobsInRedmine(t *testing.T) {
	const issues = "select issues.*, value as serial from issues left join custom_values on customized_id = issues.id order by issues.id"
	// Redmine itself sets these at each save.
	stamps := object{"lock_version": nil, "updated_on": nil}
	dir := t.TempDir()
	c := &clerk{visit: redmineIn(dir).visit(t), database: realapp.Database(dir)}
	projects := c.call(t, "web_replay", object{"url": link(t, c.call(t, "web_replay", object{"url": "/"}), "Projects")})
	project := c.call(t, "web_replay", object{"url": link(t, projects, "Help desk")})
	list := link(t, project, "Issues")
	rows := object{"as": "list", "url": list, "extract": "rows"}
	var first string

	t.Run("list all with a field of each detail", func(t *testing.T) {
		c.calls, c.chars = 0, 0
		first = c.listsAll(t, rows, "Subject")
	})

	var issue lab.Result
	t.Run("look one up", func(t *testing.T) {
		found := c.flow(t, rig.With(rows, object{"paginate": true, "where": object{"Subject": realapp.Title(42)}}))
		issue = c.call(t, "web_replay", object{"url": found.Column("link")[0]})
		lab.Contains(t, issue.Text, "SN-1554", "第二行")
	})

	var change string
	t.Run("change one field", func(t *testing.T) {
		change = c.formOn(t, first, "Serial number")
		edit := func(body object) object { return object{"endpoint": change, "params": object{"id": 42}, "body": body} }
		c.changesOnly(t, issues, 42, rig.With(stamps, object{"subject": "改名"}), func() {
			result, question := c.send(t, "web_replay", edit(object{"Subject": "改名"}))
			result.OK(t)
			lab.Contains(t, question, "Subject", realapp.Title(42), "改名")
		})
		// Issue 42 is private, and stays so.
		c.changesOnly(t, issues, 42, stamps, func() {
			result, _ := c.send(t, "web_replay", edit(object{c.told(t, "issue[notes]"): "已联系"}))
			result.OK(t)
		})
		lab.Equal(t, "the notes", rig.JSON(t, c.query(t, "select notes from journals where notes <> ''")), `[{"notes":"已联系"}]`)
		c.changesOnly(t, issues, 0, nil, func() {
			result, _ := c.send(t, "web_replay", edit(object{c.told(t, "Due date"): "2020-01-01"}))
			result.Fails(t, "WEB_PROVIDER_ERROR", "Due date must be greater than start date")
		})
	})

	listPage := c.call(t, "web_replay", object{"url": list, "find": "new issue, export as CSV"})
	t.Run("create one", func(t *testing.T) {
		add := c.formOn(t, link(t, listPage, "New issue"), "Serial number")
		result, _ := c.send(t, "web_replay", object{"endpoint": add, "body": object{"Subject": "新工单", c.told(t, "Priority"): c.told(t, "High")}})
		result.OK(t)
		created := c.query(t, "select subject, name, is_private from issues join enumerations on enumerations.id = priority_id where issues.id > 120")
		lab.Equal(t, "the new record", rig.JSON(t, created), `[{"is_private":0,"name":"High","subject":"新工单"}]`)
	})

	t.Run("download an export and an attachment", func(t *testing.T) {
		download := match(t, issue, `\(([^() ]+/download/[^() ]+log-42\.txt)`)
		lab.Equal(t, "the attachment", savedText(t, c.call(t, "web_replay", object{"url": download, "save": true})), "日志 of 42\n")
		export := savedText(t, c.call(t, "web_replay", object{"url": link(t, listPage, "CSV"), "save": true}))
		lab.Contains(t, export, realapp.Title(1)+",", realapp.Title(119)+",")
	})

	t.Run("upload an attachment", func(t *testing.T) {
		path := lab.WriteFile(t, "报告.txt", "the report\n")
		c.changesOnly(t, issues, 14, stamps, func() {
			result, _ := c.send(t, "web_replay", object{"endpoint": change, "params": object{"id": 14}, "files": object{c.told(t, "attachments[dummy][file]"): path}})
			result.OK(t)
		})
		lab.Equal(t, "the attachments", rig.JSON(t, c.query(t, "select filename, filesize from attachments where container_id = 14")), `[{"filename":"报告.txt","filesize":11}]`)
	})
	c.agent.KeptSecret(t, c.credentials()...)
}
