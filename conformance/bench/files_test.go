//go:build bench

package bench_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const filesPage = `<meta charset="utf-8"><a href="/archive">Archive</a>
<form method="post" action="/archive"><button>Export</button></form>
<form method="post" action="/attach" enctype="multipart/form-data"><input type="file" name="scan"><button>Attach</button></form>`

// largeFiles moves 100 MB in each way that there is, and watches the memory of the server and of its browser.
func largeFiles(t *testing.T, figures *table) {
	const origin, size = "http://files.test", 100_000_000
	path, hash := filepath.Join(t.TempDir(), "archive.bin"), sha256.New()
	file, err := os.Create(path)
	lab.Check(t, err)
	_, err = io.CopyN(io.MultiWriter(file, hash), rand.NewChaCha8([32]byte{}), size)
	lab.Check(t, err)
	lab.Check(t, file.Close())

	mux := http.NewServeMux()
	mux.Handle("/{$}", lab.Page("text/html", filesPage))
	mux.HandleFunc("/archive", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) })
	mux.HandleFunc("POST /attach", func(w http.ResponseWriter, r *http.Request) {
		received := sha256.New()
		if file, _, err := r.FormFile("scan"); err == nil {
			_, _ = io.Copy(received, file) // What arrived is compared.
		}
		lab.Page("text/html", fmt.Sprintf("<p>Received %x", received.Sum(nil)))(w, r)
	})
	lab.NewSite(t, "files.test", mux)

	click := func(name string) lab.Object { return lab.Object{"action": "click", "name": name} }
	upload := lab.Object{"action": "upload", "selector": "[name=scan]", "value": path}
	for _, way := range []struct {
		name, tool string
		args       lab.Object
	}{
		{"download by replay", "web_replay", lab.Object{"site": origin, "url": "/archive", "save": true}},
		{"download by a form", "web_replay", rig.Target(origin, "POST /archive", lab.Object{"save": true})},
		{"download by a click", "web_page", lab.Object{"url": origin, "steps": []lab.Object{click("Archive")}}},
		{"upload by a form", "web_replay", rig.Target(origin, "POST /attach", lab.Object{"files": lab.Object{"scan": path}})},
		{"upload by a step", "web_page", lab.Object{"url": origin, "steps": []lab.Object{upload, click("Attach")}}},
	} {
		t.Run(way.name, func(t *testing.T) {
			session := rig.NewHome(t, nil).Serve(t, lab.Yes)
			session.Call(t, "web_site_authorize", lab.Object{"origin": origin}).OK(t)
			session.Call(t, "web_recon", lab.Object{"url": origin}).OK(t)
			session.Call(t, "web_replay", lab.Object{"site": origin, "url": "/"}).OK(t)
			server, began := session.Process.Pid, time.Now()
			ownBefore, browserBefore := lab.ResidentMB(t, server), childrenMB(server)
			lab.ResetPeak(t, server)
			done, peak := make(chan struct{}), make(chan float64, 1)
			go func() {
				for most := browserBefore; ; most = max(most, childrenMB(server)) {
					select {
					case <-done:
						peak <- most
						return
					case <-time.After(50 * time.Millisecond):
					}
				}
			}()
			result, err := session.Try(t.Context(), way.tool, rig.With(way.args, lab.Object{"allowWrite": true}))
			close(done)
			lab.Check(t, err)
			lab.Contains(t, rig.JSON(t, result.OK(t).Structured), fmt.Sprintf("%x", hash.Sum(nil)))
			figures.note("100 MB, "+way.name, "%.1f s", time.Since(began).Seconds())
			figures.atMost("  more memory in the server", "%.0f MB", lab.PeakMB(t, server)-ownBefore, 100)
			figures.atMost("  more memory in the browser", "%.0f MB", <-peak-browserBefore, 200)
		})
	}
}

// childrenMB adds up the private memory of a process's descendants. One that has just ended counts as nothing.
func childrenMB(pid int) (total float64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			_, rest, _ := strings.Cut(string(status), "RssAnon:")
			var kilobytes float64
			_, _ = fmt.Sscan(rest, &kilobytes)
			id, _ := strconv.Atoi(child)
			total += kilobytes*1024/1e6 + childrenMB(id)
		}
	}
	return total
}
