package judged_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// agent is a model on a new installation of Airlock, in which the app is authorised and signed in.
type agent struct {
	*instance
	home    *lab.Home
	session *lab.Session
	// agrees is what the user answers.
	agrees func(question string) bool
}

func always(string) bool { return true }
func never(string) bool  { return false }

func (in *instance) newAgent(t *testing.T) *agent {
	a := &agent{instance: in, home: rig.NewHome(t, nil), agrees: always}
	a.session = a.home.Serve(t, func(question string) bool { return a.agrees(question) })
	a.session.Patience = 20 * time.Minute // An export may run the page of each record.
	a.call(t, "web_site_authorize", object{"origin": in.origin}).OK(t)
	a.takeSession(t)
	return a
}

func (a *agent) takeSession(t *testing.T) {
	t.Helper()
	if a.signIn != nil {
		a.call(t, "web_page", object{"url": a.origin + sessionPath}).OK(t)
	}
}

// nameReads has the user call the app's reads so. That is one question, or none if the app reads by GET.
func (a *agent) nameReads(t *testing.T) {
	t.Helper()
	if a.reads == nil {
		return
	}
	if result := a.call(t, "web_site_authorize", object{"origin": a.origin, "readEndpoints": a.reads}); result.IsError {
		t.Errorf("the reads could not be named: %s", result.Text)
	}
}

func (a *agent) call(t *testing.T, tool string, args object) lab.Result {
	t.Helper()
	began := time.Now()
	result := a.session.Call(t, tool, args)
	if os.Getenv("AIRLOCK_TEST_VIEWS") != "" {
		t.Logf("%s %s took %d ms\n%s", tool, rig.JSON(t, args), time.Since(began).Milliseconds(), result.Text)
	}
	return result
}

// shown is a result of web_page.
type shown struct {
	lab.Result `json:"-"`
	URL, View  string
	Truncated  bool
	NextOffset int
	SignedOut  bool
	Writes     []struct{ Endpoint, Outcome, Why string }
}

// page calls web_page, on the open page unless args has a url.
func (a *agent) page(t *testing.T, args object) shown {
	t.Helper()
	if args["url"] == nil {
		args = rig.With(args, object{"site": a.origin})
	}
	page := shown{Result: a.call(t, "web_page", args)}
	if !page.IsError {
		page.Decode(t, &page)
	}
	return page
}

// takeSteps looks at a page, as a model must before it can name its controls, and then works on it.
func (a *agent) takeSteps(t *testing.T, path string, steps []object) shown {
	t.Helper()
	a.page(t, object{"url": a.origin + path}).OK(t)
	return a.page(t, object{"steps": steps, "allowWrite": true})
}

// wholeView returns all of the open page, given a summary of it or a part.
func (a *agent) wholeView(t *testing.T, page shown) string {
	t.Helper()
	if !page.Truncated && !page.isChanges() {
		return page.View
	}
	const mostParts = 12
	var whole strings.Builder
	for offset, parts := 0, 0; parts < mostParts; parts++ {
		part := a.page(t, object{"offset": offset})
		whole.WriteString(part.View + "\n")
		if part.NextOffset <= offset {
			break
		}
		offset = part.NextOffset
	}
	return whole.String()
}

var (
	changesHead = regexp.MustCompile(`^(Changed or new:|Nothing that shows has changed|Gone \()`)
	overlayHead = regexp.MustCompile(`(?m)^(dialog|menu|popup)\b.*:$`)
	popupHead   = regexp.MustCompile(`(?m)^popup\b.*:$`)
)

// isChanges reports whether the steps stayed on the document, so that the view has only what they changed.
func (s shown) isChanges() bool { return changesHead.MatchString(s.View) }

func (s shown) hasOverlay() bool { return overlayHead.MatchString(s.View) }

// control is what a view says of one.
type control struct {
	ref, role, name string
	// nth counts the earlier controls of the same role and name.
	nth int
	// states holds the words in brackets, and option the first that a select has not chosen.
	states, option string
	// row is the number, from 1, of its line, if that is a table's and not the first.
	row int
}

const quoted = `"(?:[^"\\\n]|\\.)*"`

var controlInView = regexp.MustCompile(`\[(e\d+)\] (\w+)(?: (` + quoted + `))?(?: = ` + quoted + `(?:, ` + quoted +
	`)*)?(?: \(([a-z, -]+)\))?(?: \(or (` + quoted + `))?`)

func controlsOf(view string) (controls []control) {
	unquote := func(text string) string {
		plain, _ := strconv.Unquote(text) // What is absent gives "".
		return plain
	}
	inTable := false
	for number, line := range lines(view) {
		isRow := strings.HasPrefix(line, "| ") || strings.Contains(line, "] row ")
		for _, found := range controlInView.FindAllStringSubmatch(line, -1) {
			c := control{ref: found[1], role: found[2], name: unquote(found[3]), states: found[4]}
			if slices.ContainsFunc(controls, func(earlier control) bool { return earlier.ref == c.ref }) {
				continue
			}
			c.option = unquote(found[5])
			if isRow && inTable {
				c.row = number + 1
			}
			for _, earlier := range controls {
				if earlier.role == c.role && earlier.name == c.name {
					c.nth++
				}
			}
			controls = append(controls, c)
		}
		inTable = isRow
	}
	return controls
}

// String is the control's words in a view.
func (c control) String() string {
	if c.name == "" {
		return c.role
	}
	return c.role + " " + strconv.Quote(c.name)
}

// refIn returns the control's ref in another view of its page, or "".
func (c control) refIn(view string) string {
	for _, other := range controlsOf(view) {
		if other.role == c.role && other.name == c.name && other.nth == c.nth {
			return other.ref
		}
	}
	return ""
}
