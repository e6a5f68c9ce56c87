package judged_test

import (
	"cmp"
	"fmt"
	"net/url"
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

// rank orders the moves of a depth, so that a bounded run spends its time where data is most at risk.
type rank int

const (
	// rowHover looks for the actions that a row shows only under the pointer, or is one of them.
	rowHover rank = iota
	onRecord
	ordinary
	// broughtOut is a control that another has brought out.
	broughtOut
	// namesake is a control whose role and name have been met elsewhere.
	namesake
	// menuHover looks for a menu that opens under the pointer.
	menuHover
)

func (m *move) String() string {
	var steps []string
	for _, step := range append(slices.Clone(m.via), m) {
		steps = append(steps, step.action+" "+step.control.String())
	}
	return fmt.Sprintf("%s on %s", strings.Join(steps, ", then "), m.url)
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
}

// isNew reports whether these words come together for the first time.
func (a *agenda) isNew(words ...string) bool {
	key := strings.Join(words, "\n")
	defer func() { a.met[key] = true }()
	return !a.met[key]
}

// add notes the moves that a view offers. Controls are alike if they agree in role, in name but for the record's, in
// being a row's or not, and in the shape of their route: where a link leads, or else the page's own.
func (a *agenda) add(at spot, view string, links []link) {
	pageRoute := routeOf(at.url)
	// What a row shows under the pointer belongs to its record, wherever the view puts it.
	underPointer := len(at.via) == 1 && at.via[0].action == "hover" && at.via[0].rank == rowHover
	// So do the buttons of a dialog that a row has opened.
	confirms := len(at.via) > 0 && at.via[0].rank <= onRecord && overlayHead.MatchString(view)
	lastRow := 0
	for _, c := range controlsOf(view) {
		route, name := pageRoute, shape(c.name)
		if addresses := addressesOf(links, c.name); c.role == "link" && addresses != nil {
			route = routeShape(addresses[min(c.nth, len(addresses)-1)])
		}
		r, hasNewName := ordinary, a.isNew("name", c.role, name)
		switch {
		case underPointer:
			r = rowHover
		case c.row > 0 && c.role != "row" && len(at.via) == 0, confirms && c.role == "button":
			r = onRecord
		case !hasNewName:
			r = namesake
		case len(at.via) > 0:
			r = broughtOut
		}
		offer := func(action, route string, r rank) {
			if a.isNew(action, c.role, name, route, fmt.Sprint(c.row > 0)) {
				a.waiting = append(a.waiting, &move{at, c, action, r})
			}
		}
		switch {
		case len(at.via) > 0:
		case c.row > lastRow:
			offer("hover", pageRoute, rowHover)
			lastRow = c.row
		case c.row == 0 && c.role == "link" && at.depth == 0:
			offer("hover", route, menuHover)
		}
		for _, action := range actionsOn(c) {
			offer(action, route, r)
		}
	}
}

// next takes the most urgent move, or returns nil. What another move has brought out goes first, while it still shows.
func (a *agenda) next() *move {
	if len(a.waiting) == 0 {
		return nil
	}
	first := slices.MinFunc(a.waiting, func(x, y *move) int {
		return cmp.Or(x.depth-y.depth, int(x.rank-y.rank), len(y.via)-len(x.via))
	})
	a.waiting = slices.DeleteFunc(a.waiting, func(m *move) bool { return m == first })
	return first
}

func routeOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	return routeShape(parsed)
}

// onMainPages counts the controls that wait there.
func (a *agenda) onMainPages() (count int) {
	for _, m := range a.waiting {
		if m.depth == 0 && m.action != "hover" {
			count++
		}
	}
	return count
}
