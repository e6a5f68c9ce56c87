// Package replay calls a playbook's endpoints: it builds the request, sends it through the browser
// and judges the answer. Start with [Session.Build], then [Session.Send].
package replay

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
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
	// picksRecord and picksFields say that the caller's values may be why an answer is missing, or looks different.
	picksRecord, picksFields bool
	args                     Args
	// form is set where the request is to come from a live form. Until that is read, Request only resembles it.
	form *liveForm
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format, args...)
}

func isGiven(v *tree.Value) bool { return v != nil && (v.IsScalar() || len(v.Items) > 0) }

func (s *Session) checkOrigin(origin string) error {
	if origin == s.Site.Origin || slices.Contains(s.Site.APIOrigins, origin) {
		return nil
	}
	return fault.New(fault.OriginNotAuthorized, "api-origin",
		"%s is not among the API origins of %s", origin, s.Site.Origin).
		Fix("Call web_site_authorize for %s with it in apiOrigins.", s.Site.Origin)
}

// Build fills the endpoint with args, or makes the GET of args.URL. It sends nothing.
func (s *Session) Build(p *playbook.Playbook, e *playbook.Endpoint, args Args) (_ *Call, err error) {
	if args.URL != "" {
		e, err = s.endpointAt(p, args)
		if err != nil {
			return nil, err
		}
	}
	if err := s.checkOrigin(e.Origin); err != nil {
		return nil, err
	}
	if isGiven(args.Params) && !args.Params.Is(tree.Object) || isGiven(args.Query) && !args.Query.Is(tree.Object) {
		return nil, invalid("not-an-object", "params and query must be objects").Fix(`Write them like {"id": 7}.`)
	}
	if args.Body.Is(tree.Null) {
		args.Body = nil
	}
	// Models often give JSON as a string.
	if parsed, whole := tree.Parse(args.Body.Scalar()); whole && !parsed.IsScalar() &&
		(e.Body == nil || e.Body.Kind != playbook.BodyText) {
		args.Body = parsed
	}
	// The fields of a form that is sent by GET are its query.
	if (e.Method == "GET" || e.Method == "HEAD") && isGiven(args.Body) {
		if e.Source != playbook.FromForm || !args.Body.Is(tree.Object) {
			return nil, invalid("body-on-get", "%s takes no body", e.ID).Fix("Give the values in query.")
		}
		args.Query, args.Body = tree.Overlay(args.Body, args.Query), nil
	}
	c := &Call{Endpoint: e, args: args, Request: abi.Request{Method: e.Method, Headers: map[string]string{}}}
	c.picksFields = isGiven(args.Query) || isGiven(args.Body)
	c.picksRecord = c.picksFields || isGiven(args.Params) || args.URL != "" || args.Form != ""
	for name, value := range e.Headers {
		c.Request.Headers[strings.ToLower(name)] = value
	}
	for _, token := range e.Tokens {
		if token.In != abi.InHeader {
			c.Request.Tokens = append(c.Request.Tokens, token)
		}
	}
	c.Request.Charset = args.Charset
	c.form, err = s.formOf(p, e, args)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.fillURL(args.Charset), c.fillBody(args.Body), s.attachFiles(c)); err != nil {
		return nil, err
	}
	return c, s.classify(c)
}

// verdict is what the host will make of a request.
type verdict struct {
	url                string
	isRead, isStanding bool
}

func (s *Session) verdictOn(c *Call) (verdict, error) {
	// The variables do not change what a GraphQL document does, and a flow would parse it for each record.
	e, key := c.Endpoint, [2]string{c.Endpoint.ID, c.Request.URL}
	isGraphQL := e.Body != nil && e.Body.Kind == playbook.BodyGraphQL && c.Request.Body != ""
	known, isKnown := s.verdicts[key]
	if isKnown && isGraphQL {
		return known, nil
	}
	u, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return verdict{}, err
	}
	request := effect.Request{Method: c.Request.Method, URL: u, Headers: c.Request.Headers, Body: c.Request.Body}
	if e.Operation != "" && (!isGraphQL || u.Query != "") {
		if asked := request.Operation(); asked != "" && asked != e.Operation {
			return verdict{}, invalid("other-operation", "these values turn %s into the operation %q", e.ID, asked).
				Fix("Leave the operation's name out, or use that operation's own endpoint.")
		}
	}
	if isKnown && known.isRead && slices.Contains(s.Site.Rules.Reads, e.ID) {
		return known, nil // the same operation; the host judges each request anyway
	}
	v := verdict{url: u.String(), isRead: s.Site.Rules.Classify(request).IsRead()}
	v.isStanding = !v.isRead && s.Site.Rules.Standing(s.Site.Origin, request)
	if s.verdicts == nil {
		s.verdicts = map[[2]string]verdict{}
	}
	s.verdicts[key] = v
	return v, nil
}

func (s *Session) classify(c *Call) error {
	v, err := s.verdictOn(c)
	if err != nil {
		return err
	}
	args := c.args
	uploads := isGiven(args.Files)
	c.Request.URL, c.IsRead, c.NeedsApproval = v.url, v.isRead && !uploads, uploads || !v.isRead && !v.isStanding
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
