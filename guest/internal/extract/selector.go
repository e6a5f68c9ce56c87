package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"airlock/shared/fault"
)

// selector is a CSS selector: alternatives, each a chain of steps. The usual library would add
// 650 KB and a regular-expression engine to every call's module.
type selector [][]step

// step goes from the elements found so far, by its combinator, to those that pass its tests.
type step struct {
	combinator byte
	tests      []test
}

// test says whether an element matches. It may cache what it learns of one document.
type test func(*html.Node) bool

const maxSelector = 500

func parseSelector(text string) (selector, error) {
	p := selectorParser{rest: text}
	s := p.alternatives()
	if p.failed || p.rest != "" || len(text) > maxSelector {
		return nil, fault.New(fault.InvalidArgs, "bad-selector",
			"%.200q is not a CSS selector that extract knows", text).
			Fix(`It knows tags, #id, .class, [attribute] with = ~= ^= $= *=, the combinators, :first-child, ` +
				`:last-child, ` +
				`:nth-child(N), :nth-last-child(N), :nth-of-type(N), :checked, :not(), :has() and :contains("text").`)
	}
	return s, nil
}

// find returns the elements that s leads to from scope, in the document's order. Each step takes linear time.
func (s selector) find(scope *html.Node) (found []*html.Node) {
	matched := map[*html.Node]bool{}
	for _, chain := range s {
		current := []*html.Node{scope}
		for _, step := range chain {
			current = step.from(current)
		}
		for _, n := range current {
			matched[n] = true
		}
		found = current
	}
	if len(matched) < 2 {
		for n := range matched {
			return []*html.Node{n}
		}
		return nil
	}
	if scope.Parent != nil && slices.ContainsFunc(s, func(chain []step) bool {
		return chain[0].combinator == '+' || chain[0].combinator == '~'
	}) {
		scope = scope.Parent
	}
	found = found[:0]
	walk(scope, func(n *html.Node) bool {
		if matched[n] {
			found = append(found, n)
		}
		return true
	})
	return found
}

func (s step) from(current []*html.Node) (next []*html.Node) {
	seen := map[*html.Node]bool{}
	// visit reports whether n is new. What lies beyond one that is not has been visited too.
	visit := func(n *html.Node) bool {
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
			visit(nextElement(n))
		case '~':
			for sibling := nextElement(n); visit(sibling); {
				sibling = nextElement(sibling)
			}
		default:
			walk(n, func(inner *html.Node) bool { return visit(inner) && s.combinator == ' ' })
		}
	}
	return next
}

func (s step) accepts(n *html.Node) bool {
	return !slices.ContainsFunc(s.tests, func(passes test) bool { return !passes(n) })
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

func (p *selectorParser) alternatives() (s selector) {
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
		tests = append(tests, func(n *html.Node) bool { return n.Data == tag })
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
	for _, operator := range []string{"=", "~=", "^=", "$=", "*="} {
		if p.take(operator) {
			return attributeTest(name, operator, p.value("]"))
		}
	}
	p.expect("]")
	return func(n *html.Node) bool { return has(n, name) }
}

func attributeTest(name, operator, want string) test {
	compare := map[string]func(value, want string) bool{
		"=":  func(value, want string) bool { return value == want },
		"~=": func(value, want string) bool { return slices.Contains(strings.Fields(value), want) },
		"^=": strings.HasPrefix, "$=": strings.HasSuffix, "*=": strings.Contains,
	}[operator]
	return func(n *html.Node) bool { return has(n, name) && compare(attribute(n, name), want) }
}

func (p *selectorParser) pseudoClass() test {
	name := p.name()
	switch name {
	case "first-child", "last-child", "first-of-type", "last-of-type":
		return positionTest(name, func(position int) bool { return position == 1 })
	case "checked":
		return func(n *html.Node) bool { return has(n, "checked") || has(n, "selected") }
	}
	p.expect("(")
	switch name {
	case "nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type":
		return positionTest(name, p.formula())
	case "contains", "has-text":
		want := p.value(")")
		return func(n *html.Node) bool { return strings.Contains(textOf(n), want) }
	case "has":
		inner := p.alternatives()
		p.expect(")")
		return func(n *html.Node) bool { return len(inner.find(n)) > 0 }
	case "not":
		inner := p.alternatives()
		p.expect(")")
		p.failed = p.failed || slices.ContainsFunc(inner, func(chain []step) bool { return len(chain) != 1 })
		return func(n *html.Node) bool {
			return !slices.ContainsFunc(inner, func(chain []step) bool { return chain[0].accepts(n) })
		}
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

// positionTest numbers all of an element's siblings at once, so that a long list stays linear.
func positionTest(name string, accept func(position int) bool) test {
	positions := map[*html.Node]int{}
	return func(n *html.Node) bool {
		if positions[n] == 0 {
			siblings, counts := children(n.Parent), map[string]int{}
			if strings.Contains(name, "last") {
				slices.Reverse(siblings)
			}
			for _, sibling := range siblings {
				kind := ""
				if strings.HasSuffix(name, "type") {
					kind = sibling.Data
				}
				counts[kind]++
				positions[sibling] = counts[kind]
			}
		}
		return accept(positions[n])
	}
}
