package effect

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/shared/secret"
	"airlock/shared/weburl"
)

const (
	scriptExtensions = ".php .asp .aspx .jsp .do .cgi .pl .action .ashx"
	partExtensions   = ".css .map .svg .ico .woff .woff2 .ttf"
	fileExtensions   = partExtensions + " .js .mjs .html .htm .png .gif .jpg .jpeg .webp .pdf .md"
)

// URLNamesChange reports whether a link's path, a routing value or a query key names a change: /vm/1/restart,
// ?action=delete, ?remove=7. Other values, such as a search's text, say nothing.
func URLNamesChange(u *weburl.URL) bool {
	return Request{Method: methodGet, URL: u}.named("") >= mayAct
}

// URLOpensForm reports whether a page is named like a record's form, or like a change. To open a form may lock its
// record or start a draft, so Airlock does not do it of its own accord.
func URLOpensForm(u *weburl.URL) bool {
	return Request{Method: methodGet, URL: u}.named("") >= opensForm
}

// NamesRead reports whether an operation or a path ends in a name such as "search" or "getUser", and names no change.
func NamesRead(route string) bool {
	parts := routeParts(route)
	return len(parts) > 0 && strengthOfPart(parts[len(parts)-1]) == reads &&
		!slices.ContainsFunc(parts, func(part string) bool { return strengthOfPart(part) == acts })
}

// named is the strongest word by which r says what it does. Words of excused are passed over, but for the strongest.
func (r Request) named(excused string) strength {
	strongest := r.namedByValues()
	for _, route := range r.routes() {
		parts := routeParts(route)
		for i, part := range parts {
			kind, isLast := strengthOfPart(part), i == len(parts)-1
			isWholePath := route == r.URL.Path && len(parts) == 1 && !r.hasValues() // such as /trash or /start
			switch {
			case kind == mayAct && isWholePath && r.isGet(), kind < acts && !isLast:
			case slices.Contains(routeParts(strings.ReplaceAll(excused, " ", "/")), part) && (kind < acts || r.isGet()):
			case r.Method == MethodSocket && among(strings.ToLower(part), "subscribe unsubscribe start stop resume"):
			default:
				strongest = max(strongest, kind)
			}
		}
	}
	return strongest
}

// routes returns the path and the operations, less a socket's path, which is the same for all of its messages, and a
// page's title. Beside an id or a query, what looks like a title is a command: /Delete_user?id=7.
func (r Request) routes() []string {
	names, _ := r.operationNames(r.isEnvelope, true)
	if r.Method == MethodSocket {
		return names
	}
	folder, last := path.Split(strings.TrimSuffix(r.URL.Path, "/"))
	if isTitle(unescape(last)) && !r.hasValues() {
		return append(names, folder)
	}
	return append(names, r.URL.Path)
}

// strengthOfPart lets a method's name be longer than a label: set_default_value_for_user.
func strengthOfPart(part string) strength {
	if words := secret.Words(part); len(words) > maxNameWords && !strings.Contains(part, "-") {
		part = words[0] + " " + words[len(words)-1]
	}
	return strengthOfName(part)
}

// namedByValues finds a key that is itself the command, as in ?delete=7, a value that is, as in mode=del, and a
// statement of SQL that writes.
func (r Request) namedByValues() strength {
	members := url.Values{}
	objects, _ := r.jsonObjects()
	for _, object := range objects {
		for key, value := range object {
			if text, err := jsontext.AppendUnquote(nil, value); err == nil {
				members.Add(key, string(text))
			}
		}
	}
	for _, values := range []url.Values{r.query(), r.form(), members} {
		for key, list := range values {
			words := secret.Words(key)
			isShort := len(words) == 1 || len(words) == 2 && anyAmong(words, "id ids all item selected btn do submit")
			isCommand := isShort && strengthOfName(key) == acts && !among(list[0], "0 false")
			isCommand = isCommand || among(key, "oper mode verb act do") && strengthOfName(list[0]) == acts
			if isCommand || anyAmong(words, "sql statement") && slices.ContainsFunc(list, writesSQL) {
				return acts
			}
		}
	}
	return 0
}

func writesSQL(text string) bool {
	return slices.ContainsFunc(strings.Split(text, ";"), func(statement string) bool {
		words := secret.Words(statement)
		return len(words) > 1 && among(words[0], "delete drop truncate insert update alter replace rename create grant")
	})
}

// routeParts returns the named parts of a path or an operation: no ids or files.
func routeParts(route string) (parts []string) {
	for segment := range strings.SplitSeq(route, "/") {
		segment = unescape(segment)
		switch extension := path.Ext(segment); {
		case among(extension, scriptExtensions+" .json"):
			segment = strings.TrimSuffix(segment, extension)
		case among(extension, fileExtensions):
			continue
		}
		for part := range strings.FieldsFuncSeq(segment, func(r rune) bool { return r == '.' || r == ':' }) {
			if strings.ContainsFunc(part, unicode.IsLetter) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// isTitle reports whether a path's segment is written as wikis write a page's name: Delete_key, Backup-and-restore.
func isTitle(segment string) bool {
	first, _ := utf8.DecodeRuneInString(segment)
	hasWords := strings.ContainsAny(segment, "_ ") || strings.Count(segment, "-") > 1
	isScript := among(path.Ext(segment), scriptExtensions)
	return unicode.IsUpper(first) && hasWords && !isScript && segment != strings.ToUpper(segment)
}

// lastWords returns the words of the last so many parts of each of r's routes.
func (r Request) lastWords(count int) (words []string) {
	for _, route := range r.routes() {
		parts := routeParts(route)
		words = append(words, secret.Words(strings.Join(parts[max(0, len(parts)-count):], " "))...)
	}
	return words
}

func (r Request) hasValues() bool { return r.URL.Query != "" || PathShape(r.URL.Path) != r.URL.Path }

// renewsSession reports whether r is named like a sign-in or a token's renewal, and like nothing else.
func (r Request) renewsSession() bool {
	words, named := r.lastWords(2), r.named("")
	if form := r.form(); form.Has("SAMLResponse") || form.Has("id_token") {
		return true
	}
	return anyAmong(words, "session login signin") && named < acts ||
		anyAmong(words, "token auth oauth authenticate csrf sso saml oidc jwt") && named < opensForm
}

// IsBackground reports whether r is named like what a page sends by itself: a heartbeat, a check of typed text.
// The control that was used does not make it that: a button "Ping" does send a ping.
func (r Request) IsBackground() bool {
	const names = `heartbeat ping pong keepalive lint autocomplete suggest suggestions typeahead presence telemetry
		log track analytics beacon collect matomo piwik`
	return anyAmong(r.lastWords(1), names) && !anyAmong(secret.Words(r.Cause.Control), names) && r.named("") < opensForm
}

// isPing reports whether a socket's message only keeps it open.
func (r Request) isPing() bool {
	const names = "ping pong heartbeat keepalive"
	isSocketIO := r.query().Has("EIO") && among(r.Body, "2 3")
	isNamed := among(strings.ToLower(r.Operation()), names) || among(strings.ToLower(strings.Trim(r.Body, `"`)), names)
	return isSocketIO || isNamed && !anyAmong(secret.Words(r.Cause.Control), names)
}
