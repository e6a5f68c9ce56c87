package extract

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// Rule says by CSS which elements are the items, and where in each its fields are.
type Rule struct {
	each   page.Selector
	fields []fieldRule
}

type fieldRule struct {
	name string
	// where is nil for the item itself, and attribute empty for its text.
	where     page.Selector
	attribute string
}

// NewRule checks {"each": CSS, "fields": {name: CSS}}. A field's selector may end in @attribute.
func NewRule(written *tree.Value) (_ *Rule, err error) {
	each, fields := written.Get("each"), written.Get("fields")
	isUnknown := func(key string) bool { return key != "each" && key != "fields" }
	isNoText := func(v *tree.Value) bool { return !v.Is(tree.String) }
	if each == nil && fields == nil || slices.ContainsFunc(written.Keys, isUnknown) || each != nil && isNoText(each) ||
		fields != nil && !fields.Is(tree.Object) {
		return nil, fault.New(fault.InvalidArgs, "bad-extract",
			`extract is not "rows", "fields" or an object of selectors`).
			Fix(`Write {"each": "li.order", "fields": {"name": "h3", "link": "a@href"}}.`)
	}
	for name, field := range fields.Members {
		if isNoText(field) {
			return nil, fault.New(fault.InvalidArgs, "bad-extract",
				"the field %.100q of extract is not a selector", name).
				Fix(`Give a string such as "h3" or "a@href". ` +
					`The step's match takes a part of a value.`)
		}
	}
	rule := &Rule{}
	if each != nil {
		rule.each, err = page.ParseSelector(each.Text)
		if err != nil {
			return nil, err
		}
	}
	for name, member := range fields.Members {
		field, css := fieldRule{name: name}, member.Text
		if at := strings.LastIndexByte(css, '@'); at >= 0 && !strings.ContainsAny(css[at:], `"')]`) {
			css, field.attribute = css[:at], strings.ToLower(strings.TrimSpace(css[at+1:]))
		}
		css = strings.TrimSpace(strings.TrimPrefix(css, ":scope"))
		if css != "" {
			field.where, err = page.ParseSelector(css)
			if err != nil {
				return nil, err
			}
		}
		rule.fields = append(rule.fields, field)
	}
	return rule, nil
}

// Apply returns an item for each element that the rule picks; with no each, the page is the only one.
// A field is its first match, or null. With no fields, a table gives its rows.
func (p *Page) Apply(rule *Rule) (items []*tree.Value) {
	elements := []*node{p.Root()}
	p.records = nil
	if rule.each != nil {
		elements = rule.each.Find(p.Root())
	}
	if len(rule.fields) == 0 && !slices.ContainsFunc(elements, (*node).IsTable) {
		return p.listItems(elements) // together, since a row's link is judged beside the others
	}
	for _, n := range elements {
		switch {
		case len(rule.fields) > 0:
			items, p.records = append(items, p.pick(n, rule.fields)), append(p.records, n)
		case n.IsTable():
			items = append(items, p.tableItems(n.Table())...)
		default:
			items = append(items, p.listItems([]*node{n})...)
		}
	}
	return items
}

func (p *Page) pick(element *node, fields []fieldRule) *tree.Value {
	item := newRecord()
	for _, field := range fields {
		found := []*node{element}
		if field.where != nil {
			found = field.where.Find(element)
		}
		switch {
		case len(found) == 0, field.attribute != "" && !found[0].Has(field.attribute), found[0].IsPassword():
			item.add(field.name, &tree.Value{})
		case field.attribute == "" && found[0].Type() != "hidden":
			item.add(field.name, valueOf(found[0]))
		case prose.OneOf(field.attribute, "href src action"):
			item.add(field.name, tree.Text(p.Absolute(found[0].Attr(field.attribute))))
		default:
			item.add(field.name, tree.Text(attributeValue(found[0], field.attribute)))
		}
	}
	return &item.Value
}

// attributeValue masks a value by the name that the page gives it, which the caller's name for it would hide.
func attributeValue(n *node, name string) string {
	value := n.Attr(cmp.Or(name, "value"))
	if value != "" && (secret.Named(name) || name != "name" && secret.Named(n.Attr("name"))) {
		return secret.Mask
	}
	return value
}
