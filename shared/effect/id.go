package effect

import (
	"path"
	"slices"
	"strings"

	"airlock/shared/fault"
	"airlock/shared/secret"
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
		authority, within, _ := strings.Cut(rest, "/")
		u, err := weburl.Parse(scheme + "://" + authority)
		if err != nil {
			return invalid()
		}
		id.Origin, id.Path = u.Origin(), "/"+within
	}
	if !IsMethod(id.Method) || !strings.HasPrefix(id.Path, "/") || !isOperationPattern(id.Operation) {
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

// isOperationPattern wants some letters beside a "*", so that no pattern stands for every operation.
func isOperationPattern(text string) bool {
	const leastLetters = 3
	name := strings.ReplaceAll(text, "*", "")
	return isOperationName(name) && (name == text || len(strings.Join(secret.Words(name), "")) >= leastLetters)
}

// IsPattern reports whether the id stands for a family of operations, as "POST /rpc *.search" does.
func (id ID) IsPattern() bool { return strings.Contains(id.Operation, "*") }

// Matches reports whether a request is to this endpoint. A pattern must fit each operation of a batch.
func (id ID) Matches(method string, u *weburl.URL, operation string) bool {
	if id.Method != method || id.Origin != u.Origin() || !id.MatchesPath(u.Path) {
		return false
	}
	if !id.IsPattern() {
		return id.Operation == operation
	}
	flat := strings.NewReplacer("/", "|").Replace // so that "*" covers a route's slashes too
	return !slices.ContainsFunc(strings.Split(operation, "+"), func(name string) bool {
		fits, _ := path.Match(flat(id.Operation), flat(name)) // no other character of a name is special
		return !fits || name == Unclear
	})
}

// MatchesPath reports whether a URL's path fits the id's template. A segment may hold one {parameter},
// which never stands for a value that a server could read as more than one segment.
func (id ID) MatchesPath(address string) bool {
	want, got := strings.Split(id.Path, "/"), strings.Split(address, "/")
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
