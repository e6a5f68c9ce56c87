package replay

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
)

var howToGive = map[string]string{
	playbook.InQuery: "Give it in query; null sends the request without it.",
	playbook.InForm:  "Give it in body; null sends the request without it.",
	playbook.InBody:  "Give each in body, with its present value if it is to stay: the site may empty a missing field.",
}

func checkRequired(e *playbook.Endpoint, in string, values *tree.Value) error {
	if in == playbook.InBody && e.Method == "PATCH" {
		return nil // it leaves alone what it is not given
	}
	var missing []string
	for _, param := range e.Params {
		isGiven := values.Get(param.Name) != nil || in == playbook.InBody && values.At(param.Name) != nil
		if param.In == in && param.Required && !isGiven {
			missing = append(missing, strconv.Quote(param.Name))
		}
	}
	if missing == nil {
		return nil
	}
	return invalid("missing-value", "%s needs %s", e.ID, prose.List(missing, 2000)).Fix("%s", howToGive[in])
}

// withNumbers undoes [tree.Value.Portable]: a big integer is a number again where the app sends one.
func withNumbers(v *tree.Value, s *shape.Shape) *tree.Value {
	switch {
	case s == nil:
		return v
	case v.Is(tree.String) && tree.IsBigInteger(v.Text) && slices.Contains(s.Types, "integer") &&
		!slices.Contains(s.Types, "string"):
		return &tree.Value{Kind: tree.Number, Text: v.Text}
	}
	return v.Map(func(key string, item *tree.Value) *tree.Value {
		return withNumbers(item, cmp.Or(s.Element, s.Fields[key].Shape, s.Fields[shape.Wildcard].Shape))
	})
}

// encodePairs writes a query or a form. A list repeats its key, an object is sent as JSON, and null leaves the key out.
func encodePairs(e *playbook.Endpoint, in string, values *tree.Value, escape escaper) string {
	var pairs []string
	for key, member := range values.Members {
		for _, value := range member.Elements() {
			text := value.Plain()
			if param := e.Param(in, key); param != nil && param.Type == playbook.TypeFlag && text == "" {
				pairs = append(pairs, escape(key))
			} else {
				pairs = append(pairs, escape(key)+"="+escape(text))
			}
		}
	}
	return strings.Join(pairs, "&")
}

func (c *Call) fillBody(given *tree.Value) (err error) {
	e := c.Endpoint
	if e.IsGet() || e.Body == nil && given == nil && c.record == nil {
		return nil
	}
	body := cmp.Or(e.Body, &playbook.Body{Kind: playbook.BodyJSON})
	if given != nil && !given.Is(tree.Object) && prose.OneOf(body.Kind, "form multipart graphql") {
		return invalid("body-not-an-object", "the body of %s must be an object", e.ID).
			Fix("Give the form's fields, or the GraphQL variables, by name.")
	}
	if given != nil && len(body.Shape) > 0 {
		given = withNumbers(given, shape.Read(tree.From(body.Shape)))
	}
	c.Body = cmp.Or(tree.Overlay(body.Default, given), &tree.Value{Kind: tree.Object})
	switch body.Kind {
	case playbook.BodyForm, playbook.BodyMultipart:
		c.Body = tree.Overlay(defaults(e, playbook.InForm), c.Body)
		c.Request.Body = encodePairs(e, playbook.InForm, c.Body, url.QueryEscape)
		err = checkRequired(e, playbook.InForm, tree.Overlay(c.args.Files, c.Body))
	case playbook.BodyGraphQL:
		c.Request.Body, err = graphQL(e, c.Body).String(), checkRequired(e, playbook.InBody, c.Body)
	case playbook.BodyText:
		if c.Body.IsScalar() || given != nil {
			c.Request.Body = c.Body.Plain()
		}
	default:
		c.Request.Body, err = c.Body.String(), checkRequired(e, playbook.InBody, c.Body)
	}
	c.Request.Headers["content-type"] = cmp.Or(c.Request.Headers["content-type"], body.MediaType())
	switch {
	case c.form != nil: // its page makes the body
		return nil
	case c.record == nil:
		return err
	case !c.Body.Is(tree.Object) || !strings.HasSuffix(infer.MediaType(c.Request.Headers), "json"):
		c.record = nil
		return cmp.Or(err, c.checkNoEdits())
	}
	// The record's own values come before any that were learned, unless those say what a value is for.
	c.record.changes, c.record.lacking = c.Body, err
	if (given != nil || c.edits != nil) && given.Get("value") == nil {
		c.record.changes = cmp.Or(given, &tree.Value{Kind: tree.Object})
	}
	return nil
}

func graphQL(e *playbook.Endpoint, variables *tree.Value) *tree.Value {
	var body *tree.Value
	// An anonymous operation goes by its first field, which the server would not accept as its name.
	document := strings.Join(strings.Fields(e.Body.Document), " ")
	if e.Operation != "" &&
		(strings.Contains(document, "query "+e.Operation) || strings.Contains(document, "mutation "+e.Operation)) {
		body = body.With("operationName", tree.Text(e.Operation))
	}
	return body.With("variables", variables).With("query", tree.Text(e.Body.Document))
}
