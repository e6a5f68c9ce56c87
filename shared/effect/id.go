package effect

import (
	"strings"

	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// ID identifies an endpoint: "GET /api/items/{id}", with the origin before the path where it is not
// the site's, and the operation last where one URL serves several.
type ID struct {
	Method    string
	Origin    string
	Path      string
	Operation string
}

// ParseID reads an endpoint id of the site at origin.
func ParseID(origin, text string) (ID, error) {
	invalid := func() (ID, error) {
		return ID{}, fault.New(fault.InvalidArgs, "bad-endpoint-id", "%.200q is not an endpoint id", text).
			Fix(`Give the method, the path and any operation, as the playbook lists them: "POST /api/items/{id}".`)
	}
	fields := strings.Fields(text)
	if len(fields) < 2 || len(fields) > 3 || strings.ContainsAny(fields[1], "?#") {
		return invalid()
	}
	id := ID{Method: strings.ToUpper(fields[0]), Origin: origin, Path: fields[1]}
	if len(fields) == 3 {
		id.Operation = fields[2]
	}
	if scheme, rest, found := strings.Cut(id.Path, "://"); found && !strings.Contains(scheme, "/") {
		authority, path, _ := strings.Cut(rest, "/")
		u, err := weburl.Parse(scheme + "://" + authority)
		if err != nil {
			return invalid()
		}
		id.Origin, id.Path = u.Origin(), "/"+path
	}
	if !IsMethod(id.Method) || !strings.HasPrefix(id.Path, "/") || !isOperationName(id.Operation) {
		return invalid()
	}
	return id, nil
}

// IsMethod reports whether a page can send the upper-case method.
func IsMethod(method string) bool {
	return method != "" && len(method) <= 20 && strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" &&
		method != "CONNECT" && method != "TRACE" && method != "TRACK"
}

// Text is the id as the site at origin writes it.
func (id ID) Text(origin string) string {
	text := id.Method + " "
	if id.Origin != origin {
		text += id.Origin
	}
	return strings.TrimSpace(text + id.Path + " " + id.Operation)
}

// MatchesPath reports whether path fits the id's template. A segment may hold one {parameter},
// which never stands for a value that a server could read as more than one segment.
func (id ID) MatchesPath(path string) bool {
	want, got := strings.Split(id.Path, "/"), strings.Split(path, "/")
	if len(want) != len(got) {
		return false
	}
	for i, segment := range want {
		before, rest, isParameter := strings.Cut(segment, "{")
		if !isParameter {
			if segment != got[i] {
				return false
			}
			continue
		}
		_, after, _ := strings.Cut(rest, "}")
		value, hasBefore := strings.CutPrefix(got[i], before)
		value, hasAfter := strings.CutSuffix(value, after)
		value = unescape(value)
		if !hasBefore || !hasAfter || strings.Trim(value, ".") == "" || strings.ContainsAny(value, `/\;%`) {
			return false
		}
	}
	return true
}
