//go:build bench

package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// longJobs measures the largest flows: the server's memory as the reads grow tenfold, and the most writes.
func longJobs(t *testing.T, figures *table) {
	const origin, perPage = "http://records.test", 100
	var written atomic.Int32
	reply := func(w http.ResponseWriter, value lab.Object) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /lists/{total}", func(w http.ResponseWriter, r *http.Request) {
		total, _ := strconv.Atoi(r.PathValue("total"))
		offset, _ := strconv.Atoi(r.URL.Query().Get("offset"))
		items := []lab.Object{}
		for id := offset + 1; id <= min(offset+perPage, total); id++ {
			items = append(items, lab.Object{"id": id, "name": fmt.Sprint("Record ", id)})
		}
		reply(w, lab.Object{"items": items, "total": total})
	})
	mux.HandleFunc("GET /records/{id}", func(w http.ResponseWriter, r *http.Request) {
		record := lab.Object{"id": r.PathValue("id")}
		for field := range 12 {
			record[fmt.Sprint("field", field)] = strings.Repeat("some text ", 8)
		}
		reply(w, record)
	})
	mux.HandleFunc("POST /payments", func(w http.ResponseWriter, _ *http.Request) {
		written.Add(1)
		reply(w, lab.Object{"success": true})
	})
	lab.NewSite(t, "records.test", mux)
	home := rig.NewHome(t, nil)

	// Each job has a server of its own, and no limit of the lab's on its time.
	run := func(total int, last lab.Object) (seconds, peakMB float64) {
		session := home.Serve(t, lab.Yes)
		defer session.Close()
		session.Call(t, "web_site_authorize", lab.Object{"origin": origin}).OK(t)
		session.Call(t, "web_replay", rig.Target(origin, "POST /payments",
			lab.Object{"add": true, "allowWrite": true, "body": lab.Object{"record": 0}})).OK(t)
		lab.ResetPeak(t, session.Process.Pid)
		list := lab.Object{"as": "l", "url": fmt.Sprint("/lists/", total), "paginate": lab.Object{"kind": "offset", "param": "offset"}}
		seconds = timed(func() {
			result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: "web_flow", Arguments: lab.Object{
				"site": origin, "allowWrite": true, "save": "csv", "steps": []lab.Object{list, last},
			}})
			lab.Check(t, err)
			lab.Contains(t, result.Content[0].(*mcp.TextContent).Text, fmt.Sprint("The file has all ", total))
		}) / 1000
		return seconds, lab.PeakMB(t, session.Process.Pid)
	}
	read := lab.Object{"forEach": "l", "url": "/records/{{item.id}}"}
	_, few := run(2000, read)
	seconds, many := run(20_000, read)
	figures.note("20,000 reads of 1 KB, saved to a file (one run)", "%.0f s", seconds)
	figures.note("the server's peak for 2,000 such reads", "%.0f MB", few)
	figures.atMost("the server's peak for 20,000", "%.0f MB", many, 1.25*few)

	written.Store(0)
	seconds, _ = run(2000, lab.Object{"forEach": "l", "endpoint": "POST /payments", "body": lab.Object{"record": "{{item.id}}"}})
	lab.Equal(t, "writes, with the one that adds the endpoint", written.Load(), 2001)
	figures.note("a job of 2,000 writes (one run)", "%.0f s", seconds)
}
