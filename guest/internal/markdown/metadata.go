package markdown

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"airlock/shared/weburl"
)

// property is what a <meta> gives.
type property uint8

const (
	propertyNone property = iota
	propertyRefresh
	propertyType
	propertyTitle
	propertyDescription
	propertyAuthor
	propertyPublished
	properties
)

// propertyOf knows the names of HTML, Open Graph, Dublin Core and scholarly citations.
func propertyOf(name []byte) property {
	var folded [len("citation_publication_date")]byte
	if len(name) > len(folded) {
		return propertyNone
	}
	for i, c := range name {
		folded[i] = lower(c)
	}
	switch string(folded[:len(name)]) {
	case "refresh":
		return propertyRefresh
	case "og:type":
		return propertyType
	case "og:title":
		return propertyTitle
	case "description", "og:description":
		return propertyDescription
	case "author", "article:author", "dc.creator", "dcterms.creator", "citation_author":
		return propertyAuthor
	case "article:published_time", "datepublished", "dc.date.issued", "dcterms.issued", "citation_publication_date",
		"citation_date", "pubdate", "date", "dc.date":
		return propertyPublished
	}
	return propertyNone
}

// noteMeta keeps the first value of each property.
func (b *builder) noteMeta(start *startTag) {
	value := b.bytes(start.value)
	isProfile := start.property == propertyAuthor && hasPrefixFold(value, "http")
	if b.meta[start.property].empty() && !isProfile {
		b.meta[start.property] = start.value
	}
}

// describe reads the page's metadata. unshown is its text, where the page itself has next to none.
func (p *page) describe(needsBrowser bool) (m Metadata, unshown string) {
	const longestTitle, longestName = 200, 100
	root := p.node(0)
	isBare := root.prose == 0 && (needsBrowser || root.text < proseRun && !p.shown.hasParagraph)
	var data linkedData
	for _, script := range p.linkedData {
		if isBare || needsBrowser || p.meta[propertyAuthor].empty() || p.meta[propertyPublished].empty() {
			data.read(p.bytes(script))
		}
	}
	first := func(limit int, values ...[]byte) (line string) {
		for _, value := range values {
			if line == "" {
				line = plainLine(appendDecoded(nil, value[:min(len(value), 8*limit)], true), limit)
			}
		}
		return line
	}
	m.Title = first(longestTitle, p.bytes(p.title), p.bytes(p.meta[propertyTitle]))
	m.Author = first(longestName, p.bytes(p.meta[propertyAuthor]), []byte(data.author()))
	m.Published = dayOf(first(longestName, p.bytes(p.meta[propertyPublished]), []byte(data.published)))
	switch {
	case (isBare || needsBrowser) && len(data.body) > int(root.text):
		unshown = data.body
	case isBare:
		unshown = cmp.Or(data.description, string(p.bytes(p.meta[propertyDescription])))
	}
	return m, unshown
}

// dayOf cuts the time from an ISO 8601 date.
func dayOf(date string) string {
	const day = len("2006-01-02")
	if len(date) > day && date[4] == '-' && date[7] == '-' {
		return date[:day]
	}
	return date
}

// plainLine makes one line of text, without controls and of at most limit bytes. It overwrites text.
func plainLine(text []byte, limit int) string {
	line := text[:0]
	for i := 0; i < len(text); {
		kind, size := classes[text[i]], 1
		if kind == wideLead {
			kind, size = classifyWide(text[i:])
		}
		if kind == blank {
			line = append(line, ' ')
		} else if kind != control {
			line = append(line, text[i:i+size]...)
		}
		i += size
	}
	line = collapse(line)
	return strings.ToValidUTF8(string(trim(cutAt(line, limit))), "")
}

// cutAt shortens text to at most limit bytes, between characters.
func cutAt(text []byte, limit int) []byte {
	for limit > 0 && limit < len(text) && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:min(limit, len(text))]
}

// writeUnshown appends text from the metadata, in which sites put both plain lines and HTML.
func (r *renderer) writeUnshown(text string, opts Options) bool {
	if !strings.Contains(text, "</") {
		text = strings.ReplaceAll(text, "\n", "<p>")
	}
	opts.Main, opts.Fragment = false, ""
	more := render(parsePage([]byte(text), opts), opts).out
	if len(more) == 0 || len(more) <= len(r.out) && strings.Contains(string(r.out), string(more)) {
		return false
	}
	if len(r.out) > 0 {
		r.out = append(r.out, "\n\n"...)
	}
	from := len(r.out)
	r.out = append(r.out, more...)
	r.moveMarks(from-len("\n\n")-1, len("\n\n"))
	return true
}

// refreshAddress is the address in a refresh's "5; url=address".
func refreshAddress(content []byte) []byte {
	at := bytes.IndexAny(content, ";,")
	if at < 0 {
		return nil
	}
	address := trim(content[at+1:])
	if key, value, found := bytes.Cut(address, []byte("=")); found && equalFold(trim(key), "url") {
		address = value
	}
	return bytes.Trim(address, `'" `)
}

// refreshTarget is where a page that only redirects leads.
func (p *page) refreshTarget(pageURL string) string {
	const longestNotice, longestWait = 400, 10
	content := p.bytes(p.meta[propertyRefresh])
	address := refreshAddress(content)
	if len(address) == 0 || len(address) > 4*longestParsed || number(content, 0) > longestWait ||
		p.node(0).text > longestNotice {
		return ""
	}
	r := newResolver(pageURL, p.bytes(p.base))
	target, ok := weburl.Resolve(r.base, string(r.relative(address)))
	page, _, _ := strings.Cut(target, "#")
	if !ok || page == r.page || !strings.HasPrefix(target, "http://") && !strings.HasPrefix(target, "https://") {
		return ""
	}
	return target
}
