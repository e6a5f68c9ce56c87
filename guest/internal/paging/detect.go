// Package paging spots how a list is paged, and works out the request for its next page.
package paging

import (
	"cmp"
	"strings"

	"airlock/guest/internal/linkheader"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// Sample is one request and its answer.
type Sample struct {
	// Query is an object of strings. Body is the JSON body, the form's fields or the GraphQL variables.
	Query, Body *tree.Value
	// Document is the GraphQL document, if any.
	Document string
	Answer   *tree.Value
	// Link is the answer's Link header.
	Link string
}

// The usual names, folded.
const (
	pageNames   = "page p pagenumber pageno pagenum pageindex currentpage paged"
	offsetNames = "offset skip start startat startindex from pageoffset"
	cursorNames = "cursor after pagetoken nexttoken continuation continuationtoken marker pagecursor pageafter " +
		"startcursor"
	sizeNames = "limit take top pagesize perpage size count maxresults pagelimit"
	nextNames = "next nexturl nextlink nextpageurl nextpage odatanextlink nextcursor endcursor nextpagetoken " +
		"nexttoken continuation continuationtoken nextmarker cursor after"
	moreNames  = "hasmore hasnext hasnextpage more"
	totalNames = "total totalitems totalcount totalelements totalresults totalrecords recordstotal odatacount"
	listNames  = "items results data records rows edges nodes entries content value list hits"
)

// member is a value in a request or an answer, with its path and its folded name.
type member struct {
	in, path, name string
	value          *tree.Value
}

// members lists the members of v and of the objects in it, shallowest first.
func members(in string, v *tree.Value) []member {
	const most = 500
	found := []member{{in: in, value: v}}
	for i := 0; i < len(found); i++ {
		for key, value := range found[i].value.Members {
			path := tree.Join(found[i].path, key)
			if in == playbook.InQuery {
				path = key
			}
			if len(found) < most {
				found = append(found, member{in, path, prose.Fold(key), value})
			}
		}
	}
	return found
}

func first(among []member, names string, accept func(*tree.Value) bool) member {
	for _, f := range among {
		if prose.OneOf(f.name, names) && accept(f.value) {
			return f
		}
	}
	return member{}
}

// isCount refuses long numbers: "from" and "start" may be times.
func isCount(v *tree.Value) bool { return prose.IsDigits(v.Scalar()) && len(v.Text) < 8 }

func isURL(v *tree.Value) bool {
	text := v.Scalar()
	return strings.HasPrefix(text, "http") && strings.Contains(text, "://") || strings.HasPrefix(text, "?") ||
		strings.HasPrefix(text, "/") && strings.Contains(text, "?")
}

// Items returns the path of the list in an answer: one with a usual name, or else the longest.
func Items(answer *tree.Value) (path string, found bool) {
	all := members("", answer)
	isList := func(v *tree.Value) bool { return v.Is(tree.Array) }
	best := first(all, listNames, isList)
	if best.value == nil {
		for _, f := range all {
			if isList(f.value) && f.name != "errors" &&
				(best.value == nil || len(f.value.Items) > len(best.value.Items)) {
				best = f
			}
		}
	}
	return best.path, best.value != nil
}

// Detect returns how the sample's list is paged, or nil if nothing suggests that it is.
func Detect(s Sample) *playbook.Paging {
	items, isList := Items(s.Answer)
	if !isList {
		return nil
	}
	asked := append(members(playbook.InQuery, s.Query), members(playbook.InBody, s.Body)...)
	told := members("", s.Answer)
	p := &playbook.Paging{
		Items: items,
		More:  first(told, moreNames, func(v *tree.Value) bool { return v.Is(tree.Boolean) }).path,
		Total: first(told, totalNames, isCount).path,
	}
	by := func(kind string, param member) *playbook.Paging {
		p.Kind, p.In, p.Param = kind, param.in, param.path
		return p
	}
	link := first(told, nextNames, func(v *tree.Value) bool { return isURL(v) || isURL(v.Get("href")) })
	if link.value != nil {
		p.Next = link.path
		if link.value.Is(tree.Object) {
			p.Next += ".href"
		}
		return by(playbook.ByLink, member{})
	}
	if linkheader.Next(s.Link) != "" {
		return by(playbook.ByLink, member{})
	}
	page, offset := first(asked, pageNames, isCount), first(asked, offsetNames, isCount)
	isCursor := func(v *tree.Value) bool { return v.Is(tree.String) || v.Is(tree.Number) || v.Is(tree.Null) }
	switch next := first(told, nextNames, isCursor); {
	case page.value != nil:
		return by(playbook.ByPage, page)
	case offset.value != nil:
		return by(playbook.ByOffset, offset)
	case next.value != nil:
		if param := cursorParam(s, asked, next); param.path != "" {
			p.Next = next.path
			return by(playbook.ByCursor, param)
		}
	}
	if kind, param := unsentParam(s, first(asked, sizeNames, isCount), told, p.Total != ""); kind != "" {
		return by(kind, param)
	}
	return nil
}

// cursorParam finds where the cursor goes. A first page is asked for without one, so its name may
// have to come from the answer: nextPageToken goes in pageToken.
func cursorParam(s Sample, asked []member, next member) member {
	if param := first(asked, cursorNames, func(v *tree.Value) bool { return !v.Is(tree.Object) }); param.value != nil {
		return param
	}
	for _, name := range []string{"after", "cursor"} {
		if strings.Contains(s.Document, "$"+name) {
			return member{in: playbook.InBody, path: name}
		}
	}
	name := lastName(next.path)
	if rest := strings.TrimLeft(strings.TrimPrefix(name, "next"), "_-"); rest != name && next.name != "nexttoken" {
		name = strings.ToLower(rest[:min(len(rest), 1)]) + rest[min(len(rest), 1):]
	}
	if s.Document != "" || next.value.Is(tree.Null) && name == "" {
		return member{}
	}
	return member{in: s.place(), path: cmp.Or(name, "cursor")}
}

// unsentParam names the parameter of a first page that was asked for with none. The answer may echo
// it, or it is the usual partner of the page size. A wrong guess shows as a page that repeats.
func unsentParam(s Sample, size member, told []member, hasTotal bool) (kind string, param member) {
	beside := func(name string) member {
		return member{in: cmp.Or(size.in, s.place()), path: strings.TrimSuffix(size.path, lastName(size.path)) + name}
	}
	if echo := first(told, "page pagenumber currentpage", isCount); echo.value != nil {
		if echo.name == "currentpage" {
			return playbook.ByPage, beside("page")
		}
		return playbook.ByPage, beside(lastName(echo.path))
	}
	if echo := first(told, "offset skip start startat startindex", isCount); echo.value != nil {
		return playbook.ByOffset, beside(lastName(echo.path))
	}
	switch {
	case size.name == "take":
		return playbook.ByOffset, beside("skip")
	case size.path == "$top":
		return playbook.ByOffset, beside("$skip")
	case size.name == "limit" && hasTotal:
		return playbook.ByOffset, beside("offset")
	case size.name == "perpage" || size.name == "pagesize":
		return playbook.ByPage, beside("page")
	}
	return "", member{}
}

func (s Sample) place() string {
	if s.Body != nil {
		return playbook.InBody
	}
	return playbook.InQuery
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// IsEnvelope reports whether the answer only wraps the list at path, and is no record with a list in it.
func IsEnvelope(answer *tree.Value, path string) bool {
	return answer.Get("id") == nil &&
		(prose.OneOf(prose.Fold(lastName(path)), listNames) || len(answer.Keys) == 1 && answer.Keys[0] == path)
}
