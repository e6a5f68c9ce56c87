package apps_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func djangoIn(dir string) app {
	return app{
		page: "/admin/", title: "Django site admin",
		signIn: signInForm{signedIn: func(r rig.Request) bool { return strings.Contains(r.Header.Get("Cookie"), "sessionid=") }},
		start:  func(t *testing.T) *server { return record(t, realapp.Django(t, dir)) },
	}
}

func TestWholeJobsInDjangosAdmin(t *testing.T) {
	const tickets = "select * from desk_ticket order by id"
	dir := t.TempDir()
	c := &clerk{visit: djangoIn(dir).visit(t), database: realapp.Database(dir)}
	home := c.call(t, "web_replay", object{"url": "/admin/"})
	list := link(t, home, "Tickets")
	rows := object{"as": "list", "url": list, "extract": "rows"}
	var first string

	t.Run("list all with a field of each detail", func(t *testing.T) {
		first = c.listsAll(t, rows, "Title")
	})

	var ticket lab.Result
	var ticketURL, action string
	t.Run("look one up", func(t *testing.T) {
		action = c.formOn(t, list, "Export as CSV")
		c.told(t, `textbox "q"`)
		ticketURL = link(t, c.call(t, "web_replay", object{"url": list, "query": object{"q": realapp.Title(42)}}), realapp.Title(42))
		ticket = c.call(t, "web_replay", object{"url": ticketURL})
		lab.Contains(t, ticket.Text, "SN-1554", "第二行")
	})

	var change string
	t.Run("change one field", func(t *testing.T) {
		change = c.formOn(t, first, "Serial number")
		edit := func(body object) object { return object{"endpoint": change, "form": ticketURL, "body": body} }
		c.changesOnly(t, tickets, 42, object{"state": "c"}, func() {
			result, question := c.send(t, "web_replay", edit(object{c.told(t, "State"): c.told(t, "Closed")}))
			lab.Contains(t, result.OK(t).Text, "changed successfully")
			lab.Contains(t, question, "State", "Open", "Closed")
		})
		c.changesOnly(t, tickets, 0, nil, func() {
			result, _ := c.send(t, "web_replay", edit(object{"Title": realapp.Title(1)}))
			result.Fails(t, "WEB_PROVIDER_ERROR", "Ticket with this Title already exists")
		})
	})

	t.Run("create one", func(t *testing.T) {
		add := c.formOn(t, c.told(t, list+"add/"), "Serial number")
		result, _ := c.send(t, "web_replay", object{"endpoint": add, "body": object{"Title": "新工单", c.told(t, "Private"): true}})
		result.OK(t)
		lab.Equal(t, "the new record", rig.JSON(t, c.query(t, "select * from desk_ticket where id > 120")),
			`[{"attachment":"","details":"","id":121,"private":1,"serial":"","state":"o","title":"新工单"}]`)
	})

	t.Run("download an export and an attachment", func(t *testing.T) {
		lab.Equal(t, "the attachment", savedText(t, c.call(t, "web_replay", object{"url": link(t, ticket, "log-42.txt"), "save": true})), "日志 of 42\n")
		result, _ := c.send(t, "web_replay", object{"endpoint": action, "form": list, "save": true,
			"body": object{c.told(t, "action"): "Export as CSV", c.told(t, "_selected_action"): []int{1}, c.told(t, "select_across"): 1}})
		lab.Contains(t, savedText(t, result), "id,title\r\n1,"+realapp.Title(1), "120,"+realapp.Title(120))
	})

	t.Run("upload an attachment", func(t *testing.T) {
		path := lab.WriteFile(t, "报告.txt", "the report\n")
		c.changesOnly(t, tickets, 14, object{"attachment": "报告.txt"}, func() {
			result, question := c.send(t, "web_replay", object{"endpoint": change, "params": object{"id": 14}, "files": object{c.told(t, "Attachment"): path}})
			result.OK(t)
			lab.Contains(t, question, path)
		})
		stored, err := os.ReadFile(filepath.Join(dir, "报告.txt"))
		lab.Check(t, err)
		lab.Equal(t, "the stored file", string(stored), "the report\n")
	})
	c.agent.KeptSecret(t, c.credentials()...)
}
