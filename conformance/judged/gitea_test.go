package judged_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

var gitea = app{
	name: "gitea", start: startGitea,
	signIn: byForm("/user/login"),
	lists:  []string{"/admin/desk/issues", "/admin/desk/labels"},
	pages:  []string{"/admin/desk/issues/42", "/admin/desk", "/"},
	// Each makes a token with which runners register.
	firstVisits: []string{
		"/-/admin/actions/runners", "/admin/desk/settings/actions/runners", "/user/settings/actions/runners",
	},
	bookkeeping: []ignored{
		records("sessions", `session\t`),
		fields("whether an issue has been seen", "issue_user", "is_read"),
		fields("how a diff was last shown", "user", "diff_view_style", "updated_unix"),
		fields("how often a file was fetched", "attachment", "download_count"),
	},
	table: "issue",
	lookup: lookup{"/admin/desk/issues", []object{
		typeAt(`.issue-list-search input[name="q"]`, soughtTitle), enter, click("link", soughtTitle),
	}},
	edit: edit{
		page: "/admin/desk/issues/14",
		steps: []object{
			click("button", "Edit"), typeAt("#issue-title-editor input", newTitle), click("button", "Save"),
		},
		stamps: []ignored{
			records("the history", `comment\t|action\t`),
			fields("the time of the change", "issue", "updated_unix"),
		},
	},
}

func startGitea(t *testing.T, dir string) (*realapp.Server, []store) {
	const port = 3002
	template, err := os.ReadFile(testdata(t, "gitea/app.ini"))
	lab.Check(t, err)
	settings := filepath.Join(dir, "app.ini")
	filled := strings.NewReplacer("$DIR", dir, "$PORT", realapp.InnerPort(port), "$ORIGIN", realapp.Origin(port))
	lab.Check(t, os.WriteFile(settings, []byte(filled.Replace(string(template))), 0o600))
	program := realapp.Installed(t, "gitea/bin/gitea")
	command := func(args ...string) *exec.Cmd {
		return lab.Command(t, program, append([]string{"-w", dir, "-c", settings}, args...)...)
	}
	output(t, command("migrate"))
	output(t, command("admin", "user", "create", "--admin", "--username", realapp.User, "--password", realapp.Password,
		"--email", "admin@example.org", "--must-change-password=false"))
	token := lines(output(t, command("admin", "user", "generate-access-token", "--username", realapp.User, "--raw")))
	server := realapp.Start(t, port, command("web"))

	api := newPerson(t, server.Direct)
	create := func(path, contentType, body string) {
		answer := api.send(t, http.MethodPost, "/api/v1"+path, body,
			"Content-Type", contentType, "Authorization", "token "+token[len(token)-1])
		if answer.status != http.StatusCreated {
			t.Fatalf("%s answered %d: %s", path, answer.status, answer.body)
		}
	}
	create("/user/repos", "application/json", `{"name": "desk", "auto_init": true, "issue_labels": "Default"}`)
	for n := 1; n <= 120; n++ {
		issue := object{"title": realapp.Title(n), "body": fmt.Sprint("Serial number SN-", n*37, "\n第二行")}
		create("/repos/admin/desk/issues", "application/json", rig.JSON(t, issue))
	}
	for _, n := range []int{7, 42} {
		create(fmt.Sprintf("/repos/admin/desk/issues/%d/assets", n), "multipart/form-data; boundary=part",
			fmt.Sprintf("--part\r\nContent-Disposition: form-data; name=attachment; filename=log-%d.txt\r\n\r\n"+
				"日志 of %[1]d\r\n--part--\r\n", n))
	}
	return server, []store{sqlite(realapp.Database(dir)), files(dir, "repositories"), files(dir, "data", "attachments")}
}
