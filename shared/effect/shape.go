package effect

import (
	"path"
	"slices"
	"strings"

	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// PathShape is a path with "*" for each segment that has digits, other than a version such as v2.
func PathShape(address string) string {
	segments := strings.Split(address, "/")
	for i, segment := range segments {
		if strings.ContainsAny(segment, "0123456789") && strings.TrimRight(segment, "0123456789.") != "v" {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// Link is r's URL without what differs each time that a page asks for the same thing: tokens, clocks, random keys.
func (r Request) Link() string { return r.link(func(text string) string { return text }) }

// LinkShape is Link without its ids, so it is the same for the same action on another record.
func (r Request) LinkShape() string { return r.link(PathShape) }

func (r Request) link(shape func(string) string) string {
	const clockDigits = 10
	var pairs []string
	for key, values := range r.query() {
		value := strings.Join(values, ",")
		isClock := len(value) >= clockDigits && strings.Trim(value, "0123456789.") == "" &&
			(len(key) <= 2 && key != "id" || strings.Contains(key, "cache"))
		if !isClock && !secret.Named(key) && !AntiForgery(key) && (value != "" || PathShape(key) == key) {
			pairs = append(pairs, key+"="+shape(value))
		}
	}
	slices.Sort(pairs)
	return r.URL.Origin() + shape(r.URL.Path) + "?" + strings.Join(pairs, "&")
}

// DiffersOnlyInID reports whether other is r's link for another record: the same but for one value with digits.
func (r Request) DiffersOnlyInID(other *weburl.URL) bool {
	split := func(link string) []string {
		return strings.FieldsFunc(link, func(r rune) bool { return r == '/' || r == '&' || r == '?' })
	}
	sibling := Request{URL: other}
	own, theirs, differences := split(r.Link()), split(sibling.Link()), 0
	for i := range min(len(own), len(theirs)) {
		if own[i] != theirs[i] {
			differences++
		}
	}
	return differences <= 1 && r.LinkShape() == sibling.LinkShape()
}

// OnlyPages reports whether r's query does no more than page and sort a list.
func (r Request) OnlyPages() bool {
	const paging = "page pagesize size limit offset start per sort order current draw length"
	_, query, _ := strings.Cut(r.Link(), "?")
	return !slices.ContainsFunc(strings.Split(query, "&"), func(pair string) bool {
		key, value, _ := strings.Cut(pair, "=")
		return value != "" && !anyAmong(secret.Words(key), paging)
	})
}

// PartFolder is the same for the icons, styles or fonts of one folder. It is empty for any other request.
func (r Request) PartFolder() string {
	extension := path.Ext(r.URL.Path)
	if r.URL.Query != "" || !among(extension, partExtensions) {
		return ""
	}
	return r.URL.Origin() + path.Dir(r.URL.Path) + "/*" + extension
}

// IsFile reports whether r asks for a script, a style or a picture by its name, and gives the server no values.
func (r Request) IsFile() bool {
	return r.URL.Query == "" || among(path.Ext(r.URL.Path), fileExtensions)
}
