package browser

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

var (
	// unframed fits the names by which a script asks for a page without its frame, and transport all that it adds.
	unframed  = regexp.MustCompile(`(?i)pjax|turbo|partial|fragment|ajax.?page`)
	transport = regexp.MustCompile(unframed.String() + `|ajax|xhr|nocache|^_$`)
	number    = regexp.MustCompile(`\d+`)
)

// carriesFormToken reports whether x's query has an anti-forgery token that the page does not put into most of its
// links, or into the requests with which its scripts load a page.
func (t *page) carriesFormToken(x *exchange, fetchesLink bool) bool {
	return slices.ContainsFunc(x.QueryFields(), func(f gate.Field) bool {
		if f.Value == "" || !effect.AntiForgery(f.Name) && !t.locator.IsFormToken(f.Value) {
			return false
		}
		if x.Kind != "Document" && t.moment.IsLoad() && len(t.ordinaryTokens) < maxHabits {
			t.ordinaryTokens[f.Name] = true
		}
		with, pair := 0, gate.Encode([]gate.Field{f})
		for _, link := range t.latest.Links {
			with += min(1, strings.Count(link.URL, pair))
		}
		const fewLinks = 4
		isOrdinary := with >= fewLinks && 4*with > 3*len(t.latest.Links)
		isAddedToLink := fetchesLink && asksForPage(x) && t.loadFields[f] && !strings.Contains(t.latest.Link, pair)
		if isAddedToLink {
			t.latest.linkToken = f
		}
		// That page goes on to load its other parts. What names its record again may act on it.
		isOtherPart := t.latest.linkToken == f && !t.namesLinksRecord(x, f)
		return !isOrdinary && (x.Kind == "Document" || !t.ordinaryTokens[f.Name] && !isAddedToLink && !isOtherPart)
	})
}

// asksForPage tells a script that turns the app's pages from one that calls a link such as "Paid" in the background.
func asksForPage(x *exchange) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(x.Headers)), unframed.MatchString) ||
		slices.ContainsFunc(x.QueryFields(), func(f gate.Field) bool { return unframed.MatchString(f.Name) })
}

// noteLoad keeps the short fields that a script sends as the page loads, and so its tokens.
func (t *page) noteLoad(x *exchange) {
	const longestField = 300
	for _, f := range slices.Concat(x.QueryFields(), x.BodyFields()) {
		if len(f.Name)+len(f.Value) <= longestField && len(t.loadFields) < maxHabits {
			t.loadFields[f] = true
		}
	}
}

// fetchesLink reports whether x asks for the clicked link's page, with nothing added but what scripts always add.
func (t *page) fetchesLink(x *exchange) bool {
	link, err := weburl.Parse(t.latest.Link)
	if err != nil || link.Origin() != x.URL.Origin() || link.Path != x.URL.Path {
		return false
	}
	own, sent := gate.Decode(link.Query), x.QueryFields()
	isLeftOut := func(f gate.Field) bool { return !slices.Contains(sent, f) }
	isAdded := func(f gate.Field) bool {
		return !slices.Contains(own, f) && !t.loadFields[f] && !transport.MatchString(f.Name)
	}
	return !slices.ContainsFunc(own, isLeftOut) && !slices.ContainsFunc(sent, isAdded)
}

// namesLinksRecord reports whether x has one of the numbers in the clicked link, outside its token.
func (t *page) namesLinksRecord(x *exchange, token gate.Field) bool {
	ids := number.FindAllString(strings.TrimPrefix(t.latest.Link, x.URL.Origin()), -1)
	text := x.URL.Path
	for _, f := range x.QueryFields() {
		if f != token && !transport.MatchString(f.Name) {
			text += " " + f.Value
		}
	}
	return slices.ContainsFunc(number.FindAllString(text, -1), func(n string) bool { return slices.Contains(ids, n) })
}
