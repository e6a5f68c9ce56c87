package recon_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	recordCount = 25
	closeRecord = "PATCH /api/records/{id}"
)

// newRecordsApp lists its records by page number at /api/records, and by cursor at /api/feed.
// Every fifth one is overdue.
func newRecordsApp(t *testing.T, agent *rig.Agent) *app {
	t.Helper()
	a := authorizedApp(t, agent, "records.test")
	tenAfter := func(skip int) []object {
		records := []object{}
		for id := skip + 1; id <= min(skip+10, recordCount); id++ {
			records = append(records, object{"id": id, "overdue": id%5 == 0})
		}
		return records
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text) // Zero is the start.
		return n
	}
	a.HandleFunc("GET /api/records", func(w http.ResponseWriter, r *http.Request) {
		reply(w, object{"records": tenAfter(10 * (max(1, number(r.FormValue("page"))) - 1)), "total": recordCount})
	})
	a.HandleFunc("GET /api/feed", func(w http.ResponseWriter, r *http.Request) {
		skip := number(strings.TrimPrefix(r.FormValue("cursor"), "after-"))
		page := object{"entries": tenAfter(skip), "nextCursor": nil}
		if skip+10 < recordCount {
			page["nextCursor"] = fmt.Sprint("after-", skip+10)
		}
		reply(w, page)
	})
	a.HandleFunc("GET /api/records/{id}", func(w http.ResponseWriter, r *http.Request) {
		reply(w, object{"id": number(r.PathValue("id")), "title": "Record " + r.PathValue("id"), "history": "long and unwanted"})
	})
	agent.Recon(t, a.origin+"/records.html", click("#close")).Has(t, closeRecord)
	return a
}

func TestFlows(t *testing.T) {
	agent := newAgent(t, nil)
	a := newRecordsApp(t, agent)
	list := object{"as": "list", "endpoint": "GET /api/records", "paginate": true}
	overdue := rig.With(list, object{"where": object{"overdue": true}})
	each := object{"forEach": "list", "params": object{"id": "{{item.id}}"}}
	detail := rig.With(each, object{"endpoint": "GET /api/records/{id}", "fields": []string{"id", "title"}})
	write := rig.With(each, object{"endpoint": closeRecord, "body": object{"state": "closed"}})
	flow := func(steps ...object) object { return object{"site": a.origin, "steps": steps} }
	// written returns the ids that the server was asked to change since the last look.
	seen := 0
	written := func() (ids []string) {
		requests := a.Requests()
		for _, request := range requests[seen:] {
			if id, ok := strings.CutPrefix(request.Route, "PATCH /api/records/"); ok {
				ids = append(ids, id)
			}
		}
		seen = len(requests)
		return ids
	}

	for _, endpoint := range []string{"GET /api/records", "GET /api/feed"} {
		t.Run("pages through "+endpoint, func(t *testing.T) {
			result := agent.Flow(t, a.origin, []object{rig.With(list, object{"endpoint": endpoint}), detail})
			if len(result.Items) != recordCount || result.Truncated {
				t.Fatalf("got %+v", result)
			}
			for i, item := range result.Items {
				if got, want := rig.JSON(t, item), fmt.Sprintf(`{"id":%d,"title":"Record %[1]d"}`, i+1); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		})
	}

	t.Run("is saved, and run again with arguments", func(t *testing.T) {
		one := object{"endpoint": "GET /api/records/{id}", "params": object{"id": "{{args.id}}"}, "fields": []string{"title"}}
		lab.Contains(t, agent.Call(t, "web_flow", rig.With(flow(one), object{"name": "title-of", "args": object{"id": 3}})).OK(t).Text, "Record 3")
		lab.Contains(t, agent.Call(t, "web_playbook_get", object{"site": a.origin}).Text, "title-of")
		agent.Call(t, "web_flow", object{"site": a.origin, "name": "title-of"}).Fails(t, "INVALID_ARGS", "id")
		lab.Contains(t, agent.Home.Run(t, "flow", a.origin, "title-of", "--arg", "id=4").Want(t, 0).Stdout, "Record 4")
	})

	t.Run("bad steps are refused", func(t *testing.T) {
		for _, steps := range [][]object{
			{list, write, detail},
			{list, rig.With(detail, object{"forEach": "absent"})},
			{list, rig.With(detail, object{"script": "alert(1)"})},
			slices.Repeat([]object{{"endpoint": "GET /api/records"}}, 100),
		} {
			agent.Call(t, "web_flow", rig.With(flow(steps...), allowWrite)).Fails(t, "INVALID_ARGS")
		}
		if ids := written(); len(ids) > 0 {
			t.Errorf("wrote %q", ids)
		}
	})

	t.Run("says when a limit cut it short", func(t *testing.T) {
		a.HandleFunc("GET /api/endless", func(w http.ResponseWriter, r *http.Request) {
			var rows []object
			for i := range 500 {
				rows = append(rows, object{"id": fmt.Sprint(r.FormValue("page"), "-", i)})
			}
			reply(w, object{"rows": rows})
		})
		agent.Recon(t, a.calling("/api/endless?page=1"))
		if result := agent.Flow(t, a.origin, []object{{"endpoint": "GET /api/endless", "paginate": true}}); !result.Truncated {
			t.Errorf("%d items of an endless list passed for all", result.Count)
		}
	})

	t.Run("writes exactly what the user saw", func(t *testing.T) {
		agent.Call(t, "web_flow", flow(overdue, write)).Fails(t, "APPROVAL_REQUIRED")
		agent.Refuse(t, "web_flow", rig.With(flow(overdue, write), allowWrite)).Fails(t, "APPROVAL_DENIED")
		if ids := written(); len(ids) > 0 {
			t.Fatalf("wrote %q without approval", ids)
		}
		result, question := agent.Approve(t, "web_flow", rig.With(flow(overdue, write), allowWrite))
		result.OK(t)
		want := []string{"5", "10", "15", "20", "25"}
		if ids := written(); !slices.Equal(ids, want) {
			t.Errorf("wrote %q, want %q", ids, want)
		}
		lab.Contains(t, question, "5 writes", "PATCH "+a.origin+"/api/records/…", `5 "Record 5", 10 "Record 10"`, `25 "Record 25".`)
		lab.Equal(t, "how often the shared field stands", strings.Count(question, "state: closed"), 1)
	})

	t.Run("a failure midway says what was done", func(t *testing.T) {
		a.HandleFunc("PATCH /api/records/15", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "locked", http.StatusConflict) })
		result, _ := agent.Approve(t, "web_flow", rig.With(flow(overdue, write), allowWrite))
		if ids := written(); !slices.Equal(ids, []string{"5", "10", "15"}) {
			t.Errorf("wrote %q", ids)
		}
		done, notSent, _ := strings.Cut(strings.ToLower(result.Text), "not sent")
		lab.Contains(t, done, "/api/records/5", "/api/records/10", "/api/records/15", "409")
		lab.Contains(t, notSent, "/api/records/20", "/api/records/25")
	})
}
