package infer

import (
	"path"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/shape"
	"airlock/shared/weburl"
)

// formPage writes the address of a form's page with nothing of its record left in it: /issues/{id}/edit.
// sent holds what the form sends of itself: its path's parameters, its action's query and its hidden fields.
func (l *learner) formPage(e *playbook.Endpoint, page *weburl.URL, sent []pair) string {
	unnamed := 0
	placeholder := func(key, value string) (text string, isData bool) {
		isID := shape.IsID(value) || shape.IsIDName(key)
		for _, p := range sent {
			inPath := e.Param(playbook.InPath, p.key) != nil
			if p.value == value && value != "" && (p.key == key || isID || inPath) && !namesOperation(e, value) {
				return "{" + p.key + "}", true
			}
		}
		if !isID && !redact.Pair("", value) {
			return "", false
		}
		unnamed++
		return "{" + numbered("page", unnamed) + "}", true
	}

	segments := segmentsOf(page)
	for i, segment := range segments {
		suffix := pageSuffix(segment)
		if text, isData := placeholder("", Unescape(strings.TrimSuffix(segment, suffix))); isData {
			segments[i] = text + suffix
		}
	}
	var query []string
	for _, p := range l.pairs(page.Query) {
		if redact.Pair(p.key, p.value) || l.wasTyped(p.value) || isWayBack(p) {
			continue
		}
		if text, isData := placeholder(p.key, p.value); isData {
			query = append(query, encode([]pair{{key: p.key}})+text)
		} else {
			query = append(query, encode([]pair{p}))
		}
	}
	address := strings.TrimSuffix(strings.Join(segments, "/")+"?"+strings.Join(query, "&"), "?")
	if page.Origin() != e.Origin {
		return page.Origin() + address
	}
	return address
}

// isWayBack reports whether a pair only remembers the list that the user came from, as an address or a query.
func isWayBack(p pair) bool {
	return strings.HasPrefix(p.value, "/") || strings.Contains(p.value, "://") || strings.Contains(p.value, "=")
}

// pageSuffix returns the extension that stays when a segment becomes a parameter.
func pageSuffix(segment string) string {
	if suffix := path.Ext(segment); prose.OneOf(suffix, documentExtensions+" .csv .pdf .php") {
		return suffix
	}
	return ""
}

// pathValues returns what the parameters in e's path stand for in u.
func pathValues(e *playbook.Endpoint, u *weburl.URL) (values []pair) {
	segments := segmentsOf(u)
	for i, written := range strings.Split(e.Path, "/") {
		if name, suffix, isParameter := strings.Cut(strings.TrimPrefix(written, "{"), "}"); isParameter {
			values = append(values, pair{key: name, value: Unescape(strings.TrimSuffix(segments[i], suffix))})
		}
	}
	return values
}
