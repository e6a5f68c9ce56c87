package replay

import (
	"maps"
	"strings"

	"airlock/guest/internal/playbook"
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
	case strings.HasPrefix(id, effect.MethodSocket+" "):
		return nil, invalid("socket-message", "%.200q is a message on a page's socket, which cannot be replayed", id).
			Fix("Take the step that sends it with web_page.")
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
	e := &playbook.Endpoint{Method: route.Method, Origin: route.Origin, Path: route.Path, Operation: route.Operation}
	e.ID, e.Auth, e.Effect = route.Text(p.Site), "unknown", "write"
	if e.IsGet() {
		e.Effect = "read"
	}
	near := neighbour(p, e)
	e.Headers, e.Tokens = maps.Clone(near.Headers), near.Tokens
	switch {
	case e.Effect == "read":
	case args.Form != "":
		e.Source, e.Body, e.Headers, e.Tokens = playbook.FromForm, &playbook.Body{Kind: playbook.BodyForm}, nil, nil
	case isGiven(args.Files) && e.Method == "PUT": // the file is its body
	case isGiven(args.Files):
		e.Body = &playbook.Body{Kind: playbook.BodyMultipart}
	case near.Body.Is(playbook.BodyGraphQL):
		return nil, invalid("add-graphql", "a GraphQL operation cannot be added without its document").
			Fix("Let the page send it, with web_page.")
	case near.Body != nil && near.Body.Kind != playbook.BodyJSON:
		e.Body = &playbook.Body{Kind: near.Body.Kind}
	case near.Body != nil && e.Operation != "":
		e.Body = &playbook.Body{Kind: playbook.BodyJSON, Default: near.Envelope(e.Operation)}
	case args.Body != nil || args.Edit != nil:
		e.Body = &playbook.Body{Kind: playbook.BodyJSON}
	}
	if e.Body == nil || isGiven(args.Files) {
		delete(e.Headers, "content-type")
	}
	return e, nil
}

// neighbour is the script's request of the same kind whose path starts most like the new endpoint's.
// Where there is none, it is an empty endpoint.
func neighbour(p *playbook.Playbook, e *playbook.Endpoint) *playbook.Endpoint {
	best, longest := &playbook.Endpoint{}, 1
	for _, other := range p.Endpoints {
		if other.Origin != e.Origin || other.Source != playbook.FromRequest ||
			(other.Body == nil) != (e.Effect == "read") {
			continue
		}
		shared, ours, theirs := 0, strings.Split(e.Path, "/"), strings.Split(other.Path, "/")
		for shared < min(len(ours), len(theirs)) && ours[shared] == theirs[shared] {
			shared++
		}
		if shared > longest {
			best, longest = other, shared
		}
	}
	return best
}
