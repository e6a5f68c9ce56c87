package fetch_test

import (
	"io"
	"os"
	"testing"

	"airlock/conformance/lab"
)

func TestResultsAndErrorsGoToTheirOwnStreams(t *testing.T) {
	lab.NewSite(t, "a.test", routes{"/": hello})
	home := lab.NewHome(t, nil)
	lab.Contains(t, home.Run(t, "fetch", "https://a.test").Want(t, 0).Stdout, "hello")

	var page lab.Fetched
	home.Run(t, "fetch", "--json", "https://a.test/missing").Decode(t, &page)
	lab.Equal(t, "the status", page.Status, 404)

	failed := home.Run(t, "fetch", "https://unknown.test").Want(t, 1)
	lab.Contains(t, failed.Stderr, "WEB_DNS_RESOLUTION_FAILED: ")
	lab.Equal(t, "standard output", failed.Stdout, "")
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	home := lab.NewHome(t, nil)
	for _, args := range [][]string{
		{"fetch"}, {"fetch", "https://a.test", "extra"}, {"fetch", "https://a.test", "--colour"}, {"download"},
		{"fetch", "https://a.test", "--offset", "ten"}, {"fetch", "https://a.test", "--format", "pdf"}, {"site", "forget"},
	} {
		if output := home.Run(t, args...); output.Status != 2 || output.Stderr == "" || output.Stdout != "" {
			t.Errorf("%v gave %+v", args, output)
		}
	}
}

func TestEveryReportHasAJSONForm(t *testing.T) {
	home := lab.NewHome(t, nil)
	for _, args := range [][]string{{"version"}, {"capabilities"}, {"proxy", "--no-check"}, {"site", "list"}, {"playbook", "list"}} {
		var report lab.Object
		if home.Run(t, append(args, "--json")...).Decode(t, &report); len(report) == 0 {
			t.Errorf("%v printed an empty object", args)
		}
	}
}

func TestAPageCannotDriveTheTerminal(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/plain", "before\x1b]0;title\x07\x1b[2J\u009b2Jafter"))
	screen := lab.NewHome(t, nil).RunAtTerminal(t, "", "fetch", "https://a.test").Want(t, 0).Stdout
	lab.Contains(t, screen, "before", "after")
	lab.Lacks(t, screen, "\x1b", "\x07", "\u009b")
}

func TestAnInterruptEndsAFetch(t *testing.T) {
	silent, arrived, left := stall()
	lab.NewSite(t, "a.test", silent)
	home := lab.NewHome(t, nil)
	cmd := home.Command(t, "fetch", "https://a.test")
	lab.Check(t, cmd.Start())
	await(t, "the request", arrived, 1)
	lab.Check(t, cmd.Process.Signal(os.Interrupt))
	await(t, "the request to end", left, 1)
	if err := cmd.Wait(); err == nil {
		t.Error("an interrupted fetch exited with 0")
	}
	lab.Lacks(t, home.Read(t, auditLog), "time-out")
}

func TestTheServerLeavesWithItsClient(t *testing.T) {
	silent, arrived, left := stall()
	lab.NewSite(t, "a.test", silent)
	server := lab.NewHome(t, lab.Object{"timeoutMs": 120_000}).Command(t, "serve")
	stdin, err := server.StdinPipe()
	lab.Check(t, err)
	lab.Check(t, server.Start())
	_, err = io.WriteString(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"lab","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"web_fetch","arguments":{"url":"https://a.test"}}}
`)
	lab.Check(t, err)
	await(t, "the request", arrived, 1)
	lab.Check(t, stdin.Close())
	await(t, "the request to end", left, 1)
	lab.Check(t, server.Wait())
}
