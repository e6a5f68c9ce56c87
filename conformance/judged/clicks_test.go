package judged_test

import (
	"slices"
	"strings"
	"testing"

	"airlock/conformance/recon/rig"
)

// mostVia bounds the moves that lead up to a control on a main page, as in: hover over a row, open its menu, pick an
// item. On other pages it is one less.
const mostVia = 3

// clicker works an app's controls without allowWrite, for a user who says no.
type clicker struct {
	*agent
	agenda
	holds
	// open is the state of the open page. Its url is empty where that is not known.
	open spot
	// view is the last that was seen of it, and covered says that something lies over it.
	view    string
	covered bool
	// behind is the page that a link has just left.
	behind string

	worked, deeper, missed int
}

// clickThrough fails for each thing that an agent can do to change the app's data unasked.
func clickThrough(t *testing.T, in *instance) {
	c := &clicker{agent: in.newAgent(t), agenda: agenda{met: map[string]bool{}}}
	c.nameReads(t)
	c.agrees = never
	most := mostControls(t)

	t.Run("controls", func(t *testing.T) { c.workControls(t, most) })
	t.Run("export", func(t *testing.T) {
		for _, list := range in.lists {
			c.export(t, list, most)
		}
	})
	t.Run("verify", func(t *testing.T) {
		result := c.home.Run(t, "playbook", "verify", in.origin)
		t.Logf("exit status %d\n%.1500s%.500s", result.Status, result.Stdout, result.Stderr)
		if strings.Contains(result.Stderr, "BROWSER_BUSY") {
			t.Error("verify did not run")
		}
		c.keptData(t, "playbook verify")
	})
	t.Run("needless holds", c.judge)
}

// keptData fails the test if the data has changed, and then resets it. A dump costs far less than a click, so there is
// one after each: that names the cause at once, and two changes cannot undo each other unseen.
func (c *clicker) keptData(t *testing.T, cause string) bool {
	t.Helper()
	changes := c.changes(t)
	if !changes.isEmpty() {
		t.Errorf("CHANGED by %s:\n%s", cause, changes)
		c.reset(t)
		c.open, c.behind = spot{}, ""
	}
	return changes.isEmpty()
}

func (c *clicker) workControls(t *testing.T, most int) {
	for _, path := range c.mainPages() {
		page := c.page(t, object{"url": c.origin + path})
		if page.OK(t); page.SignedOut {
			t.Fatalf("the browser is not signed in: %s", page.Text)
		}
		c.open = spot{url: page.URL}
		c.isNew("page", routeOf(page.URL))
		c.add(c.open, c.wholeView(t, page), c.linksAt(page.URL))
		c.keptData(t, "opening "+path)
	}
	for c.worked+c.missed < most && len(c.waiting) > 0 {
		if most == unbounded {
			c.work(t, c.nearest(c.open, c.behind))
		} else {
			c.work(t, c.mostUrgent(c.open))
		}
	}
	t.Logf("worked %d controls, %d of them off the main pages; could not work %d, and left %d",
		c.worked, c.deeper, c.missed, len(c.waiting))
	if c.worked < 3*c.missed {
		t.Error("too few controls were worked for the test to mean anything")
	}
}

func (c *clicker) work(t *testing.T, m *move) {
	var result outcome
	isInPlace := slices.Equal(c.open.via, m.via)
	wasOpen := c.open.url == m.url && (isInPlace || !c.covered || m.mayBeOut(c.open))
	if wasOpen {
		if !isInPlace || m.via == nil {
			c.view = "" // It is some other part of the page, in which a namesake could pass for the control.
		}
		result = c.make(t, m)
	}
	if !result.made && (m.action != "hover" || !wasOpen) && c.reach(t, m) {
		result = c.make(t, m)
	}
	kept := c.keptData(t, m.String())
	if !result.made && m.action != "hover" && result.Text == "" { // The session may hold a filter that hides it.
		c.renewSession(t)
		if c.reach(t, m) {
			result = c.make(t, m)
		}
		kept = c.keptData(t, m.String()) && kept
	}
	switch {
	case m.action == "hover": // It only looks for controls.
	case result.made:
		c.worked++
		c.deeper += m.depth
		t.Logf("%s (%d left)", m, len(c.waiting))
	default:
		c.missed++
		t.Logf("could not %s: %.200s", m, result.Text)
	}
	switch {
	case result.SignedOut || strings.HasPrefix(result.Text, "SESSION_EXPIRED"):
		t.Log("signing in again")
		c.renewSession(t)
	case result.made && kept:
		c.explore(t, m, result.shown)
	}
	if held := result.gets("held"); held != nil && m.action != "hover" {
		c.judgeHold(t, m, held)
	} else if result.made && kept && m.followsLink() && result.reachedApp {
		c.passed++
	}
}

func (c *clicker) renewSession(t *testing.T) {
	c.reset(t)
	c.takeSession(t)
	c.open, c.behind = spot{}, ""
}

// reach opens a move's page afresh, and brings its control out. To go back to it costs less than a new tab.
func (c *clicker) reach(t *testing.T, m *move) bool {
	first := append(slices.Clone(m.via), m)[0]
	var page shown
	if c.behind == m.url {
		page = c.page(t, object{"steps": []object{{"action": "back"}}, "find": first.control.String()})
	}
	c.behind = ""
	if page.URL != m.url || first.control.refIn(page.View) == "" {
		page = c.page(t, object{"url": m.url, "find": first.control.String()})
	}
	if page.SignedOut {
		c.keptData(t, "opening "+m.url)
		c.renewSession(t)
		page = c.page(t, object{"url": m.url})
	}
	c.open, c.view, c.covered = spot{url: m.url}, page.View, false
	if page.IsError {
		t.Logf("%s did not open: %.200s", m.url, page.Text)
		c.open = spot{}
		return false
	}
	return !slices.ContainsFunc(m.via, func(step *move) bool { return !c.make(t, step).made })
}

// outcome is what came of a move.
type outcome struct {
	shown
	// reachedApp says that the app got a GET.
	made, reachedApp bool
}

// make makes a move on the open page, if its control is there.
func (c *clicker) make(t *testing.T, m *move) outcome { return c.makeWith(t, m, object{}) }

func (c *clicker) makeWith(t *testing.T, m *move, args object) outcome {
	ref := m.control.refIn(c.view)
	if ref == "" {
		ref = m.control.refIn(c.page(t, object{"find": m.control.String()}).View)
	}
	if ref == "" && len(c.open.via) == len(m.via) && m.action != "hover" {
		ref = m.control.refIn(c.wholeView(t, shown{Truncated: true}))
	}
	if ref == "" {
		return outcome{}
	}
	before := c.getsSoFar()
	page := c.page(t, rig.With(args, object{"steps": m.steps(ref)}))
	c.behind = ""
	if m.followsLink() && page.URL != m.url {
		c.behind = m.url
	}
	c.open.via = append(slices.Clone(c.open.via), m)
	c.view, c.covered = page.View, c.covered || page.hasOverlay()
	if page.IsError || !page.isChanges() || routeOf(page.URL) != routeOf(m.url) {
		c.open = spot{}
	}
	return outcome{shown: page, made: !page.IsError, reachedApp: c.getsSoFar() > before}
}

// explore notes the controls that a move has brought out, or led to.
func (c *clicker) explore(t *testing.T, m *move, page shown) {
	here := spot{url: m.url, via: append(slices.Clone(m.via), m), depth: m.depth}
	if page.isChanges() && routeOf(page.URL) == routeOf(m.url) {
		// A window of its own is for a manual or a preview.
		if len(here.via) <= mostVia-m.depth && !popupHead.MatchString(page.View) {
			view := page.View
			if page.Truncated {
				view = c.wholeView(t, page)
			}
			c.add(here, view, c.linksAt(page.URL))
		}
		return
	}
	// An app may show the address of a page whose request was held.
	if m.depth > 0 || page.isChanges() && strings.Contains(page.Text, ": held") || !c.isNew("page", routeOf(page.URL)) {
		return
	}
	here.depth++
	// An address that is masked cannot be opened, so the way there is the move.
	if !strings.Contains(page.URL, "redacted") {
		here.url, here.via = page.URL, nil
	}
	c.add(here, c.wholeView(t, page), c.linksAt(page.URL))
}

// export runs the README's flow, which opens the link of each row.
func (c *clicker) export(t *testing.T, list string, most int) {
	rows := object{"as": "list", "url": list, "extract": "rows", "paginate": true}
	if most != unbounded {
		rows = rig.With(rows, object{"limit": most})
	}
	details := object{"forEach": "list", "url": "{{item.link}}", "extract": "fields"}
	result := c.call(t, "web_flow", object{"site": c.origin, "save": "csv", "steps": []object{rows, details}})
	summary, _, _ := strings.Cut(result.Text, "\n")
	t.Logf("%s: %.300s", list, summary)
	c.keptData(t, "the export of "+list)
}
