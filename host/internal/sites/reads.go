package sites

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/store"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// addReadEndpoint adds an id to the question, with what pages were seen to send to it.
func (r *Registry) addReadEndpoint(a *approvals.Authorization, site *weburl.URL, endpoint string) error {
	id, err := effect.ParseID(site.Origin(), endpoint)
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"GET", "POST", effect.MethodSocket}, id.Method) || !a.Site.Covers(id.Origin) {
		return fault.New(fault.InvalidArgs, "bad-read-endpoint",
			"%.200q is not a GET, a POST or a socket's message (WS) to one of the site's origins", endpoint).
			Fix("No other method can be called a read. Add another origin to apiOrigins.")
	}
	plainest, err := callOf(id, strings.ReplaceAll(id.Operation, "*", ""))
	if err != nil {
		return err
	}
	read := approvals.ReadEndpoint{ID: id, SaysChange: plainest.SaysChange()}
	examples := r.Driver.Browser.Examples(site.Origin(), id)
	for _, operation := range slices.Sorted(maps.Keys(examples)) {
		example := examples[operation]
		if seen, err := callOf(id, operation); err == nil && covers(id, seen) &&
			example.Effect != effect.GraphQLMutation && example.Effect != effect.MethodOverride {
			read.Operations, read.Seen = append(read.Operations, operation), &example
		}
	}
	if !covers(id, plainest) || !id.IsPattern() && len(examples) > 0 && read.Seen == nil {
		return fault.New(fault.InvalidArgs, "names-a-change",
			"%.200q says that it changes something, so it can never count as a read", endpoint).
			Fix("Leave it out. To send it, set allowWrite, and the user is asked each time.")
	}
	if read.Seen == nil && !id.IsPattern() {
		read.Described, err = r.describeEndpoint(site, id)
	}
	a.Reads = append(a.Reads, read)
	return err
}

var pathParameter = regexp.MustCompile(`\{[^/]*\}`)

// callOf makes the plainest request to an endpoint that names this operation, so that the gate itself can judge it.
func callOf(id effect.ID, operation string) (effect.Request, error) {
	query := url.Values{"action": strings.Split(operation, "+")}
	u, err := weburl.Parse(id.Origin + pathParameter.ReplaceAllString(id.Path, "1") + "?" + query.Encode())
	request := effect.Request{Method: id.Method, URL: u}
	if id.Method == effect.MethodSocket {
		request.Body = "{}"
	}
	return request, err
}

// covers reports whether the gate would take request for a read, if id were granted.
func covers(id effect.ID, request effect.Request) bool {
	return effect.Rules{Reads: []string{id.Text("")}}.Classify(request).IsRead()
}

// describeEndpoint returns what the playbook has of an endpoint's query and body, as JSON. An id that is not there
// must at least name an operation, or the user would have nothing to judge it by.
func (r *Registry) describeEndpoint(site *weburl.URL, id effect.ID) (string, error) {
	file, err := r.Store.Playbook(site)
	if err != nil {
		return "", err
	}
	var playbook struct {
		Endpoints []struct {
			ID          string
			Query, Body any
		}
	}
	_ = json.Unmarshal(file.Content, &playbook) // without a playbook there is no such endpoint
	for _, endpoint := range playbook.Endpoints {
		if endpoint.ID == id.Text(site.Origin()) {
			described, err := json.Marshal(map[string]any{"query": endpoint.Query, "body": endpoint.Body})
			return string(described), err
		}
	}
	if id.Operation != "" {
		return "", nil
	}
	return "", fault.New(fault.EndpointNotFound, "never-seen",
		"no page was seen to send %.200q, so the user cannot be shown a request", id.Text(site.Origin())).
		Fix("Cause it once with web_page, where it is held, and give its id as the playbook lists it.")
}

// withdraw ends read endpoints and standing approvals: all of those named, or none.
func (r *Registry) withdraw(c *call.Call, origin string, endpoints ...string) (*call.Result, error) {
	u, err := weburl.Parse(origin)
	if err != nil {
		return nil, err
	}
	return r.change(c, u.Origin(), "disallow", func(site *store.Site) error {
		granted := slices.Concat(site.AllowedEndpoints, site.ReadEndpoints)
		for _, endpoint := range endpoints {
			id, err := effect.ParseID(site.Origin, endpoint)
			if err != nil {
				return err
			}
			isNamed := func(text string) bool { return text == id.Text(site.Origin) || text == id.Text("") }
			if !slices.ContainsFunc(granted, isNamed) {
				return fault.New(fault.EndpointNotFound, "no-standing-approval",
					"%s has no standing approval or read endpoint %q, so nothing was withdrawn",
					site.Origin, id.Text(site.Origin)).Fix("It has %q. A pattern is withdrawn whole.", granted)
			}
			site.AllowedEndpoints = slices.DeleteFunc(site.AllowedEndpoints, isNamed)
			site.ReadEndpoints = slices.DeleteFunc(site.ReadEndpoints, isNamed)
		}
		return nil
	})
}
