package page

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/markup"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

func fold(name string) string { return strings.ToLower(TrimLabel(Tidy(name))) }

// sameRole also knows the names that Chrome's accessibility tree gives, which stored steps use.
func sameRole(n *Node, wanted string) bool {
	wanted = strings.ToLower(wanted)
	switch wanted {
	case "", n.Role:
		return true
	case "textbox", "searchbox":
		return n.Role == "textbox" || n.Role == "searchbox"
	case "combobox":
		return n.Has("list")
	case "disclosuretriangle":
		return n.Tag == "summary"
	case "image":
		return n.Role == "img"
	case "button":
		return n.Role == "file"
	case "cell":
		return n.IsCell()
	}
	return false
}

// fit says how well a node answers to a name. The higher, the better.
type fit int

const (
	noFit fit = iota
	partOfText
	partOfName
	wholeText
	otherName
	wholeName
)

func (n *Node) fit(name string) fit {
	if n.Tag == "" {
		switch text := fold(n.Text); {
		case text == name:
			return wholeText
		case strings.Contains(text, name):
			return partOfText
		}
		return noFit
	}
	own := fold(n.Name())
	switch {
	case own == name || name == "":
		return wholeName
	case n.Acts &&
		(fold(Writer{Pictures: true, Limit: maxName}.Inside(n)) == name || fold(n.Attr("placeholder")) == name ||
			fold(n.Attr("title")) == name || addsOnlyAHint(own, name)):
		return otherName
	case strings.Contains(own, name):
		return partOfName
	}
	return noFit
}

// addsOnlyAHint recognises a name that is followed by a shortcut, a count or an arrow, as in "Create page [e]".
func addsOnlyAHint(own, name string) bool {
	const longestHint = 16
	hint, starts := strings.CutPrefix(own, name+" ")
	isShortcut := strings.HasPrefix(hint, "[") && len(hint) <= longestHint
	isCount := strings.HasPrefix(hint, "(") && prose.IsDigits(strings.Trim(hint, "()"))
	return starts && (isShortcut || isCount || !markup.HasWords(hint))
}

// Match returns the elements that fit a step's role and name best, and whether they have that very name. Without a
// role, any visible text will do, since a page may listen for clicks far above the element that looks clickable.
func (p *Page) Match(step abi.Step) (best []*Node, exact bool) {
	name, top := fold(step.Name), noFit
	needsField := slices.Contains([]string{"type", "choose", "check", "uncheck"}, step.Action)
	for n := range p.All {
		isCandidate := step.Role != "" && n.Tag != "" && sameRole(n, step.Role)
		if step.Role == "" {
			isCandidate = n.Acts && (!needsField || n.IsField() || n.Tag == "label") && n.Role != "row" ||
				!needsField && (n.Tag == "" && n.Size > 0 || n.Is(Picture|Shape)) ||
				(step.Action == "drag" || step.Action == "upload") && n.Has("aria-label") ||
				step.Action == "choose" && n.OffersOptions()
		}
		if !n.Shows || !isCandidate {
			continue
		}
		fit := n.fit(name)
		if fit == noFit || fit < top {
			continue
		}
		if fit > top {
			best, top = nil, fit
		}
		if n.Tag == "" {
			n = n.Parent
		}
		// What is inside an element and has its name means the same.
		if len(best) == 0 || n.IsControl() || !best[len(best)-1].Acts || !best[len(best)-1].Contains(n) {
			best = append(best, n)
		}
	}
	return preferDialogs(best), top >= wholeText
}

// preferDialogs keeps what lies over the page, if anything does, since that is what a person would reach for.
func preferDialogs(found []*Node) []*Node {
	isOutside := func(n *Node) bool { return n.Closest((*Node).IsDialog) == nil }
	if inside := slices.DeleteFunc(slices.Clone(found), isOutside); len(inside) > 0 {
		return inside
	}
	return found
}

// Select returns the first visible element that a selector finds, or else the first, such as a hidden file field, or
// nil. With :contains() it takes the innermost, since all around a text contain it too.
func (p *Page) Select(selector string) (*Node, error) {
	s, err := ParseSelector(selector)
	byText := strings.Contains(selector, ":contains(") || strings.Contains(selector, ":has-text(")
	var found []*Node
	var hidden *Node
	for root := range p.Roots() {
		for _, n := range s.Find(root) {
			switch last := len(found) - 1; {
			case !n.Shows && !byText:
				hidden = cmp.Or(hidden, n)
			case !n.Shows:
			case byText && last >= 0 && found[last].Contains(n):
				found[last] = n
			default:
				found = append(found, n)
			}
		}
	}
	return cmp.Or(append(preferDialogs(found), hidden)...), err
}

// Nearest returns up to count controls that a step which found nothing may have meant.
func (p *Page) Nearest(step abi.Step, count int) []*Node {
	type scored struct {
		node  *Node
		score float64
	}
	wanted := pairsOf(fold(step.Name + " " + step.Selector))
	var all []scored
	for n := range p.All {
		if !n.Acts {
			continue
		}
		score := likeness(wanted, fold(n.Name()))
		if step.Selector != "" {
			score = max(score, likeness(wanted, fold(n.Attr("id"))))
		}
		if step.Role != "" && sameRole(n, step.Role) || step.Action == "type" && n.IsField() {
			score += 0.25
		}
		all = append(all, scored{n, score})
	}
	slices.SortStableFunc(all, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var nearest []*Node
	for _, s := range all[:min(len(all), count)] {
		nearest = append(nearest, s.node)
	}
	return nearest
}

func pairsOf(text string) map[string]bool {
	pairs := map[string]bool{}
	for i := 0; i+2 <= len(text); i++ {
		pairs[text[i:i+2]] = true
	}
	return pairs
}

// likeness is the share of neighbouring bytes that two texts have in common, from 0 to about 1.
func likeness(wanted map[string]bool, text string) float64 {
	shared := 0
	for i := 0; i+2 <= len(text); i++ {
		if wanted[text[i:i+2]] {
			shared++
		}
	}
	return 2 * float64(min(shared, len(wanted))) / float64(len(wanted)+len(text)+1)
}
