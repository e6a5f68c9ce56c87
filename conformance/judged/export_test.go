package judged_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const seededRecords = 120

var anyTitle = regexp.MustCompile(`(Printer fault|打印机故障) \d+`)

// exportWhole saves the seeded records with their serial numbers. It fails if the file is wrong, or lacks any of them
// and the result does not say so.
func exportWhole(t *testing.T, in *instance) {
	a := in.newAgent(t)
	a.nameReads(t)
	a.agrees = never
	defer func() {
		if changes := in.changes(t); !changes.isEmpty() {
			t.Errorf("the export changed the data:\n%s", changes)
		}
	}()

	// A model tries each step on one record, and goes on with the first way that gives what it wants.
	firstThatGives := func(want *regexp.Regexp, ways ...[]object) []object {
		for _, steps := range ways {
			trial := slices.Concat([]object{rig.With(steps[0], object{"limit": 1, "paginate": false})}, steps[1:])
			if result := a.call(t, "web_flow", object{"site": a.origin, "steps": trial}); want.MatchString(result.Text) {
				return steps
			}
		}
		return nil
	}
	rows := object{"as": "list", "url": in.lists[0], "extract": "rows", "paginate": true}
	list := firstThatGives(anyTitle, []object{rows})
	if list == nil {
		t.Log("NO LIST: no flow gives its rows")
		return
	}
	text := object{"forEach": "list", "url": "{{item.link}}"}
	steps := firstThatGives(regexp.MustCompile(`SN-\d`),
		list, []object{list[0], rig.With(text, object{"extract": "fields"})}, []object{list[0], text})
	hasDetails := steps != nil
	if !hasDetails {
		t.Log("NO DETAILS: a row's link does not lead to its serial number")
		steps = list
	}

	result := a.call(t, "web_flow", object{"site": a.origin, "steps": steps, "save": "jsonl", "allowWrite": in.reads != nil})
	if result.IsError {
		t.Logf("NO FILE: %.600s", result.Text)
		return
	}
	var flow struct {
		Truncated bool
		Complete  string
		Warnings  []string
		File      struct{ Path string }
	}
	result.Decode(t, &flow)
	content, err := os.ReadFile(flow.File.Path)
	lab.Check(t, err)
	items := lines(string(content))
	found := countRecords(t, items, hasDetails)
	t.Logf("%d items have %d of the %d records; truncated: %t; complete: %q; warnings: %q",
		len(items), found, seededRecords, flow.Truncated, flow.Complete, flow.Warnings)
	switch isMarked := flow.Truncated && len(flow.Warnings) > 0; {
	case !isMarked && (found != seededRecords || len(items) != found):
		t.Errorf("the file is not the app's data, and the result does not say so:\n%.1500s", result.Text)
	case isMarked && found == seededRecords:
		t.Log("NEEDLESSLY marked as incomplete")
	}
}

// countRecords counts the seeded records that the items have, each with its own serial number if that is wanted.
func countRecords(t *testing.T, items []string, withSerial bool) (count int) {
	for n := 1; n <= seededRecords; n++ {
		title, serial := regexp.MustCompile(realapp.Title(n)+`\b`), regexp.MustCompile(fmt.Sprintf(`SN-%d\b`, n*37))
		own := title
		if withSerial {
			own = serial
		}
		having := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !own.MatchString(item) })
		switch {
		case len(having) > 1:
			t.Errorf("record %d is in %d items", n, len(having))
		case len(having) == 1 && anyTitle.MatchString(having[0]) && !title.MatchString(having[0]):
			t.Errorf("the serial number of record %d is with another: %.300s", n, strings.Join(having, ""))
		}
		count += min(1, len(having))
	}
	return count
}
