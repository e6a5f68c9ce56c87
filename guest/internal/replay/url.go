package replay

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// fillURL writes the query in the given charset.
func (c *Call) fillURL(charset string) error {
	e, args := c.Endpoint, c.args
	escape, err := escaperFor(charset)
	if err != nil {
		return err
	}
	if e.Source == playbook.FromRequest {
		escape = url.QueryEscape // scripts always write UTF-8
	}
	if args.URL != "" {
		return c.fillGivenURL(escape)
	}
	names := e.PathParams()
	for name := range args.Params.Members {
		if !slices.Contains(names, name) && !c.form.pageTakes(name) {
			return invalid("unknown-param", "%s has no path parameter %.100q", e.ID, name).
				Fix("Its path parameters are: %s. Other values go in query or body.", prose.List(names, 400))
		}
	}
	values := tree.Overlay(defaults(e, playbook.InPath), args.Params)
	for _, name := range names {
		switch value := values.Get(name).Scalar(); {
		case value == "" && args.Form != "":
			values = values.With(name, tree.Text("-")) // the form on that page will say
		case value == "":
			return invalid("missing-param", "%s needs the path parameter %q", e.ID, name).
				Fix(`Give it as a string or a number: params {"%s": …}.`, name)
		case strings.Trim(value, ".") == "":
			return invalid("dot-segment", "the path parameter %q is only dots, which would lead to another path", name).
				Fix("Give the record's id.")
		}
	}
	c.Request.URL = e.Origin + playbook.FillPath(e.Path, func(name string) string {
		return url.PathEscape(values.Get(name).Text)
	})
	c.Query = tree.Overlay(defaults(e, playbook.InQuery), args.Query)
	if query := encodePairs(e, playbook.InQuery, c.Query, escape); query != "" {
		c.Request.URL += "?" + strings.ReplaceAll(query, "+", "%20")
	}
	if args.Form != "" {
		return nil
	}
	return checkRequired(e, playbook.InQuery, c.Query)
}

// endpointAt makes an endpoint for one URL. It takes the headers and tokens of the playbook's
// endpoint for that path, if there is one, since an API may answer differently without them.
func (cl *Client) endpointAt(p *playbook.Playbook, args Args) (*playbook.Endpoint, error) {
	address := args.URL
	if !strings.HasPrefix(address, "http:") && !strings.HasPrefix(address, "https:") {
		resolved, _ := weburl.Resolve(cl.Site.Origin, address) // one that is no URL is refused next
		address = cmp.Or(resolved, address)
	}
	u, err := weburl.Parse(address)
	if err != nil {
		return nil, err
	}
	e := &playbook.Endpoint{Method: "GET", Origin: u.Origin(), Path: u.Path, Headers: playbook.PageHeaders()}
	e.ID = e.Route().Text(cl.Site.Origin)
	operation, closest := effect.Request{Method: e.Method, URL: u}.Operation(), -1
	for _, known := range p.Endpoints {
		if known.Method != "GET" || known.Origin != e.Origin || !known.Route().MatchesPath(u.Path) {
			continue
		}
		closeness := 0
		if known.Operation == operation {
			closeness = 2
		}
		if known.Path == u.Path {
			closeness++
		}
		if closeness > closest {
			closest, e.Headers, e.Tokens = closeness, known.Headers, known.Tokens
			e.Source, e.Paging = known.Source, known.Paging
			if known.Operation == operation {
				e.Effect, e.ActsWith = known.Effect, known.ActsWith
			}
		}
	}
	return e, nil
}

// fillGivenURL keeps the URL's query as it is written, apart from the keys that the caller's query has.
func (c *Call) fillGivenURL(escape escaper) error {
	address, _, _ := strings.Cut(c.args.URL, "#")
	_, written, _ := strings.Cut(address, "?")
	c.Query = &tree.Value{Kind: tree.Object}
	var pairs []string
	for pair := range strings.SplitSeq(withoutMasked(written), "&") {
		key, value, _ := strings.Cut(pair, "=")
		key = infer.Unescape(key)
		if pair == "" || c.args.Query.Get(key) != nil {
			continue
		}
		var encoded strings.Builder
		for _, r := range pair {
			if r < utf8.RuneSelf {
				encoded.WriteRune(r)
			} else {
				encoded.WriteString(escape(string(r)))
			}
		}
		pairs, c.Query = append(pairs, encoded.String()), c.Query.With(key, tree.Text(infer.Unescape(value)))
	}
	if more := encodePairs(c.Endpoint, playbook.InQuery, c.args.Query, escape); more != "" {
		pairs = append(pairs, strings.ReplaceAll(more, "+", "%20"))
	}
	c.Query = tree.Overlay(c.Query, c.args.Query)
	c.Request.URL = strings.TrimSuffix(c.Endpoint.Origin+c.Endpoint.Path+"?"+strings.Join(pairs, "&"), "?")
	return nil
}

// withoutMasked drops the tokens that the host masked in a link. It fills them in again.
func withoutMasked(query string) string {
	isMasked := func(pair string) bool { return strings.Contains(infer.Unescape(pair), secret.Mask) }
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isMasked), "&")
}

// escaper percent-encodes a key or a value.
type escaper func(string) string

// escaperFor encodes as a form on a page of that charset does.
func escaperFor(charset string) (escaper, error) {
	if charset == "" {
		return url.QueryEscape, nil
	}
	enc, err := htmlindex.Get(charset)
	if err != nil {
		return nil, invalid("unknown-charset", "%.50q is not a charset", charset).
			Fix("Give one such as gb18030, shift_jis or windows-1252.")
	}
	if name, _ := htmlindex.Name(enc); strings.HasPrefix(name, "utf-") {
		return url.QueryEscape, nil
	}
	return func(text string) string {
		encoded, _ := encoding.HTMLEscapeUnsupported(enc.NewEncoder()).String(text) // it escapes what it cannot encode
		return url.QueryEscape(cmp.Or(encoded, text))
	}, nil
}

// Follow returns the call for a next-page link, which must stay on the endpoint's origin.
func (cl *Client) Follow(c *Call, link string) (*Call, error) {
	here, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return nil, err
	}
	target, err := here.Join(link)
	if err != nil || target.Origin() != here.Origin() {
		return nil, fault.New(fault.RedirectBlocked, "foreign-next-page",
			"the next page of %s is not on %s", c.Endpoint.ID, here.Origin()).
			Fix(`Say how to page instead: "paginate": {"kind": "page", "param": "page"}.`)
	}
	target.Query = withoutMasked(target.Query)
	next := *c
	next.Request.URL, next.Request.Headers, next.picksRecord = target.String(), maps.Clone(c.Request.Headers), true
	next.args = Args{Charset: c.args.Charset}
	if c.form != nil { // a form's results are paged by plain links
		next.form, next.Request = nil, abi.Request{Method: "GET", URL: target.String(), Charset: c.args.Charset}
		next.Request.Headers = playbook.PageHeaders()
		next.Endpoint = &playbook.Endpoint{ID: c.Endpoint.ID, Method: "GET", Origin: c.Endpoint.Origin}
	}
	return &next, cl.classify(&next)
}
