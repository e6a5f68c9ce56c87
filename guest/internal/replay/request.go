// Package replay calls a playbook's endpoints: it builds the request, sends it through the browser
// and judges the answer. Call [Client.Build], [Client.Approve], then [Client.Send]. For a form (form.go) it only
// chooses the changes, and the host has the form's own page send them.
package replay

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/tree"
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
	// Edit changes parts of the present text of fields.
	Edit *tree.Value `json:"edit"`
	// Files maps a field to a path, which only the host reads.
	Files *tree.Value `json:"files"`
	// URL stands in place of an endpoint. Form is the page that has the endpoint's form.
	URL  string `json:"url"`
	Form string `json:"form"`
	// Charset is that of a page or a file that declares none.
	Charset string `json:"charset"`
	// Pages chooses the pages, slides or sheets of a document.
	Pages string `json:"pages"`
}

// Call is a request that is ready to send.
type Call struct {
	Endpoint *playbook.Endpoint
	Request  abi.Request
	// Query and Body are the caller's values laid over the endpoint's defaults.
	Query, Body *tree.Value
	// IsRead says that the request changes nothing. NeedsApproval says that it may, and has no standing approval.
	IsRead, NeedsApproval bool
	// IsPresumed says that only its method speaks for its being a read.
	IsPresumed bool
	// LacksToken says that its form's token is left out for that reason.
	LacksToken bool
	// wasHeld says that the host has taken it for a write.
	wasHeld bool
	// picksRecord and picksFields say that the caller's values may be why an answer is missing, or looks different.
	picksRecord, picksFields bool
	args                     Args
	// form is set where the request is to come from a live form. Until that is read, Request only resembles it.
	form *liveForm
	// record is set where it changes a JSON record.
	record *jsonRecord
	edits  []abi.Edit
}

// String names the call by what tells it from its neighbours: its path or, failing that, its body. It masks them, since
// they come from the caller, or from a next-page link as the site gave it.
func (c *Call) String() string {
	e, body := c.Endpoint, c.Body
	if c.form != nil {
		body = c.args.Body
	}
	text := c.Request.Method + " " + redact.Text(strings.TrimPrefix(c.Request.URL, e.Origin)) + " " + e.Operation
	if body != nil && len(body.Items) > 0 && len(e.PathParams()) == 0 {
		excerpt, _ := redact.Value(body).Excerpt(120)
		text += " " + excerpt
	}
	return prose.Line(text, 170)
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format, args...)
}

func isGiven(v *tree.Value) bool { return v != nil && (v.IsScalar() || len(v.Items) > 0) }

func (cl *Client) checkOrigin(origin string) error {
	if origin == cl.Site.Origin || slices.Contains(cl.Site.APIOrigins, origin) {
		return nil
	}
	site := cl.Site.Origin
	return fault.New(fault.OriginNotAuthorized, "api-origin", "%s is not among the API origins of %s", origin, site).
		Fix("Call web_site_authorize for %s with it in apiOrigins.", site)
}

// Build fills the endpoint with args, or makes the GET of args.URL. It sends nothing.
func (cl *Client) Build(p *playbook.Playbook, e *playbook.Endpoint, args Args) (_ *Call, err error) {
	if args.URL != "" {
		e, err = cl.endpointAt(p, args)
		if err != nil {
			return nil, err
		}
	}
	if err := cl.checkOrigin(e.Origin); err != nil {
		return nil, err
	}
	if isGiven(args.Params) && !args.Params.Is(tree.Object) || isGiven(args.Query) && !args.Query.Is(tree.Object) {
		return nil, invalid("not-an-object", "params and query must be objects").Fix(`Write them like {"id": 7}.`)
	}
	if args.Body.Is(tree.Null) {
		args.Body = nil
	}
	// Models often give JSON as a string.
	parsed, whole := tree.Parse(args.Body.Scalar())
	if whole && !parsed.IsScalar() && !e.Body.Is(playbook.BodyText) {
		args.Body = parsed
	}
	// The fields of a form that is sent by GET are its query.
	if e.IsGet() && isGiven(args.Body) {
		if e.Source != playbook.FromForm || !args.Body.Is(tree.Object) {
			return nil, invalid("body-on-get", "%s takes no body", e.ID).Fix("Give the values in query.")
		}
		args.Query, args.Body = tree.Overlay(args.Body, args.Query), nil
	}
	c := &Call{Endpoint: e, args: args}
	c.Request = abi.Request{Method: e.Method, Headers: map[string]string{}, Charset: args.Charset}
	c.picksFields = isGiven(args.Query) || isGiven(args.Body)
	c.picksRecord = c.picksFields || isGiven(args.Params) || args.URL != "" || args.Form != ""
	for name, value := range e.Headers {
		c.Request.Headers[strings.ToLower(name)] = value
	}
	if err := cl.findRecord(p, c); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.fillURL(args.Charset), c.fillBody(args.Body), c.attachFiles()); err != nil {
		return nil, err
	}
	return c, cl.classify(c)
}

// requestEffect foresees what the host will make of a request.
type requestEffect struct {
	url                            string
	isRead, isPresumed, isStanding bool
}

func (cl *Client) effectOf(c *Call) (requestEffect, error) {
	// The variables do not change what a GraphQL document does, and a flow would parse it for each record.
	e, key := c.Endpoint, [2]string{c.Endpoint.ID, c.Request.URL}
	isGraphQL := e.Body.Is(playbook.BodyGraphQL) && c.Request.Body != ""
	known, isKnown := cl.effects[key]
	if isKnown && isGraphQL {
		return known, nil
	}
	u, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return known, err
	}
	request := effect.Request{Method: c.Request.Method, URL: u, Headers: c.Request.Headers, Body: c.Request.Body}
	request.Cause = c.evidence(u)
	if e.Operation != "" && (!isGraphQL || u.Query != "") {
		// An id may name the method alone, without the routing value.
		if asked := request.Operation(); asked != "" && asked != e.Operation && request.RPCMethod() != e.Operation {
			return known, invalid("other-operation", "these values turn %s into the operation %q", e.ID, asked).
				Fix("Leave the operation's name out, or use that operation's own endpoint.")
		}
	}
	if isKnown && known.isRead && slices.Contains(cl.Site.Rules.Reads, e.ID) {
		return known, nil // the same operation; the host judges each request anyway
	}
	kind := cl.Site.Rules.Classify(request)
	v := requestEffect{url: u.String(), isRead: kind.IsRead(), isPresumed: kind == effect.SafeMethod}
	if v.isPresumed && len(cl.Site.Rules.Reads) > 0 { // the user may have called it a read, token and all
		request.Cause.FormToken = true
		v.isPresumed = cl.Site.Rules.Classify(request) != effect.DeclaredRead
	}
	v.isStanding = !v.isRead && cl.Site.Rules.Standing(cl.Site.Origin, request)
	const mostKept = 100
	if cl.effects == nil || len(cl.effects) > mostKept {
		cl.effects = map[[2]string]requestEffect{}
	}
	cl.effects[key] = v
	return v, nil
}

func (cl *Client) classify(c *Call) error {
	v, err := cl.effectOf(c)
	if err != nil {
		return err
	}
	args := c.args
	uploads := isGiven(args.Files)
	c.Request.URL, c.IsRead, c.NeedsApproval = v.url, v.isRead && !uploads, uploads || !v.isRead && !v.isStanding
	c.IsPresumed, c.Request.IsWrite, c.Request.Tokens = v.isPresumed, c.Endpoint.IsGet() && !c.IsRead, nil
	for _, token := range c.Endpoint.Tokens {
		switch {
		case token.In == abi.InHeader:
		case c.IsPresumed && cl.guardsChange(c.Endpoint.Origin, token):
			c.LacksToken = true
		default:
			c.Request.Tokens = append(c.Request.Tokens, token)
		}
	}
	if !c.IsRead && strings.Contains(args.Params.String()+args.Query.String()+args.Body.String(), secret.Mask) {
		return invalid("masked-value", "the write holds %s, which would replace the real secret", secret.Mask).
			Fix("Leave that field out, or use an endpoint that changes only the fields that you give.")
	}
	return nil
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
