//go:build bench

package apps_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// thinking separates calls, as a model does. The server makes its next guest meanwhile.
const thinking = 100 * time.Millisecond

// TestFigures prints each figure beside its target. It fails on a wrong answer, never on a slow one.
func TestFigures(t *testing.T) {
	tools, err := rig.NewHome(t, nil).Serve(t, nil).ListTools(t.Context(), nil)
	lab.Check(t, err)
	size := 0
	for _, tool := range tools.Tools {
		size += utf8.RuneCountInString(tool.Name + tool.Description + rig.JSON(t, tool.InputSchema))
	}
	fmt.Printf("tool definitions: %d characters in %d tools (target 10000)\n", size, len(tools.Tools))

	for _, a := range apps {
		t.Run(a.name, func(t *testing.T) {
			v := a.visit(t)
			fmt.Printf("%s: summary of %d characters (target 3000)\n", a.name, utf8.RuneCountInString(v.pass.Text))
			if a.standing != nil {
				result, _ := v.agent.Approve(t, "web_site_authorize", object{"origin": v.origin, "readEndpoints": a.standing})
				result.OK(t)
			}
			whole, tail := v.timePass(t, a.page)
			fmt.Printf("%s: a pass takes %v, and ends %v after the last new request (target 2s)\n", a.name, whole, tail)
			replayed, direct := v.timeReplay(t, a, thinking)
			fmt.Printf("%s: a warm replay takes %v, %v more than the endpoint (target 15ms)\n", a.name, replayed, replayed-direct)
			replayed, direct = v.timeReplay(t, a, 0)
			fmt.Printf("%s: with no pause between calls %v, %v more\n", a.name, replayed, replayed-direct)

			steps := map[string][]object{transmission.name: torrentDetails, vendure.name: facetDetails}[a.name]
			if steps == nil {
				return
			}
			map[string]func(*testing.T, *visit){transmission.name: seedTorrents, vendure.name: seedFacets}[a.name](t, v)
			var flow rig.Flow
			took := median(5, thinking, func() { flow = v.agent.Flow(t, v.origin, steps) })
			checkRecords(t, flow)
			fmt.Printf("%s: a flow over %d records in %d requests takes %v (target 800ms)\n", a.name, len(flow.Items), flow.Requests, took)
			fmt.Printf("%s: its requests take %v when sent directly\n", a.name, v.timeDirectly(t, flow.Requests))
		})
	}
}

func (v *visit) timePass(t *testing.T, page string) (whole, tail time.Duration) {
	before, start := len(v.Requests()), time.Now()
	v.agent.Recon(t, v.origin+page)
	end, lastNew := time.Now(), start
	seen := map[string]bool{}
	for _, request := range v.Requests()[before:] {
		if key := request.Route + request.Body; !seen[key] && request.At.Before(end) {
			seen[key], lastNew = true, request.At
		}
	}
	return end.Sub(start).Round(time.Millisecond), end.Sub(lastNew).Round(time.Millisecond)
}

// timeReplay compares a replay with the very request that it sent, made directly.
func (v *visit) timeReplay(t *testing.T, a app, pause time.Duration) (replayed, direct time.Duration) {
	replayed = median(31, pause, func() { v.agent.Replay(t, v.origin, a.read).Holds(t) })
	requests := v.Requests()
	return replayed, median(31, pause, func() { v.repeat(t, requests[len(requests)-1]) })
}

// timeDirectly makes the latest count requests again, four at a time as a flow does.
func (v *visit) timeDirectly(t *testing.T, count int) time.Duration {
	const atOnce = 4
	requests := v.Requests()
	return median(5, thinking, func() {
		var senders sync.WaitGroup
		for share := range slices.Chunk(requests[len(requests)-count:], (count+atOnce-1)/atOnce) {
			senders.Go(func() {
				for _, sent := range share {
					v.repeat(t, sent)
				}
			})
		}
		senders.Wait()
	})
}

func (v *visit) repeat(t *testing.T, sent rig.Request) {
	header := sent.Header.Clone()
	header.Del("Accept-Encoding")
	var body, answer any
	if sent.Body != "" {
		body = json.RawMessage(sent.Body)
	}
	v.ask(t, sent.Route, header, body, &answer)
}

func median(runs int, pause time.Duration, run func()) time.Duration {
	var times []time.Duration
	for range runs {
		time.Sleep(pause)
		start := time.Now()
		run()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[runs/2].Round(100 * time.Microsecond)
}
