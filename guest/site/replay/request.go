// Package replay calls a playbook's endpoints: it builds the request, sends it through the browser
// and judges the answer. Start with [Build], then [Session.Send].
package replay

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// Args are the caller's values for one call.
type Args struct {
	Params *tree.Value `json:"params"`
	Query  *tree.Value `json:"query"`
	Body   *tree.Value `json:"body"`
}

// Call is a request that is ready to send.
type Call struct {
	Endpoint *playbook.Endpoint
	Request  abi.Request
	// Query and Body are the caller's values laid over the endpoint's defaults.
	Query, Body *tree.Value
	// IsRead says that the request changes nothing. NeedsApproval says that it may, and has no standing approval.
	IsRead, NeedsApproval bool
	// picksRecord and picksFields say that the caller's values may be why an answer is missing, or looks different.
	picksRecord, picksFields bool
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format, args...)
}

func isGiven(v *tree.Value) bool { return v != nil && (v.IsScalar() || len(v.Items) > 0) }

// Build fills the endpoint with args.
func Build(site abi.Site, e *playbook.Endpoint, args Args) (*Call, error) {
	if e.Origin != site.Origin && !slices.Contains(site.APIOrigins, e.Origin) {
		return nil, fault.New(fault.OriginNotAuthorized, "api-origin", "%s is not among the API origins of %s", e.Origin, site.Origin).
			Fix("Call web_site_authorize for %s with it in apiOrigins.", site.Origin)
	}
	if isGiven(args.Params) && !args.Params.Is(tree.Object) || isGiven(args.Query) && !args.Query.Is(tree.Object) {
		return nil, invalid("not-an-object", "params and query must be objects").Fix(`Write them like {"id": 7}.`)
	}
	if args.Body.Is(tree.Null) {
		args.Body = nil
	}
	// The fields of a form that is sent by GET are its query.
	if (e.Method == "GET" || e.Method == "HEAD") && isGiven(args.Body) {
		if e.Source != playbook.FromForm || !args.Body.Is(tree.Object) {
			return nil, invalid("body-on-get", "%s takes no body", e.ID).Fix("Give the values in query.")
		}
		args.Query, args.Body = tree.Overlay(args.Body, args.Query), nil
	}
	c := &Call{Endpoint: e, Request: abi.Request{Method: e.Method, Headers: map[string]string{}}}
	c.picksFields = isGiven(args.Query) || isGiven(args.Body)
	c.picksRecord = c.picksFields || isGiven(args.Params)
	for name, value := range e.Headers {
		c.Request.Headers[strings.ToLower(name)] = value
	}
	for _, token := range e.Tokens {
		if token.In != abi.InHeader {
			c.Request.Tokens = append(c.Request.Tokens, token)
		}
	}
	if err := c.fillURL(args); err != nil {
		return nil, err
	}
	if err := c.fillBody(args.Body); err != nil {
		return nil, err
	}
	return c, c.classify(site, args)
}

func (c *Call) classify(site abi.Site, args Args) error {
	u, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return err
	}
	c.Request.URL = u.String()
	request := effect.Request{Method: c.Request.Method, URL: u, Headers: c.Request.Headers, Body: c.Request.Body}
	if asked, e := request.Operation(), c.Endpoint; e.Operation != "" && asked != "" && asked != e.Operation {
		return invalid("other-operation", "these values turn %s into the operation %q", e.ID, asked).
			Fix("Leave the operation's name out, or use that operation's own endpoint.")
	}
	c.IsRead = site.Rules.Classify(request).IsRead()
	c.NeedsApproval = !c.IsRead && !site.Rules.Standing(site.Origin, request)
	if !c.IsRead && strings.Contains(args.Params.String()+args.Query.String()+args.Body.String(), secret.Mask) {
		return invalid("masked-value", "the write holds %s, which would replace the real secret", secret.Mask).
			Fix("Leave that field out, or use an endpoint that changes only the fields that you give.")
	}
	return nil
}

func (c *Call) fillURL(args Args) error {
	e := c.Endpoint
	names := e.PathParams()
	for name := range args.Params.Members {
		if !slices.Contains(names, name) {
			return invalid("unknown-param", "%s has no path parameter %.100q", e.ID, name).
				Fix("Its path parameters are: %s. Other values go in query or body.", cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	values := tree.Overlay(defaults(e, playbook.InPath), args.Params)
	for _, name := range names {
		if value := values.Get(name).Scalar(); value == "" {
			return invalid("missing-param", "%s needs the path parameter %q", e.ID, name).Fix(`Give it as a string or a number: params {"%s": …}.`, name)
		} else if strings.Trim(value, ".") == "" {
			return invalid("dot-segment", "the path parameter %q is only dots, which would lead to another path", name).Fix("Give the record's id.")
		}
	}
	c.Request.URL = e.Origin + playbook.FillPath(e.Path, func(name string) string { return url.PathEscape(values.Get(name).Text) })
	c.Query = tree.Overlay(defaults(e, playbook.InQuery), args.Query)
	query, err := encodePairs(e, playbook.InQuery, c.Query)
	if query != "" {
		c.Request.URL += "?" + strings.ReplaceAll(query, "+", "%20")
	}
	return err
}

func defaults(e *playbook.Endpoint, in string) *tree.Value {
	values := &tree.Value{Kind: tree.Object}
	for _, param := range e.Params {
		if param.In == in && param.Default != nil {
			values = values.With(param.Name, param.Default)
		}
	}
	return values
}

// encodePairs writes a query or a form. A list repeats its key, an object is sent as JSON, and null leaves the key out.
func encodePairs(e *playbook.Endpoint, in string, values *tree.Value) (string, error) {
	for _, param := range e.Params {
		if param.In == in && param.Required && values.Get(param.Name) == nil {
			argument := map[string]string{playbook.InQuery: "query", playbook.InForm: "body"}[in]
			return "", invalid("missing-value", "%s needs %q", e.ID, param.Name).Fix("Give it in %s; null sends the request without it.", argument)
		}
	}
	var pairs []string
	for key, member := range values.Members {
		for _, value := range member.Elements() {
			text := value.Text
			if !value.IsScalar() {
				text = value.String()
			}
			if param := e.Param(in, key); param != nil && param.Type == playbook.TypeFlag && text == "" {
				pairs = append(pairs, url.QueryEscape(key))
			} else {
				pairs = append(pairs, url.QueryEscape(key)+"="+url.QueryEscape(text))
			}
		}
	}
	return strings.Join(pairs, "&"), nil
}

func (c *Call) fillBody(given *tree.Value) (err error) {
	e := c.Endpoint
	if e.Method == "GET" || e.Method == "HEAD" || e.Body == nil && given == nil {
		return nil
	}
	body := cmp.Or(e.Body, &playbook.Body{Kind: playbook.BodyJSON})
	// Models often give JSON as a string.
	if parsed, whole := tree.Parse(given.Scalar()); given.Is(tree.String) && whole && !parsed.IsScalar() && body.Kind != playbook.BodyText {
		given = parsed
	}
	if given != nil && !given.Is(tree.Object) && prose.OneOf(body.Kind, "form multipart graphql") {
		return invalid("body-not-an-object", "the body of %s must be an object", e.ID).Fix("Give the form's fields, or the GraphQL variables, by name.")
	}
	c.Body = cmp.Or(tree.Overlay(body.Default, given), &tree.Value{Kind: tree.Object})
	contentType := "application/json"
	switch body.Kind {
	case playbook.BodyForm, playbook.BodyMultipart:
		if contentType = "application/x-www-form-urlencoded"; body.Kind == playbook.BodyMultipart {
			contentType = "multipart/form-data"
		}
		c.Body = tree.Overlay(defaults(e, playbook.InForm), c.Body)
		c.Request.Body, err = encodePairs(e, playbook.InForm, c.Body)
	case playbook.BodyGraphQL:
		c.Request.Body = graphQL(e, c.Body).String()
	case playbook.BodyText:
		if contentType, c.Request.Body = "text/plain", c.Body.Scalar(); !c.Body.IsScalar() && given != nil {
			c.Request.Body = c.Body.String()
		}
	default:
		c.Request.Body = c.Body.String()
	}
	c.Request.Headers["content-type"] = cmp.Or(c.Request.Headers["content-type"], contentType)
	return err
}

func graphQL(e *playbook.Endpoint, variables *tree.Value) *tree.Value {
	var body *tree.Value
	// An anonymous operation goes by its first field, which the server would not accept as its name.
	document := strings.Join(strings.Fields(e.Body.Document), " ")
	if e.Operation != "" && (strings.Contains(document, "query "+e.Operation) || strings.Contains(document, "mutation "+e.Operation)) {
		body = body.With("operationName", tree.Text(e.Operation))
	}
	return body.With("variables", variables).With("query", tree.Text(e.Body.Document))
}

// Follow returns the call for a next-page link, which must stay on the endpoint's origin.
func (c *Call) Follow(site abi.Site, link string) (*Call, error) {
	here, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return nil, err
	}
	target, err := here.Join(link)
	if err != nil || target.Origin() != here.Origin() {
		return nil, fault.New(fault.RedirectBlocked, "foreign-next-page", "the next page of %s is not on %s", c.Endpoint.ID, here.Origin()).
			Fix(`Say how to page instead: "paginate": {"kind": "page", "param": "page"}.`)
	}
	// The host masked the tokens in the link, and fills them in again.
	target.Query = strings.Join(slices.DeleteFunc(strings.Split(target.Query, "&"), func(pair string) bool { return strings.Contains(pair, secret.Mask) }), "&")
	next := *c
	next.Request.URL, next.Request.Headers, next.picksRecord = target.String(), maps.Clone(c.Request.Headers), true
	return &next, next.classify(site, Args{})
}
