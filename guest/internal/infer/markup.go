package infer

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	formEncoded = "application/x-www-form-urlencoded"
	multipart   = "multipart/form-data"
	acceptHTML  = "text/html,application/xhtml+xml,*/*;q=0.8"

	maxLinkEndpoints = 40
	maxOptions       = 30
	// A page that makes this many API calls is an app, whose forms are sent by script.
	appCalls = 3
)

// addMarkup learns from a page's forms, its navigations and its links.
func (l *learner) addMarkup(pages []call, apiCalls int) {
	here, err := weburl.Parse(l.Capture.URL)
	if err != nil {
		return
	}
	cookies := slices.ContainsFunc(l.Capture.Exchanges, func(x abi.Exchange) bool { return x.Cookies }) ||
		slices.ContainsFunc(l.Known, func(e *playbook.Endpoint) bool { return strings.HasPrefix(e.Auth, "cookie") })
	for _, form := range l.Forms {
		page, err := here.Join(cmp.Or(form.Page, l.Capture.URL))
		if err != nil { // a frame that a script has filled
			page = here
		}
		action, err := page.Join(form.Action)
		if err != nil || !l.isOwn(action.Origin()) || isSignIn(form) {
			continue
		}
		hasToken := slices.ContainsFunc(form.Controls, func(f abi.Control) bool { return f.Token })
		isScripted := action.Path == page.Path && !hasToken &&
			(apiCalls >= appCalls || apiCalls > 0 && strings.Contains(form.Action, "#"))
		if !isScripted {
			l.addForm(form, page, action, cookies)
		}
	}
	for _, c := range pages {
		// An app's own page, and a file that it draws a dialog from, are empty shells. Any other is something to read.
		isContent := c.Step > 0 || apiCalls == 0 || len(l.found.Endpoints) > apiCalls && apiCalls < appCalls
		isDialog := apiCalls > 0 && extension(c.url) == ".html" && c.url.Path != here.Path
		if l.isOwn(c.url.Origin()) && (c.Method != "GET" || isContent && !isDialog && c.worked()) {
			l.addCall(c, playbook.FromPage)
		} else {
			l.noteUnlearned(c)
		}
	}
	limit := len(l.found.Endpoints) + maxLinkEndpoints
	for _, link := range l.Links {
		target, err := weburl.Parse(link)
		// In an app, a link leads to the shell again.
		if err == nil && apiCalls < appCalls && l.isOwn(target.Origin()) && len(l.found.Endpoints) < limit {
			l.addLink(target, cookies)
		}
	}
}

// isSignIn tells a sign-in form, which is the user's to fill, from one that creates a user or changes a password.
func isSignIn(form abi.Form) bool {
	passwords, others := 0, 0
	for _, field := range form.Controls {
		if field.Type == "password" {
			passwords++
		} else if !prose.OneOf(field.Type, "hidden submit checkbox button") {
			others++
		}
	}
	return passwords == 1 && others <= 1
}

func formKind(mediaType string) string {
	if mediaType == multipart {
		return playbook.BodyMultipart
	}
	return playbook.BodyForm
}

func (l *learner) addForm(form abi.Form, page, action *weburl.URL, cookies bool) {
	method := strings.ToUpper(cmp.Or(form.Method, "GET"))
	if method != "POST" && !slices.ContainsFunc(form.Controls, func(c abi.Control) bool { return c.Name != "" }) {
		return
	}
	e, in := l.template(method, action), playbook.InQuery
	e.Source, e.Headers = playbook.FromForm, map[string]string{"accept": acceptHTML}
	sent, target := preset(form.Controls), *action
	request := effect.Request{Method: method, URL: &target, Headers: e.Headers}
	if method == "GET" {
		target.Query = encode(sent)
	} else {
		in, request.Body = playbook.InForm, encode(sent)
		e.Headers["content-type"] = formEncoded
		if form.Enctype == multipart {
			e.Headers["content-type"] = multipart
		}
		e.Body = &playbook.Body{Kind: formKind(form.Enctype)}
	}
	for _, field := range form.Controls {
		if use := (abi.TokenUse{In: in, Name: field.Name}); field.Token && !slices.Contains(e.Tokens, use) {
			e.Tokens = append(e.Tokens, use)
		}
	}
	e.Operation, e.Effect, e.Auth = operation(request), l.effectOf(request), auth(cookies, e.Tokens)
	keep := func(p pair) bool { return method == "GET" || !namesRecord(p) }
	if method == "POST" {
		l.addParams(e, playbook.InQuery, l.pairs(action.Query), keep)
		e.FormPages = []string{l.formPage(e, page, slices.Concat(pathValues(e, action), l.pairs(action.Query), sent))}
	}
	l.addParams(e, in, sent, keep)
	for _, field := range form.Controls {
		if !field.Token && field.Name != "" {
			describeField(e, in, field)
		}
	}
	l.add(e)
}

// preset returns what a form sends by itself: its hidden fields, and its submit button if there is no choice.
func preset(fields []abi.Control) (pairs []pair) {
	var buttons []pair
	for _, field := range fields {
		if field.Type == "hidden" && !field.Token {
			pairs = append(pairs, pair{key: field.Name, value: field.Value})
		} else if field.Type == "submit" && field.Name != "" {
			buttons = append(buttons, pair{key: field.Name, value: field.Value})
		}
	}
	if len(buttons) == 1 {
		pairs = append(pairs, buttons...)
	}
	return pairs
}

func describeField(e *playbook.Endpoint, in string, field abi.Control) {
	if e.Param(in, field.Name) == nil {
		e.Params = append(e.Params, playbook.Param{Name: field.Name, In: in, Type: "string"})
	}
	param := e.Param(in, field.Name)
	var options, labels []string
	for _, option := range field.Options {
		options, labels = append(options, option.Value), append(labels, option.Label)
	}
	param.Required = param.Required || field.Required && param.Default == nil
	param.Scripted = param.Scripted || field.Scripted && in == playbook.InForm
	label := prose.Line(field.Label, maxLabel)
	switch field.Type {
	case "number", "range":
		param.Type = "number"
	case "date", "file", "email":
		param.Type = field.Type
	case "checkbox":
		options, labels = []string{cmp.Or(field.Value, "on")}, []string{label}
	case "radio", "submit": // the label is the option's
		options, labels, label = []string{cmp.Or(field.Value, "on")}, []string{label}, ""
	}
	param.Label = cmp.Or(param.Label, label)
	for i, option := range options {
		if len(param.Options) >= maxOptions || len(option) > 100 || slices.Contains(param.Options, option) ||
			redact.Pair(field.Name, option) {
			continue
		}
		param.Options = append(param.Options, option)
		if i < len(labels) && labels[i] != "" && labels[i] != option {
			if param.OptionLabels == nil {
				param.OptionLabels = map[string]string{}
			}
			param.OptionLabels[option] = prose.Line(labels[i], maxLabel)
		}
	}
}

func (l *learner) addLink(target *weburl.URL, cookies bool) {
	e := l.template("GET", target)
	request := effect.Request{Method: "GET", URL: target}
	e.Source, e.Headers, e.Auth = playbook.FromLink, map[string]string{"accept": acceptHTML}, auth(cookies, nil)
	e.Operation, e.Effect = operation(request), l.effectOf(request)
	l.addParams(e, playbook.InQuery, l.pairs(target.Query), func(pair) bool { return false })
	if len(e.Params) > 0 && !prose.OneOf(extension(target), assetExtensions) && !SoundsLikeAction(e) {
		l.add(e)
	}
}

// SoundsLikeAction reports whether a GET is named like something that changes the site. Nothing can
// prove that it does, but nobody should be led to call it unasked.
func SoundsLikeAction(e *playbook.Endpoint) bool {
	for word := range strings.FieldsFuncSeq(e.Path+"/"+e.Operation, func(r rune) bool { return r == '/' || r == '.' }) {
		if prose.OneOf(prose.Fold(word),
			"logout signout logoff delete remove destroy unsubscribe reset restart shutdown") {
			return true
		}
	}
	return false
}

func encode(pairs []pair) string {
	values := url.Values{}
	for _, p := range pairs {
		values.Add(p.key, p.value)
	}
	return values.Encode()
}
