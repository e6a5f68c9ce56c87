package jobs_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestAKeptFlowFindsItsControlsOrStops(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "kept.test").staffed(t)
	view := o.Call(t, "web_page", object{"url": o.origin + "/people"}).OK(t).Text
	refs := regexp.MustCompile(`Dee.*\[(e\d+)\] button "Edit".*\[(e\d+)\] button "Help"`).FindStringSubmatch(view)
	o.Call(t, "web_page", object{"site": o.origin, "steps": []object{
		{"action": "click", "ref": refs[2]}, click("Close"),
		{"action": "click", "ref": refs[1]}, typeInto("City", "Pariss"), click("Save"),
	}}).OK(t)
	kept, _ := o.Approve(t, "web_page", object{
		"site": o.origin, "allowWrite": true, "keep": "move", "purpose": "Move a person",
		"steps": []object{{"action": "click", "name": "Edit", "row": "Dee"}, typeInto("City", "Paris"), click("Save")},
	})
	lab.Contains(t, kept.OK(t).Text, `"rows":[{"Name":"…","City":"…"}]`)
	lab.Contains(t, o.playbook(t), `"page":[`+
		`{"action":"click","role":"button","name":"Edit","row":"{{args.Name}}","column":"Name"},`+
		`{"action":"type","role":"textbox","name":"City","value":"{{args.City}}"},`+
		`{"action":"click","role":"button","name":"Save"}]`)
	move := func(name, city string) object { return object{"Name": name, "City": city} }

	t.Run("it survives a redesign, with one question", func(t *testing.T) {
		o.redraw(look{Buttons: []string{"Save"}, Redesigned: true})
		result, question := o.Approve(t, "web_flow", o.run("move", rows(move("Ann", "Rome"), move("Bo O'Neil", "1"), move("张伟", "北京"))))
		lab.Contains(t, result.OK(t).Text, "3 writes done")
		lab.Contains(t, question, "a job of 3 records", "person.write", "2. Name: Bo O'Neil; City: 1;", "3. Name: 张伟; City: 北京;")
		o.has(t, "Ann Rome, Ann Lee Oslo, Bo O'Neil 1, 张伟 北京, Dee Paris")
		summary := o.Call(t, "web_playbook_get", object{"site": o.origin}).OK(t).Text
		lab.Contains(t, strings.Split(summary, "\n")[2], "move (args: City, Name; last worked 20", "Move a person")
	})
	t.Run("it stops before any write at a renamed or doubled button", func(t *testing.T) {
		for problem, buttons := range map[string][]string{"no element matches": {"Save and publish"}, "2 elements match": {"Save", "Save"}} {
			before := o.redraw(look{Buttons: buttons})
			o.Call(t, "web_flow", o.run("move", object{"args": move("Ann", "Bern")})).
				Fails(t, "INVALID_ARGS", "page step 3 (click): "+problem, "keep it under the same name", `textbox "City" = "Bern"`)
			lab.Equal(t, "writes", o.redraw(look{Buttons: []string{"Save"}}), before)
		}
	})
	t.Run("a write of another shape stops the job, and resume asks about it", func(t *testing.T) {
		call := o.run("move", rows(move("Ann", "Bern"), move("Ann Lee", "Troy")))
		stopped, _ := o.Approve(t, "web_flow", call)
		stopped.Fails(t, "APPROVAL_REQUIRED", "row 2: a write is not what the user approved", "params.1.admin", "Done (1)", "Not sent (1)")
		o.has(t, "Ann Bern, Ann Lee Oslo, Bo O'Neil 1, 张伟 北京, Dee Paris")
		id := regexp.MustCompile(`resume: "(\w+)"`).FindStringSubmatch(stopped.Text)[1]
		resumed, question := o.Approve(t, "web_flow", rig.With(call, object{"resume": id}))
		resumed.OK(t)
		lab.Contains(t, question, "one record", "params.1.admin: true")
		o.has(t, "Ann Bern, Ann Lee Troy, Bo O'Neil 1, 张伟 北京, Dee Paris")
	})
}

func TestAFileIsEnteredRowByRow(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "entered.test").staffed(t)
	kept, _ := o.Approve(t, "web_page", object{"url": o.origin + "/people", "allowWrite": true, "keep": "add", "steps": []object{
		click("New person"), typeInto("Name", "Eve"), typeInto("Code", "42"), {"action": "choose", "name": "City", "value": "Oslo"}, click("Add"),
	}})
	kept.OK(t)
	lab.Contains(t, o.playbook(t), `"url":"/new"`)
	lab.Lacks(t, o.playbook(t), "Eve", "42", "Oslo")
	const before = "Ann Oslo, Ann Lee Oslo, Bo O'Neil Oslo, 张伟 Oslo, Dee Oslo, Eve 42 Oslo"
	file := func(rows string) string { return lab.WriteFile(t, "people.csv", "New staff\n\nNAME;code;City\n"+rows) }

	t.Run("each row is checked before the first write", func(t *testing.T) {
		result, question := o.Approve(t, "web_flow", o.run("add", object{"input": file("Fay;1;Oslo\n\nGus;2;Bern\n")}))
		result.Fails(t, "INVALID_ARGS", `row 6, column "City"`, "does not offer")
		lab.Contains(t, question, "Read this file", "people.csv", "SHA-256")
		o.Refuse(t, "web_flow", o.run("add", object{"input": file("Fay;1;Oslo\n")})).Fails(t, "APPROVAL_DENIED")
		o.has(t, before)
	})
	t.Run("a plain request is kept as one, and may take another site's rows", func(t *testing.T) {
		kept, _ := o.Approve(t, "web_page", object{
			"url": o.origin + "/notes", "allowWrite": true, "keep": "note", "steps": []object{typeInto("Text", "First"), click("Add")},
		})
		kept.OK(t)
		lab.Contains(t, o.playbook(t), `[{"endpoint":"POST /api/notes","body":{"text":"{{args.Text}}"}}]`)

		other := newOffice(t, "other.test")
		copying := object{"site": other.origin, "name": "copy", "allowWrite": true, "steps": []object{
			{"as": "all", "url": "/people", "page": []object{}, "extract": "rows", "where": object{"Name": object{"contains": "Ann"}}},
			{"forEach": "all", "site": o.origin, "endpoint": "POST /api/notes", "body": object{"text": "{{item.Name}}"}},
		}}
		o.Call(t, "web_flow", copying).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		o.Authorize(t, other.origin)
		result, question := o.Approve(t, "web_flow", copying)
		result.OK(t)
		lab.Contains(t, question, "2 writes to "+o.origin, "has read from "+other.origin)
		o.Refuse(t, "web_flow", other.run("copy")).Fails(t, "APPROVAL_DENIED", "the use of "+o.origin)
		lab.Equal(t, "notes", fmt.Sprint(o.notes), "[First Ann Ann Lee]")
	})
	t.Run("a flow that first finds its record runs for each row", func(t *testing.T) {
		call := o.run("greet", object{"steps": []object{
			{"as": "found", "url": "/people", "extract": "rows", "where": object{"Name": "{{args.who}}"}},
			{"forEach": "found", "endpoint": "POST /api/notes", "body": object{"text": "{{args.word}}-{{item.City}}"}},
		}})
		o.Call(t, "web_flow", rig.With(call, rows(object{"who": "Ann", "word": "hi"}, object{"who": "Zed", "word": "ho"}))).
			Fails(t, "INVALID_ARGS", "row 2: the earlier steps find no record")
		result, _ := o.Approve(t, "web_flow", rig.With(call, rows(object{"who": "Ann", "word": "hi"}, object{"who": "Dee", "word": "ho"})))
		result.OK(t)
		lab.Contains(t, fmt.Sprint(o.notes), " hi-Oslo ho-Oslo]")
	})
	t.Run("the command line runs it by name, up to a refusal", func(t *testing.T) {
		path := file("Fay;007;oslo\nGus;;北京\nEve;3;Rome\nHal;4;Rome\n")
		out := o.Home.RunAtTerminal(t, "y\ny\n", "flow", o.origin, "add", "--input", path, "--allow-write").Want(t, 1)
		lab.Contains(t, out.Stdout+out.Stderr, "row 6: the site refused it", "That name is taken.", "Done (2)", "Not sent (1): row 7")
		o.has(t, before+", Fay 007 Oslo, Gus 北京")
	})
}

func TestAJobOverASocket(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "socket.test").staffed(t)
	steps := []object{{"url": "/live", "page": []object{
		typeInto("Name", "{{args.who}}"), {"action": "press", "value": "Enter"}, typeInto("City", "{{args.to}}"), click("Move"),
	}}}
	call := o.run("move", object{"steps": steps}, rows(
		object{"who": "Ann Lee", "to": "Paris"}, object{"who": "张伟", "to": "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch"},
		object{"who": "Dee", "to": "Troy"}))
	o.Call(t, "web_flow", rig.With(call, object{"allowWrite": false})).Fails(t, "APPROVAL_REQUIRED", "allowWrite")
	o.Refuse(t, "web_flow", call).Fails(t, "APPROVAL_DENIED", "Not sent (3)")
	o.has(t, "Ann Oslo, Ann Lee Oslo, Bo O'Neil Oslo, 张伟 Oslo, Dee Oslo")
	result, question := o.Approve(t, "web_flow", call)
	result.Fails(t, "WEB_PROVIDER_ERROR", "Done (2)", "Unknown (1): row 3", "Closed for the holidays")
	lab.Contains(t, question, "WebSocket", `click "Move"`, "more such messages", "who: 张伟;")
	o.has(t, "Ann Oslo, Ann Lee Paris, Bo O'Neil Oslo, 张伟 Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch, Dee Oslo")
}
