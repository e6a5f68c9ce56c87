package apps_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// newcomer works as a model that has never met the app. Each ref, endpoint and field that it uses must have stood in
// the text of an earlier result, and it counts what it reads.
type newcomer struct {
	*visit
	t *testing.T
	// read is the text of all results, and last that of the latest.
	read, last string
	calls      int
}

// newcomer starts with no playbook and no open page.
func (v *visit) newcomer(t *testing.T) *newcomer {
	v.agent.Call(t, "web_browser_close", nil).OK(t)
	name := "web-recon/playbooks/" + strings.NewReplacer("://", "_", ":", "_").Replace(v.origin) + ".json"
	lab.Check(t, os.Remove(v.agent.Home.Path(name)))
	return &newcomer{visit: v, t: t}
}

func (n *newcomer) call(tool string, args object) lab.Result {
	n.t.Helper()
	var result lab.Result
	if args["allowWrite"] == true {
		result, _ = n.agent.Approve(n.t, tool, args)
	} else {
		result = n.agent.Call(n.t, tool, args)
	}
	n.calls++
	n.last = result.OK(n.t).Text
	n.read += n.last + "\n"
	return result
}

func (n *newcomer) open() { n.call("web_page", object{"url": n.origin + "/"}) }

// act goes on with the open page.
func (n *newcomer) act(more object, steps ...object) {
	n.t.Helper()
	args := rig.With(object{"site": n.origin}, more)
	if len(steps) > 0 {
		args["steps"] = steps
	}
	n.call("web_page", args)
}

// told returns the first group of the pattern's latest match in what was read.
func (n *newcomer) told(pattern string) string {
	n.t.Helper()
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(n.read, -1)
	if matches == nil {
		n.t.Fatalf("nothing like %s in:\n%s", pattern, n.read)
	}
	return matches[len(matches)-1][1]
}

// on is a step on the element whose ref stands before the pattern.
func (n *newcomer) on(action, pattern string) object {
	n.t.Helper()
	return object{"action": action, "ref": n.told(`\[(e\d+)\] ` + pattern)}
}

func (n *newcomer) typeInto(pattern, text string) object {
	n.t.Helper()
	return rig.With(n.on("type", pattern), object{"value": text})
}

// again makes the call that the last result showed, with other values in place of the old ones.
func (n *newcomer) again(oldNew ...string) {
	n.t.Helper()
	var args object
	lab.Check(n.t, json.Unmarshal([]byte(strings.NewReplacer(oldNew...).Replace(n.told(`web_replay (\{.*\})`))), &args))
	n.call("web_replay", args)
}

func (n *newcomer) report(job string) (calls, chars int) {
	calls, chars = n.calls, utf8.RuneCountInString(n.read)
	n.t.Logf("%s: %d calls and %d characters so far", job, calls, chars)
	return calls, chars
}

func (n *newcomer) withinTheBudgetOfAWrite() {
	n.t.Helper()
	if calls, chars := n.report("the first write"); calls > 5 || chars > 8000 {
		n.t.Errorf("want at most 5 calls and 8,000 characters:\n%s", n.read)
	}
}

// list runs a flow, and checks that it gives every record with the shelf that only its detail shows.
func (n *newcomer) list(shelf string, steps ...object) {
	n.t.Helper()
	var flow rig.Flow
	n.call("web_flow", object{"site": n.origin, "steps": steps}).Decode(n.t, &flow)
	n.report("the list")
	shelves := map[string]string{}
	for _, item := range flow.Items {
		record, _ := item["item"].(object)
		shelves[fmt.Sprint(record["name"])] = fmt.Sprint(item[shelf])
	}
	for i := 1; i <= jobRecords; i++ {
		if shelves[jobRecord(i)] != jobShelf(i) || flow.Truncated {
			n.t.Fatalf("%s is not on %s in:\n%s", jobRecord(i), jobShelf(i), n.last)
		}
	}
}
