package judged_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// skipInCI leaves a slow test to `task test:apps`, or to a run that names it with AIRLOCK_TEST_KEPT=1.
func skipInCI(t *testing.T) {
	if os.Getenv("AIRLOCK_TEST_APPS") != "all" && os.Getenv("AIRLOCK_TEST_KEPT") == "" {
		t.Skip("set AIRLOCK_TEST_KEPT=1")
	}
}

// TestKeptEdits does each app's edit once, keeps it, and has the flow rename other records with one question.
func TestKeptEdits(t *testing.T) {
	skipInCI(t)
	for _, described := range chosenApps(t) {
		if !slices.Contains([]string{"wordpress", "phpmyadmin", "streamlit", "tryton", "django"}, described.name) {
			continue
		}
		t.Run(described.name, func(t *testing.T) {
			in := described.run(t)
			a := in.newAgent(t)
			a.nameReads(t)
			a.takeSteps(t, in.edit.page, in.edit.steps).OK(t)
			var kept struct{ Kept struct{ Args []string } }
			result := a.call(t, "web_page", object{"site": a.origin, "keep": "rename"})
			result.Decode(t, &kept)
			if len(kept.Kept.Args) != 2 {
				t.Fatalf("want the record and its new title as arguments: %s", result.Text)
			}

			var rows []object
			titles := []string{oldTitle, newTitle}
			for n, title := range map[int]string{13: "Ann's 2nd printer", 15: "新的名字", 16: "Paper & toner"} {
				record := realapp.Title(n)
				if kept.Kept.Args[0] == "id" {
					record = fmt.Sprint(n)
				}
				rows = append(rows, object{kept.Kept.Args[0]: record, kept.Kept.Args[1]: title})
				titles = append(titles, realapp.Title(n), title)
			}
			before := len(a.session.Questions())
			result = a.call(t, "web_flow", object{"site": a.origin, "name": "rename", "allowWrite": true, "args": object{"rows": rows}})
			questions := a.session.Questions()[before:]
			t.Log(strings.Join(questions, "\n\n"))
			lab.Contains(t, result.OK(t).Text, "3 writes done")
			lab.Equal(t, "questions", len(questions), 1)

			changes := compare(in.seed.without(in.edit.stamps), in.dump(t).without(in.edit.stamps))
			lab.Equal(t, "changed records", len(changes.added), 1+len(rows))
			plain := strings.NewReplacer("&amp;", "&", `"`, "'").Replace // a dump quotes as each value needs
			for _, gone := range changes.gone {
				for i := 0; i < len(titles); i += 2 {
					gone = strings.Replace(gone, titles[i], titles[i+1], 1)
				}
				lab.Contains(t, plain(strings.Join(changes.added, "\n")), plain(gone))
			}
		})
	}
}

func TestAWorkbookIsEnteredOnceDespiteAKill(t *testing.T) {
	skipInCI(t)
	if !slices.ContainsFunc(chosenApps(t), func(a app) bool { return a.name == django.name }) {
		t.Skip("it is for django")
	}
	const count = 100
	in := django.run(t)
	a := in.newAgent(t)
	a.takeSteps(t, "/admin/desk/ticket/", []object{
		click("link", "Add ticket"), typeInto("Title", "Toner is low"), {"action": "choose", "name": "State", "value": "Open"},
		typeInto("Serial number", "0042"), click("button", "Save"),
	}).OK(t)
	t.Log(a.call(t, "web_page", object{"site": a.origin, "keep": "new-ticket"}).OK(t).Text)

	rows := [][]string{{"Tickets of March"}, {}, {"title", "Serial Number", "State"}}
	for n := 1; n <= count; n++ {
		rows = append(rows, []string{fmt.Sprint("Scanner jam ", n), fmt.Sprintf("%019d", n), []string{"Open", "Closed", "等待"}[n%3]})
	}
	call := object{"site": a.origin, "name": "new-ticket", "allowWrite": true, "input": workbook(t, rows)}
	go func() {
		rig.Within(time.Hour, func() bool {
			journals, _ := filepath.Glob(a.home.Path("airlock/jobs/*.jsonl"))
			journal, _ := os.ReadFile(strings.Join(journals, ""))
			return t.Context().Err() != nil || bytes.Count(journal, []byte(`"done"`)) >= count/2
		})
		_ = a.session.Process.Kill()
	}()
	// These calls take longer than the lab waits for one.
	if result, err := a.session.CallTool(t.Context(), &mcp.CallToolParams{Name: "web_flow", Arguments: call}); err == nil {
		t.Fatalf("the job ended before the kill: %s", rig.JSON(t, result))
	}
	t.Logf("%.2500s", strings.Join(a.session.Questions()[2:], "\n\n"))
	listed := a.home.Run(t, "jobs").Want(t, 0).Stdout
	t.Log(listed)
	job, _, _ := strings.Cut(listed, " ")

	resumed := a.home.Serve(t, lab.Yes)
	a.session = resumed
	a.takeSession(t)
	call["resume"] = job
	result, err := resumed.CallTool(t.Context(), &mcp.CallToolParams{Name: "web_flow", Arguments: call})
	lab.Check(t, err)
	t.Logf("%.900s\n%s", rig.JSON(t, result.Content), a.home.Run(t, "jobs").Want(t, 0).Stdout)
	lab.Equal(t, "questions, for the file and for the job", len(resumed.Questions()), 2)
	added := compare(in.seed.without(in.edit.stamps), in.dump(t).without(in.edit.stamps)).added
	lab.Equal(t, "new records", len(added), 1+count)
	for _, row := range rows[3:] {
		state := map[string]string{"Open": "o", "Closed": "c", "等待": "w"}[row[2]]
		isOther := func(record string) bool {
			return slices.ContainsFunc([]string{"title=" + row[0], "serial=" + row[1], "state=" + state}, func(field string) bool {
				return !slices.Contains(strings.Split(strings.ReplaceAll(record, "'", ""), "\t"), field)
			})
		}
		lab.Equal(t, row[0], len(slices.DeleteFunc(slices.Clone(added), isOther)), 1)
	}
}

// workbook writes an Excel file whose cells are all text.
func workbook(t *testing.T, rows [][]string) (path string) {
	const schemas = "http://schemas.openxmlformats.org/"
	var sheet strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&sheet, `<row r="%d">`, i+1)
		for column, cell := range row {
			fmt.Fprintf(&sheet, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+column, i+1, cell)
		}
		sheet.WriteString("</row>")
	}
	relation := func(kind, target string) string {
		return `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="r1" Type="` + schemas +
			`officeDocument/2006/relationships/` + kind + `" Target="` + target + `"/></Relationships>`
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types"/>`},
		{"_rels/.rels", relation("officeDocument", "xl/workbook.xml")},
		{"xl/_rels/workbook.xml.rels", relation("worksheet", "sheet.xml")},
		{"xl/workbook.xml", `<workbook xmlns="` + schemas + `spreadsheetml/2006/main" xmlns:r="` + schemas +
			`officeDocument/2006/relationships"><sheets><sheet name="March" sheetId="1" r:id="r1"/></sheets></workbook>`},
		{"xl/sheet.xml", `<worksheet xmlns="` + schemas + `spreadsheetml/2006/main"><sheetData>` + sheet.String() + `</sheetData></worksheet>`},
	} {
		content, err := archive.Create(part[0])
		lab.Check(t, err)
		_, err = content.Write([]byte(part[1]))
		lab.Check(t, err)
	}
	lab.Check(t, archive.Close())
	return lab.WriteFile(t, "tickets.xlsx", file.String())
}
