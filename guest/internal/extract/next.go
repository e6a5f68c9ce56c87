package extract

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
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
	// Scripted says that one is offered by a button, a script or a link that acts, which no read can stand for.
	Scripted bool
	// Control, where the markup shows that it only turns pages, is the one to press. Choice is then a select's option.
	Control *page.Node
	Choice  string
	// Scrolls says that the markup has a sign of rows that load on scroll.
	Scrolls bool
	// Total is the count of all items that the page states, and Pages that of its pages. Zero is none.
	Total, Pages int
	// numbers are those of the pages that are linked.
	numbers []string
}

// HasMore reports whether anything suggests a page after so many.
func (p Pager) HasMore(read int) bool {
	return p.Next != "" || p.Scripted || p.Scrolls || p.Pages > read || slices.Contains(p.numbers, strconv.Itoa(read+1))
}

// Pager reads the page's links, by their markup first, then their numbers, then their words. Read the items first.
func (p *Page) Pager() (found Pager) {
	pager := p.pagerLinks(&found)
	// "Next" alone may call the next customer.
	isPaged := found.Total > 0 || found.Pages > 0 || len(pager.numbered) > 0
	for _, link := range []*node{pager.byRelation, pager.byNumber(p), pager.byName(p), pager.more, pager.byAddress(p)} {
		switch {
		case link == nil:
		case link.IsLink() && p.LinkActs(link):
			found.Scripted = true
		case link.IsLink() && (link != pager.more || !isScripted(link)) || link.Tag == "link":
			if target := p.Target(link); target != nil && target.String() != p.URL.String() {
				found.Next, found.Control, found.Scripted = target.String(), link, false
				return found
			}
		default:
			found.Scripted = true
			if found.Control == nil && (isPaged || link == pager.more || isInPager(link)) {
				found.Control = link
			}
		}
	}
	if found.Control == nil && pager.selector != nil {
		found.Scripted, found.Control, found.Choice = true, pager.selector, nextOption(pager.selector)
	}
	for _, link := range pager.numbered {
		if link.IsLink() && p.countsOn(link) && !p.isCurrent(link) {
			found.numbers = append(found.numbers, strings.Trim(link.Line(), "[]"))
		}
	}
	return found
}

// pagerLinks gathers the controls outside the records, and notes in found what else the page says of its list.
func (p *Page) pagerLinks(found *Pager) (pager pagerLinks) {
	// A link in a list's row belongs to its record, whatever it says.
	isRecord, last := map[*node]bool{}, p.LastRecord()
	for _, n := range p.records {
		isRecord[n] = true
	}
	isBelow := false
	p.Root().Walk(func(n *node) bool {
		if isList(n) {
			for _, r := range n.Table().Body {
				isRecord[r.Node] = isRecord[r.Node] || !standsForMore(r.Node)
			}
		}
		if !n.Shows && n.Document.Nodes != "" && n.Tag != "head" { // the running page has put it away
			return false
		}
		isBelow = isBelow || n == last
		found.Scrolls = found.Scrolls || last != nil && loadsOnScroll(n)
		if isRecord[n] {
			return false
		}
		pager.note(n)
		found.noteCounts(n, len(p.records))
		if isBelow && pager.more == nil && offersMore(n) && (!n.IsLink() || p.countsOn(n) || isScripted(n)) {
			pager.more = n
		}
		if n.Tag == "select" && pager.selector == nil && nextOption(n) != "" {
			pager.selector = n
		}
		return true
	})
	return pager
}

// isDisabled trusts a class only on a link or its wrapper. On a larger box it is about something else in there.
func isDisabled(n *node) bool {
	isWrapper := func(n *node) bool { return n.Tag != "body" && len(n.Children()) == 1 }
	isMarked := func(n *node) bool { return n.Attr("aria-disabled") == "true" || n.Hinted("disabled") }
	return n.Has("disabled") || isMarked(n) || isWrapper(n.Parent) && isMarked(n.Parent)
}

type pagerLinks struct {
	byRelation, more, selector *node
	numbered                   []*node
	named                      []*node
	// others are the links whose text says nothing, such as icons.
	others []*node
}

func (l *pagerLinks) note(n *node) {
	isButton := n.Tag == "button" || n.Tag == "input" && (n.Type() == "submit" || n.Type() == "button") ||
		n.Tag != "a" && (n.Role == "button" || n.Role == page.Clickable) && !n.HasControl
	isLink := n.Tag == "link" || n.Tag == "a" && (n.Has("href") || isScripted(n) || n.Is(abi.NodeClickable))
	if !isLink && !isButton || isDisabled(n) {
		return
	}
	text := strings.Trim(n.Line(), "[]")
	if n.Tag == "input" {
		text = n.Attr("value")
	}
	switch {
	case l.byRelation == nil && prose.OneOf("next", strings.ToLower(n.Attr("rel"))):
		l.byRelation = n
	case n.Tag == "link":
	case prose.IsDigits(text):
		l.numbered = append(l.numbered, n)
	case prose.OneOf(prose.Fold(text), nextWords), prose.OneOf(prose.Fold(n.Description()), nextWords),
		n.Hinted("next") || n.Parent.Hinted("next") && len(n.Parent.Children()) == 1, prose.OneOf(text, "› > →"):
		l.named = append(l.named, n)
	case text == "»" && len(l.named) == 0: // beside a single arrow, it means the last page
		l.named = append(l.named, n)
	case n.IsLink():
		l.others = append(l.others, n)
	}
}

// byAddress finds a link to this very list with the next page number, whatever it shows.
func (l *pagerLinks) byAddress(p *Page) *node {
	own, _ := url.ParseQuery(p.URL.Query) // what can be read will do
	byStep := map[int]*node{}
	for _, link := range l.others {
		target := p.Target(link)
		if target == nil || target.Origin() != p.URL.Origin() || target.Path != p.URL.Path {
			continue
		}
		query, _ := url.ParseQuery(target.Query)
		for _, key := range []string{"page", "paged", "pageno", "pagenum", "pg"} {
			to, err := strconv.Atoi(query.Get(key))
			from, _ := strconv.Atoi(cmp.Or(own.Get(key), "1"))
			rest := maps.Clone(own)
			rest[key] = query[key]
			if err == nil && maps.EqualFunc(rest, query, slices.Equal) {
				byStep[to-from] = link
			}
		}
	}
	// A first page that links to page 1 may count from 0.
	if byStep[0] != nil {
		return nil
	}
	return byStep[1]
}

// byNumber finds the link whose number follows the current page's: the number before it that is no link, or is marked.
func (l *pagerLinks) byNumber(p *Page) *node {
	for _, link := range l.numbered {
		number, _ := strconv.Atoi(strings.Trim(link.Line(), "[]")) // too long a number is no page
		before := shownBefore(link)
		if before == nil || strings.Trim(shownText(before), "[] ") != strconv.Itoa(number-1) {
			continue
		}
		if p.isCurrent(before) && (!link.IsLink() || p.countsOn(link)) {
			return link
		}
	}
	return nil
}

// shownBefore returns the nearest thing with text before a link, or before the item that wraps it.
func shownBefore(link *node) *node {
	for n, level := link, 0; n != nil && level < 3; n, level = n.Parent, level+1 {
		for before := n.Previous; before != nil; before = before.Previous {
			if shownText(before) != "" {
				return before
			}
		}
	}
	return nil
}

// shownText is the last number or word of text, and the first of an element, which may add "(current)".
func shownText(n *node) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\r\n\u00a0|,·[]()", r) }
	words := strings.FieldsFunc(n.Line(), isSeparator)
	switch {
	case len(words) == 0 || !n.Shows:
		return ""
	case n.Tag == "":
		return words[len(words)-1]
	}
	return words[0]
}

func (p *Page) isCurrent(n *node) bool {
	isMarked := func(n *node) bool {
		return n.Has("aria-current") || n.Hinted("current active selected cur on this")
	}
	link := n
	if n.Tag != "a" && n.Tag != "button" {
		link = n.Find(func(inner *node) bool {
			return inner.Tag == "a" || inner.Tag == "button"
		})
	}
	if link == nil || isMarked(n) || isMarked(link) || link.Tag == "a" && !link.Has("href") {
		return true
	}
	target := p.Target(link)
	return link.IsLink() && target != nil && target.String() == p.URL.String()
}

// countsOn reports whether a link could be this list at another position, and not a record or another section.
func (p *Page) countsOn(link *node) bool {
	target := p.Target(link)
	if target == nil || target.Origin() != p.URL.Origin() {
		return false
	}
	stem := func(path string) string {
		path = strings.TrimSuffix(strings.TrimSuffix(path, ".html"), ".htm")
		return strings.TrimSuffix(strings.TrimRight(path, "0123456789/_-"), "/page")
	}
	query, _ := url.ParseQuery(target.Query) // what can be read will do
	return target.Path == p.URL.Path && len(query) > 0 ||
		target.Path != p.URL.Path && strings.HasPrefix(stem(target.Path), stem(p.URL.Path)) ||
		isInPager(link)
}

func isInPager(n *node) bool {
	for level := 0; n != nil && level < 4; n, level = n.Parent, level+1 {
		if n.Hinted("pagination paginator pager pages paging pagebar") {
			return true
		}
	}
	return false
}

// byName takes a link that says next and stays in this list, or else a control that says so.
func (l *pagerLinks) byName(p *Page) (control *node) {
	for _, link := range l.named {
		if link.IsLink() && p.countsOn(link) {
			return link
		}
		// A last page often keeps the link, with nothing behind it.
		isIdle := link.Tag == "a" && !isScripted(link) && link.AttributeCount() <= 2 &&
			prose.OneOf(strings.TrimRight(link.Attr("href"), "; "), "# javascript: javascript:void(0)")
		// An arrow on its own may move anything.
		saysNext := prose.Fold(link.Line()+link.Attr("value")) != "" || isInPager(link)
		if !link.IsLink() && !isIdle && saysNext {
			control = link
		}
	}
	return control
}
