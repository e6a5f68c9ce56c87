package markdown

import "airlock/guest/internal/markup"

// startTag is a start tag with what its attributes mean.
type startTag struct {
	attributes
	tag        tag
	flags      flags
	holds      holds
	selfClosed bool
	hidden     bool
	// shown overrides hidden, for content that the page reveals by itself.
	shown               bool
	isTeX, isLinkedData bool
	property            property
	// opens and labelledBy are the ids in aria-controls and aria-labelledby. isClosed is aria-expanded="false".
	opens, labelledBy span
	isClosed          bool
	// isStreamed marks a placeholder or a segment of a streamed page.
	isStreamed bool
	// spoken is the aria-label.
	spoken span
}

// role is what an ARIA role says about an element.
type role uint8

const (
	roleNone role = iota
	roleMain
	roleNavigation
	roleChrome
	roleAside
	roleNote
	roleLayout
	roleTab
	roleTabPanel
	roleAlert
)

func roleOf(name []byte) role {
	switch string(name) {
	case "main":
		return roleMain
	case "navigation", "menu", "menubar", "toolbar":
		return roleNavigation
	case "banner", "contentinfo", "search", "dialog", "alertdialog":
		return roleChrome
	case "complementary":
		return roleAside
	case "note", "doc-footnote", "doc-endnote", "doc-endnotes", "doc-biblioentry", "doc-tip", "doc-notice":
		return roleNote
	case "presentation", "none":
		return roleLayout
	case "alert":
		return roleAlert
	case "tab":
		return roleTab
	case "tabpanel":
		return roleTabPanel
	}
	return roleNone
}

// attribute notes one attribute of a start tag.
func (s *scanner) attribute(start *startTag, key []byte, at span) {
	value := s.bytes(at)
	switch string(key) {
	case "class":
		start.class = at
	case "id":
		start.id = at
		s.matchFragment(start, value)
		start.isStreamed = isStreamID(value, 'S') ||
			start.tag == tagTemplate && (isStreamID(value, 'B') || isStreamID(value, 'P'))
		start.shown = start.shown || start.isStreamed
	case "style":
		style := markup.ReadStyle(asString(value))
		start.hidden, start.unselectable = start.hidden || style.Hidden, style.Unselectable
		start.isLine = start.tag == tagSpan && style.Block
	case "hidden":
		start.hidden = start.hidden || markup.AttributeHides(asString(value))
	case "role":
		start.role = roleOf(value)
	case "aria-hidden":
		start.ariaHidden = string(value) == "true"
	case "aria-label":
		start.spoken = at
		if start.purpose.empty() && start.tag.is(block) {
			start.purpose = at
		}
	case "itemprop", "data-testid":
		start.purpose = at
	case "aria-controls":
		start.opens = at
	case "aria-labelledby":
		start.labelledBy = at
	case "aria-expanded":
		start.isClosed = string(value) == "false"
	case "data-math", "data-tex", "data-latex":
		if t := start.tag; (t == tagSpan || t == tagDiv || t == tagMathJax || t >= tagOther) && isSource(value) {
			start.label, start.isFormula = at, true
		}
	default:
		s.particularAttribute(start, key, at)
	}
}

// particularAttribute notes an attribute whose meaning depends on the element.
func (s *scanner) particularAttribute(start *startTag, key []byte, at span) {
	value := s.bytes(at)
	switch start.tag {
	case tagA, tagBase:
		switch string(key) {
		case "href":
			if start.flags&linked == 0 {
				start.value, start.flags = at, linked
			}
		case "name":
			if start.id.empty() {
				start.id = at
			}
			s.matchFragment(start, value)
		case "rel":
			if equalFold(value, "next") {
				start.holds |= holdsPager
			}
		}
	case tagImg, tagIframe, tagFrame, tagScript:
		s.embedAttribute(start, key, at)
	case tagTd, tagTh, tagOl, tagLi, tagPre, tagCode, tagDiv, tagMath:
		switch string(key) {
		case "colspan", "start", "value", "data-lang", "data-language":
			start.value = at
		case "rowspan", "alttext":
			start.label = at
		case "reversed":
			start.reversed = true
		}
	case tagInput, tagSelect, tagOption, tagLabel:
		s.fieldAttribute(start, key, at)
	case tagMeta:
		switch string(key) {
		case "content":
			start.value = at
		case "name", "property", "itemprop", "http-equiv":
			if found := propertyOf(value); found != propertyNone &&
				(found == propertyRefresh) == (string(key) == "http-equiv") {
				start.property = found
			}
		}
	case tagMfrac:
		if string(key) == "linethickness" {
			start.value = at
		}
	case tagMfenced:
		if string(key) == "open" {
			start.value = at
		} else if string(key) == "close" {
			start.label = at
		}
	case tagAnnotation:
		start.isTeX = start.isTeX || string(key) == "encoding" && equalFold(value, "application/x-tex")
	case tagTemplate, tagDialog:
		start.shown = start.shown || string(key) == "shadowrootmode" || string(key) == "open"
	}
}

func (s *scanner) embedAttribute(start *startTag, key []byte, at span) {
	const iconSize = 64
	value := s.bytes(at)
	switch string(key) {
	case "src":
		if start.value.empty() && !hasPrefixFold(value, "data:") {
			start.value = at
		}
	case "data-src", "data-original", "data-lazy-src":
		// Where an image loads lazily, src is a placeholder.
		if !at.empty() {
			start.value, start.isLazy = at, true
		}
	case "alt":
		start.decorative = at.empty()
		if !start.decorative {
			start.label = at
		}
	case "title":
		if start.label.empty() {
			start.label = at
		}
	case "width", "height":
		start.hidden = start.hidden || string(value) == "0" || string(value) == "1"
		start.isSmall = start.isSmall || number(value, iconSize) < iconSize
	case "type":
		start.isTeX = hasPrefixFold(value, "math/tex")
		start.isLinkedData = equalFold(value, "application/ld+json")
	}
}

func (s *scanner) matchFragment(start *startTag, id []byte) {
	if s.fragment != "" && s.target == 0 && string(s.decoder.decode(id, true)) == s.fragment {
		start.holds |= holdsTarget
	}
}
