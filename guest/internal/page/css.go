package page

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Selector is a CSS selector: alternatives, each a chain of steps. The usual library would add 778 KB to every call's
// module, and reads only the nodes of package html, which a snapshot does not have.
type Selector [][]step

// step goes from the elements found so far, by its combinator, to those that pass its tests.
type step struct {
	combinator byte
	tests      []test
}

// test says whether an element matches. It may cache what it learns of one document.
type test func(*Node) bool

const maxSelector = 500

// ParseSelector reads a selector. Shadow roots are flattened, so " >>> " is as a space.
func ParseSelector(text string) (Selector, error) {
	p := selectorParser{rest: strings.ReplaceAll(text, " >>> ", " ")}
	s := p.alternatives()
	if p.failed || p.rest != "" || len(text) > maxSelector {
		return nil, fault.New(fault.InvalidArgs, "bad-selector",
			"%.200q is not a CSS selector that Airlock knows", text).
			Fix(`It knows tags, #id, .class, [attribute] with = ~= |= ^= $= *=, the combinators, :first-child, ` +
				`:last-child, :only-child, the :nth- classes, :checked, :disabled, :enabled, :is(), ` +
				`:not(), :has() and :contains("text").`)
	}
	return s, nil
}

// Find returns the elements that s leads to from scope, in the document's order. Each step takes linear time.
func (s Selector) Find(scope *Node) (found []*Node) {
	for _, chain := range s {
		current := []*Node{scope}
		for _, step := range chain {
			current = step.from(current)
		}
		found = append(found, current...)
	}
	slices.SortFunc(found, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Document.ID, b.Document.ID), cmp.Compare(a.order, b.order))
	})
	return slices.Compact(found)
}

func (s step) from(current []*Node) (next []*Node) {
	seen := map[*Node]bool{}
	// visit reports whether n is new. What lies beyond one that is not has been visited too.
	visit := func(n *Node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		if s.accepts(n) {
			next = append(next, n)
		}
		return true
	}
	for _, n := range current {
		switch s.combinator {
		case '+':
			visit(n.NextElement())
		case '~':
			for sibling := n.NextElement(); visit(sibling); {
				sibling = sibling.NextElement()
			}
		case '>': // a shadow tree stands between its host and the host's children
			n.Walk(func(inner *Node) bool {
				isBetween := inner.Is(abi.NodeShadow) && !n.Is(abi.NodeShadow)
				if inner.Parent == n || !isBetween {
					visit(inner)
				}
				return isBetween
			})
		default:
			n.Walk(visit)
		}
	}
	return next
}

func (s step) accepts(n *Node) bool {
	return !n.IsRoot() && !slices.ContainsFunc(s.tests, func(passes test) bool { return !passes(n) })
}

type selectorParser struct {
	rest   string
	failed bool
}

func (p *selectorParser) take(prefix string) (taken bool) {
	p.rest, taken = strings.CutPrefix(p.rest, prefix)
	return taken
}

func (p *selectorParser) expect(prefix string) {
	p.skipSpace()
	p.failed = !p.take(prefix) || p.failed
}

func (p *selectorParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *selectorParser) alternatives() (s Selector) {
	for more := true; more; more = p.take(",") {
		var chain []step
		for p.skipSpace(); !p.failed && p.rest != "" && p.rest[0] != ',' && p.rest[0] != ')'; p.skipSpace() {
			combinator := byte(' ')
			if strings.IndexByte(">+~", p.rest[0]) >= 0 {
				combinator, p.rest = p.rest[0], p.rest[1:]
				p.skipSpace()
			}
			chain = append(chain, step{combinator, p.compound()})
		}
		p.failed = p.failed || len(chain) == 0
		s = append(s, chain)
	}
	return s
}

func (p *selectorParser) name() string {
	var name strings.Builder
	for p.rest != "" {
		if p.rest[0] == '\\' && len(p.rest) > 1 {
			p.rest = p.rest[1:]
		} else if p.rest[0] <= ' ' || strings.IndexByte("!\"#$%&'()*+,./:;<=>?@[\\]^`{|}~", p.rest[0]) >= 0 {
			break
		}
		name.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
	p.failed = p.failed || name.Len() == 0
	return name.String()
}

// value reads a quoted string, or bare text up to end.
func (p *selectorParser) value(end string) (text string) {
	p.skipSpace()
	for _, quote := range []string{`"`, "'"} {
		if p.take(quote) {
			text, p.rest, _ = strings.Cut(p.rest, quote)
			p.expect(end)
			return text
		}
	}
	text, rest, found := strings.Cut(p.rest, end)
	p.rest, p.failed = rest, p.failed || !found
	return strings.TrimSpace(text)
}

func (p *selectorParser) compound() (tests []test) {
	if !p.take("*") && (p.rest == "" || strings.IndexByte("#.[:", p.rest[0]) < 0) {
		tag := strings.ToLower(p.name())
		tests = append(tests, func(n *Node) bool { return n.Tag == tag })
	}
	for !p.failed {
		switch {
		case p.take("#"):
			tests = append(tests, attributeTest("id", "=", p.name()))
		case p.take("."):
			tests = append(tests, attributeTest("class", "~=", p.name()))
		case p.take("["):
			tests = append(tests, p.attribute())
		case p.take(":"):
			tests = append(tests, p.pseudoClass())
		default:
			return tests
		}
	}
	return tests
}

func (p *selectorParser) attribute() test {
	p.skipSpace()
	name := strings.ToLower(p.name())
	p.skipSpace()
	for _, operator := range []string{"=", "~=", "|=", "^=", "$=", "*="} {
		if p.take(operator) {
			return attributeTest(name, operator, p.value("]"))
		}
	}
	p.expect("]")
	return func(n *Node) bool { return n.Has(name) }
}

func attributeTest(name, operator, want string) test {
	compare := map[string]func(value, want string) bool{
		"=":  func(value, want string) bool { return value == want },
		"~=": func(value, want string) bool { return slices.Contains(strings.Fields(value), want) },
		"|=": func(value, want string) bool { return strings.HasPrefix(value+"-", want+"-") },
		"^=": strings.HasPrefix, "$=": strings.HasSuffix, "*=": strings.Contains,
	}[operator]
	return func(n *Node) bool { return n.Has(name) && compare(n.Attr(name), want) }
}

func (p *selectorParser) pseudoClass() test {
	name := p.name()
	switch name {
	case "first-child", "last-child", "first-of-type", "last-of-type":
		return positionTest(name, func(position int) bool { return position == 1 })
	case "only-child":
		return func(n *Node) bool { return n.NextElement() == nil && n.PreviousElement() == nil }
	case "disabled", "enabled":
		return func(n *Node) bool { return n.IsControl() && n.IsDisabled() == (name == "disabled") }
	case "checked":
		return func(n *Node) bool { return n.Is(abi.NodeChecked) }
	}
	p.expect("(")
	switch name {
	case "nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type":
		return positionTest(name, p.formula())
	case "contains", "has-text":
		want := p.value(")")
		return func(n *Node) bool { return strings.Contains(n.Lines(), want) }
	case "has":
		inner := p.alternatives()
		p.expect(")")
		return func(n *Node) bool { return len(inner.Find(n)) > 0 }
	case "is", "where", "not":
		inner := p.alternatives()
		p.expect(")")
		matches := perDocument(func(n *Node, known map[*Node]int) {
			if len(known) == 0 {
				known[n.Document.Root] = 0
				for _, match := range inner.Find(n.Document.Root) {
					known[match] = 1
				}
			}
		})
		return func(n *Node) bool { return (matches(n) == 1) != (name == "not") }
	}
	p.failed = true
	return nil
}

// formula reads 3, odd, even or 2n+1.
func (p *selectorParser) formula() func(position int) bool {
	text := strings.NewReplacer(" ", "", "odd", "2n+1", "even", "2n").Replace(p.value(")"))
	factor, offset, repeats := strings.Cut(text, "n")
	if !repeats {
		factor, offset = "0", text
	}
	if factor == "" || factor == "-" {
		factor += "1"
	}
	if repeats && offset == "" {
		offset = "0"
	}
	every, errEvery := strconv.Atoi(factor)
	from, errFrom := strconv.Atoi(offset)
	p.failed = p.failed || errEvery != nil || errFrom != nil
	return func(position int) bool {
		return position == from || every != 0 && (position-from)%every == 0 && (position-from)/every > 0
	}
}

// perDocument caches the numbers that learn gives to nodes, and keeps no earlier page of a flow alive.
func perDocument(learn func(n *Node, known map[*Node]int)) func(*Node) int {
	var document *Document
	var known map[*Node]int
	return func(n *Node) int {
		if n.Document != document {
			document, known = n.Document, map[*Node]int{}
		}
		if known[n] == 0 {
			learn(n, known)
		}
		return known[n]
	}
}

// positionTest numbers all of an element's siblings at once, so that a long list stays linear.
func positionTest(name string, accept func(position int) bool) test {
	positionOf := perDocument(func(n *Node, positions map[*Node]int) {
		siblings, counts := n.Parent.Children(), map[string]int{}
		if strings.Contains(name, "last") {
			slices.Reverse(siblings)
		}
		for _, sibling := range siblings {
			kind := ""
			if strings.HasSuffix(name, "type") {
				kind = sibling.Tag
			}
			counts[kind]++
			positions[sibling] = counts[kind]
		}
	})
	return func(n *Node) bool { return accept(positionOf(n)) }
}
