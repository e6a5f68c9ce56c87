package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
)

// The words of lists that go on, folded.
const (
	moreWords = "more moreresults moreitems loadolder showolder mehr mehrladen mehranzeigen weitereladen " +
		"weitereanzeigen voirplus afficherplus chargerplus cargarmás vermás mostrarmás carregarmais vermais " +
		"caricaaltri mostraaltri meerladen toonmeer pokażwięcej показатьещё показатьеще загрузитьещё " +
		"加载更多 查看更多 显示更多 載入更多 もっと見る さらに表示 더보기"
	pageWords  = "page seite página pagina strona страница стр 第 页 頁 ページ 페이지"
	ofWords    = "of outof von de sur di van z из av af 共 全"
	countWords = "results items records entries rows matches total ergebnisse einträge résultats resultados " +
		"registros risultati записей 条 条记录 條 筆 件"
)

// LastRecord is the element of the last item that was read, or nil.
func (p *Page) LastRecord() *page.Node {
	if len(p.records) == 0 {
		return nil
	}
	return p.records[len(p.records)-1]
}

// HasScript reports whether a served page runs any.
func (p *Page) HasScript() bool {
	return p.Root().Holds(func(n *node) bool {
		return n.Tag == "script" && !strings.Contains(n.Type(), "json") || n.Tag == "body" && n.Has("onload")
	})
}

// HasStyleSheet reports whether a served page has one.
func (p *Page) HasStyleSheet() bool {
	return p.Root().Holds(func(n *node) bool {
		return n.Tag == "style" || n.Tag == "link" && prose.OneOf("stylesheet", strings.ToLower(n.Attr("rel")))
	})
}

func isScripted(n *node) bool {
	return slices.ContainsFunc([]string{"onclick", "hx-get", "data-hx-get", "data-remote", "data-turbo-stream"}, n.Has)
}

func saysMore(text string) bool {
	const longest = 4
	words := strings.Fields(strings.ToLower(text))
	isMore := func(word string) bool { return prose.Fold(word) == "more" }
	return prose.OneOf(prose.Fold(text), moreWords) || len(words) > 1 && len(words) <= longest &&
		prose.OneOf(words[0], "load show view see") && slices.ContainsFunc(words, isMore)
}

// offersMore recognises "Load more", which a menu named "More" is not.
func offersMore(n *node) bool {
	const longest = 60
	isControl := n.Role == "button" || n.Role == "link" || n.Role == page.Clickable || isScripted(n)
	opensMenu := slices.ContainsFunc([]string{"aria-haspopup", "aria-expanded", "data-toggle", "data-bs-toggle"}, n.Has)
	if !isControl || opensMenu || !n.Shows || n.Size > longest || isDisabled(n) {
		return false
	}
	isAside := func(at *node) bool { return at.Tag == "aside" || at.Tag == "footer" && at.Parent.Tag == "body" }
	return (saysMore(n.Name()) || n.Hinted("loadmore") || n.Hinted("load") && n.Hinted("more")) &&
		n.Closest(isAside) == nil
}

// standsForMore recognises a last row that is no record, but the place where more will come.
func standsForMore(row *node) bool {
	const longest = 30
	if row.Size > longest {
		return false
	}
	return prose.OneOf(prose.Fold(row.Line()), "loading loadingmore 加载中") ||
		saysMore(row.Line()) && row.Holds(offersMore)
}

func loadsOnScroll(n *node) bool {
	if n.Is(page.Undrawn) {
		return true
	}
	if n.AttributeCount() == 0 {
		return false
	}
	trigger := n.Attr("hx-trigger") + n.Attr("data-hx-trigger")
	return trigger != "" && prose.Mentions(trigger, "revealed", "intersect") ||
		n.Hinted("infinite endless sentinel") || n.Has("data-infinite-scroll") ||
		n.Attr("data-next-page")+n.Attr("data-next-url")+n.Attr("data-next-cursor") != "" ||
		n.Tag == "turbo-frame" && n.Attr("loading") == "lazy" && prose.Mentions(n.Attr("src"), "page", "cursor")
}

// nextOption returns the option after the chosen one, if the select lists pages: 1, 2, 3 and so on.
func nextOption(n *node) string {
	options, chosen := n.Options(), 0
	isNamed := isInPager(n) || prose.OneOf(prose.Fold(n.Attr("name")), "p pg") ||
		prose.Mentions(n.Attr("name")+n.Attr("id")+n.Attr("onchange")+n.Name(), strings.Fields(pageWords)...)
	for i, option := range options {
		numbers, words := splitCounts(option.OptionText())
		if len(numbers) == 0 || numbers[0] != i+1 {
			return ""
		}
		isNamed = isNamed || prose.OneOf(words[0], pageWords)
		if n.Value().Scalar() == option.OptionText() {
			chosen = i
		}
	}
	if !isNamed || chosen+1 >= len(options) || n.IsDisabled() {
		return ""
	}
	return options[chosen+1].OptionText()
}

// SubmitOf returns the button that sends a page selector's form, or nil where the select does that itself.
func SubmitOf(selector *page.Node) *page.Node {
	const mostText = 200
	form := selector.Closest(func(at *node) bool { return at.Tag == "form" })
	if form == nil || form.Size > mostText+selector.Size || selector.Has("onchange") {
		return nil
	}
	return form.Find(func(n *node) bool {
		return n.Shows && (n.Tag == "button" && n.Type() != "button" || n.Type() == "submit")
	})
}

// noteCounts reads what a short text says of the list's length. onPage is how many records the page has.
func (p *Pager) noteCounts(n *node, onPage int) {
	const longest = 80
	if n.Size == 0 || n.Size > longest || !n.Shows || onPage == 0 || n.IsField() || n.Tag == "option" {
		return
	}
	numbers, words := splitCounts(n.Line())
	for i, number := range numbers {
		before, after := words[i], words[i+1]
		isOf := i > 0 && (prose.OneOf(before, ofWords) || before == "/" || strings.HasSuffix(before, "共"))
		isRange := i > 1 && words[i-1] != "/" && numbers[i-1]-numbers[i-2]+1 == onPage               // 21 to 40 of 200
		isBareFraction := len(numbers) == 2 && before == "/" && words[0]+after == "" && isInPager(n) // 1 / 6
		switch {
		case isOf && (isPageWord(words[i-1]) || isBareFraction) && numbers[i-1] <= number:
			if numbers[i-1] < number {
				p.Pages = number
			}
		case (isOf || strings.HasPrefix(after, "total")) && isRange && number >= numbers[i-1],
			isOf && len(numbers) == 2 && before != "/" && numbers[0] == onPage && number >= onPage:
			p.Total = number
		case p.Total == 0 && len(numbers) == 1 && number >= onPage && statesCount(n, before, after):
			p.Total = number
		}
	}
}

func isPageWord(text string) bool {
	endsIn := func(word string) bool { return strings.HasSuffix(text, word) }
	return slices.ContainsFunc(strings.Fields(pageWords), endsIn)
}

// statesCount recognises "200 results", which "50 items per page" and a link to other items are not.
func statesCount(n *node, before, after string) bool {
	isElsewhere := func(at *node) bool { return at.Tag == "a" || at.Tag == "aside" || at.Tag == "label" }
	endsInNoun := prose.OneOf(strings.TrimSuffix(after, "found"), countWords)
	isPlural := strings.HasSuffix(after, "s") && after != "pages" && len(strings.Fields(n.Line())) == 2
	var isCount bool
	switch {
	case before == "": // in a pager, any plural will do
		isCount = endsInNoun || isPlural && isInPager(n)
	case prose.OneOf(before, "found total 共"): // "Total: 250" alone may be a sum
		isCount = endsInNoun
	default:
		isCount = after == "" && prose.OneOf(strings.TrimPrefix(before, "total"), countWords)
	}
	return isCount && n.Closest(isElsewhere) == nil && !n.HasControl
}

// splitCounts returns the whole numbers in text, and the folded words before, between and after them.
func splitCounts(text string) (numbers []int, words []string) {
	const mostDigits, group = 9, len(",000")
	for {
		start := strings.IndexAny(text, "0123456789")
		if start < 0 {
			return numbers, append(words, prose.Fold(text))
		}
		word := prose.Fold(text[:start])
		if strings.TrimSpace(text[:start]) == "/" {
			word = "/"
		}
		digits := ""
		for text = text[start:]; ; text = text[1:] {
			rest := strings.TrimLeftFunc(text, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsDigit(r) })
			digits, text = digits+text[:len(text)-len(rest)], rest
			if len(text) < group || text[0] != ',' && text[0] != '.' || !prose.IsDigits(text[1:group]) {
				break
			}
		}
		number, _ := strconv.Atoi(digits[:min(len(digits), mostDigits)]) // only digits
		numbers, words = append(numbers, number), append(words, word)
	}
}
