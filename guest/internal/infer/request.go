package infer

import (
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

func (l *learner) addCall(c call, source string) {
	e := l.template(c.Method, c.url, append(l.typedInPath(c), l.subjects...)...)
	e.Source, e.Tokens, e.Auth = source, c.Tokens, auth(c.Cookies, c.Tokens)
	if c.Step > 0 && c.Step <= len(l.Steps) {
		e.Trigger = Describe(l.Steps[c.Step-1])
	}
	c = plain(c)
	e.Headers, e.Effect, e.Operation = neededHeaders(c), l.effectOf(c.request()), operation(c.request())

	// What a page posts as it loads is most likely a read, whose values replay needs.
	isLoad := c.Step == 0 && !WasHeld(c.Exchange) && c.Reason != "approved"
	reusable := e.Effect == "read" || c.Method == "POST" && isLoad && !c.request().SpeaksGraphQL()
	query := l.pairs(c.url.Query)
	l.addParams(e, playbook.InQuery, query, func(p pair) bool { return reusable || p.bare || p.key == "_method" })
	sample := paging.Sample{
		Query: object(query), Body: l.addBody(e, c, query, reusable), Answer: c.answer, Link: c.ResponseHeaders["link"],
	}

	for _, name := range c.Files {
		if e.Param(playbook.InForm, name) == nil {
			e.Params = append(e.Params, playbook.Param{Name: name, In: playbook.InForm, Type: "file"})
		}
	}
	e.Unanswered = c.isWaiting()
	if c.worked() {
		e.LastWorked = l.Now
		e.Response = &playbook.Response{
			ContentType: prose.Line(c.mediaType(), 100), Shape: ShapeOf(c.answer, c.whole).Notation().Raw(),
		}
		if e.Body != nil {
			sample.Document = e.Body.Document
		}
		e.Paging = paging.Detect(sample)
		if e.Paging != nil {
			rewind(e)
		}
	}
	l.calls = append(l.calls, Call{
		Exchange: c.Exchange, Endpoint: l.add(e), Answer: c.answer, order: c.order,
		Params: object(pathValues(e, c.url)), Query: sample.Query, Sent: sample.Body,
		HasInput: slices.ContainsFunc(e.Params, func(param playbook.Param) bool { return param.Typed }),
	})
}

// isWaiting reports whether the answer had yet to come. A long poll may send its headers at once, and its body later.
func (c call) isWaiting() bool {
	lacksBody := c.Status == 200 && c.Method != "HEAD" && c.Type != "Document" &&
		strings.HasSuffix(c.mediaType(), "json") &&
		c.Response == "" && c.ResponseHeaders["content-length"] == ""
	return c.Status == 0 && !WasHeld(c.Exchange) || lacksBody
}

// ShapeOf returns the shape of an answer, or nil if too little of it was read.
func ShapeOf(answer *tree.Value, whole bool) *shape.Shape {
	if !whole && answer != nil && len(answer.Items) == 0 {
		return nil
	}
	return shape.Of(answer)
}

// plain returns c as replay will send it: GraphQL with only its standard members.
func plain(c call) call {
	if c.request().SpeaksGraphQL() {
		body, _ := tree.Parse(c.Body)
		c.Body = body.Map(func(key string, member *tree.Value) *tree.Value {
			if prose.OneOf(key, "query variables operationName") {
				return member
			}
			return nil
		}).String()
	}
	return c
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
		for _, candidate := range []string{body.Get("operationName").Scalar(), query.Get("operationName").Scalar(),
			document.Operation, body.Get("_method").Scalar()} {
			if name == "" {
				name = candidate
			}
		}
	}
	if _, err := effect.ParseID("", "GET / "+name); err != nil || strings.Contains(name, " ") ||
		shape.IsID(name) && !r.SpeaksGraphQL() && secret.Opaque(name) {
		return ""
	}
	return name
}

// neededHeaders keeps the headers that say what the app wants, and drops those that belong to one request.
func neededHeaders(c call) map[string]string {
	const passing = "user-agent referer origin host cookie connection content-length accept-encoding range " +
		"priority pragma cache-control baggage b3 " +
		"upgrade-insecure-requests date x-date"
	headers := map[string]string{}
	for name, value := range c.Headers {
		isPassing := prose.OneOf(name, passing) || strings.HasPrefix(name, "sec-") || strings.HasPrefix(name, "if-") ||
			prose.Mentions(name, "trace", "request-id", "requestid", "correlation", "idempotency", "timestamp", "span")
		if name == "content-type" && strings.HasPrefix(value, "multipart/") {
			value = c.request().MediaType()
		}
		isSecret := redact.Pair(name, value) || secret.Opaque(value) && shape.TypeOfText(value) != "uuid"
		if !isPassing && !isSecret && value != "*/*" && len(value) <= maxDefault && len(headers) < 30 {
			headers[name] = value
		}
	}
	if c.Type == "Document" {
		headers["accept"] = acceptHTML
	}
	return headers
}

// addBody describes the request's body, and returns the part of it that a caller fills.
func (l *learner) addBody(e *playbook.Endpoint, c call, query []pair, reusable bool) *tree.Value {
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
	case mediaType == formEncoded || mediaType == multipart:
		e.Body = &playbook.Body{Kind: formKind(mediaType)}
		fields := splitPairs(c.Body)
		if reusable || c.Type == "Document" { // replay reads a submitted form's values from the form
			l.addParams(e, playbook.InForm, fields, func(p pair) bool { return reusable || p.key == "_method" })
		} else {
			l.newWrite(e, c, query, object(fields)).describeForm(e, fields)
		}
		return object(fields)
	default:
		if c.Body != "" {
			e.Body = &playbook.Body{Kind: playbook.BodyText}
		}
		return nil
	}
	masked := redact.Value(body)
	e.Body.Shape = shape.Of(masked).Notation().Raw()
	kept := envelope(e, body)
	switch {
	case len(c.Body)-len(e.Body.Document) > maxDefaultBody:
	case reusable:
		kept = l.withoutPrivate(masked)
	default:
		kept = l.newWrite(e, c, query, body).describeJSON(e, body, kept)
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

// withoutPrivate drops what was masked or typed.
func (l *learner) withoutPrivate(v *tree.Value) *tree.Value {
	if v.Is(tree.String) && (strings.Contains(v.Text, secret.Mask) || l.wasTyped(v.Text)) {
		return nil
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value { return l.withoutPrivate(item) })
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
		if start == nil {
			start = &tree.Value{}
		}
		e.Body.Default = path.Set(e.Body.Default, start)
	}
}
