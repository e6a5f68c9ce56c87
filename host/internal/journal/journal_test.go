package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"airlock/host/internal/journal"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const site = "https://app.test"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// halfDone runs a job of three writes until the second has left.
func halfDone(t *testing.T) (j journal.Journal, run *journal.Run, file string) {
	t.Helper()
	home := t.TempDir()
	j = journal.In(home)
	run = j.Start(site)
	t.Cleanup(func() { run.Close(true) })
	check(t, run.Plan("steps", []string{"a", "b", "c"}))
	check(t, run.Sending("a", "digest-a"))
	_, err := run.Settle("a", abi.WriteDone)
	check(t, err)
	check(t, run.Sending("b", "digest-b"))
	return j, run, filepath.Join(home, "airlock", "jobs", run.ID+".jsonl")
}

func TestOnlyOneRunHasAJob(t *testing.T) {
	j, run, _ := halfDone(t)
	if _, err := j.Resume(site, run.ID); !fault.Is(err, fault.BrowserBusy) || len(j.CutOff(site)) > 0 {
		t.Errorf("while it runs: %v, and %d are cut off", err, len(j.CutOff(site)))
	}
	run.Close(false)
	if cut := j.CutOff(site); len(cut) != 1 || cut[0].Summary() != "1 done, 1 unknown, 1 not-sent" {
		t.Errorf("cut off: %v", cut)
	}
	if j.Told(run.ID); len(j.CutOff(site)) > 0 {
		t.Error("it is told twice")
	}
	for _, wrong := range [][2]string{{"https://other.test", run.ID}, {site, "../jobs/" + run.ID}} {
		if _, err := j.Resume(wrong[0], wrong[1]); !fault.Is(err, fault.InvalidArgs) {
			t.Errorf("%v: %v", wrong, err)
		}
	}
}

func TestAResumedJobSendsOnlyWhatWasNotSent(t *testing.T) {
	j, run, file := halfDone(t)
	run.Close(false)
	content, err := os.ReadFile(file)
	check(t, err)
	torn := `{"key":"c","digest":"a digest that is longer than the line which takes its place","outc`
	check(t, os.WriteFile(file, append(content, torn...), 0o600))

	resumed, err := j.Resume(site, run.ID)
	check(t, err)
	defer resumed.Close(true)
	if outcome, _ := resumed.Settle("b", abi.WriteNotSent); outcome != abi.WriteUnknown {
		t.Errorf("a write that left became %s", outcome)
	}
	if outcome, _ := resumed.Settle("c", abi.WriteDone); outcome != abi.WriteNotSent {
		t.Errorf("a write that never left became %s", outcome)
	}
	for _, key := range []string{"a", "b", "new", ""} {
		if resumed.Sending(key, "digest") == nil {
			t.Errorf("%q may be sent", key)
		}
	}
	check(t, resumed.Sending("c", "digest-c"))
	if job, err := j.Job(run.ID); err != nil || job.Summary() != "1 done, 2 unknown" || len(j.Sent(site)) != 3 {
		t.Errorf("the job is %v, %v", job, err)
	}
}

func TestADamagedOrNewerJobIsNotResumed(t *testing.T) {
	j, run, file := halfDone(t)
	run.Close(true)
	const first = `{"format":"airlock-journal","version":%d,"site":"` + site + `"}` + "\n"
	for _, content := range []string{fmt.Sprintf(first, 2), fmt.Sprintf(first, 1) + "{\"key\n{}\n"} {
		check(t, os.WriteFile(file, []byte(content), 0o600))
		if _, err := j.Resume(site, run.ID); !fault.Is(err, fault.ProviderError) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestTheOldestJobsGoAtTheBound(t *testing.T) {
	j, running, file := halfDone(t)
	large := filepath.Join(filepath.Dir(file), "aaaaaaaaaa.jsonl")
	check(t, os.WriteFile(large, nil, 0o600))
	check(t, os.Truncate(large, 33<<20))
	check(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	next := j.Start(site)
	defer next.Close(true)
	check(t, next.Plan("", []string{"a"}))
	if _, err := os.Stat(large); err == nil {
		t.Error("the journal is over its bound")
	}
	_, err := j.Job(running.ID)
	check(t, err)
}
