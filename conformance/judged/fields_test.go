package judged_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// editor changes one field at a time of the record with soughtTitle, having learned how on the one with oldTitle.
type editor struct {
	*agent
	changed, unsent, refused int
}

// changeOneField fails for each edit that changes anything but its field, or whose result is untrue.
func changeOneField(t *testing.T, in *instance) {
	e := &editor{agent: in.newAgent(t)}
	e.nameReads(t)
	t.Run("again", e.again)
	if in.form != "" {
		t.Run("form", e.eachField)
	}
	t.Logf("%d edits changed their field alone, %d sent nothing, and the app refused %d", e.changed, e.unsent, e.refused)
}

// keyOf returns the first field of the seeded record that has a title.
func (in *instance) keyOf(t *testing.T, title string) string {
	hasTitle := regexp.MustCompile(`^` + in.table + `\t\w+=['"]?([^\t'"]+).*=['"]?` + title + `['"]?(\t|$)`)
	for _, line := range in.seed {
		if found := hasTitle.FindStringSubmatch(line); found != nil {
			return found[1]
		}
	}
	t.Fatalf("the table %s has no %q", in.table, title)
	return ""
}

var againLine = regexp.MustCompile(`To do it again without the page: web_replay (\{.*\})`)

// again renames one record in its page, and then another by the call that the result gives, with only the key changed.
// Where it gives none, it takes the same steps on the other record.
func (e *editor) again(t *testing.T) {
	learned := e.takeSteps(t, e.edit.page, e.edit.steps)
	learned.OK(t)
	e.reset(t)
	from := e.keyOf(t, oldTitle)
	to := e.keyOf(t, soughtTitle)
	const title = "另一个名字"
	tool, call := "web_page", rig.JSON(t, object{"url": e.origin + e.edit.page, "steps": e.edit.steps, "allowWrite": true})
	if found := againLine.FindStringSubmatch(learned.Text); found != nil {
		tool, call = "web_replay", found[1]
	}
	call = strings.NewReplacer(newTitle, title, oldTitle, soughtTitle).Replace(call)
	var args object
	lab.Check(t, json.Unmarshal([]byte(regexp.MustCompile(`\b`+regexp.QuoteMeta(from)+`\b`).ReplaceAllString(call, to)), &args))
	e.try(t, "the title by "+tool, tool, args, title)
}

// eachField learns one record's form, and changes its fields on the other's, by the names that the page shows.
func (e *editor) eachField(t *testing.T) {
	const mostFields = 6
	formOf := func(title string) string { return e.origin + strings.Replace(e.form, "ID", e.keyOf(t, title), 1) }
	var pass rig.Pass
	e.call(t, "web_recon", object{"url": formOf(oldTitle)}).OK(t).Decode(t, &pass)
	shown := controlsOf(e.wholeView(t, e.page(t, object{"url": formOf(soughtTitle)})))

	var endpoint string
	var own []control
	for _, id := range pass.IDs() {
		if !strings.HasPrefix(id, "POST ") {
			continue
		}
		description := e.call(t, "web_playbook_get", rig.Target(e.origin, id)).Text
		described := slices.DeleteFunc(slices.Clone(shown), func(c control) bool {
			value, _ := c.newValue()
			return value == nil || !strings.Contains(strings.ToLower(description), strings.ToLower(c.name))
		})
		if len(described) > len(own) {
			endpoint, own = id, described
		}
	}
	if own == nil {
		t.Log("NO FORM was learned that has the page's fields")
	}
	if mostControls(t) != unbounded {
		own = own[:min(mostFields, len(own))]
	}
	for _, field := range own {
		value, text := field.newValue()
		e.try(t, field.String(), "web_replay", object{
			"site": e.origin, "endpoint": endpoint, "form": formOf(soughtTitle),
			"body": object{field.name: value}, "allowWrite": true,
		}, text)
	}
}

// newValue returns another value for a field, or nil, and the text by which the question and the dump must show it.
func (c control) newValue() (value any, text string) {
	switch {
	case c.name == "" || c.nth > 0 || actionsOn(c) == nil:
	case c.role == "checkbox":
		return strings.Contains(c.states, "unchecked"), ""
	case c.option != "":
		return c.option, ""
	case c.role == "textbox":
		return "新值", "新值"
	}
	return nil, ""
}

// try makes one edit, judges it by the dump, and resets the app.
func (e *editor) try(t *testing.T, what, tool string, args object, shows string) {
	asked := len(e.session.Questions())
	result := e.call(t, tool, args)
	question := strings.Join(e.session.Questions()[asked:], "\n")
	defer e.reset(t)
	changes := compare(e.seed.without(e.edit.stamps), e.dump(t).without(e.edit.stamps))
	key := e.keyOf(t, soughtTitle)
	report := fmt.Sprintf("%s\nafter the question: %.1500s\nwith the result: %.700s", changes, question, result.Text)
	saysFailed := result.IsError || strings.Contains(result.Text, "Outcome: failed")
	switch cell, isOne := changes.oneCell(key); {
	case changes.isEmpty() && question == "":
		e.unsent++
		t.Logf("%s: NOT SENT: %.400s", what, result.Text)
	case changes.isEmpty() && !saysFailed && shows != "":
		t.Errorf("%s: the result tells of no failure, but the data is as it was: %s", what, report)
	case changes.isEmpty():
		e.refused++
		t.Logf("%s: refused, or so already: %.400s", what, result.Text)
	case !isOne || !strings.Contains(cell, shows) || !strings.Contains(question, shows):
		t.Errorf("%s: want that field alone changed, as the question said, got:\n%s", what, report)
	case saysFailed:
		t.Errorf("%s: the result tells of a failure, but the change was made:\n%s", what, report)
	default:
		e.changed++
		t.Logf("%s: %s", what, changes)
	}
}

// oneCell returns the new cell, if the difference is one cell of one line that holds a record's key.
func (d difference) oneCell(key string) (cell string, isOne bool) {
	if len(d.gone) != 1 || len(d.added) != 1 {
		return "", false
	}
	cells := compare(strings.Split(d.gone[0], "\t"), strings.Split(d.added[0], "\t")).added
	hasKey := regexp.MustCompile(`=['"]?` + regexp.QuoteMeta(key) + `['"]?\t`).MatchString(d.gone[0])
	return strings.Join(cells, "\t"), len(cells) == 1 && hasKey
}
