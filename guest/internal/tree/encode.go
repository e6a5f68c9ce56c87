package tree

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/prose"
)

// Raw returns v as compact JSON, or nil if it is absent.
func (v *Value) Raw() jsontext.Value {
	if v == nil {
		return nil
	}
	e := encoder{limits: unlimited(), budget: math.MaxInt}
	e.value(v, 0)
	return e.out
}

// String returns v as compact JSON.
func (v *Value) String() string { return string(v.Raw()) }

// Lines returns v as JSON with each record on a line of its own, to be searched and read in parts.
func (v *Value) Lines() string {
	e := encoder{limits: unlimited(), budget: math.MaxInt, breaks: true}
	e.value(v, 0)
	return string(e.out)
}

// Excerpt returns v as valid JSON of at most budget bytes. To fit, it shortens lists, then strings,
// then nesting, and marks each place with "…".
func (v *Value) Excerpt(budget int) (text string, shortened bool) {
	const all = math.MaxInt
	for i, attempt := range []limits{
		unlimited(), {all, all, budget / 2, all}, {100, all, 500, all}, {50, 200, 300, all}, {20, 200, 200, all},
		{10, 100, 200, all}, {5, 100, 200, all}, {3, 100, 120, all}, {2, 60, 80, 6}, {1, 60, 80, 4}, {1, 40, 60, 3},
		{1, 40, 60, 2}, {1, 40, 40, 1}, {1, 5, 20, 1},
	} {
		e := encoder{limits: attempt, budget: budget}
		e.value(v, 0)
		if len(e.out) <= budget {
			return string(e.out), i > 0
		}
	}
	return `"…"`, true
}

type limits struct{ elements, members, text, depth int }

func unlimited() limits { return limits{math.MaxInt, math.MaxInt, math.MaxInt, math.MaxInt} }

// encoder gives up soon after it passes its budget, so that a failed attempt costs little.
type encoder struct {
	limits
	budget int
	breaks bool
	out    []byte
}

func (e *encoder) value(v *Value, depth int) {
	switch v.Kind {
	case Null:
		e.out = append(e.out, "null"...)
	case String:
		e.quote(prose.Clip(v.Text, e.text))
	case Array:
		e.container(v, "[]", e.elements, depth)
	case Object:
		e.container(v, "{}", e.members, depth)
	default:
		e.out = append(e.out, v.Text...)
	}
}

func (e *encoder) container(v *Value, brackets string, most, depth int) {
	if depth >= e.depth {
		most = 0
	}
	e.out = append(e.out, brackets[0])
	for i, item := range v.Items {
		if len(e.out) > e.budget {
			return
		}
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if e.breaks && item.Kind == Object && (v.Kind == Array || depth < 2) {
			e.out = append(e.out, '\n')
		}
		if i == most {
			more := strconv.Itoa(len(v.Items)-i) + ` more"`
			if v.Kind == Object {
				e.out = append(e.out, `"…":"`+more...)
			} else {
				e.out = append(e.out, `"… `+more...)
			}
			break
		}
		if v.Kind == Object {
			e.quote(v.Keys[i])
			e.out = append(e.out, ':')
		}
		e.value(item, depth+1)
	}
	e.out = append(e.out, brackets[1])
}

func (e *encoder) quote(text string) {
	e.out, _ = jsontext.AppendQuote(e.out, text) // it only reports the invalid UTF-8 that it replaced
}
