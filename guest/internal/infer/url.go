package infer

import (
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// What the playbook keeps of one endpoint: the bytes of a default and of a label, and the members of a body.
const (
	maxDefault    = 500
	maxLabel      = 80
	maxBodyParams = 60
)

// nameFields are the members by which a record goes.
const nameFields = "id slug key name username login"

// Unescape decodes a query's key or value. What is malformed stays as it is.
func Unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}

// noteMembers remembers which records a list holds, because a name such as alice does not look like an id.
func (l *learner) noteMembers(c *Sighting) {
	items, isList := paging.Items(c.Answer)
	if !isList || c.Method != "GET" {
		return
	}
	for _, item := range c.Answer.At(items).Elements() {
		for key := range strings.SplitSeq(nameFields, " ") {
			if name := item.Get(key).Scalar(); name != "" {
				l.members[c.url.Origin()+strings.TrimSuffix(c.url.Path, "/")+"/"+name] = true
			}
		}
	}
}

// noteSiblings remembers the names in GETs that differ in one segment alone and get the same kind of record. A few
// will do where each answer holds its own name.
func (l *learner) noteSiblings(requests []*Sighting) {
	const few, many = 3, 8
	families, selfNamed := map[string][]string{}, map[string]int{}
	for _, c := range requests {
		record := c.Answer
		if items, isList := paging.Items(record); isList && (items == "" || paging.IsEnvelope(record, items)) {
			record = record.At(items).At("[0]")
		}
		if c.Method != "GET" || !c.worked() || !record.Is(tree.Object) {
			continue
		}
		segments, kind := segmentsOf(c.url), strings.Join(slices.Sorted(slices.Values(record.Keys)), " ")
		for i := 2; i < len(segments); i++ {
			name, parent := Unescape(segments[i]), c.url.Origin()+strings.Join(segments[:i], "/")
			family := parent + "/*/" + strings.Join(segments[i+1:], "/") + " " + kind
			isName := func(v *tree.Value) bool { return strings.EqualFold(v.Scalar(), name) }
			if isAPIRoot(segments[i-1]) || slices.Contains(families[family], parent+"/"+name) {
				continue
			}
			families[family] = append(families[family], parent+"/"+name)
			if slices.ContainsFunc(record.Items, isName) {
				selfNamed[family]++
			}
		}
	}
	for family, members := range families {
		for _, member := range members {
			l.members[member] = l.members[member] || len(members) >= many || selfNamed[family] >= few
		}
	}
}

// noteSubject remembers a name that ends a call's path, if the call is about the record of that name: it sends that
// record, or it gets it for a page whose address ends in the name too.
func (l *learner) noteSubject(c *Sighting) {
	name := Unescape(path.Base(c.url.Path))
	if strings.Count(strings.Trim(c.url.Path, "/"), "/") < 2 {
		return
	}
	isNamed := func(record *tree.Value) bool {
		for key, member := range record.Members {
			if prose.OneOf(prose.Fold(key), nameFields) && member.Scalar() == name {
				return true
			}
		}
		return false
	}
	page, _, _ := strings.Cut(l.Capture.URL, "?")
	sent, _ := tree.Parse(c.Body)
	if name == Unescape(path.Base(page)) && isNamed(c.Answer) || c.Method != "POST" && isNamed(sent) {
		l.subjects = append(l.subjects, name)
	}
}

func segmentsOf(u *weburl.URL) []string {
	withoutSession, _, _ := strings.Cut(u.Path, ";") // servlets append ;jsessionid=
	return strings.Split(withoutSession, "/")
}

// numbered names the nth placeholder of a kind: id, id2, id3.
func numbered(name string, n int) string {
	if n > 1 {
		name += strconv.Itoa(n)
	}
	return name
}

// template starts an endpoint at u, with the ids in its path turned into {id}, {id2} and so on.
// The given values count as ids too.
func (l *learner) template(method string, u *weburl.URL, values ...string) *playbook.Endpoint {
	e := &playbook.Endpoint{Method: method, Origin: u.Origin()}
	segments := segmentsOf(u)
	written := slices.Clone(segments)
	for i, segment := range segments {
		isName := func(name string) bool {
			isListed := l.members[u.Origin()+strings.Join(segments[:i], "/")+"/"+name]
			return i > 1 && (isListed || name != "" && slices.Contains(values, name))
		}
		suffix := pageSuffix(segment)
		if isName(Unescape(segment)) {
			suffix = ""
		}
		value := Unescape(strings.TrimSuffix(segment, suffix))
		isVersion := i > 0 && prose.OneOf(segments[i-1], "api rest") &&
			(len(value) == 1 || strings.Contains(value, ".")) && i < len(segments)-1
		isData := shape.IsID(value) || strings.LastIndexByte(value, '@') > 0 || redact.Pair("", value)
		if isVersion || !isName(value) && !isData {
			continue
		}
		param := e.EnsureParam(playbook.InPath, numbered("id", len(e.Params)+1), shape.TypeOfText(value))
		param.Required, written[i] = true, "{"+param.Name+"}"+suffix
		l.markTyped(param, value)
	}
	e.Path = strings.Join(written, "/")
	return e
}

// Page is the path of a page as the playbook writes it.
func Page(address string) string {
	u, err := weburl.Parse(address)
	if err != nil {
		return ""
	}
	return new(learner).template("GET", u).Path
}

// pair is a key and its value in a query or a form.
type pair struct {
	key, value string
	// bare says that there was no "=".
	bare bool
}

func splitPairs(text string) (pairs []pair) {
	for part := range strings.SplitSeq(text, "&") {
		if key, value, hasValue := strings.Cut(part, "="); key != "" {
			pairs = append(pairs, pair{Unescape(key), Unescape(value), !hasValue})
		}
	}
	return pairs
}

// pairs reads a query, less its cache-busters and campaign tags.
func (l *learner) pairs(query string) []pair {
	return slices.DeleteFunc(splitPairs(query), func(p pair) bool {
		return l.isCacheBuster(p) || strings.HasPrefix(p.key, "utm_")
	})
}

func object(pairs []pair) *tree.Value {
	out := &tree.Value{Kind: tree.Object}
	for _, p := range pairs {
		out.Keys, out.Items = append(out.Keys, p.key), append(out.Items, tree.Text(p.value))
	}
	return out
}

// IsKeyName reports whether a parameter is called like one that picks a record.
func IsKeyName(name string) bool {
	return shape.IsIDName(name) || prose.OneOf(prose.Fold(name), nameFields)
}

// namesRecord reports whether a pair picks one record. A write must not fall back on the one that recon saw.
func namesRecord(p pair) bool {
	return shape.IsIDName(p.key) && p.value != "" || shape.IsID(p.value) && !prose.OneOf(p.value, "0 1")
}

// addParams describes pairs as parameters. A value becomes the default if keep says so and it is no secret.
func (l *learner) addParams(e *playbook.Endpoint, in string, pairs []pair, keep func(pair) bool) {
	for _, p := range pairs {
		if slices.Contains(e.Tokens, abi.TokenUse{In: in, Name: p.key}) || len(p.key) > 100 ||
			p.bare && redact.Pair("", p.key) {
			continue
		}
		param := e.EnsureParam(in, p.key, shape.TypeOfText(p.value))
		l.markTyped(param, p.value)
		if p.bare {
			param.Type = playbook.TypeFlag
		}
		isSecret := redact.Pair(p.key, p.value) ||
			secret.Opaque(p.value) && !shape.IsIDName(p.key) && param.Type != "uuid" && !strings.Contains(p.value, "{")
		switch {
		case isSecret || len(p.value) > maxDefault && !strings.Contains(p.value, "{") || l.wasTyped(p.value):
		case !keep(p) && !namesOperation(e, p.value):
			// An id that is empty or 0 names no record.
			isID := shape.IsIDName(p.key) && p.value != "" && p.value != "0"
			isRoute := namesOperation(e, strings.ReplaceAll(effect.PathShape(p.value), "*", "_"))
			param.Required = param.Default == nil && (isID || isRoute)
		case param.Default == nil:
			param.Default, param.Required = tree.Text(p.value), false
		default:
			param.Default = tree.List(append(param.Default.Elements(), tree.Text(p.value)))
		}
	}
}

func namesOperation(e *playbook.Endpoint, value string) bool {
	return value != "" && slices.Contains(strings.Split(e.Operation, "+"), value)
}
