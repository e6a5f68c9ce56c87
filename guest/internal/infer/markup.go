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
	maxLinkEndpoints = 40
	maxOptions       = 30
	// A page that makes this many API calls is an app, whose forms are sent by script.
	appCalls = 3
)

// addMarkup learns from a page's forms, its navigations and its links.
func (l *learner) addMarkup(pages []*Sighting, apiCalls int) {
	here, err := weburl.Parse(l.Capture.URL)
	if err != nil {
		return
	}
	hasCookies := func(x abi.Exchange) bool { return x.Cookies }
	cookies := l.Known.UsesCookies() || slices.ContainsFunc(l.Capture.Exchanges, hasCookies)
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
		if l.isOwn(c.url.Origin()) && (c.Outcome != "" || c.Method != "GET" || isContent && !isDialog && c.worked()) {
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
	if mediaType == playbook.MultipartType {
		return playbook.BodyMultipart
	}
	return playbook.BodyForm
}

func (l *learner) addForm(form abi.Form, page, action *weburl.URL, cookies bool) {
	method := form.Method
	if method != "POST" && !slices.ContainsFunc(form.Controls, func(c abi.Control) bool { return c.Name != "" }) {
		return
	}
	e, in := l.template(method, action), playbook.InQuery
	e.Source, e.Headers = playbook.FromForm, playbook.PageHeaders()
	sent, target := preset(form.Controls), *action
	request := effect.Request{Method: method, URL: &target, Headers: e.Headers}
	if method == "GET" {
		target.Query = encode(sent)
	} else {
		in, request.Body = playbook.InForm, encode(sent)
		e.Body = &playbook.Body{Kind: formKind(form.Enctype)}
		e.Headers["content-type"] = e.Body.MediaType()
	}
	for _, field := range form.Controls {
		if field.Token {
			e.Tokens = prose.AppendNew(e.Tokens, abi.TokenUse{In: in, Name: field.Name})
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
	param := e.EnsureParam(in, field.Name, "string")
	param.Required = param.Required || field.Required && param.Default == nil
	options := field.Options
	switch field.Type {
	case "number", "range":
		param.Type = "number"
	case "date", "file", "email":
		param.Type = field.Type
	case "checkbox", "radio", "submit":
		options = []abi.Option{{Value: cmp.Or(field.Value, "on"), Label: field.Label}}
	}
	if !prose.OneOf(field.Type, "radio submit") { // their label is only the option's
		param.Label = cmp.Or(param.Label, prose.Line(field.Label, maxLabel))
	}
	for _, option := range options {
		if len(param.Options) >= maxOptions || len(option.Value) > 100 || redact.Pair(field.Name, option.Value) {
			continue
		}
		param.Options = prose.AppendNew(param.Options, option.Value)
		if option.Label != "" && option.Label != option.Value && param.OptionLabels[option.Value] == "" {
			if param.OptionLabels == nil {
				param.OptionLabels = map[string]string{}
			}
			param.OptionLabels[option.Value] = prose.Line(option.Label, maxLabel)
		}
	}
}

func (l *learner) addLink(target *weburl.URL, cookies bool) {
	e := l.template("GET", target)
	request := effect.Request{Method: "GET", URL: target}
	e.Source, e.Headers, e.Auth = playbook.FromLink, playbook.PageHeaders(), auth(cookies, nil)
	e.Operation, e.Effect = operation(request), l.effectOf(request)
	l.addParams(e, playbook.InQuery, l.pairs(target.Query), func(pair) bool { return false })
	if len(e.Params) > 0 && !prose.OneOf(extension(target), assetExtensions) && !effect.URLNamesChange(target) {
		l.add(e)
	}
}

func encode(pairs []pair) string {
	values := url.Values{}
	for _, p := range pairs {
		values.Add(p.key, p.value)
	}
	return values.Encode()
}
