package markdown

import (
	"bytes"
	"unicode"
)

// appendAddress appends an attribute's address as a destination, or nothing if it is refused.
func (r *renderer) appendAddress(out, raw []byte) []byte {
	prefix, rest, ok := r.resolver.resolve(raw)
	if !ok {
		return out
	}
	if len(prefix) > r.spare {
		prefix, rest = "", r.resolver.relative(raw)
	}
	if prefix == "" {
		return appendDestination(out, rest)
	}
	r.address = append(append(r.address[:0], prefix...), rest...)
	from := len(out)
	out = appendDestination(out, r.address)
	r.spare -= len(out) - from - len(rest)
	return out
}

func (r *renderer) enterLink(i int32, n *node) bool {
	if n.flags&linked == 0 || r.link != 0 {
		return true
	}
	href := r.bytes(r.attributes(n).value)
	if n.text == 0 && n.holds&holdsImage == 0 {
		// An icon, which its label describes.
		if label := r.bytes(r.attributes(n).label); len(label) > 0 && !hasPrefixFold(href, "#") &&
			(!r.main || n.holds&holdsPager != 0) {
			r.writeLink(label, href)
		}
		return true
	}
	if len(href) > 0 && href[0] == '#' && r.isPermalink(i, n) {
		return false
	}
	adjoins := r.linkEnd == i
	r.linkEnd = n.end
	if r.noAddresses || r.resolver.staysOnPage(href) {
		if adjoins {
			r.separate(gapSpace) // no brackets will part the two
		}
		return true
	}
	if r.main && n.text == 0 && isImageFile(href) {
		return true // the image again, larger
	}
	r.destination = r.appendAddress(r.destination[:0], href)
	if len(r.destination) > 0 {
		r.link, r.linkWaiting = i, true
	}
	return true
}

func isImageFile(address []byte) bool {
	path := address[:find(address, 0, '?')]
	ending := path[bytes.LastIndexByte(path, '.')+1:]
	return equalFold(ending, "jpg") || equalFold(ending, "jpeg") || equalFold(ending, "png") ||
		equalFold(ending, "gif") ||
		equalFold(ending, "webp") || equalFold(ending, "svg")
}

// isPermalink recognises the sign that links a heading or a definition to itself.
func (r *renderer) isPermalink(i int32, n *node) bool {
	if n.text == 0 || n.text > int32(len("&#x1F517;")) || n.end-i > 4 {
		return false
	}
	r.scratch = r.appendPlain(r.scratch[:0], i)
	switch string(r.scratch) {
	case "¶", "#", "§", "🔗":
		return true
	}
	return false
}

func (r *renderer) writeImage(n *node) {
	attrs := r.attributes(n)
	if source := formulaIn(r.bytes(attrs.value)); source != "" {
		r.writeCode(trim([]byte(source)))
		return
	}
	description := bytes.TrimFunc(r.decoder.decode(r.bytes(attrs.label), true), unicode.IsSpace)
	if attrs.label.empty() && r.isIllustration(n) {
		description = []byte("image")
	} else if attrs.label.empty() && (r.main || attrs.decorative) {
		if r.inCell && !attrs.decorative && r.node(r.table.cell).text == 0 {
			// The icon is the cell's value, and its file name all that tells it from the others.
			path := r.bytes(attrs.value)
			path = path[:find(path, 0, '?')]
			r.separate(gapSpace)
			r.text(path[bytes.LastIndexByte(path, '/')+1:])
		}
		return
	}
	r.scratch = r.scratch[:0]
	if !r.noAddresses {
		r.scratch = r.appendAddress(r.scratch, r.bytes(attrs.value))
	}
	switch {
	case r.noAddresses && attrs.label.empty():
		r.separate(gapSpace)
		r.writeSign("[image]")
		r.separate(gapSpace)
	case attrs.value.empty() && r.main && !attrs.isSmall && !r.inCell &&
		(r.link == 0 || r.node(r.link).text > 0 || r.hasTwin(n)):
		// Only a placeholder is left of it.
	case attrs.value.empty() || len(r.scratch) == 0:
		r.separate(gapSpace)
		r.text(description)
		r.separate(gapSpace)
	case r.lastImageEnd != len(r.out) || !bytes.Equal(r.scratch, r.lastImage): // else its <noscript> twin
		r.image(description, r.scratch)
		r.lastImage, r.lastImageEnd = append(r.lastImage[:0], r.scratch...), len(r.out)
	}
}

// hasTwin says whether another image comes right after n in its link, or the <noscript> or <picture> of one.
func (r *renderer) hasTwin(n *node) bool {
	if n.end >= r.node(r.link).end {
		return false
	}
	next := r.node(n.end)
	return (next.holds|holdsOf[next.tag])&holdsImage != 0
}

// isIllustration says whether an image without a description stands in a text, whose reader should know of it.
func (r *renderer) isIllustration(n *node) bool {
	attrs := r.attributes(n)
	if attrs.isSmall || attrs.value.empty() || attrs.decorative && !attrs.isLazy || r.link != 0 || r.inCell {
		return false
	}
	const mostWrappers = 5
	for range mostWrappers {
		n = r.node(n.parent)
		if n.text > 0 {
			break
		}
	}
	return n.prose > n.text/2 || n.tag == tagFigure || n.tag == tagArticle
}

// writeEmbedded links to the page that a frame shows or a <meta> redirects to.
func (r *renderer) writeEmbedded(n *node) {
	attrs := r.attributes(n)
	address, label := r.bytes(attrs.value), r.bytes(attrs.label)
	switch {
	case n.tag == tagMeta:
		address, label = refreshAddress(address), []byte("Redirect")
	case n.tag == tagIframe && len(label) == 0 && r.main && r.node(0).prose > 0:
		return
	case len(label) == 0:
		label = []byte("Frame")
	}
	if r.link == 0 && len(address) > 0 {
		r.writeLink(label, address)
	}
}

// writeLink writes a link whose text comes from an attribute.
func (r *renderer) writeLink(label, address []byte) {
	r.destination = r.appendAddress(r.destination[:0], address)
	if len(r.destination) > 0 {
		r.separate(gapSpace)
		r.linkWaiting = !r.noAddresses
		r.text(r.decoder.decode(label, true))
		r.endLink()
		r.separate(gapSpace)
	}
}
