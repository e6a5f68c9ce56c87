package playbook

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// Limits on what passes add. What a person adds is not counted against them.
const (
	MaxEndpoints = 2000
	maxControls  = 500
	maxParams    = 100
	maxFormPages = 3
)

// Update is what one call learned. Applying it twice is the same as applying it once.
// It removes nothing but cache-busters.
type Update struct {
	At        string      `json:"at"`
	Tokens    []abi.Token `json:"tokens,omitempty"`
	Endpoints []*Endpoint `json:"endpoints,omitempty"`
	Controls  []Control   `json:"controls,omitempty"`
	Outcomes  []Outcome   `json:"outcomes,omitempty"`
	// Busters are query keys that an earlier pass took for part of an endpoint, and that change with each load.
	Busters []QueryKey `json:"busters,omitempty"`
	Note    *Note      `json:"note,omitzero"`
	Flow    *Flow      `json:"flow,omitzero"`
}

// QueryKey names one key of an endpoint's query.
type QueryKey struct {
	Route effect.ID `json:"route"`
	Name  string    `json:"name"`
}

// Outcome is what a replay showed about an endpoint.
type Outcome struct {
	Route effect.ID `json:"route"`
	// Stale says why the endpoint seems gone. It is empty if the call worked.
	Stale string `json:"stale,omitempty"`
	// Compared says that the answer could be compared with the known shape, and Changes what broke.
	Compared bool     `json:"compared,omitzero"`
	Changes  []string `json:"changes,omitempty"`
	// Response widens the known one.
	Response *Response `json:"response,omitzero"`
	// Acted describes a GET that went as a read and was answered as a write is. The playbook may not have it yet.
	Acted *Endpoint `json:"acted,omitzero"`
}

// Note is a remark on the site or, with a Route, on an endpoint or one of its parameters.
type Note struct {
	Text  string     `json:"text"`
	Route *effect.ID `json:"route,omitzero"`
	In    string     `json:"in,omitempty"`
	Param string     `json:"param,omitempty"`
}

// Apply merges u into the playbook.
func (p *Playbook) Apply(u Update) {
	p.UpdatedAt = max(p.UpdatedAt, u.At)
	for _, token := range u.Tokens {
		p.addToken(token)
	}
	for _, seen := range u.Endpoints {
		p.absorb(seen)
	}
	for _, b := range u.Busters {
		if e := p.Lookup(b.Route); e != nil {
			e.Query = slices.DeleteFunc(e.Query, func(key string) bool { return key == b.Name })
			e.Params = slices.DeleteFunc(e.Params, func(p Param) bool { return p.In == InQuery && p.Name == b.Name })
		}
	}
	p.addControls(u.Controls)
	for _, outcome := range u.Outcomes {
		if outcome.Acted != nil {
			p.absorb(outcome.Acted)
		} else if e := p.Lookup(outcome.Route); e != nil {
			e.record(outcome, u.At)
		}
	}
	if u.Note != nil {
		p.addNote(*u.Note)
	}
	if u.Flow != nil {
		p.saveFlow(*u.Flow)
	}
}

// saveFlow takes a flow's new steps or, from one with none, only the time of its run.
func (p *Playbook) saveFlow(given Flow) {
	switch saved := p.Flow(given.Name); {
	case saved == nil && given.Steps != nil:
		p.Flows = append(p.Flows, given)
	case saved == nil:
	case given.Steps == nil:
		saved.LastWorked = max(saved.LastWorked, given.LastWorked)
	default:
		saved.Steps, saved.LastWorked = given.Steps, given.LastWorked
		saved.Purpose = cmp.Or(given.Purpose, saved.Purpose)
	}
}

func (p *Playbook) absorb(seen *Endpoint) {
	if known := p.Lookup(seen.Route()); known != nil {
		known.Absorb(seen)
	} else if len(p.Endpoints) < MaxEndpoints {
		p.Endpoints = append(p.Endpoints, seen.clone())
	}
}

func (p *Playbook) addToken(token abi.Token) {
	at := slices.IndexFunc(p.Tokens, func(t Token) bool {
		return t.Origin == token.Origin && t.In == token.In && t.Name == token.Name
	})
	if at < 0 {
		at, p.Tokens = len(p.Tokens), append(p.Tokens, Token{})
	}
	p.Tokens[at].Token = token
}

// identity ignores the digits in names, so that a clock or a counter is one control and not one for each pass.
func identity(c Control) [3]string {
	words := slices.DeleteFunc(strings.Fields(c.Name), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsDigit)
	})
	return [3]string{c.Page, c.Role, strings.Join(words, " ")}
}

// NewControls returns those of the controls that the playbook does not have.
func (p *Playbook) NewControls(controls []Control) []Control {
	stored := map[[3]string]bool{}
	for _, c := range p.Controls {
		stored[identity(c)] = true
	}
	return slices.DeleteFunc(slices.Clone(controls), func(c Control) bool { return stored[identity(c)] })
}

// addControls gives a known control its new selector, since the old one may match nothing by now.
func (p *Playbook) addControls(controls []Control) {
	if len(controls) == 0 {
		return
	}
	stored, seen := map[[3]string]int{}, map[[3]string]bool{}
	for i, c := range p.Controls {
		stored[identity(c)] = i
	}
	for _, c := range controls {
		id := identity(c)
		switch at, isStored := stored[id]; {
		case seen[id]:
		case !isStored && len(p.Controls) < maxControls:
			p.Controls = append(p.Controls, c)
		case isStored && p.Controls[at].Selector != c.Selector:
			p.Controls[at].Name, p.Controls[at].Selector = c.Name, c.Selector
		}
		seen[id] = true
	}
}

func (p *Playbook) addNote(note Note) {
	notes := &p.Notes
	if note.Route != nil {
		e := p.Lookup(*note.Route)
		if e == nil {
			// Another writer took the endpoint away meanwhile; the note is not lost with it.
			p.addNote(Note{Text: strings.TrimSpace(note.Route.Text(p.Site)+" "+note.Param) + ": " + note.Text})
			return
		}
		notes = &e.Notes
		if note.Param != "" {
			notes = &e.EnsureParam(note.In, note.Param, "").Notes
		}
	}
	if !slices.Contains(Lines(*notes), note.Text) {
		*notes = tree.List(append(slices.Clone((*notes).Elements()), tree.Text(note.Text)))
	}
}

func (e *Endpoint) record(outcome Outcome, at string) {
	e.Stale = outcome.Stale
	if e.Stale != "" {
		return
	}
	// A first answer shows that the call was only slow. One that both answers and hangs is a long poll.
	e.Unanswered = e.Unanswered && e.LastWorked != ""
	e.LastWorked = max(e.LastWorked, at)
	if outcome.Compared {
		e.Changes = outcome.Changes
	}
	e.absorbResponse(outcome.Response)
}
