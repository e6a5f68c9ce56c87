// Package infer turns the requests and forms that one call saw on a page into endpoints. Start with [Endpoints].
package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

// Pass is what the browser saw.
type Pass struct {
	Capture *abi.Capture
	// Forms starts with FormsGone that were on earlier pages of the pass.
	Forms     []abi.Form
	FormsGone int
	// Links are whole URLs.
	Links  []string
	Steps  []abi.Step
	Inputs []Input
	// EarlierCalls is Findings.APICalls of the last pass over the same document.
	EarlierCalls int
	// Known is the site's playbook.
	Known *playbook.Playbook
	// Now is the time of the pass, in RFC 3339.
	Now string
}

// Findings is what a pass showed.
type Findings struct {
	// Endpoints has one for each route.
	Endpoints []*playbook.Endpoint
	// Busters are keys of known endpoints that have turned out to be cache-busters.
	Busters []playbook.QueryKey
	// Sightings are the requests that were learned from, and all other writes, in the page's order.
	Sightings []*Sighting
	// APICalls tells an app from a site of pages.
	APICalls int
	// SignedOut says that the page's API asked for a sign-in.
	SignedOut bool
}

// A Sighting is one request of the page, with the values that would make replay send it again. No playbook keeps them.
type Sighting struct {
	abi.Exchange
	Endpoint                    *playbook.Endpoint
	Params, Query, Sent, Answer *tree.Value
	// Change is the part of Sent that is safe to send to another record. It is nil if that cannot be told.
	Change *tree.Value
	// IsNoise says that the endpoint is not learned, and HasInput that the request carried what a step typed or chose.
	IsNoise, HasInput bool
	url               *weburl.URL
	// whole says that the answer was not cut short.
	whole bool
}

// mask hides the secrets in what was sent. Until then the learner needs them, to know which fields a step typed into.
func (c *Sighting) mask() {
	c.Body, c.Params, c.Query, c.Sent = "", redact.Value(c.Params), redact.Value(c.Query), redact.Value(c.Sent)
	c.Change = redact.Value(c.Change)
	if c.Answer == nil {
		c.Response = redact.Text(c.Response)
	}
}

// WasHeld reports whether this is a write that never left the browser.
func (c *Sighting) WasHeld() bool { return c.Outcome != "" && c.Outcome != abi.OutcomeSent }

func (c *Sighting) request() effect.Request {
	return effect.Request{Method: c.Method, URL: c.url, Headers: c.Headers, Body: c.Body}
}

func (c *Sighting) mediaType() string { return MediaType(c.ResponseHeaders) }

// MediaType is the content type among headers, without its parameters.
func MediaType(headers map[string]string) string { return effect.Request{Headers: headers}.MediaType() }

type learner struct {
	Pass
	site abi.Site
	// members holds the paths of the records that lists named: /users/alice, after /users gave alice.
	members map[string]bool
	// subjects holds the names of the records that the page is about.
	subjects []string
	found    playbook.Playbook
}

// Endpoints separates the API from the rest of a pass's traffic, and describes it.
func Endpoints(pass Pass) Findings {
	l := learner{Pass: pass, site: pass.Capture.Site, members: map[string]bool{}}
	sightings := parse(pass.Capture.Exchanges)
	var requests, pages []*Sighting
	for _, c := range sightings {
		switch {
		case l.isNoise(c):
			l.noteUnlearned(c)
		case c.Type == "Document":
			pages = append(pages, c)
		default:
			l.noteMembers(c)
			l.noteSubject(c)
			requests = append(requests, c)
		}
	}
	l.noteSiblings(requests)
	// The first sighting sets the defaults, so the most useful goes first: one that gave data.
	slices.SortStableFunc(requests, func(a, b *Sighting) int { return cmp.Compare(usefulness(b), usefulness(a)) })
	for _, c := range requests {
		l.addCall(c, playbook.FromRequest)
	}
	// An app keeps its sign-in form in the page even when signed in, so that alone says nothing.
	hasSignInForm := slices.ContainsFunc(pass.Forms[pass.FormsGone:], isSignIn)
	signedOut := slices.ContainsFunc(requests, func(c *Sighting) bool {
		return c.Status == 401 || hasSignInForm && c.Status == 403
	})
	apiCalls := max(len(l.found.Endpoints), pass.EarlierCalls)
	l.addMarkup(pages, apiCalls)
	found := Findings{Endpoints: l.found.Endpoints, APICalls: apiCalls, SignedOut: signedOut}
	for _, c := range sightings {
		if c.Endpoint != nil {
			c.mask()
			found.Sightings, found.Busters = append(found.Sightings, c), append(found.Busters, l.replacedKeys(c)...)
		}
	}
	return found
}

// noteUnlearned keeps a write among the sightings, since the caller is told of each.
func (l *learner) noteUnlearned(c *Sighting) {
	if c.Outcome != "" {
		c.Endpoint, c.IsNoise = l.template(c.Method, c.url), true
		c.Endpoint.Operation = operation(c.request())
	}
}

// Acting describes the GET of u as a write.
func Acting(site abi.Site, u *weburl.URL, now string) *playbook.Endpoint {
	l := learner{Pass: Pass{Now: now}, site: site}
	e := l.template("GET", u)
	e.Source, e.Headers, e.Auth, e.Effect = playbook.FromLink, playbook.PageHeaders(), "unknown", "write"
	e.Operation = operation(effect.Request{Method: e.Method, URL: u})
	l.addParams(e, playbook.InQuery, l.pairs(u.Query), func(pair) bool { return false })
	return l.add(e)
}

func usefulness(c *Sighting) int {
	_, isList := paging.Items(c.Answer)
	switch {
	case c.worked() && isList: // apps often ask for a count first
		return 3
	case c.worked() && c.Answer != nil:
		return 2
	case c.worked():
		return 1
	}
	return 0
}

func (c *Sighting) worked() bool { return c.Status/100 == 2 && !IsFailure(c.Answer) }

// IsFailure reports whether an answer says that the call failed, whatever its status.
func IsFailure(answer *tree.Value) bool { return IsGraphQLFailure(answer) || IsRPCFailure(answer) }

// IsRPCFailure reports whether an answer is a JSON-RPC error, of version 1 or 2.
func IsRPCFailure(answer *tree.Value) bool {
	if problem := answer.Get("error"); !problem.Is(tree.Object) && problem.Scalar() == "" || answer.Get("id") == nil {
		return false
	}
	return len(answer.Keys) == 3 && (answer.Get("jsonrpc") != nil || answer.Get("result").Is(tree.Null))
}

// IsGraphQLFailure reports whether an answer holds errors and no data.
func IsGraphQLFailure(answer *tree.Value) bool {
	if first := answer.At("errors[0]"); first.Get("message") == nil && !first.Is(tree.String) {
		return false
	}
	for key := range answer.Members {
		if !prose.OneOf(key, "errors data extensions") {
			return false
		}
	}
	data := answer.Get("data")
	return data == nil || !slices.ContainsFunc(data.Items, func(v *tree.Value) bool { return !v.Is(tree.Null) })
}

// parse reads the exchanges, and splits a batch of GraphQL or JSON-RPC calls into its members.
func parse(exchanges []abi.Exchange) (calls []*Sighting) {
	for _, exchange := range exchanges {
		u, err := weburl.Parse(exchange.URL)
		if err != nil || !effect.IsMethod(exchange.Method) {
			continue
		}
		c := &Sighting{Exchange: exchange, url: u}
		c.Answer, c.whole = ParseAnswer(exchange.Response)
		c.Answer = redact.Value(c.Answer)
		batch, _ := tree.Parse(exchange.Body)
		if !batch.Is(tree.Array) || batch.At("[0].jsonrpc") == nil && !c.request().SpeaksGraphQL() {
			calls = append(calls, c)
			continue
		}
		for i, body := range batch.Items {
			member := *c
			member.Body, member.Answer = body.String(), c.Answer.At(fmt.Sprintf("[%d]", i))
			calls = append(calls, &member)
		}
	}
	return calls
}

// ParseAnswer reads a JSON answer, behind any of the prefixes that keep it from running as a script.
func ParseAnswer(text string) (answer *tree.Value, whole bool) {
	for _, guard := range []string{")]}',", ")]}'", "while(1);", "for (;;);"} {
		text = strings.TrimPrefix(text, guard)
	}
	return tree.Parse(text)
}

// add keeps a sighting, and returns the endpoint that it belongs to.
func (l *learner) add(e *playbook.Endpoint) *playbook.Endpoint {
	e.ID, e.LastSeen = e.Route().Text(l.site.Origin), l.Now
	for _, param := range e.Params {
		if param.In == playbook.InQuery {
			e.Query = append(e.Query, param.Name)
		}
	}
	slices.Sort(e.Query)
	if e.IsGet() && e.Effect == "write" && len(e.Query) > 0 {
		e.ActsWith = []string{strings.Join(e.Query, "&")}
	}
	if known := l.found.Lookup(e.Route()); known != nil {
		e.Unanswered = e.Unanswered || known.Unanswered
		known.Absorb(e)
		return known
	}
	l.found.Endpoints = append(l.found.Endpoints, e)
	return e
}

// describe puts a step into words, without the text that it types.
func describe(step abi.Step) string {
	words := []string{step.Action, step.Selector, step.Role}
	if step.Action == "press" {
		words = slices.Insert(words, 1, step.Value)
	}
	if step.Name != "" {
		words = append(words, `"`+step.Name+`"`)
	}
	return prose.Line(redact.Text(strings.Join(words, " ")), 160)
}

func auth(cookies bool, tokens []abi.TokenUse) string {
	switch {
	case cookies && len(tokens) > 0:
		return "cookie+token"
	case cookies:
		return "cookie"
	case len(tokens) > 0:
		return "token"
	}
	return "none"
}

func (l *learner) effectOf(request effect.Request) string {
	if l.site.Rules.Classify(request).IsRead() {
		return "read"
	}
	return "write"
}
