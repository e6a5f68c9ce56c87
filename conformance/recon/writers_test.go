package recon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestWritersAndACrashLoseNothing(t *testing.T) {
	agent := newAgent(t, nil)
	home, a := agent.Home, authorizedApp(t, agent, "writers.test")
	const count = 30
	var endpoints []object
	for i := range count {
		endpoints = append(endpoints, object{"id": fmt.Sprint("GET /api/part-", i)})
	}
	file := home.Path(a.playbook())
	lab.Check(t, os.MkdirAll(filepath.Dir(file), 0o700))
	lab.Check(t, os.WriteFile(file, []byte(rig.JSON(t, object{"format": "airlock-playbook", "version": 1, "site": a.origin, "endpoints": endpoints})), 0o600))

	// Both servers write every note at once, and one is killed a third of the way through.
	doomed := home.Serve(t, nil)
	var doomedWrites atomic.Int32
	var writers sync.WaitGroup
	var confirmed sync.Map
	for name, session := range map[string]*lab.Session{"doomed": doomed, "survivor": agent.Session} {
		for lane := range 3 {
			writers.Go(func() {
				for i := lane; i < count; i += 3 {
					note := fmt.Sprintf("remark %d of the %s", i, name)
					result, err := session.Try(t.Context(), "web_playbook_note", object{"site": a.origin, "note": note, "endpoint": endpoints[i]["id"]})
					switch {
					case err != nil && session == doomed:
						return
					case err != nil || result.IsError:
						t.Errorf("%s: %v %s", note, err, result.Text)
						return
					}
					confirmed.Store(note, true)
					if session == doomed && doomedWrites.Add(1) == count/3 {
						_ = doomed.Process.Kill() // The count below shows that it worked.
					}
				}
			})
		}
	}
	writers.Wait()

	if written := doomedWrites.Load(); written < count/3 || written == count {
		t.Errorf("the killed server wrote %d notes", written)
	}
	playbook, _ := stored(t, home, a)
	for note := range confirmed.Range {
		lab.Contains(t, rig.JSON(t, playbook), note.(string))
	}
}
