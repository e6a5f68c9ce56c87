package jobs_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

const smallJob = 3

// failure takes a payment in the app's place.
type failure func(pay func(), w http.ResponseWriter)

func (f failure) at(position int) hooks {
	return hooks{onPayment: func(n int, pay func(), w http.ResponseWriter) bool {
		if n == position {
			f(pay, w)
		}
		return n == position
	}}
}

// refusals are those behind a 200.
var refusals = []failure{
	func(_ func(), w http.ResponseWriter) { reply(w, object{"success": false}) },
	func(_ func(), w http.ResponseWriter) { reply(w, object{"error": "over the limit"}) },
	func(_ func(), w http.ResponseWriter) { reply(w, object{"code": 500}) },
	func(_ func(), w http.ResponseWriter) {
		lab.Page("text/html", "<p>Your session has timed out.")(w, nil)
	},
}

// fillDisk makes each write to the journal fail as on a full disk, until undo.
func (l *ledger) fillDisk(t *testing.T) (undo func()) {
	paths, _ := filepath.Glob(l.home.Path("airlock/jobs/*.jsonl"))
	for _, path := range paths {
		if os.Rename(path, path+".aside") != nil || os.Symlink("/dev/full", path) != nil {
			t.Error("the disk could not be filled")
		}
	}
	return func() {
		for _, path := range paths {
			lab.Check(t, os.Rename(path+".aside", path))
		}
	}
}

func TestEachFaultAtEachPositionOfAJob(t *testing.T) {
	l := newLedger(t, "faults.test")
	random := rand.New(rand.NewPCG(22, 7))
	perhaps := func(pay func()) {
		if random.IntN(2) == 0 {
			pay()
		}
	}
	var mend func()
	for _, fault := range []struct {
		name string
		fail failure
	}{
		{"a refusal behind a 200", func(pay func(), w http.ResponseWriter) { refusals[random.IntN(len(refusals))](pay, w) }},
		{"a session that ends", func(_ func(), w http.ResponseWriter) { w.WriteHeader(http.StatusUnauthorized) }},
		{"a 429", func(_ func(), w http.ResponseWriter) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
		{"a dropped connection", func(pay func(), _ http.ResponseWriter) {
			perhaps(pay)
			panic(http.ErrAbortHandler)
		}},
		{"a kill", func(pay func(), _ http.ResponseWriter) {
			perhaps(pay)
			_ = l.session.Process.Kill()
			mend = func() { l.start(t) }
			panic(http.ErrAbortHandler)
		}},
		{"a full disk", func(pay func(), w http.ResponseWriter) {
			mend = l.fillDisk(t)
			pay()
			reply(w, object{"success": true})
		}},
	} {
		for position := 1; position <= smallJob; position++ {
			t.Log(fault.name, "at", position)
			mend = func() {}
			l.reset(smallJob, fault.fail.at(position))
			result, killed := l.session.Try(t.Context(), "web_flow", l.payAll())
			l.mu.Lock()
			mend()
			lab.Equal(t, "payments that arrived", l.arrived, position)
			paid := len(l.payments)
			l.mu.Unlock()

			stopped := l.latestJob(t)
			lab.Equal(t, "done, by the journal", stopped.count("done"), position-1)
			lab.Equal(t, "not sent, by the journal", stopped.count("not-sent"), smallJob-position)
			if killed == nil {
				// Only a full disk keeps from the journal what the result knows.
				done := position - 1
				if fault.name == "a full disk" {
					done = paid
				}
				if result.IsError {
					lab.Contains(t, result.Text, fmt.Sprintf("Done (%d)", done), fmt.Sprintf("Not sent (%d)", smallJob-position), stopped.Job)
				} else {
					lab.Equal(t, "done, in a job that ran to its end", done, smallJob)
				}
			}
			l.resume(t, stopped.Job)
			lab.Equal(t, "not sent, after resume", l.latestJob(t).count("not-sent"), 0)
		}
	}

	for position := range smallJob {
		t.Log("a colleague's edit at", position+1)
		l.reset(smallJob, hooks{onQuestion: func() { l.onHold[l.first+position] = true }})
		result := l.session.Call(t, "web_flow", l.payAll()).OK(t)
		lab.Contains(t, result.Text, "2 writes done", fmt.Sprint(l.first+position, " is not-sent"), "no longer holds")
		resumed := l.resume(t, l.latestJob(t).Job)
		lab.Equal(t, "the skipped write", resumed.Outcomes[position].Outcome, "not-sent")

		l.reset(smallJob, hooks{onQuestion: func() { l.onHold[l.first+position] = true }})
		result = l.session.Call(t, "web_flow", l.payAll(object{"steps": []object{
			{"as": "all", "endpoint": "GET /api/invoices"},
			{"forEach": "all", "endpoint": "PATCH /api/invoices/{id}", "params": object{"id": "{{item.id}}"}, "body": object{"state": "paid"}},
		}})).OK(t)
		lab.Contains(t, result.Text, "2 writes done", fmt.Sprint(l.first+position, " is not-sent: the record has changed"))
		lab.Equal(t, "the edit of a field that has changed", l.latestJob(t).Outcomes[position].Outcome, "not-sent")
	}

	journal, err := filepath.Glob(l.home.Path("airlock/jobs/*.jsonl"))
	lab.Check(t, err)
	lab.Equal(t, "jobs", len(journal), 8*smallJob)
	for _, path := range journal {
		lab.Lacks(t, l.home.Read(t, strings.TrimPrefix(path, l.home.Dir)), "tea", "amount", "Invoice")
	}
}

// resume goes on with a job, and checks its result against the app's data.
func (l *ledger) resume(t *testing.T, id string) (resumed job) {
	t.Helper()
	l.session.Call(t, "web_flow", l.payAll(object{"resume": id})).Decode(t, &resumed)
	lab.Equal(t, "the job", resumed.Job, id)
	l.agreesWith(t, resumed)
	return resumed
}
