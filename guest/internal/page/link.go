package page

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/prose"
	"airlock/shared/effect"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// IsLink reports whether the element leads to a web address: not to a script, a mail or a place in the page.
func (n *Node) IsLink() bool {
	if n.Tag != "a" {
		return false
	}
	href := strings.TrimSpace(n.Attr("href"))
	scheme, _, hasScheme := strings.Cut(href, ":")
	isWeb := !hasScheme || strings.ContainsAny(scheme, "/?") || prose.OneOf(strings.ToLower(scheme), "http https")
	return href != "" && href[0] != '#' && isWeb
}

// Target is where a link leads, or nil.
func (p *Page) Target(link *Node) *weburl.URL {
	if p.base == nil {
		return nil
	}
	target, _ := p.base.Join(link.Attr("href")) // a bad link leads nowhere
	return target
}

// Absolute resolves an address. Most need no parser, which is slow in Wasm.
func (p *Page) Absolute(href string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_?=&"
	if p.base == nil {
		return href
	}
	if strings.HasPrefix(href, "/") && !strings.HasPrefix(href, "//") && strings.Trim(href, plain) == "" {
		return p.base.Origin() + href
	}
	if target, err := p.base.Join(href); err == nil {
		return target.Href()
	}
	return href
}

// LinkActs reports whether anything suggests that following a link changes something.
func (p *Page) LinkActs(link *Node) bool {
	return p.isBuiltToAct(link, link.Attr("href")) || effect.NamesChange(link.Line())
}

// isBuiltToAct weighs all but the link's own text, which may be a record's title.
func (p *Page) isBuiltToAct(link *Node, href string) bool {
	for rest := link.attributes; rest != ""; {
		var name, value string
		name, rest = cutField(rest)
		value, rest = cutField(rest)
		if attributeActs(name, value) {
			return true
		}
	}
	isIcon, isNext := link.Size <= int32(len("×")+1), prose.OneOf("next", link.Attr("rel"))
	return p.addressActs(href) || !isNext && p.hasOwnToken(href) ||
		isIcon && link.Holds(func(n *Node) bool {
			icon := n.iconName()
			return effect.NamesChange(n.Caption()) || effect.NamesChange(icon) || prose.OneOf(icon, "times xmark close")
		})
}

func attributeActs(name, value string) bool {
	switch strings.TrimPrefix(name, "data-") {
	case "method", "turbo-method", "ajax-method":
		return !strings.EqualFold(value, "get")
	case "confirm", "turbo-confirm", "ajax-confirm", "hx-confirm", "hx-post", "hx-put", "hx-patch", "hx-delete":
		return true
	case "onclick":
		return prose.Mentions(value, "confirm", "submit(")
	case "id", "action":
		return effect.NamesChange(value)
	case "class":
		return slices.ContainsFunc(strings.Fields(value), func(class string) bool {
			// Style sheets use these verbs for looks: text-truncate, items-start, text-reset.
			isLook := prose.Mentions(class, "truncate", "start", "reset", "toggle", ":")
			return !isLook && (effect.NamesChange(class) || class == "btn-danger")
		})
	}
	return false
}

// linkMemory keeps what is known of addresses by their pattern, since the rows of a list repeat them.
type linkMemory struct {
	acts map[string]bool
	// patterns counts those of the page's links, and tokens those that carry each token.
	patterns int
	tokens   map[string]int
}

// patternOf is equal for addresses that differ only in their numbers.
func patternOf(href string) string {
	pattern := make([]byte, 0, len(href))
	for i, c := range []byte(href) {
		// ?delete=0 says something else than ?delete=7.
		if c < '0' || c > '9' || c == '0' && i > 0 && href[i-1] == '=' {
			pattern = append(pattern, c)
		} else if len(pattern) == 0 || pattern[len(pattern)-1] != '1' {
			pattern = append(pattern, '1')
		}
	}
	return string(pattern)
}

func (p *Page) addressActs(href string) bool {
	pattern := patternOf(href)
	if acts, known := p.links.acts[pattern]; known {
		return acts
	}
	acts := true // where it cannot be read
	if target, err := weburl.Parse(p.Absolute(href)); err == nil && p.URL != nil {
		// What a link shares with the page's own path names the section, as in /refund/7 on /refund.
		own, theirs := strings.Split(p.URL.Path, "/"), strings.Split(target.Path, "/")
		for len(own) > 0 && len(theirs) > 0 && own[0] == theirs[0] {
			own, theirs = own[1:], theirs[1:]
		}
		target.Path = "/" + strings.Join(theirs, "/")
		acts = effect.URLNamesChange(target)
	}
	if p.links.acts == nil {
		p.links.acts = map[string]bool{}
	}
	p.links.acts[pattern] = acts
	return acts
}

// tokensOf returns the query keys that are named like a token, and the address without their values.
func tokensOf(href string) (keys []string, rest string) {
	rest, query, _ := strings.Cut(href, "?")
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if len(value) >= 4 && secret.Named(key) {
			keys, pair = append(keys, key), key
		}
		rest += "&" + pair
	}
	return keys, rest
}

// hasOwnToken reports whether an address carries a token that the page's ordinary links do without.
func (p *Page) hasOwnToken(href string) bool {
	if !strings.Contains(href, "?") {
		return false
	}
	keys, _ := tokensOf(href)
	if len(keys) > 0 && p.links.tokens == nil {
		p.countTokens()
	}
	const several = 3
	return slices.ContainsFunc(keys, func(key string) bool {
		return p.links.tokens[key] < several || p.links.tokens[key]*4 < p.links.patterns*3
	})
}

func (p *Page) countTokens() {
	seen := map[string]bool{}
	p.links.tokens = map[string]int{}
	for n := range p.All {
		if !n.IsLink() {
			continue
		}
		keys, rest := tokensOf(n.Attr("href"))
		if pattern := patternOf(rest); !seen[pattern] {
			seen[pattern] = true
			for _, key := range keys {
				p.links.tokens[key]++
			}
		}
	}
	p.links.patterns = len(seen)
}

// rowLink is a link of which nothing but its text may say that it acts.
type rowLink struct {
	node          *Node
	pattern, text string
	saysChange    bool
}

// RecordLinks returns for each row the link to its record's page: its first that does not act, or nil.
func (p *Page) RecordLinks(rows []*Node) []*Node {
	links := make([][]rowLink, len(rows))
	// harmless counts by pattern the links whose text names no change, and uses the others by how they start.
	harmless, uses := map[string]int{}, map[string]int{}
	for i, row := range rows {
		links[i] = p.rowLinks(row)
		for _, l := range links[i] {
			if l.saysChange {
				uses[l.pattern+l.text]++
				uses[l.pattern+l.verb()]++
			} else {
				harmless[l.pattern]++
			}
		}
	}
	// "Delete old backups" is a title if it leads where other rows' titles do, or to a number with no verb that
	// other rows repeat.
	isRecord := func(l rowLink) bool {
		if harmless[l.pattern] > 0 {
			return !l.saysChange || uses[l.pattern+l.text] == 1
		}
		return isSentence(l.text) && strings.HasSuffix(l.pattern, "1") && uses[l.pattern+l.verb()] == 1
	}
	chosen := make([]*Node, len(rows))
	for i := range rows {
		if at := slices.IndexFunc(links[i], isRecord); at >= 0 {
			chosen[i] = links[i][at].node
		}
	}
	return chosen
}

// rowLinks returns a row's links up to the first that is plainly harmless.
func (p *Page) rowLinks(row *Node) (links []rowLink) {
	row.Holds(func(n *Node) bool {
		if !n.IsLink() {
			return false
		}
		text := n.start()
		href := withoutSlug(n.Attr("href"), text)
		if p.isBuiltToAct(n, href) {
			return false
		}
		links = append(links, rowLink{n, patternOf(href), text, effect.NamesChange(text)})
		return !links[len(links)-1].saysChange
	})
	return links
}

// verb is the start of the text, and differs from any whole one.
func (l rowLink) verb() string {
	const size = 6 // a short word, or two Chinese characters
	return "\n" + l.text[:min(len(l.text), size)]
}

func isSentence(text string) bool {
	const mostSigns = 5
	signs := utf8.RuneCountInString(text)
	return strings.Count(text, " ") >= 2 || signs > mostSigns && signs*2 < len(text) && !strings.Contains(text, " ")
}

// withoutSlug makes /posts/delete-old-backups /posts/1, where the last part only spells the link's text.
func withoutSlug(href, text string) string {
	folder, last := path.Split(strings.TrimSuffix(href, "/"))
	if !isSentence(text) || strings.Contains(href, "?") || strings.ContainsAny(folder, "0123456789") {
		return href
	}
	if slug, _ := url.PathUnescape(last); strings.HasSuffix(prose.Fold(slug), prose.Fold(text)) {
		return folder + "1"
	}
	return href
}
