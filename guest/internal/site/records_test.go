package site_test

import (
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestEachRecordIsWrittenOnceUnderItsKey(t *testing.T) {
	const (
		patch = `"endpoint":"PATCH /items/{id}","params":{"id":"{{item.n}}"},"body":{"name":"{{item.to}}"}`
		bulk  = `"endpoint":"POST /bulk","body":{"ids":["{{item.n}}"]}`
	)
	for _, c := range []struct {
		name, source, rows, step string
		writes                   int
	}{
		{"listed twice, and changed in between", "l", `[{"id":1,"n":1},{"id":2,"n":2},{"id":1,"n":3}]`, bulk, 2},
		{"listed twice in rows that are numbered", "l", `[{"row":1,"n":7,"to":"a"},{"row":2,"n":7,"to":"a"}]`, patch, 1},
		{"two records under one address", "l", `[{"id":1,"n":7,"to":"a"},{"id":2,"n":7,"to":"a"}]`, patch, 2},
		{"two records with no id", "l", `[{"n":1},{"n":2}]`, bulk, 2},
		{"the caller's two rows for one record", "args.rows", `[{"id":7,"n":7,"to":"a"},{"id":7,"n":7,"to":"b"}]`, patch, 2},
		{"values that are masked alike", "args.rows", `[{"n":"a1"},{"n":"b2"}]`, `"endpoint":"POST /bulk","body":{"ids":[1],"password":"{{item.n}}"}`, 2},
	} {
		w := shop(t)
		w.serve = func(r abi.Request) abi.Answer {
			if r.Method == "GET" {
				return jsonAnswer(200, c.rows)
			}
			return jsonAnswer(200, "{}")
		}
		got := w.flow(`{"allowWrite":true,"args":{"rows":` + c.rows + `},"steps":[{"as":"l","url":"/rows"},{"forEach":"` + c.source + `",` + c.step + `}]}`)
		if outcomes := got.Get("outcomes").Items; len(w.sent) != 1+c.writes || len(outcomes) != c.writes {
			t.Errorf("%s: %d requests, and the outcomes %s", c.name, len(w.sent), got.Get("outcomes"))
		}
	}
}

func TestTooManyWritesAreRefusedBeforeAny(t *testing.T) {
	ids := make([]int, abi.MaxFlowWrites+1)
	for i := range ids {
		ids[i] = i + 1
	}
	w := shop(t)
	w.fails(site.Flow, `{"allowWrite":true,"args":{"ids":`+encode(ids)+`},"steps":[{"forEach":"args.ids",`+
		`"endpoint":"POST /bulk","body":{"ids":["{{item}}"]}}]}`, fault.InvalidArgs, "2001 writes are too many")
}

func TestASavedFlowIsSummarisedAndAFaultyOneIsNotSaved(t *testing.T) {
	w := shop(t)
	w.flow(`{"name":"team","args":{"team":3},"steps":[` + listTeam + "," + readEach + `,"fields":["price"]}]}`)
	w.fails(site.Flow, `{"name":"faulty","steps":[{"endpoint":"GET /items","select":"nope"}]}`, fault.InvalidArgs)
	summary := w.ok(offline(site.Get), "{}").text
	mustHave(t, summary, "team (args: team; last worked 2026-03-01T10:00:00Z): all of GET /items where", "then for each GET /items/{id} giving price")
	mustLack(t, summary, "faulty")
}
