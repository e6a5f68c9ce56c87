package effect

import (
	"path"
	"slices"
	"strings"

	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// Cause is what the host saw of how a request came about. The zero value is no evidence either way.
type Cause struct {
	// Control is the label of the control that caused it.
	Control string
	// Submits says that the control is a form's button. RecordField says that it is a field in a record's row.
	Submits, RecordField bool
	// FetchesLink says that a script only fetches the page to which the control links.
	FetchesLink bool
	// AfterBox says that it follows a box that asked "Are you sure?".
	AfterBox bool
	// FormToken says that it carries an anti-forgery token which the page's ordinary links do not.
	FormToken bool
	// WasWrite says that it was a write before, or its sender says so, or that the site has answered its route as it
	// answers one.
	WasWrite bool
	// SelfSubmitted says that it is a form which the page submits as it loads.
	SelfSubmitted bool
	// SigningIn says that the page is on its way through a sign-in provider.
	SigningIn bool
	// Routine says that the page sent the same while it was left alone.
	Routine bool
}

// evidence returns the first sign that r changes something, or nothing. grant is the id of a read grant that fits r.
// The user has seen that id, so its own words are no sign, and nor is a token. What caused the request still is.
func (r Request) evidence(grant string) Effect {
	least, leastOfControl := opensForm, opensForm
	if r.isGet() {
		least, leastOfControl = mayAct, mayAct
		opensEmptyForm := r.Cause.FetchesLink && r.LinkShape() == r.Link() && strengthOfName(r.Cause.Control) < edits
		if r.hasValues() && !strings.Contains(r.Headers["accept"], "text/html") && !opensEmptyForm {
			least = edits
		}
		if r.Cause.Submits { // a link "Update" opens a form, and that form's button sends it
			leastOfControl = edits
		}
	}
	isNamedRead := r.isNamedRead()
	// "Submit" is what search forms say.
	controlActs := strengthOfName(r.Cause.Control) >= leastOfControl && !strings.EqualFold(r.Cause.Control, "submit")
	if words := secret.Words(r.Cause.Control); len(words) > maxNameWords { // a sentence, which starts with its verb
		controlActs = controlActs || strengthOfName(words[0]) == acts
	}
	switch {
	case r.named(grant) >= least:
		return NamedChange
	case r.Cause.AfterBox && (grant == "" || !isNamedRead):
		return AfterBox
	case r.isGetter() && grant == "" && !r.Cause.WasWrite:
		return ""
	case controlActs && !isNamedRead:
		return ControlActs
	case grant != "":
		return ""
	case r.Cause.RecordField && r.isGet() && r.LinkShape() != r.Link() && !r.OnlyPages() && !isNamedRead:
		return ControlActs
	case r.Cause.FormToken && !r.getsMenu():
		return CarriesToken
	case r.Cause.WasWrite:
		return KnownWrite
	case r.Cause.SelfSubmitted:
		return SelfSubmitted
	}
	return ""
}

// isNamedRead reports whether r's operation, or else its path, ends in a word such as "search".
func (r Request) isNamedRead() bool {
	routes := r.routes()
	if len(routes) > 1 && r.Method != MethodSocket {
		routes = routes[:len(routes)-1]
	} else if r.isGet() && r.URL.Query != "" { // in /list?a=d the values may be the command
		return false
	}
	for _, route := range routes {
		if parts := routeParts(route); len(parts) == 0 || strengthOfPart(parts[len(parts)-1]) != reads {
			return false
		}
	}
	return len(routes) > 0
}

// isGetter reports whether r is a GET whose operation says that it gets a fact, as "get-default-value" does. A script
// may ask that, with its token, on the way to a change. To get a thing can be a command: get_mail, get_share_link.
func (r Request) isGetter() bool {
	const facts = "value values info details status count options settings defaults"
	words := secret.Words(path.Base(r.Operation()))
	says := func(word string) bool { return strengths()[word] >= opensForm }
	return r.isGet() && len(words) > 1 && words[0] == "get" && !strings.Contains(r.Operation(), "+") &&
		among(words[len(words)-1], facts) && !slices.ContainsFunc(words, says)
}

// getsMenu reports whether r is a GET for a context menu. A script sends that the whole of a list's form, with its
// token, to say which rows are ticked.
func (r Request) getsMenu() bool {
	return r.isGet() && strings.Join(r.lastWords(1), "") == "contextmenu"
}

// SaysChange reports whether r's own method or name says that it changes something, whatever caused it.
func (r Request) SaysChange() bool {
	return among(r.Method, "PUT PATCH DELETE") || r.overridesMethod() || r.mutates() || r.named("") >= opensForm
}

// AnsweredAsWrite reports whether a GET for one record got what writes get: no content, a bare word of success, or a
// redirect back to the page that it came from.
func (r Request) AnsweredAsWrite(status int, location, body string) bool {
	const longestReceipt = 40
	shape, exact := r.LinkShape(), r.Link()
	if !r.isGet() || shape == exact || anyAmong(r.lastWords(1), vocabulary[reads]) || r.IsBackground() {
		return false
	}
	if location != "" {
		target, err := r.URL.Join(location)
		page, pageErr := weburl.Parse(r.Headers["referer"])
		return err == nil && pageErr == nil && page.Path != "/" && target.Origin() == page.Origin() &&
			target.Path == page.Path && !strings.HasPrefix(target.Path, r.URL.Path)
	}
	if status == 200 && len(body) <= longestReceipt {
		return among(strings.Join(secret.Words(body), ""), "successtrue statussuccess resultok resultsuccess done")
	}
	return status == 204 || status == 205
}

// AntiForgery reports whether a query key is named like a token that guards a change.
func AntiForgery(key string) bool {
	key = strings.ToLower(key)
	for _, part := range strings.Fields("nonce csrf xsrf sesskey authenticity forgery verificationtoken sectok") {
		if strings.Contains(key, part) {
			return true
		}
	}
	return false
}
