package markdown

import (
	"bytes"
	"net/url"
	"strings"
	"unicode/utf8"
)

// Typesetters draw a formula from boxes or as a picture. Its signs, read in the order of those boxes, say something
// else: σ/√n comes out as σ√n. So its source is written instead, or a mark that it had none.

// isSource tells a formula in an attribute from a setting such as data-math="inline".
func isSource(value []byte) bool {
	const shortestSetting = 4
	return len(value) > 0 && (len(value) < shortestSetting ||
		bytes.ContainsFunc(value, func(r rune) bool { return r < 'a' || r > 'z' }))
}

// hasSource says whether an element has its TeX in an attribute, and shows no more than that may draw.
func (p *page) hasSource(n *node) bool {
	const drawnToSource = 12 // a sign may be drawn twice, each time as a character reference
	attrs := p.attributes(n)
	return attrs.isFormula && n.holds&holdsBlock == 0 && n.text <= drawnToSource*(attrs.label.to-attrs.label.from+4)
}

// isDrawing recognises the output of KaTeX and MathJax. Until they have run, their elements hold TeX as text.
func (p *page) isDrawing(i int32, n *node) bool {
	if n.tag != tagSpan || n.end-i <= 2 || n.holds&holdsBlock != 0 {
		return n.tag == tagMathJax
	}
	class := p.bytes(p.attributes(n).class)
	if len(class) == 0 || class[0] != 'k' && class[0]|0x20 != 'm' {
		return false
	}
	switch string(class[:find(class, 0, ' ')]) {
	case "katex", "MathJax", "MathJax_SVG", "MathJax_CHTML", "mjx-chtml":
		return true
	}
	return false
}

func (r *renderer) writeDrawing(i int32, n *node) {
	next := n.end
	if next < r.nodes.count && r.node(next).tag == tagText && r.node(next).text == 0 {
		next++
	}
	if next < r.nodes.count && r.node(next).tag == tagMath && r.node(next).end == next+1 {
		return // the script with its source follows
	}
	for j := i + 1; j < n.end; j++ {
		inner := r.node(j)
		if inner.tag == tagMath || inner.tag != tagText && inner.tag != tagStop && r.hasSource(inner) {
			r.writeFormula(j, inner)
			return
		}
	}
	r.scratch = r.appendPlain(r.scratch[:0], i)
	switch utf8.RuneCount(r.scratch) {
	case 0:
		r.writeSign("[formula lost]")
	case 1:
		r.text(r.scratch)
	default:
		r.writeSign("[formula, layout lost:")
		r.separate(gapSpace)
		r.text(r.scratch)
		r.writeSign("]")
	}
}

// formulaIn is the TeX in the address of a picture that a service draws from it, or empty.
func formulaIn(address []byte) string {
	at := find(address, 0, '?')
	if at == len(address) {
		return ""
	}
	path, query := address[:at], string(appendDecoded(nil, address[at+1:], true))
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if key == "latex" || key == "tex" || key == "math" || key == "formula" ||
			key == "chl" && strings.Contains(query, "cht=tx") {
			return unescaped(value, url.QueryUnescape)
		}
	}
	// Other services take the whole query.
	hasCommand := strings.Contains(query, `\`) || strings.Contains(query, "%5C")
	if bytes.HasSuffix(path, []byte(".latex")) || bytes.HasSuffix(path, []byte("tex.cgi")) ||
		hasCommand && mentions(path, "tex", "math") {
		return strings.ReplaceAll(unescaped(query, url.PathUnescape), "&space;", " ")
	}
	return ""
}

// unescaped leaves text as it is where a "%" in it is no escape.
func unescaped(text string, unescape func(string) (string, error)) string {
	if source, err := unescape(text); err == nil {
		text = source
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
