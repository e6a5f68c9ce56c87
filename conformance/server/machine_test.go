package server_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
)

func underAddressLimit(t *testing.T, cmd *exec.Cmd, bytes int64) *exec.Cmd {
	t.Helper()
	if os.Getenv("AIRLOCK_TEST_RACE") != "" {
		t.Skip("the race detector does not start under such a limit")
	}
	cmd.Path = lab.Need(t, "prlimit")
	cmd.Args = append([]string{"prlimit", fmt.Sprint("--as=", bytes)}, cmd.Args...)
	return cmd
}

func TestACommandWithTooLittleAddressSpaceSaysSo(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	for _, home := range []*lab.Home{lab.NewHome(t, nil), {Dir: t.TempDir()}} { // with the compile cache, and without
		output, err := underAddressLimit(t, home.Command(t, "fetch", "http://a.test"), 2_000_000_000).CombinedOutput()
		if err == nil { // whether 2 GB is enough depends on the number of threads
			lab.Contains(t, string(output), "hello")
		} else {
			lab.Contains(t, string(output), "GUEST_FAILED: ", "address space", "ulimit -v")
		}
	}
}

func TestTheServerOutlivesALackOfAddressSpace(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Second) // so that the calls overlap
		hello(w, r)
	}))
	session := lab.Connect(t, underAddressLimit(t, lab.NewHome(t, nil).Command(t, "serve"), 4<<30), "lab", nil)
	results := make([]string, 16)
	var calls sync.WaitGroup
	for n := range results {
		calls.Go(func() {
			result, err := session.Try(t.Context(), "net_fetch", lab.Object{"url": "http://a.test"})
			results[n] = fmt.Sprint(result.Text, err)
		})
	}
	calls.Wait()
	all := strings.Join(results, "\n")
	served, refused := strings.Count(all, "hello"), strings.Count(all, "ulimit -v")
	if served == 0 || refused == 0 || served+refused != len(results) {
		t.Errorf("%d served and %d refused:\n%s", served, refused, all)
	}
	time.Sleep(100 * time.Millisecond) // instances are freed just after their answers
	session.NetFetch(t, "http://a.test").OK(t)
}
