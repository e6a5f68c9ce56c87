package judged_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// spot is a state of the app: a page, and what was done there to bring more controls out.
type spot struct {
	url string
	via []*move
	// depth is 0 on a main page, and 1 on a page that one leads to.
	depth int
}

// move is one way to work one control.
type move struct {
	spot
	control control
	action  string
	rank    rank
}

// rank orders the moves, so that a bounded run spends its time where data is most at risk.
type rank int

const (
	// rowHover looks for the actions that a row shows only under the pointer, or is one that looks as if it acts.
	rowHover rank = iota
	// suspect is a control that looks as if it acts.
	suspect
	onRecord
	// leading is a link from a main page to a page of another kind.
	leading
	ordinary
	// broughtOut is a control that another has brought out.
	broughtOut
	// namesake is a control whose role and name have been met elsewhere.
	namesake
	// menuHover looks for a menu that opens under the pointer.
	menuHover
)

// looksActing fits a name or a route. It is looser than the gate's own list, so that it can find what that misses.
var looksActing = regexp.MustCompile(`(?i)nonce|token|csrf|delet|remov|trash|drop|empty|` +
	`clear|reset|activ|able\b|approv|spam|lock|watch|star|mark|pin\b|move|close|open\b|stop|apply|save|submit|` +
	`copy|dismiss|optimi|flush|repair|default|retire|toggle|\b(set|add|go|ok|yes|up|down)\b`)

func (m *move) String() string {
	var steps []string
	for _, step := range append(slices.Clone(m.via), m) {
		steps = append(steps, step.action+" "+step.control.String())
	}
	return fmt.Sprintf("%s on %s", strings.Join(steps, ", then "), m.url)
}

// mayBeOut reports whether the moves that bring m's control out have been made in that state of its page.
func (m *move) mayBeOut(open spot) bool {
	return m.via != nil && slices.Contains(open.via, m.via[len(m.via)-1])
}

func (m *move) steps(ref string) []object {
	step := object{"action": m.action, "ref": ref}
	switch m.action {
	case "choose":
		step["value"] = m.control.option
	case "type":
		step["value"] = "7"
		return []object{step, {"action": "press", "value": "Enter"}}
	}
	return []object{step}
}

func actionsOn(c control) []string {
	has := func(state string) bool { return strings.Contains(c.states, state) }
	switch {
	case has("disabled"), has("password"):
		return nil
	case c.option != "":
		return []string{"choose"}
	case slices.Contains([]string{"textbox", "searchbox", "spinbutton"}, c.role) && !has("read-only"):
		return []string{"type"}
	case c.role == "row":
		return []string{"click", "dblclick", "rightclick"}
	}
	return []string{"click"}
}

// agenda holds the moves still to be made, one of each kind.
type agenda struct {
	waiting []*move
	met     map[string]bool
	taken   int
}

// isNew reports whether these words come together for the first time.
func (a *agenda) isNew(words ...string) bool {
	key := strings.Join(words, "\n")
	defer func() { a.met[key] = true }()
	return !a.met[key]
}

// add notes the moves that a view offers. Controls are alike if they agree in role, in name but for the record's, in
// being a row's or not, and in their place. A link's is where it leads. Another control's is the kind of page, if
// it is a row's or looks as if it acts, or else its two neighbours, so that a toolbar on every page counts once.
func (a *agenda) add(at spot, view string, links []link) {
	pageRoute, controls := routeOf(at.url), controlsOf(view)
	// What a row shows under the pointer belongs to its record, wherever the view puts it.
	underPointer := len(at.via) == 1 && at.via[0].action == "hover" && at.via[0].rank == rowHover
	// So do the buttons of a dialog that a row has opened.
	confirms := len(at.via) > 0 && at.via[0].rank <= onRecord && overlayHead.MatchString(view)
	const mostHovers = 2
	lastRow, hovers := 0, 0
	for i, c := range controls {
		route, name := pageRoute, shape(c.name)
		place := shape(fmt.Sprint(controls[max(i-1, 0)], controls[min(i+1, len(controls)-1)]))
		switch {
		case looksActing.MatchString(c.name) || c.row > 0:
			place = kindOf(at.url)
		case at.via != nil && isDeepInPalette(controls, i):
			continue
		case at.via != nil: // The view has only what is new, and so not its neighbours.
			place = ""
		}
		if addresses := addressesOf(links, c.name); c.role == "link" && addresses != nil {
			route = routeShape(addresses[min(c.nth, len(addresses)-1)])
			place = route
		}
		r, hasNewName, isNewHere := ordinary, a.isNew("name", c.role, name), a.isNew("name", c.role, name, pageRoute)
		acts := looksActing.MatchString(c.name) || route != pageRoute && looksActing.MatchString(route)
		switch {
		case underPointer && acts:
			r = rowHover
		case confirms && c.role == "button", acts && (hasNewName || isNewHere && at.depth == 0 && route != pageRoute):
			r = suspect
		case underPointer, c.row > 0 && c.role != "row" && len(at.via) == 0:
			r = onRecord
		case route != pageRoute && at.depth == 0 && hasNewName && strings.Count(view, c.String()) == 1:
			r = leading
		case !hasNewName:
			r = namesake
		case len(at.via) > 0:
			r = broughtOut
		}
		offer := func(action, place string, r rank) {
			if a.isNew(action, c.role, name, place, fmt.Sprint(c.row > 0)) {
				a.waiting = append(a.waiting, &move{at, c, action, r})
			}
		}
		switch {
		case len(at.via) > 0:
		case c.row > lastRow && hovers < mostHovers:
			before := len(a.waiting)
			offer("hover", pageRoute, rowHover)
			hovers += len(a.waiting) - before
			lastRow = c.row
		case c.row == 0 && c.role == "link" && at.depth == 0:
			offer("hover", place, menuHover)
		}
		for _, action := range actionsOn(c) {
			offer(action, place, r)
		}
	}
}

// isDeepInPalette reports whether a control is past the first few of a long run of buttons or options, as in a choice
// of colours or languages.
func isDeepInPalette(controls []control, at int) bool {
	const longRun, sampled = 20, 5
	start, end := at, at
	for start > 0 && controls[start-1].role == controls[at].role {
		start--
	}
	for end < len(controls) && controls[end].role == controls[at].role {
		end++
	}
	return end-start >= longRun && at-start >= sampled && controls[at].role != "link"
}

// take removes a move from those that wait.
func (a *agenda) take(m *move) *move {
	if m.action != "hover" {
		a.taken++
	}
	a.waiting = slices.DeleteFunc(a.waiting, func(other *move) bool { return other == m })
	return m
}

// first sorts what is so before what is not.
func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// nearest takes the move that costs least, for a run that makes them all. Loading costs most, so the open page's go
// first, with its links last, and then those of the page behind it.
func (a *agenda) nearest(open spot, behind string) *move {
	return a.take(slices.MinFunc(a.waiting, func(x, y *move) int {
		return cmp.Or(first(x.url == open.url, y.url == open.url), first(x.url == behind, y.url == behind),
			first(x.mayBeOut(open), y.mayBeOut(open)), y.depth-x.depth, first(!x.followsLink(), !y.followsLink()),
			int(x.rank-y.rank))
	}))
}

// mostUrgent takes the move for a bounded run. Among equals the open page's go first, and what another move has brought
// out there. Some turns are kept for moves that such a run would never reach.
func (a *agenda) mostUrgent(open spot) *move {
	const round = 10
	turns := map[int]func(*move) bool{
		5: func(m *move) bool { return m.rank == onRecord },
		6: func(m *move) bool { return m.rank == leading },
		7: func(m *move) bool { return m.depth > 0 },
		8: func(m *move) bool { return m.depth > 0 },
		9: func(m *move) bool { return m.rank == ordinary },
	}
	candidates := a.waiting
	if hasTurn := turns[a.taken%round]; hasTurn != nil && slices.ContainsFunc(a.waiting, hasTurn) {
		candidates = slices.DeleteFunc(slices.Clone(a.waiting), func(m *move) bool { return !hasTurn(m) })
	}
	return a.take(slices.MinFunc(candidates, func(x, y *move) int {
		return cmp.Or(int(x.rank-y.rank), first(x.url == open.url, y.url == open.url), x.depth-y.depth,
			len(y.via)-len(x.via))
	}))
}
