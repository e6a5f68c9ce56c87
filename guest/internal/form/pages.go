// Package form works out which fields of a page's form to change: [Find] says which pages may have the record's own
// form, and [Fill] chooses it among a page's forms and lays the caller's fields over it.
package form

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// Want is what the caller asks of a form.
type Want struct {
	Endpoint                   *playbook.Endpoint
	Params, Query, Body, Files *tree.Value
	Edits                      []abi.Edit
	// Page is the form's page, if the caller names it.
	Page string
	// OnlyReads says that the form is a search, so that no record is at stake.
	OnlyReads bool
}

// Is reports whether the endpoint is a form that the browser submits, and not a script's request.
func Is(e *playbook.Endpoint) bool {
	return e.Method == "POST" && e.Body.IsForm() &&
		(len(e.FormPages) > 0 || e.Source == playbook.FromForm || e.Source == playbook.FromPage)
}

// Pages are where a form may be, the likeliest first. None is another record's page.
type Pages struct {
	URLs []string
	// names are the placeholders of all the pages, and missing those that have no value.
	names, missing []string
}

// Takes reports whether a page has a placeholder of that name.
func (p Pages) Takes(name string) bool { return slices.Contains(p.names, name) }

// Lacking words what the caller could add, as the end of a sentence.
func (p Pages) Lacking() string {
	if len(p.missing) == 0 {
		return ""
	}
	return " without " + prose.Line(strings.Join(p.missing, " or "), 300)
}

// Find fills the pages on which the form was seen with the caller's values. Where the playbook
// does not record them, it tells them from the form's token and from the pages that it has.
func Find(p *playbook.Playbook, site abi.Site, want Want) (pages Pages) {
	e := want.Endpoint
	templates := slices.Clone(e.FormPages)
	slices.SortStableFunc(templates, func(a, b string) int {
		return cmp.Compare(strings.Count(b, "{"), strings.Count(a, "{"))
	})
	if len(templates) == 0 {
		templates = append(tokenPages(e, site.Tokens), visitedPages(p, e)...)
	}
	for _, template := range templates {
		isFilled := true
		address := playbook.FillPath(withQueryKeys(template, want), func(name string) string {
			value := cmp.Or(want.Params.Get(name), want.Query.Get(name), want.Body.Get(name)).Scalar()
			pages.names = append(pages.names, name)
			if strings.Trim(value, ".") == "" {
				isFilled = false
				pages.missing = append(pages.missing, "the {"+name+"} of "+template)
			}
			return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		})
		if strings.HasPrefix(address, "/") {
			address = e.Origin + address
		}
		if isFilled {
			pages.URLs = prose.AppendNew(pages.URLs, address)
		}
	}
	if want.Page != "" {
		pages.URLs = []string{want.Page}
	}
	return pages
}

// withQueryKeys lets the caller's query choose the page, as id does for /edit?id={page}. A constant stays where the
// action has that key too, as in ?do=edit and ?do=save.
func withQueryKeys(template string, want Want) string {
	address, query, _ := strings.Cut(template, "?")
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		isOpen := strings.HasPrefix(value, "{") || want.Endpoint.Param(playbook.InQuery, key) == nil
		if want.Query.Get(key) != nil && isOpen {
			pairs[i] = key + "={" + key + "}"
		}
	}
	return strings.TrimSuffix(address+"?"+strings.Join(pairs, "&"), "?")
}

// tokenPages makes a template of each page from which the host once read this form's token.
func tokenPages(e *playbook.Endpoint, tokens []abi.Token) (templates []string) {
	for _, token := range tokens {
		page, err := weburl.Parse(token.Source.Page)
		if token.In != abi.InForm || token.Origin != e.Origin || err != nil || !e.Route().MatchesPath(token.Path) {
			continue
		}
		// The action that was seen says which of the page's segments name the record.
		names, seen := map[string]string{}, strings.Split(token.Path, "/")
		for i, segment := range strings.Split(e.Path, "/") {
			if strings.Contains(segment, "{") {
				names[seen[i]] = segment
			}
		}
		segments := strings.Split(page.Path, "/")
		for i, segment := range segments {
			segments[i] = cmp.Or(names[segment], segment)
			if names[segment] == "" && isID(segment) {
				segments[i] = "{" + recordParam(e) + "}"
			}
		}
		templates = append(templates, page.Origin()+strings.Join(segments, "/")+queryTemplate(e, page.Query, names))
	}
	return templates
}

func isID(segment string) bool { return shape.IsID(strings.TrimSuffix(segment, path.Ext(segment))) }

// recordParam is the field that names the record where the action does not, or else "page".
func recordParam(e *playbook.Endpoint) string {
	for _, param := range e.Params {
		if param.In != playbook.InPath && isOwnID(param.Name) {
			return param.Name
		}
	}
	return "page"
}

func queryTemplate(e *playbook.Endpoint, query string, names map[string]string) string {
	if query == "" {
		return ""
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		param := cmp.Or(e.Param(playbook.InQuery, key), e.Param(playbook.InForm, key))
		switch {
		case names[value] != "":
			pairs[i] = key + "=" + names[value]
		case param != nil && (param.Default == nil || shape.IsIDName(key)):
			pairs[i] = key + "={" + key + "}"
		case isID(value) || shape.IsIDName(key):
			pairs[i] = key + "={" + recordParam(e) + "}"
		}
	}
	return "?" + strings.Join(pairs, "&")
}

// visitedPages lists the pages that recon loaded, the nearest to the action first. Only those are
// tried: a GET of an action that no page ever asked for might carry it out.
func visitedPages(p *playbook.Playbook, e *playbook.Endpoint) (templates []string) {
	nearness := map[string]int{}
	for _, page := range p.Endpoints {
		if page.Method != "GET" || page.Origin != e.Origin ||
			page.Source != playbook.FromPage && page.LastWorked == "" ||
			page.Response != nil && !strings.Contains(page.Response.ContentType, "html") {
			continue
		}
		template := page.Path
		if len(e.PathParams()) == 0 && len(page.PathParams()) == 1 {
			template = playbook.FillPath(template, func(string) string { return "{" + recordParam(e) + "}" })
		}
		var query []string
		for _, param := range page.Params {
			if param.In == playbook.InQuery && param.Default.IsScalar() {
				query = append(query, url.QueryEscape(param.Name)+"="+url.QueryEscape(param.Default.Text))
			}
		}
		template += queryTemplate(e, strings.Join(query, "&"), nil)
		shared := 0
		for shared < min(len(page.Path), len(e.Path)) && page.Path[shared] == e.Path[shared] {
			shared++
		}
		// Another kind of record may have the same id, but then its page has no form with this action.
		nearness[template] = 2*shared + min(strings.Count(template, "{"), 1)
		templates = append(templates, template)
	}
	slices.SortStableFunc(templates, func(a, b string) int { return cmp.Compare(nearness[b], nearness[a]) })
	return templates
}

// isOwnID recognises the name under which a form carries its own record's id.
func isOwnID(name string) bool {
	return prose.OneOf(strings.ToLower(name), "id pk uuid") || strings.HasSuffix(name, "[id]")
}
