package judged_test

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// particular is what tells like records apart: a seeded title, a hash, a number.
	particular = regexp.MustCompile(`(?i)(printer.fault|打印机故障).\d+|\b[0-9a-f-]{10,}\b|\d+`)
	word       = regexp.MustCompile(`^[A-Za-z_/.-]+$`)
	// choosesPage fits the names in a query that choose the page, and not what it shows.
	choosesPage = regexp.MustCompile(`^(route|action|page|do|tab)$|type$`)
)

// shape is equal for the names or paths of like records.
func shape(text string) string { return particular.ReplaceAllString(text, "#") }

// routeShape is equal for the addresses of like records. Of a query it keeps the names, and the values that are words.
func routeShape(address *url.URL) string {
	route, query := shape(address.Host+address.Path), address.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		route += " " + shape(name)
		if word.MatchString(query.Get(name)) {
			route += "=" + query.Get(name)
		}
	}
	fragment, _, _ := strings.Cut(address.Fragment, ";")
	if strings.Contains(fragment, "/") {
		route += " #" + shape(fragment)
	}
	return route
}

func routeOf(address string) string { return routeShape(parse(address)) }

// kindOf is equal for a list and the same list filtered, sorted or paged.
func kindOf(address string) string {
	page := parse(address)
	query := page.Query()
	maps.DeleteFunc(query, func(name string, values []string) bool {
		return !choosesPage.MatchString(name) || !word.MatchString(values[0])
	})
	page.RawQuery = query.Encode()
	return routeShape(page)
}

// parse takes what is no address for a path.
func parse(address string) *url.URL {
	if parsed, err := url.Parse(address); err == nil {
		return parsed
	}
	return &url.URL{Path: address}
}
