package flow

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// expand fills the {{placeholders}} in a template's strings. A string that is one placeholder takes
// the value with its type. What is filled in is never read again, so a page cannot add placeholders.
func expand(template *tree.Value, lookup func(reference string) (*tree.Value, error)) (*tree.Value, error) {
	if template.Is(tree.String) {
		return expandText(template.Text, lookup)
	}
	var failure error
	return template.Map(func(_ string, item *tree.Value) *tree.Value {
		filled, err := expand(item, lookup)
		failure = cmp.Or(failure, err)
		return filled
	}), failure
}

func expandText(text string, lookup func(string) (*tree.Value, error)) (*tree.Value, error) {
	var out strings.Builder
	for rest := text; ; {
		before, inside, _ := strings.Cut(rest, "{{")
		reference, after, found := strings.Cut(inside, "}}")
		if !found {
			return tree.Text(out.String() + rest), nil
		}
		value, err := lookup(strings.TrimSpace(reference))
		if err != nil || len(text) == len(reference)+len("{{}}") {
			return value, err
		}
		out.WriteString(before)
		for i, element := range value.Elements() {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString(element.Plain())
		}
		rest = after
	}
}

// scope holds what placeholders can refer to: args, item and the named steps' items.
type scope map[string]*tree.Value

func (sc scope) lookup(reference string) (*tree.Value, error) {
	path, err := tree.ParsePath(reference)
	if err != nil {
		return nil, err
	}
	root, rest := path.Head()
	value := sc[root]
	if root != "args" && root != "item" && len(rest) > 0 && !rest.StartsInList() {
		value = value.At("[0]")
		if value == nil {
			return nil, invalid("no-items", "{{%.100s}} has no value, because %s found no items", reference, root).
				Fix("Check that step's query and where.")
		}
	}
	found := rest.Find(value)
	if _, name, _ := strings.Cut(reference, "."); value.Get(name) != nil {
		found = value.At(name)
	}
	if found.IsOpen() {
		return nil, invalid("partial-value", "only the start of {{%.100s}} was read", reference).
			Fix("Ask the site for less in that step.")
	} else if found != nil {
		return found, nil
	}
	return nil, invalid("missing-value", "{{%.100s}} has no value", reference).Fix("%s", rest.Nearest(value))
}

const operators = "eq ne lt lte gt gte contains in"

func checkWhere(where *tree.Value) error {
	bad := func(format string, args ...any) error {
		return invalid("bad-where", format, args...).
			Fix(`Write {"status": "open", "price": {"gt": 10}}. The comparisons are: %s.`, operators)
	}
	if where != nil && !where.Is(tree.Object) {
		return bad("where is not an object")
	}
	for path, condition := range where.Members {
		if _, err := tree.ParsePath(path); err != nil {
			return err
		}
		if condition.Is(tree.Object) && len(condition.Keys) == 0 {
			return bad("the condition on %.100q is empty", path)
		}
		for operator := range condition.Members {
			if !prose.OneOf(operator, operators) {
				return bad("%.100q is not a comparison", operator)
			}
		}
	}
	return nil
}

// matches reports whether item meets every condition. written is where before it was filled in, so
// that an object from an answer is a value and never a comparison.
func matches(item, written, filled *tree.Value) bool {
	for path, condition := range filled.Members {
		if !written.Get(path).Is(tree.Object) {
			condition = new(tree.Value).With("eq", condition)
		}
		for operator, operand := range condition.Members {
			if !holds(cmp.Or(item.At(path), &tree.Value{}), operator, operand) {
				return false
			}
		}
	}
	return true
}

func holds(value *tree.Value, operator string, operand *tree.Value) bool {
	switch operator {
	case "eq":
		return equal(value, operand)
	case "ne":
		return !equal(value, operand)
	case "in":
		return slices.ContainsFunc(operand.Elements(), func(v *tree.Value) bool { return equal(value, v) })
	case "contains":
		if value.Is(tree.Array) {
			return holds(operand, "in", value)
		}
		return value.IsScalar() && operand.IsScalar() && prose.Mentions(value.Text, strings.ToLower(operand.Text))
	}
	if !value.IsScalar() || !operand.IsScalar() {
		return false
	}
	order := strings.Compare(value.Text, operand.Text)
	if x, y := number(value), number(operand); x != nil && y != nil {
		order = x.Cmp(y)
	} else if value.Is(tree.Number) || operand.Is(tree.Number) || value.Text == "" {
		return false
	}
	return order < 0 && operator[0] == 'l' || order > 0 && operator[0] == 'g' ||
		order == 0 && strings.HasSuffix(operator, "e")
}

// equal lets 7 match "7", since APIs and the command line both give numbers as strings.
func equal(a, b *tree.Value) bool {
	if !a.IsScalar() || !b.IsScalar() {
		return a.String() == b.String()
	}
	if a.Kind != b.Kind || a.Is(tree.Number) {
		if x, y := number(a), number(b); x != nil && y != nil {
			return x.Cmp(y) == 0
		}
	}
	return a.Text == b.Text
}

// unordered returns a value of the item that where puts in order though it has none, and its path.
func unordered(item, where *tree.Value) (path, text string) {
	for path, condition := range where.Members {
		for operator, operand := range condition.Members {
			value := item.At(path)
			if !prose.OneOf(operator, "lt lte gt gte") || value.Scalar() == "" ||
				number(value) != nil && number(operand) != nil {
				continue
			}
			if !ordersAsText(value.Text) ||
				operand.Is(tree.Number) && strings.ContainsFunc(value.Text, unicode.IsDigit) {
				return path, value.Text
			}
		}
	}
	return "", ""
}
