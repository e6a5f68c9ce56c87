package effect

import (
	"slices"
	"strings"

	"airlock/shared/secret"
)

// PathShape is path with "*" for each segment that has digits, other than a version such as v2.
func PathShape(path string) string {
	segments := strings.Split(path, "/")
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
		isClock := len(value) >= clockDigits && strings.Trim(value, "0123456789.") == "" && len(key) <= 2 && key != "id"
		if !isClock && !secret.Named(key) && !AntiForgery(key) && (value != "" || PathShape(key) == key) {
			pairs = append(pairs, key+"="+shape(value))
		}
	}
	slices.Sort(pairs)
	return r.URL.Origin() + shape(r.URL.Path) + "?" + strings.Join(pairs, "&")
}
