package server_test

import (
	"bufio"
	"context"
	"strings"
	"testing"

	"github.com/creack/pty"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestAQuestionWaitsForTheTerminal(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "terminal.test", nil)
	session := d.home.Serve(t, nil)
	waits := func(tool string, args lab.Object) {
		t.Helper()
		session.Call(t, tool, args).Fails(t, "APPROVAL_REQUIRED", "`airlock approve`")
	}
	lab.Contains(t, d.home.RunAtTerminal(t, "", "approve").Want(t, 0).Stdout, "No question")
	waits("web_replay", d.closing(1))
	waits("web_replay", d.closing(2))

	piped := d.home.Command(t, "approve")
	piped.Stdin = strings.NewReader("y\ny\n")
	output, _ := piped.CombinedOutput()
	lab.Equal(t, "the status with no terminal", piped.ProcessState.ExitCode(), 1)
	lab.Lacks(t, string(output), "Printer")

	shown := d.home.RunAtTerminal(t, "y\n\n", "approve").Want(t, 0).Stdout
	lab.Contains(t, shown, "Printer 1 jams", "open → closed", "Printer 2 jams", "1 approved, 1 refused")
	d.wasClosed(t, 1, 0)
	waits("web_replay", rig.With(d.closing(1), lab.Object{"body": lab.Object{"state": "spam"}}))
	session.Call(t, "web_replay", d.closing(2)).Fails(t, "APPROVAL_DENIED")
	session.Call(t, "web_replay", d.closing(1)).OK(t)
	waits("web_replay", d.closing(1))
	d.wasClosed(t, 1, 1)
	d.wasClosed(t, 2, 0)

	d.home.RunAtTerminal(t, "n\nn\n", "approve").Want(t, 0)
	lab.Contains(t, session.Call(t, "web_page", d.clicking("Archive")).Text, "held", "`airlock approve`")
	d.Saw(t, "POST /api/archive", 0)
	d.home.RunAtTerminal(t, "y\n", "approve").Want(t, 0)
	session.Call(t, "web_page", d.clicking("Archive")).OK(t)
	d.Saw(t, "POST /api/archive", 1)

	// With --wait, a call stays for its answer, and what was typed before its question is none.
	attending := d.home.Command(t, "approve", "--wait")
	terminal, err := pty.Start(attending)
	lab.Check(t, err)
	screen := bufio.NewReader(terminal)
	after := func(shown, typed string) {
		t.Helper()
		for seen := ""; !strings.HasSuffix(seen, shown); {
			r, _, err := screen.ReadRune()
			lab.Check(t, err)
			seen += string(r)
		}
		_, err := terminal.WriteString(typed)
		lab.Check(t, err)
	}
	after("Ctrl-C", "y\n")
	done := make(chan lab.Result)
	for id, typed := range map[int]string{3: "n\n", 4: "y\n"} {
		go func() {
			result, _ := session.Try(t.Context(), "web_replay", d.closing(id))
			done <- result
		}()
		after("[y/N]", typed)
		lab.Equal(t, "the failure of a call that got "+typed, (<-done).IsError, typed == "n\n")
	}
	d.wasClosed(t, 3, 0)
	d.wasClosed(t, 4, 1)

	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	go func() { _, _ = session.Try(ctx, "web_replay", d.closing(5)) }()
	after("[y/N]", "")
	giveUp()
	lab.Eventually(t, "the question to be withdrawn", func() bool {
		return !strings.Contains(d.home.Read(t, "airlock/questions/waiting.json"), "Printer 5")
	})
	after("", "y\n")
	after("Too late", "\x03")
	lab.Check(t, attending.Wait())
	d.wasClosed(t, 5, 0)
}

func TestTheApprovalsSettingAndWhatTheDoctorSays(t *testing.T) {
	t.Parallel()
	site := lab.NewSiteAt(t, "inner.test", lab.PrivateIP(), hello)
	for _, row := range []struct {
		setting, display string
		user             lab.User
		fails, doctor    string
	}{
		{"auto", "", lab.No, "APPROVAL_DENIED", "in its own form"},
		{"auto", "", nil, "`airlock approve`", "`airlock approve` (no window: there is no display)"},
		{"auto", ":77", nil, "`airlock approve`", "in Airlock's window"}, // whose browser fails
		{"client", ":77", nil, "nobody can be asked", "nobody"},
		{"window", "", lab.Yes, "there is no display", "nobody (no window"},
		{"terminal", ":77", lab.Yes, "`airlock approve`", "at a terminal"},
	} {
		home := lab.NewHome(t, lab.Object{
			"approvals": row.setting, "probeUrl": "http://no-probe.test/",
			"chromePath": lab.WriteFile(t, "chrome", "#!/bin/sh\nexit 1\n"),
		})
		home.Env = []string{"DISPLAY=" + row.display}
		result := home.Serve(t, row.user).NetFetch(t, "http://inner.test", lab.Object{"allowPrivate": true})
		lab.Contains(t, result.Text, row.fails)
		home.Env = nil // the doctor's shell is not the client's
		lab.Contains(t, home.Run(t, "doctor").Stdout, `"lab"`, row.doctor)
	}
	lab.Equal(t, "connections", site.Connections(), 0)
	lab.Contains(t, lab.NewHome(t, lab.Object{"probeUrl": "http://no-probe.test/"}).Run(t, "doctor").Stdout,
		"a client with forms asks in its own form, and any other at a terminal")
}
