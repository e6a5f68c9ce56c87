package extract

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/prose"
	"airlock/shared/weburl"
)

// nextWords are what pagers call the next page, folded. They serve only where neither the markup nor the numbers tell.
//
//nolint:misspell // not English
const nextWords = "next nextpage older olderposts 下一页 下一頁 下页 下頁 后页 後頁 次へ 次のページ 次 다음 weiter nächste nächsteseite " +
	"suivant suivante " +
	"pagesuivante siguiente próxima próximo seguinte successivo successiva avanti volgende nästa neste næste " +
	"seuraava następna dalej další " +
	"далее следующая вперед вперёд далі sonraki التالي הבא ถัดไป tiếp berikutnya selanjutnya अगला"

// Pager is what a page says of the pages after it.
type Pager struct {
	// Next is the address of the next one, or empty.
	Next string
	// Scripted says that one is offered by a button or a script, which no GET can stand for.
	Scripted bool
	// numbers are those of the pages that are linked.
	numbers []string
}

// HasMore reports whether anything suggests a page after so many.
func (p Pager) HasMore(read int) bool {
	return p.Next != "" || p.Scripted || slices.Contains(p.numbers, strconv.Itoa(read+1))
}

// Pager reads the page's links, by their markup first, then their numbers, then their words.
func (p *Page) Pager() (found Pager) {
	var pager pagerLinks
	walk(p.root, func(n *html.Node) bool {
		// A link in a list's row belongs to its record, whatever it says.
		if isTable(n) {
			if t := readTable(n); len(t.head) > 0 {
				pager.skipRows(t)
			}
		}
		if pager.skipped[n] {
			return false
		}
		pager.note(n)
		return true
	})
	for _, link := range []*html.Node{pager.byRelation, pager.byNumber(p), pager.byName(p)} {
		if link == nil {
			continue
		}
		if !leadsToPage(link) && link.DataAtom != atom.Link {
			found.Scripted = true
		} else if target := p.join(link); target != nil && target.String() != p.url.String() {
			return Pager{Next: target.String()}
		}
	}
	for _, link := range pager.numbered {
		if leadsToPage(link) && p.countsOn(link) && !p.isCurrent(link) {
			found.numbers = append(found.numbers, strings.Trim(lineOf(link), "[]"))
		}
	}
	return found
}

func (p *Page) join(link *html.Node) *weburl.URL {
	if p.base == nil {
		return nil
	}
	target, _ := p.base.Join(attribute(link, "href")) // a bad link leads nowhere
	return target
}

// isDisabled trusts a class only on a link or its wrapper. On a larger box it is about something else in there.
func isDisabled(n *html.Node) bool {
	isWrapper := func(n *html.Node) bool { return n.DataAtom != atom.Body && len(children(n)) == 1 }
	isMarked := func(n *html.Node) bool { return attribute(n, "aria-disabled") == "true" || hinted(n, "disabled") }
	return has(n, "disabled") || isMarked(n) || isWrapper(n.Parent) && isMarked(n.Parent)
}

type pagerLinks struct {
	skipped    map[*html.Node]bool
	byRelation *html.Node
	numbered   []*html.Node
	named      []*html.Node
}

func (l *pagerLinks) skipRows(t *table) {
	if l.skipped == nil {
		l.skipped = map[*html.Node]bool{}
	}
	for _, r := range t.body {
		l.skipped[r.node] = true
	}
}

func (l *pagerLinks) note(n *html.Node) {
	isButton := n.DataAtom == atom.Button ||
		n.DataAtom == atom.Input && (inputType(n) == "submit" || inputType(n) == "button")
	if n.DataAtom != atom.A && n.DataAtom != atom.Link && !isButton ||
		n.DataAtom == atom.A && !has(n, "href") && !has(n, "onclick") {
		return
	}
	if isDisabled(n) {
		return
	}
	text := strings.Trim(lineOf(n), "[]")
	if n.DataAtom == atom.Input {
		text = attribute(n, "value")
	}
	switch {
	case l.byRelation == nil && prose.OneOf("next", strings.ToLower(attribute(n, "rel"))):
		l.byRelation = n
	case n.DataAtom == atom.Link:
	case prose.IsDigits(text):
		l.numbered = append(l.numbered, n)
	case prose.OneOf(prose.Fold(text), nextWords), prose.OneOf(prose.Fold(description(n)), nextWords),
		hinted(n, "next") || hinted(n.Parent, "next") && len(children(n.Parent)) == 1, text == "›" ||
			text == ">" || text == "→":
		l.named = append(l.named, n)
	case text == "»" && len(l.named) == 0: // beside a single arrow, it means the last page
		l.named = append(l.named, n)
	}
}

// byNumber finds the link whose number follows the current page's: the number before it that is no link, or is marked.
func (l *pagerLinks) byNumber(p *Page) *html.Node {
	for _, link := range l.numbered {
		number, _ := strconv.Atoi(strings.Trim(lineOf(link), "[]")) // too long a number is no page
		before := shownBefore(link)
		if before == nil || strings.Trim(shownText(before), "[] ") != strconv.Itoa(number-1) {
			continue
		}
		if p.isCurrent(before) && (!leadsToPage(link) || p.countsOn(link)) {
			return link
		}
	}
	return nil
}

// shownBefore returns the nearest thing with text before a link, or before the item that wraps it.
func shownBefore(link *html.Node) *html.Node {
	for n, level := link, 0; n != nil && level < 3; n, level = n.Parent, level+1 {
		for before := n.PrevSibling; before != nil; before = before.PrevSibling {
			if shownText(before) != "" {
				return before
			}
		}
	}
	return nil
}

// shownText is the last number or word of text, and the first of an element, which may add "(current)".
func shownText(n *html.Node) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n\u00a0|,·[]()", r) }
	switch n.Type {
	case html.TextNode:
		if words := strings.FieldsFunc(n.Data, isSeparator); len(words) > 0 {
			return words[len(words)-1]
		}
	case html.ElementNode:
		if words := strings.FieldsFunc(lineOf(n), isSeparator); len(words) > 0 {
			return words[0]
		}
	}
	return ""
}

func (p *Page) isCurrent(n *html.Node) bool {
	isMarked := func(n *html.Node) bool {
		return has(n, "aria-current") || hinted(n, "current active selected cur on this")
	}
	link := n
	if n.DataAtom != atom.A && n.DataAtom != atom.Button {
		link = first(n, func(inner *html.Node) bool {
			return inner.DataAtom == atom.A || inner.DataAtom == atom.Button
		})
	}
	if link == nil || isMarked(n) || isMarked(link) || link.DataAtom == atom.A && !has(link, "href") {
		return true
	}
	target := p.join(link)
	return leadsToPage(link) && target != nil && target.String() == p.url.String()
}

// countsOn reports whether a link could be this list at another position, and not a record or another section.
func (p *Page) countsOn(link *html.Node) bool {
	target := p.join(link)
	if target == nil || target.Origin() != p.url.Origin() {
		return false
	}
	stem := func(path string) string {
		path = strings.TrimSuffix(strings.TrimSuffix(path, ".html"), ".htm")
		return strings.TrimSuffix(strings.TrimRight(path, "0123456789/_-"), "/page")
	}
	query, _ := url.ParseQuery(target.Query) // what can be read will do
	return target.Path == p.url.Path && len(query) > 0 ||
		target.Path != p.url.Path && strings.HasPrefix(stem(target.Path), stem(p.url.Path)) ||
		isInPager(link)
}

func isInPager(n *html.Node) bool {
	for level := 0; n != nil && level < 4; n, level = n.Parent, level+1 {
		if hinted(n, "pagination paginator pager pages paging pagebar") {
			return true
		}
	}
	return false
}

// byName takes a link that says next and stays in this list, or else a control that says so.
func (l *pagerLinks) byName(p *Page) (control *html.Node) {
	for _, link := range l.named {
		if leadsToPage(link) && p.countsOn(link) {
			return link
		}
		// A last page often keeps the link, with nothing behind it.
		isIdle := link.DataAtom == atom.A && !has(link, "onclick") && len(link.Attr) <= 2 &&
			prose.OneOf(strings.TrimRight(attribute(link, "href"), "; "), "# javascript: javascript:void(0)")
		// An arrow on its own may move anything.
		saysNext := prose.Fold(lineOf(link)+attribute(link, "value")) != "" || isInPager(link)
		if !leadsToPage(link) && !isIdle && saysNext {
			control = link
		}
	}
	return control
}
