package jobs_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestAJobSaysWhatItDid(t *testing.T) {
	l := newLedger(t, "ledger.test")
	asked := func() int { return len(l.session.Questions()) }

	t.Run("it stops at the first refusal", func(t *testing.T) {
		for _, refusal := range refusals {
			l.reset(10, refusal.at(5))
			stopped := l.session.Call(t, "web_flow", l.payAll())
			stopped.Fails(t, "WEB_PROVIDER_ERROR", "Done (4)", "Failed (1)", "Not sent (5)")
			lab.Contains(t, fmt.Sprint(stopped.Structured), "job:", "outcome:done", "outcome:failed", "outcome:not-sent")
			lab.Equal(t, "failed", l.latestJob(t).count("failed"), 1)
		}
	})
	t.Run("a record that is listed twice is written once", func(t *testing.T) {
		isNew := true
		l.reset(30, hooks{onPage: func(page int) {
			if page == 2 && isNew {
				l.first, l.count, isNew = l.first-1, l.count+1, false
			}
		}})
		lab.Contains(t, l.session.Call(t, "web_flow", l.payAll()).OK(t).Text, "30 writes done")
		l.latestJob(t)
	})
	t.Run("a long job's question shows each record", func(t *testing.T) {
		l.reset(250, hooks{})
		l.session.Call(t, "web_flow", l.payAll()).OK(t)
		for id := l.first; id < l.first+250; id++ {
			lab.Contains(t, l.lastQuestion(), fmt.Sprintf(`"Invoice %d"`, id), fmt.Sprintf("invoice: %d;", id))
		}
		lab.Equal(t, "done", l.latestJob(t).count("done"), 250)
	})
	t.Run("a long export passes through the disk, whole and in order", func(t *testing.T) {
		const count = 600
		l.reset(count, hooks{})
		var saved struct {
			Count int
			File  struct{ Path string }
		}
		l.session.Call(t, "web_flow", object{"site": l.origin, "save": "csv", "steps": []object{
			{"as": "all", "endpoint": "GET /api/invoices", "paginate": true},
			{"forEach": "all", "url": "/api/invoices/{{item.id}}"},
		}}).Decode(t, &saved)
		content, err := os.ReadFile(saved.File.Path)
		lab.Check(t, err)
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(content), "\ufeff"))).ReadAll()
		lab.Check(t, err)
		lab.Equal(t, "the count", saved.Count, count)
		lab.Equal(t, "rows", len(rows), 1+count)
		for i, row := range rows[1:] {
			lab.Equal(t, "a row", row[0]+row[2], fmt.Sprint(l.first+i)+rows[count][2])
		}
		lab.Equal(t, "the last column", rows[0][3]+" "+rows[count][3], "warning late")
	})
	t.Run("a cancelled job is named by the next result, once", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		hungUp := make(chan struct{})
		l.reset(5, failure(func(pay func(), w http.ResponseWriter) {
			pay()
			cancel()
			defer close(hungUp)
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.Copy(io.Discard, connection)
				connection.Close()
			}
		}).at(2))
		if _, err := l.session.Try(ctx, "web_flow", l.payAll()); err == nil {
			t.Fatal("the flow ended by itself")
		}
		read := object{"site": l.origin, "endpoint": "GET /api/invoices"}
		<-hungUp
		next := l.session.Call(t, "web_replay", read).OK(t)
		lab.Contains(t, next.Text, l.latestJob(t).Job+" has 1 done, 1 unknown, 3 not-sent")
		lab.Lacks(t, l.session.Call(t, "web_replay", read).OK(t).Text, "cut off")
	})

	l.reset(50, failure(func(pay func(), _ http.ResponseWriter) {
		pay()
		_ = l.session.Process.Kill()
		panic(http.ErrAbortHandler)
	}).at(20))
	if _, err := l.session.Try(t.Context(), "web_flow", l.payAll()); err == nil {
		t.Fatal("the server outlived its kill")
	}
	killed := l.latestJob(t).Job
	t.Run("after a kill at payment 20, a repeat warns", func(t *testing.T) {
		wary := l.home.Serve(t, lab.No)
		wary.Call(t, "web_flow", l.payAll()).Fails(t, "APPROVAL_DENIED", killed, "19 done, 1 unknown, 30 not-sent")
		lab.Contains(t, wary.Questions()[0], "WARNING: 20 of them were sent before")
		lab.Equal(t, "warnings", strings.Count(wary.Questions()[0], "sent before, in job "+killed), 20)
		lab.Contains(t, l.home.Run(t, "jobs", killed).Want(t, 0).Stdout, fmt.Sprint("unknown   ", l.first+19))
	})
	l.start(t)
	t.Run("resume needs the same call", func(t *testing.T) {
		for _, args := range []object{
			{"site": l.origin, "resume": killed, "allowWrite": true},
			l.payAll(object{"resume": killed, "args": object{"memo": "another"}}),
		} {
			l.session.Call(t, "web_flow", args).Fails(t, "INVALID_ARGS", "the same steps or name")
		}
		l.session.Call(t, "web_flow", l.payAll(object{"resume": "aaaaaaaaaa"})).Fails(t, "INVALID_ARGS", "airlock jobs")
		lab.Equal(t, "questions", asked(), 0)
	})
	t.Run("resume sends the other 30, and no new record", func(t *testing.T) {
		l.mu.Lock()
		l.count++
		l.mu.Unlock()
		resumed := l.resume(t, killed)
		lab.Contains(t, l.lastQuestion(), "30 writes")
		lab.Lacks(t, l.lastQuestion(), "sent before")
		lab.Equal(t, "done", resumed.count("done"), 49)
		l.resume(t, killed)
		lab.Equal(t, "questions", asked(), 1)
	})
}
