package replay

import (
	"maps"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/tree"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// Target returns the endpoint that id names, or nil where args has a URL in its place.
func Target(p *playbook.Playbook, id string, args Args) (*playbook.Endpoint, error) {
	switch {
	case args.URL == "" && id == "":
		return nil, invalid("no-target", "neither endpoint nor url is given").
			Fix("Give an endpoint's id, or the url of a page or a file to GET.")
	case args.URL != "" &&
		(id != "" || args.Form != "" || isGiven(args.Params) || isGiven(args.Body) || isGiven(args.Files)):
		return nil, invalid("url-is-a-get",
			"url is a plain GET, and goes without endpoint, params, body, files and form").
			Fix("To send the form of one page, give the form's endpoint, and that page as form.")
	case args.URL != "":
		return nil, nil
	}
	e, err := p.Find(id)
	if missing := fault.From(err); missing != nil {
		return nil, missing.Fix("%s web_replay also takes url for any GET, and add for a new endpoint.", missing.Hint)
	}
	return e, nil
}

// NewEndpoint makes the endpoint that id names. It sends its body and headers as its nearest neighbour does.
func NewEndpoint(p *playbook.Playbook, id string, args Args) (*playbook.Endpoint, error) {
	route, err := effect.ParseID(p.Site, id)
	if err != nil {
		return nil, err
	}
	if len(p.Endpoints) >= playbook.MaxEndpoints {
		return nil, invalid("playbook-full", "the playbook has %d endpoints already", len(p.Endpoints)).
			Fix("Delete some from its file.")
	}
	e := &playbook.Endpoint{
		ID: route.Text(p.Site), Method: route.Method, Origin: route.Origin, Path: route.Path,
		Operation: route.Operation,
		Query:     []string{}, Auth: "unknown", Effect: "write",
	}
	if e.Method == "GET" || e.Method == "HEAD" {
		e.Effect = "read"
	}
	near := neighbour(p, e)
	if near != nil {
		e.Headers, e.Tokens = maps.Clone(near.Headers), near.Tokens
	}
	switch {
	case e.Effect == "read":
	case args.Form != "":
		e.Source, e.Body, e.Headers, e.Tokens = playbook.FromForm, &playbook.Body{Kind: playbook.BodyForm}, nil, nil
	case isGiven(args.Files) && e.Method == "PUT": // the file is its body
	case isGiven(args.Files):
		e.Body = &playbook.Body{Kind: playbook.BodyMultipart}
	case near != nil && near.Body != nil && near.Body.Kind == playbook.BodyGraphQL:
		return nil, invalid("add-graphql", "a GraphQL operation cannot be added without its document").
			Fix("Let the page send it, with web_page.")
	case near != nil && near.Body != nil && near.Body.Kind != playbook.BodyJSON:
		e.Body = &playbook.Body{Kind: near.Body.Kind}
	case near != nil && near.Body != nil && e.Operation != "":
		e.Body = &playbook.Body{Kind: playbook.BodyJSON, Default: envelope(near, e.Operation)}
	case args.Body != nil:
		e.Body = &playbook.Body{Kind: playbook.BodyJSON}
	}
	if e.Body == nil || isGiven(args.Files) {
		delete(e.Headers, "content-type")
	}
	return e, nil
}

// neighbour is the script's request of the same kind whose path starts most like the new endpoint's.
func neighbour(p *playbook.Playbook, e *playbook.Endpoint) (best *playbook.Endpoint) {
	longest := 1
	for _, other := range p.Endpoints {
		if other.Origin != e.Origin || other.Source != playbook.FromRequest ||
			(other.Body == nil) != (e.Effect == "read") {
			continue
		}
		shared := 0
		for i, segment := range strings.Split(e.Path, "/") {
			if theirs := strings.Split(other.Path, "/"); i >= len(theirs) || theirs[i] != segment {
				break
			}
			shared++
		}
		if shared > longest {
			best, longest = other, shared
		}
	}
	return best
}

// envelope names an RPC operation as its neighbour names its own.
func envelope(near *playbook.Endpoint, operation string) *tree.Value {
	return near.Body.Default.Map(func(key string, member *tree.Value) *tree.Value {
		switch {
		case near.Operation != "" && member.Scalar() == near.Operation:
			return tree.Text(operation)
		case key == "jsonrpc" || key == "id":
			return member
		}
		return nil
	})
}
