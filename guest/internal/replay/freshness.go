package replay

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
)

const maxChanges = 30

// judge compares a reply with the playbook, and keeps what it shows.
func (cl *Client) judge(c *Call, r *Reply) {
	if c.Endpoint.Auth == "" {
		return // a URL, which the playbook does not have
	}
	outcome := playbook.Outcome{Route: c.Endpoint.Route(), Stale: Gone(c, r)}
	// In a flow, the first answer speaks for the rest.
	if outcome.Stale == "" && !r.Worked() || slices.Contains(cl.judged, c.Endpoint) {
		return
	}
	cl.judged = append(cl.judged, c.Endpoint)
	if outcome.Stale != "" || compare(c, r, &outcome) || !cl.hasJustWorked(c.Endpoint) {
		cl.Outcomes = append(cl.Outcomes, outcome)
	}
}

// hasJustWorked spares the playbook being written for nothing but a time within the same minute.
func (cl *Client) hasJustWorked(e *playbook.Endpoint) bool {
	const minute = len("2006-01-02T15:04")
	isSound := e.Stale == "" && len(e.Changes) == 0 && e.Response != nil && e.Response.ContentType != ""
	return isSound && len(cl.Now) > minute && strings.HasPrefix(e.LastWorked, cl.Now[:minute])
}

var schemaErrors = []string{"cannot query field", "unknown argument", "unknown type", "doesn't exist on type"}

// Gone says why the endpoint seems to exist no more, or "" if the reply does not suggest that.
func Gone(c *Call, r *Reply) string {
	known := c.Endpoint.Response
	switch {
	case c.args.URL != "":
	case r.Status == 405 || (r.Status == 404 || r.Status == 410) && !c.picksRecord:
		return fmt.Sprintf("answered %d", r.Status)
	case r.Status/100 == 2 && r.IsHTML() && known != nil && len(known.Shape) > 0:
		return "answered with a page, not JSON" // an app's server gives its shell for any path that it does not know
	case infer.IsGraphQLFailure(r.JSON) && prose.Mentions(r.JSON.String(), schemaErrors...):
		return "the schema refuses it: " + r.Complaint()
	}
	return ""
}

// compare reports whether the answer differs from the known shape, or adds to it.
func compare(c *Call, r *Reply, outcome *playbook.Outcome) bool {
	outcome.Response = &playbook.Response{ContentType: r.MediaType}
	if !r.Whole || r.JSON == nil {
		return false
	}
	var known *shape.Shape
	if c.Endpoint.Response != nil {
		known = shape.Read(tree.From(c.Endpoint.Response.Shape))
	}
	now, breaking := shape.Of(r.JSON), false
	outcome.Compared = !c.picksFields
	if known != nil && shape.Equal(known, now) {
		outcome.Response.Shape = c.Endpoint.Response.Shape
		return false
	}
	changes := shape.Diff(known, now)
	// Another record may lack a field that the first had, which makes the field optional.
	if c.picksRecord {
		changes = slices.DeleteFunc(changes, func(change shape.Change) bool { return change.Absent })
	}
	for _, change := range changes {
		breaking = breaking || change.Breaking
		if len(r.Changes) < maxChanges {
			r.Changes = append(r.Changes, prose.Line(change.Text, 200))
		}
	}
	// The known shape stays while the answer breaks it, so that every later call names the change too.
	if breaking {
		outcome.Changes = r.Changes
	} else {
		outcome.Response.Shape = now.Notation().Raw()
	}
	return len(r.Changes) > 0 || !shape.Equal(shape.Union(known, now), known)
}
