package markdown

// hint is what the words of a class or id suggest. Authors write them in English whatever the page's
// language. Only words in general use belong here, and none is proof: see judgeNames.
type hint uint16

const (
	hintLinks   hint = 1 << iota // navigation, if it is mostly links
	hintPart                     // likewise, but each post or result may have one too
	hintSide                     // beside the content, and may have sentences
	hintChrome                   // asks the reader to do something else
	hintAdvert                   // does so without a link of its own
	hintNumbers                  // line numbers
	hintContent                  // belongs to the content
	hintPager
	hintExtra    // follows an article without being part of it
	hintAppendix // follows an article and belongs with it
)

func hintOfWord(word []byte) hint {
	switch string(word) {
	case "nav", "navi", "navbar", "navigation", "subnav", "topnav", "sidenav", "menu",
		"menus", "menubar", "submenu", "dropdown", "toolbar", "topbar", "masthead", "actions", "skip", "jump", "edit",
		"share", "sharing", "social", "login", "signin":
		return hintLinks
	case "header", "tools", "widget":
		return hintPart
	case "tags", "popular", "trending", "recommend", "recommended", "recommendations", "related", "promo":
		return hintPart | hintExtra
	case "teaser", "teasers", "subscription", "similar", "dialog":
		return hintExtra
	case "comment", "comments", "commentlist", "replies", "answer", "answers", "discussion", "thread", "reviews", "references",
		"sources", "bibliography", "downloads", "attachments":
		return hintAppendix
	case "sidebar", "side", "aside", "rail", "footer", "foot", "copyright", "banner":
		return hintSide
	case "breadcrumb", "breadcrumbs", "crumbs", "cookie", "cookies", "consent", "gdpr", "newsletter", "subscribe",
		"signup", "respond", "popup", "modal":
		return hintChrome
	case "ad", "ads", "advert", "advertisement", "advertising", "sponsored":
		return hintChrome | hintAdvert
	case "linenos", "lineno", "gutter":
		return hintNumbers
	case "admonition", "callout", "note", "warning", "footnote", "footnotes", "price":
		return hintContent
	case "pagination", "pager", "paging", "paginator":
		return hintPager
	}
	if hasPrefixFold(word, "nav") && hintOfWord(word[len("nav"):]) != 0 {
		return hintLinks // navmenu, navfooter
	}
	return 0
}

// hintsIn reads the words of names, which end at any non-letter and where camelCase starts another.
func hintsIn(names []byte) (found hint) {
	var word [16]byte
	length, negated := 0, false
	for i := 0; i <= len(names); i++ {
		c := byte(' ')
		if i < len(names) {
			c = names[i]
		}
		if c-'a' < 26 {
			word[length&15] = c
			length++
			continue
		}
		isUpper := c-'A' < 26
		if length > 0 && (!isUpper || names[i-1] >= 'a') {
			if length <= len(word) && !negated {
				found |= hintOfWord(word[:length])
				negated = describesState(word[:length])
			}
			length = 0
		}
		if isUpper {
			word[length&15] = c | 0x20
			length++
		}
		negated = negated && c > ' '
	}
	return found
}

// describesState recognises the first word of names such as "has-sidebar" and "tag-cookies",
// whose other words do not say what the element is.
func describesState(word []byte) bool {
	switch string(word) {
	case "has", "with", "no", "without", "tag", "category", "language":
		return true
	}
	return false
}
