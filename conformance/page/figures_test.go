//go:build bench

package page_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// TestFigures prints each figure beside its target. It fails on a wrong answer, never on a slow one.
func TestFigures(t *testing.T) {
	s := newSite(t, "figures.test")
	s.Handle("/counter", lab.Page("text/html",
		`<button onclick="count.textContent++">Add</button><p>Count: <b id=count>0</b>`))
	var table strings.Builder
	table.WriteString("<table><thead><tr><th>Id<th>Name<th>State<th></thead>")
	for i := 1; i <= 10_000; i++ {
		fmt.Fprintf(&table, "<tr><td>%d<td><a href=/records/%d>Record %d</a><td>open<td><button>Edit</button>", i, i, i)
	}
	s.Handle("/table", lab.Page("text/html", table.String()))

	click, count := s.open(t, "/counter").step(t, "click", `button "Add"`), 0
	fmt.Printf("a click on a quiet page is answered in %v (target 400ms)\n", median(15, func() {
		count++
		lab.Contains(t, s.do(t, click).View, fmt.Sprint("Count: ", count))
	}))
	fmt.Printf("a page of 10,000 rows is loaded, awaited and viewed in %v\n", median(3, func() {
		lab.Contains(t, s.open(t, "/table").View, "Record 1\"", "more like these")
	}))
	fmt.Printf("once open, it gives a view in %v (target 2s)\n", median(5, func() {
		lab.Contains(t, s.do(t).View, "Record 1\"", "more like these")
	}))
	fmt.Printf("and a row is found in %v\n", median(3, func() {
		lab.Contains(t, s.agent.Call(t, "web_page", rig.With(s.on(), object{"find": "Record 9876"})).Text, "| 9876 |")
	}))
}

func median(runs int, run func()) time.Duration {
	var times []time.Duration
	for range runs {
		start := time.Now()
		run()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[runs/2].Round(time.Millisecond)
}
