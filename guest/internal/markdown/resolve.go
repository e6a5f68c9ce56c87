package markdown

import (
	"bytes"
	"strings"

	"airlock/shared/weburl"
)

// resolver makes addresses absolute. The URL parser costs as much for one link as all else does for
// a paragraph, so plain references are joined to the parts of a base that was parsed once.
type resolver struct {
	// base has no fragment. Its scheme, origin and path end at these offsets, which are zero without one.
	base                          string
	schemeEnd, originEnd, pathEnd int
	// page is the address of the page itself, without its fragment.
	page string
	// slashes holds the offset of each slash in the path.
	slashes []int
	// parserBudget is how many more bytes the parser may be given.
	parserBudget int
	decoder      decoder
	buffer       []byte
}

// longestParsed bounds what the parser is given at once: its cost grows faster than its input.
const longestParsed = 2048

func newResolver(pageURL string, baseHref []byte) resolver {
	r := resolver{parserBudget: 100_000}
	base, err := weburl.Parse(pageURL)
	if err == nil {
		r.page = base.String()
	}
	if len(baseHref) > longestParsed {
		return r
	}
	if href := string(r.decoder.decode(baseHref, true)); href != "" && err == nil {
		if declared, err := base.Join(href); err == nil {
			base = declared
		}
	}
	if err == nil {
		r.base, r.schemeEnd, r.originEnd = base.String(), len(base.Scheme)+1, len(base.Origin())
		r.pathEnd = r.originEnd + len(base.Path)
		for i := r.originEnd; i < r.pathEnd; i++ {
			if r.base[i] == '/' {
				r.slashes = append(r.slashes, i)
			}
		}
	}
	return r
}

// resolve returns an attribute's address as a part of the base and what follows that, valid until the
// next call. It refuses addresses that run script or carry their own data.
func (r *resolver) resolve(raw []byte) (prefix string, rest []byte, ok bool) {
	ref := r.relative(raw)
	scheme := schemeOf(ref)
	for _, refused := range [...]string{"javascript", "data", "vbscript", "blob", "about", "file"} {
		if equalFold(scheme, refused) {
			return "", nil, false
		}
	}
	if r.base == "" {
		return "", ref, len(ref) > 0
	}
	prefix, rest = "", ref
	if scheme == nil {
		prefix, rest = r.split(ref)
	}
	if cost := len(r.base) + len(ref); cost <= min(longestParsed, r.parserBudget) && needsParser(rest, scheme) {
		r.parserBudget -= cost
		absolute, ok := weburl.Resolve(r.base, string(ref))
		return "", []byte(absolute), ok
	}
	return prefix, rest, true
}

// staysOnPage recognises a link to a part of the page itself. "#/inbox" and "#!inbox" are an app's other pages.
func (r *resolver) staysOnPage(raw []byte) bool {
	at := find(raw, 0, '#')
	if at == len(raw) || hasPrefixFold(raw[at:], "#/") || hasPrefixFold(raw[at:], "#!") {
		return false
	}
	if at == 0 {
		return true
	}
	prefix, rest, ok := r.resolve(raw)
	rest = rest[:find(rest, 0, '#')]
	return ok && len(prefix)+len(rest) == len(r.page) && strings.HasPrefix(r.page, prefix) &&
		r.page[len(prefix):] == string(rest)
}

// relative returns an address as written, less tabs and line breaks, which browsers ignore even in a scheme.
func (r *resolver) relative(raw []byte) []byte {
	ref := trim(r.decoder.decode(raw, true))
	if len(ref) == min(find(ref, 0, '\n'), find(ref, 0, '\t'), find(ref, 0, '\r')) {
		return ref
	}
	r.buffer = r.buffer[:0]
	for _, c := range ref {
		if c != '\n' && c != '\t' && c != '\r' {
			r.buffer = append(r.buffer, c)
		}
	}
	return r.buffer
}

func schemeOf(ref []byte) []byte {
	for i, c := range ref {
		if c == ':' && i > 0 {
			return ref[:i]
		}
		if !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.') {
			break
		}
	}
	return nil
}

// split returns the part of the base that a reference without a scheme follows.
func (r *resolver) split(ref []byte) (string, []byte) {
	switch {
	case len(ref) == 0 || ref[0] == '#':
		return r.base, ref
	case ref[0] == '?':
		return r.base[:r.pathEnd], ref
	case hasPrefixFold(ref, "//"):
		return r.base[:r.schemeEnd], ref
	case ref[0] == '/':
		return r.base[:r.originEnd], ref
	}
	slashes := r.slashes
	for {
		switch {
		case hasPrefixFold(ref, "./"):
			ref = ref[2:]
		case hasPrefixFold(ref, "../"):
			ref, slashes = ref[3:], slashes[:max(len(slashes)-1, 1)]
		default:
			return r.base[:slashes[len(slashes)-1]+1], ref
		}
	}
}

// needsParser recognises backslashes, dot segments and "http:page", which joining would get wrong or leave ugly.
func needsParser(rest, scheme []byte) bool {
	if (equalFold(scheme, "http") || equalFold(scheme, "https")) && !hasPrefixFold(rest[len(scheme):], "://") {
		return true
	}
	if find(rest, 0, '\\') < len(rest) {
		return true
	}
	for at := find(rest, 0, '.'); at < len(rest); at = find(rest, at+1, '.') {
		if (at == 0 || rest[at-1] == '/') && (at+1 == len(rest) || strings.IndexByte("./?#", rest[at+1]) >= 0) {
			return true
		}
	}
	return false
}

// inDestination marks the bytes that may not stand in a link's destination as they are.
var inDestination = func() (special [256]bool) {
	for c := range byte(' ' + 1) {
		special[c] = true
	}
	for _, c := range []byte("()<>\\|&`\"\x7f\xc2") {
		special[c] = true
	}
	return special
}()

// appendDestination appends an address so that Markdown reads it whole. Percent-encoding is preferred
// to backslashes, since a model copies the address as it stands.
func appendDestination(out, address []byte) []byte {
	const hex = "0123456789ABCDEF"
	from, pairEnd := 0, -1
	for i, c := range address {
		if !inDestination[c] {
			continue
		}
		switch c {
		case '(':
			if next := bytes.IndexAny(address[i+1:], "()"); next >= 0 && address[i+1+next] == ')' {
				pairEnd = i + 1 + next
				continue
			}
		case ')':
			if i == pairEnd {
				continue
			}
		case '&':
			if address[i+referenceLength(address[i:])-1] == ';' {
				out, from = append(append(out, address[from:i]...), "&amp;"...), i+1
			}
			continue
		case 0xc2: // starts the C1 controls and the no-break space
			if i+1 < len(address) && address[i+1]-0x80 <= 0x20 {
				next := address[i+1]
				out, from = append(append(out, address[from:i]...), '%', 'C', '2', '%', hex[next>>4], hex[next&15]), i+2
			}
			continue
		}
		out, from = append(append(out, address[from:i]...), '%', hex[c>>4], hex[c&15]), i+1
	}
	return append(out, address[from:]...)
}
