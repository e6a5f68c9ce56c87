package apps_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// clerk does office jobs from the tools' results alone: each address and field name that it uses must have been in one.
type clerk struct {
	*visit
	database string
	// seen is all that it has read.
	seen         strings.Builder
	calls, chars int
}

func (c *clerk) note(t *testing.T, tool string, args object, result lab.Result) lab.Result {
	t.Helper()
	c.seen.WriteString(result.Text + "\n")
	c.calls, c.chars = c.calls+1, c.chars+utf8.RuneCountInString(result.Text)
	t.Logf("%s %s\n%.1800s", tool, rig.JSON(t, args), result.Text)
	return result
}

func (c *clerk) on(tool string, args object) object {
	if tool == "web_recon" {
		return args
	}
	return rig.With(object{"site": c.origin}, args)
}

func (c *clerk) call(t *testing.T, tool string, args object) lab.Result {
	t.Helper()
	return c.note(t, tool, args, c.agent.Call(t, tool, c.on(tool, args))).OK(t)
}

// send has the user approve a write, and returns the question too.
func (c *clerk) send(t *testing.T, tool string, args object) (lab.Result, string) {
	t.Helper()
	result, question := c.agent.Approve(t, tool, c.on(tool, rig.With(args, allowWrite)))
	t.Log(question)
	return c.note(t, tool, args, result), question
}

func (c *clerk) flow(t *testing.T, steps ...object) (flow rig.Flow) {
	t.Helper()
	c.call(t, "web_flow", object{"steps": steps}).Decode(t, &flow)
	return flow
}

// told returns a name, if a result had it.
func (c *clerk) told(t *testing.T, name string) string {
	t.Helper()
	if !strings.Contains(c.seen.String(), name) {
		t.Fatalf("no result had %q", name)
	}
	return name
}

// match returns what a pattern's group finds in a result.
func match(t *testing.T, result lab.Result, pattern string) string {
	t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(result.Text)
	if found == nil {
		t.Fatalf("nothing matches %s in:\n%s", pattern, result.Text)
	}
	return found[1]
}

// link returns the address of the link with that text.
func link(t *testing.T, result lab.Result, text string) string {
	t.Helper()
	return match(t, result, `\[`+regexp.QuoteMeta(text)+`\]\(([^) ]+)`)
}

// formOn makes a pass over a page, and returns the id of the write whose description has the field.
func (c *clerk) formOn(t *testing.T, page, field string) string {
	t.Helper()
	var pass rig.Pass
	c.call(t, "web_recon", object{"url": page}).Decode(t, &pass)
	at := slices.IndexFunc(pass.NewEndpoints, func(id string) bool {
		return strings.HasPrefix(id, "POST ") && strings.Contains(c.call(t, "web_playbook_get", object{"endpoint": id}).Text, field)
	})
	if at < 0 {
		t.Fatalf("no new form of %s has %q: %q", page, field, pass.NewEndpoints)
	}
	return pass.NewEndpoints[at]
}

// listsAll lists the 120 records with their serial numbers, and checks what that has cost since the counts were
// cleared. It returns the first record's address.
func (c *clerk) listsAll(t *testing.T, rows object, title string) (first string) {
	t.Helper()
	first = c.flow(t, rig.With(rows, object{"limit": 1})).Column("link")[0]
	c.flow(t, object{"url": first, "extract": "fields"})
	serial := c.told(t, "Serial number")
	fields := []string{"item." + c.told(t, title), serial}
	flow := c.flow(t, rig.With(rows, object{"paginate": true}),
		object{"forEach": "list", "url": "{{item.link}}", "extract": "fields", "fields": fields})
	serials := map[any]any{}
	for _, item := range flow.Items {
		serials[item["item"].(object)[title]] = item[serial]
	}
	for n := 1; n <= 120; n++ {
		if got, want := serials[realapp.Title(n)], fmt.Sprint("SN-", n*37); got != want {
			t.Fatalf("%s has the serial number %v, want %s", realapp.Title(n), got, want)
		}
	}
	t.Logf("the list took %d calls and %d characters", c.calls, c.chars)
	if len(flow.Items) != 120 || flow.Truncated || c.calls > 5 || c.chars > 20_000 {
		t.Errorf("%d items (truncated: %t) took %d calls and %d characters", len(flow.Items), flow.Truncated, c.calls, c.chars)
	}
	return first
}

func (c *clerk) query(t *testing.T, sql string) (rows []object) {
	t.Helper()
	output, err := lab.Command(t, realapp.Python, testdata(t, "query.py"), c.database, sql).Output()
	lab.Check(t, err)
	lab.Check(t, json.Unmarshal(output, &rows))
	return rows
}

// changesOnly checks that change leaves the query's rows as they were, apart from these columns of one record.
// A nil value stands for any.
func (c *clerk) changesOnly(t *testing.T, sql string, id int, columns object, change func()) {
	t.Helper()
	before := c.query(t, sql)
	change()
	after := c.query(t, sql)
	lab.Equal(t, "the number of records", len(after), len(before))
	for i, want := range before[:min(len(before), len(after))] {
		for column, value := range columns {
			if want["id"] != float64(id) {
				break
			} else if want[column] = value; value == nil {
				want[column] = after[i][column]
			}
		}
		lab.Equal(t, "the record", rig.JSON(t, after[i]), rig.JSON(t, want))
	}
}

// savedText returns the content of the file that a call saved.
func savedText(t *testing.T, result lab.Result) string {
	t.Helper()
	content, err := os.ReadFile(match(t, result.OK(t), `Saved as (.+) \(\d+ bytes`))
	lab.Check(t, err)
	return string(content)
}
