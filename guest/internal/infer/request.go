package infer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/paging"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// maxDefaultBody bounds a body that the playbook keeps for replay.
const maxDefaultBody = 8 << 10

func (l *learner) addCall(c *Sighting, source string) {
	e := l.template(c.Method, c.url, append(l.typedInPath(c), l.subjects...)...)
	e.Source, e.Tokens, e.Auth = source, c.Tokens, auth(c.Cookies, c.Tokens)
	if c.Step > 0 && c.Step <= len(l.Steps) {
		e.Trigger = describe(l.Steps[c.Step-1])
	}
	if c.request().SpeaksGraphQL() { // replay sends only the standard members
		body, _ := tree.Parse(c.Body)
		isStandard := func(key string, _ *tree.Value) bool { return prose.OneOf(key, "query variables operationName") }
		c.Body = body.Only(isStandard).String()
	}
	e.Headers, e.Effect, e.Operation = neededHeaders(c), l.effectOf(c.request()), operation(c.request())
	if c.Outcome != "" && e.IsGet() { // the host also knows what caused it
		e.Effect = "write"
	}

	// What a page posts as it loads is most likely a read, whose values replay needs.
	isLoad := c.Step == 0 && !c.WasHeld() && c.Reason != "approved"
	isNamedRead := effect.NamesRead(e.Operation) && effect.Effect(c.Effect) == effect.UnsafeMethod
	reusable := e.Effect == "read" || c.Method == "POST" && (isLoad || isNamedRead) && !c.request().SpeaksGraphQL()
	query := l.pairs(c.url.Query)
	l.addParams(e, playbook.InQuery, query, func(p pair) bool { return reusable || p.bare || p.key == "_method" })
	c.Params, c.Query, c.Sent = object(pathValues(e, c.url)), object(query), l.addBody(e, c, query, reusable)
	c.Change = l.changeIn(e, c, query)
	for _, name := range c.Files {
		e.EnsureParam(playbook.InForm, name, "file")
	}
	e.Unanswered = c.isWaiting()
	if c.worked() {
		e.LastWorked = l.Now
		e.Response = &playbook.Response{ContentType: prose.Line(c.mediaType(), 100)}
		if c.whole || c.Answer != nil && len(c.Answer.Items) > 0 {
			e.Response.Shape = shape.Of(c.Answer).Notation().Raw()
		}
		sample := paging.Sample{Query: c.Query, Body: c.Sent, Answer: c.Answer, Link: c.ResponseHeaders["link"]}
		if e.Body != nil {
			sample.Document = e.Body.Document
		}
		e.Paging = paging.Detect(sample)
		if e.Paging != nil {
			rewind(e)
		}
	}
	c.HasInput = slices.ContainsFunc(e.Params, func(param playbook.Param) bool { return param.Typed })
	c.Endpoint = l.add(e)
}

// isWaiting reports whether the answer had yet to come. A long poll may send its headers at once, and its body later.
func (c *Sighting) isWaiting() bool {
	lacksBody := c.Status == 200 && c.Method != "HEAD" && c.Type != "Document" && c.Response == "" &&
		strings.HasSuffix(c.mediaType(), "json") && c.ResponseHeaders["content-length"] == ""
	return c.Status == 0 && !c.WasHeld() || lacksBody
}

// operation adds to the host's rule the calls that it has no need to tell apart: persisted GraphQL
// queries, GraphQL by GET, and forms that override their method.
func operation(r effect.Request) string {
	name := r.Operation()
	if name == "" {
		body, _ := tree.Parse(r.Body)
		if body == nil {
			body = object(splitPairs(r.Body))
		}
		query := object(splitPairs(r.URL.Query))
		document, _ := effect.ParseGraphQL(query.Get("query").Scalar())
		name = cmp.Or(body.Get("operationName").Scalar(), query.Get("operationName").Scalar(), document.Operation,
			body.Get("_method").Scalar())
	}
	if _, err := effect.ParseID("", "GET / "+name); err != nil || strings.Contains(name, " ") ||
		shape.IsID(name) && !r.SpeaksGraphQL() && secret.Opaque(name) {
		return ""
	}
	return name
}

// neededHeaders keeps the headers that say what the app wants, and drops those that belong to one request.
func neededHeaders(c *Sighting) map[string]string {
	const perRequest = "user-agent referer origin host cookie connection content-length accept-encoding range " +
		"priority pragma cache-control baggage b3 upgrade-insecure-requests date x-date"
	headers := map[string]string{}
	for name, value := range c.Headers {
		prefix, _, _ := strings.Cut(name, "-")
		isOneOff := prose.OneOf(name, perRequest) || prose.OneOf(prefix, "sec if") ||
			prose.Mentions(name, "trace", "request-id", "requestid", "correlation", "idempotency", "timestamp", "span")
		if name == "content-type" && strings.HasPrefix(value, "multipart/") {
			value = c.request().MediaType() // without its boundary
		}
		isSecret := redact.Pair(name, value) || secret.Opaque(value) && shape.TypeOfText(value) != "uuid"
		if !isOneOff && !isSecret && value != "*/*" && len(value) <= maxDefault && len(headers) < 30 {
			headers[name] = value
		}
	}
	if c.Type == "Document" {
		maps.Copy(headers, playbook.PageHeaders())
	}
	return headers
}

// addBody describes the request's body, and returns the part of it that a caller fills.
func (l *learner) addBody(e *playbook.Endpoint, c *Sighting, query []pair, reusable bool) *tree.Value {
	body, whole := tree.Parse(c.Body)
	switch mediaType := c.request().MediaType(); {
	case c.request().SpeaksGraphQL():
		e.Body = &playbook.Body{Kind: playbook.BodyGraphQL, Document: redact.Source(body.Get("query").Scalar())}
		body = body.Get("variables")
		if !body.Is(tree.Object) {
			body = &tree.Value{Kind: tree.Object}
		}
	case whole && (!body.IsScalar() || strings.HasSuffix(mediaType, "json")):
		e.Body = &playbook.Body{Kind: playbook.BodyJSON}
	case mediaType == playbook.FormType || mediaType == playbook.MultipartType:
		e.Body = &playbook.Body{Kind: formKind(mediaType)}
		fields := splitPairs(c.Body)
		if reusable || c.Type == "Document" { // replay reads a submitted form's values from the form
			l.addParams(e, playbook.InForm, fields, func(p pair) bool { return reusable || p.key == "_method" })
		} else {
			l.newSplitter(e, c, query, object(fields)).describeForm(e, fields)
		}
		return object(fields)
	default:
		if c.Body != "" {
			e.Body = &playbook.Body{Kind: playbook.BodyText}
		}
		return nil
	}
	masked := redact.Value(body)
	e.Body.Shape = shape.OfArguments(masked).Raw()
	kept := envelope(e, body)
	switch {
	case len(c.Body)-len(e.Body.Document) > maxDefaultBody:
	case reusable:
		kept = l.withoutPrivate(masked)
	default:
		kept = l.newSplitter(e, c, query, body).describeJSON(e, body, kept)
	}
	if kept != nil && len(kept.Items) > 0 {
		e.Body.Default = kept
	}
	return body
}

// envelope keeps only the members that say which operation a body asks for.
func envelope(e *playbook.Endpoint, body *tree.Value) *tree.Value {
	if e.Body.Kind != playbook.BodyJSON || e.Operation == "" {
		return nil
	}
	// Version 1 of JSON-RPC is known only by its three members.
	isRPC := body.Get("jsonrpc") != nil ||
		body.Is(tree.Object) && len(body.Keys) == 3 && body.Get("method") != nil && body.Get("params").Is(tree.Array)
	return body.Map(func(key string, member *tree.Value) *tree.Value {
		switch {
		case key == "jsonrpc" || namesOperation(e, member.Scalar()) ||
			key == "extensions" && member.Get("persistedQuery") != nil:
			return member
		case isRPC && key == "id":
			return tree.Int(1)
		case isRPC && key == "params" && !member.IsScalar() && len(member.Items) == 0:
			return member
		}
		return nil
	})
}

// withoutPrivate drops what was masked or typed. In a list it leaves an empty text, so that the rest keep their places.
func (l *learner) withoutPrivate(v *tree.Value) *tree.Value {
	if v.Is(tree.String) && (strings.Contains(v.Text, secret.Mask) || l.wasTyped(v.Text)) {
		return nil
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value {
		kept := l.withoutPrivate(item)
		if kept == nil && v.Is(tree.Array) && len(v.Items) > 1 {
			return tree.Text("")
		}
		return kept
	})
}

// rewind makes the endpoint's defaults ask for the first page, whichever one the app happened to ask for.
func rewind(e *playbook.Endpoint) {
	p := e.Paging
	for _, in := range []string{playbook.InQuery, playbook.InForm} {
		if param := e.Param(in, p.Param); param != nil {
			param.Default = paging.Start(p, param.Default)
		}
	}
	if p.In != playbook.InBody || e.Body == nil {
		return
	}
	if path, err := tree.ParsePath(p.Param); err == nil && path.Find(e.Body.Default) != nil {
		start := paging.Start(p, path.Find(e.Body.Default))
		e.Body.Default = path.Set(e.Body.Default, cmp.Or(start, &tree.Value{}))
	}
}
