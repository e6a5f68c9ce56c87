package locate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

var (
	countAfterName = regexp.MustCompile(` \(\d+\)$`)
	number         = regexp.MustCompile(`\d+`)
	// pageNumber tells a pager's link from a record's.
	pageNumber = regexp.MustCompile(`(?i)\b(p|page|paged|pos|offset|start)[=/]\d`)
)

// Describe returns step with its element told by role, name and place. record is the text that picks the element's
// record from a list, or "" where it belongs to none. typed has the texts that earlier steps typed, as for a search.
func Describe(p *page.Page, target *page.Node, step abi.Step, typed []string) (_ abi.Step, record string) {
	given := step
	step.Ref, step.Selector, step.Row, step.Column, step.Nth = "", "", "", "", ""
	step.Role, step.Name = target.Role, countAfterName.ReplaceAllString(target.Name(), "")
	if target.IsRow() || target.CodeEditor() != nil && target.Attr("aria-label") == "" {
		step.Name = "" // it is their content
	}
	twins, _, _ := Find(p, step) // only a selector can be malformed
	place := placesOf(append(slices.DeleteFunc(slices.Clone(twins), target.Contains), target))[target]
	isOnly := func(step abi.Step) bool {
		found, isExact, _ := Find(p, step)
		return isExact && len(found) == 1 && found[0] == target
	}
	if isRecord(place, step.Name != "" && len(twins) > 1) || given.Row != "" {
		keys := keysOf(place, target, append([]string{given.Row, given.Name}, typed...))
		for _, key := range keys {
			byRow, isFound := inRow(p, target, step, key, slices.ContainsFunc(keys, target.Contains))
			if isFound && place.Closest(isMenu) != nil {
				return byRow, ""
			} else if isFound {
				return byRow, byRow.Row
			}
		}
	}
	if step.Name != "" && isOnly(step) {
		if linksToRecord(p, target) {
			record = step.Name
		}
		return step, record
	}
	// A server reads a field's name, so that lasts.
	byField := step
	byField.Role, byField.Name, byField.Selector = "", "", target.Tag+`[name="`+target.Attr("name")+`"]`
	if target.Attr("name") != "" && isOnly(byField) {
		return byField, ""
	}
	step.Nth = nthOf(0, 1)
	twins, _, _ = Find(p, step)
	if at := slices.Index(twins, target); at >= 0 && step.NamesElement() {
		step.Nth = nthOf(at, len(twins))
		return step, ""
	}
	byField.Selector = cmp.Or(page.NewLocator(p).For(target), given.Selector)
	return byField, ""
}

// inRow tells an element by a text of its row. isValue says that its own text is one of the record's values, which is
// no name for it.
func inRow(p *page.Page, target *page.Node, step abi.Step, key *page.Node, isValue bool) (_ abi.Step, isFound bool) {
	step.Row, step.Column = page.Tidy(key.Text), ColumnOf(key)
	if isValue && !target.Contains(key) {
		hasRole := func(n *page.Node) bool { return n.IsControl() || n.IsCell() || isRow(n) || n.Acts && n.Role != "" }
		target = cmp.Or(target.Closest(hasRole), target)
		step.Role, step.Name = target.Role, ""
	}
	found, isExact, _ := Find(p, step) // only a selector can be malformed
	at := slices.Index(found, target)
	isElsewhere := func(n *page.Node) bool { return n.Closest(isRow) != target.Closest(isRow) }
	if len(found) > 1 && at >= 0 && target.Closest(isRow) != nil && !slices.ContainsFunc(found, isElsewhere) {
		step.Nth, found = nthOf(at, len(found)), found[at:at+1]
	}
	return step, isExact && step.NamesElement() && len(found) == 1 && found[0] == target
}

// isMenu reports whether the rows inside an element lead through the app, and are no records.
func isMenu(n *page.Node) bool {
	return n.Tag == "nav" || prose.OneOf(n.Role, "navigation menu") || prose.OneOf(n.Attr("id"), "menu nav sidebar")
}

// isRecord tells a list's row or card from a line of a form. hasTwins says that others have the same control.
func isRecord(place *page.Node, hasTwins bool) bool {
	isLike := func(n *page.Node) bool { return n != place && n.Shows && n.LooksLike(place) }
	hasLike := place.Parent != nil && slices.ContainsFunc(place.Parent.Children(), isLike)
	table := place.Closest((*page.Node).IsTable)
	if !place.IsRow() || table == nil || len(table.TableStart().Head) == 0 {
		return hasTwins && hasLike
	}
	takesText := func(n *page.Node) bool { return n.Shows && n.IsField() && !n.IsSwitch() }
	return !place.IsHead() && (!place.Holds(takesText) || hasLike && (hasTwins || place.Holds((*page.Node).IsLink)))
}

// keysOf lists the texts by which a person would know a record, the likeliest first. known are those that the caller
// has used.
func keysOf(place, target *page.Node, known []string) (keys []*page.Node) {
	const most = 12
	place.Find(func(n *page.Node) bool {
		if n.Tag == "" && prose.Fold(n.Text) != "" && n.Size > 0 && !namesAction(n, place) {
			keys = append(keys, n)
		}
		return false
	})
	rank := func(n *page.Node) int {
		switch {
		case slices.ContainsFunc(known, func(text string) bool { return fold(text) == fold(n.Text) }):
			return 0
		case target.Contains(n) && target != place:
			return 1
		case isWords(n):
			return 2
		}
		return 3
	}
	slices.SortStableFunc(keys, func(a, b *page.Node) int { return rank(a) - rank(b) })
	return keys[:min(len(keys), most)]
}

// namesAction reports whether a text is a control's, which each record has: "Edit", "Delete".
func namesAction(text, place *page.Node) bool {
	control := text.Closest(func(n *page.Node) bool { return n == place || n.IsControl() || n.Tag == "label" })
	if control == place {
		return false
	}
	words := strings.Fields(text.Text)
	isVerb := len(words) <= 2 && (effect.NamesChange(text.Text) ||
		prose.OneOf(prose.Fold(words[len(words)-1]), "edit view open show details copy preview 编辑 查看"))
	isInOthers := place.Parent != nil && slices.ContainsFunc(place.Parent.Children(), func(other *page.Node) bool {
		return other != place && other.Holds(func(n *page.Node) bool { return n.Tag == "" && n.Text == text.Text })
	})
	return !control.IsLink() || isVerb || isInOthers
}

// linksToRecord reports whether other links differ from this one only in a number.
func linksToRecord(p *page.Page, link *page.Node) bool {
	address := link.Attr("href")
	if !link.IsLink() || pageNumber.MatchString(address) {
		return false
	}
	for n := range p.All {
		if other := n.Attr("href"); n.Shows && other != address && n.IsLink() && n.Name() != link.Name() &&
			number.ReplaceAllString(other, "0") == number.ReplaceAllString(address, "0") {
			return true
		}
	}
	return false
}
