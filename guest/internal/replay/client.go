package replay

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Client sends the calls of one tool call, and collects what they show about the playbook.
type Client struct {
	// Run has the host run a command.
	Run  func(abi.Command) (*abi.Result, error)
	Site abi.Site
	// AllowWrite is the caller's flag.
	AllowWrite bool
	// Now is the time of the call, in RFC 3339.
	Now string
	// Outcomes has one for each endpoint whose answer tells the playbook something.
	Outcomes []playbook.Outcome
	// Requests is the host's count of all that it has sent, and Millis its clock, at the last answer.
	Requests, Millis int
	// Partial says that the writes come from a list that is incomplete, which the user must be told.
	Partial bool
	// Job is nil where the host keeps no journal.
	Job *abi.Job

	// key is that of the planned write that is being sent.
	key string
	// stashed counts the bytes of the items that the host keeps.
	stashed int
	// asked counts the requests that the guest has asked for, retries too.
	asked     int
	refreshed bool
	// gentleUntil is the count of requests up to which they go one by one, since the site was busy.
	gentleUntil int
	// cookieless holds the endpoints that CORS allows only without credentials.
	cookieless []string
	// effects holds the latest, by endpoint and URL.
	effects map[[2]string]requestEffect
	// judged holds the endpoints whose first answer has been compared with the playbook.
	judged []*playbook.Endpoint
}

// ErrNoRoom says that a request was not sent, since the call has made all that it may.
var ErrNoRoom = invalid("request-limit", "the call has made its %d requests", abi.MaxFlowRequests).
	Fix("Split the job.")

// Room is how many more requests a flow or a verification may make. Redirects and token pages do not count.
func (cl *Client) Room() int { return abi.MaxFlowRequests - cl.asked }

// send runs a command that makes so many requests.
func (cl *Client) send(command abi.Command, requests int) (*abi.Result, error) {
	if requests > cl.Room() {
		return nil, ErrNoRoom
	}
	cl.asked, command.Key = cl.asked+requests, cl.key
	return cl.Run(command)
}

// Unfit is why one of the calls that were to be approved cannot be made.
type Unfit struct {
	Call *Call
	Err  error
}

func (u Unfit) Error() string { return u.Err.Error() }
func (u Unfit) Unwrap() error { return u.Err }

// Approve lets the calls go. Every write needs the caller's flag, and those without a standing
// approval are put to the user, in one question.
func (cl *Client) Approve(calls ...*Call) error {
	if at := slices.IndexFunc(calls, func(c *Call) bool { return !c.IsRead }); at >= 0 && !cl.AllowWrite {
		hint := "Set allowWrite (--allow-write), and the user will be asked."
		if !calls[at].NeedsApproval {
			hint = "Set allowWrite (--allow-write). It has a standing approval, so nobody will be asked."
		}
		const problem = "%s counts as a write, and allowWrite is not set; %s not sent"
		id, count := calls[at].Endpoint.ID, prose.Count(len(calls), "request")
		return fault.New(fault.ApprovalRequired, "no-write-flag", problem, id, count).Fix("%s", hint)
	}
	var requests []abi.Request
	for _, c := range calls {
		if !c.NeedsApproval {
			continue
		}
		if err := cmp.Or(cl.readForm(c), cl.readRecord(c)); err != nil {
			return Unfit{c, err}
		}
		requests = append(requests, c.Request)
	}
	if len(requests) == 0 {
		return nil
	}
	return cl.ask(requests)
}

// Send sends c. A read may be tried again, as without credentials or after the app has renewed its
// tokens; a write never is.
func (cl *Client) Send(c *Call) (*Reply, error) {
	if err := cmp.Or(cl.readForm(c), cl.readRecord(c)); err != nil {
		return nil, err
	}
	request := cl.requestOf(c)
	reply, err := cl.exchange(request)
	if err != nil {
		return nil, err
	}
	return cl.finish(c, request, reply)
}

// SendAll sends reads together. It returns the replies to the first of them, in
// order: at least one, unless there is an error, which is that of the next.
func (cl *Client) SendAll(calls []*Call) (replies []*Reply, err error) {
	var requests []abi.Request
	for _, c := range calls[:min(len(calls), abi.MaxBatch, cl.Room())] {
		if !c.IsRead || c.form != nil || cl.asked < cl.gentleUntil {
			break
		}
		requests = append(requests, cl.requestOf(c))
	}
	if len(requests) < 2 {
		reply, err := cl.Send(calls[0])
		if err != nil {
			return nil, err
		}
		return []*Reply{reply}, nil
	}
	result, err := cl.send(abi.Command{Name: abi.CommandReplayAll, Requests: requests}, len(requests))
	if err != nil {
		return nil, err
	}
	for _, answer := range result.Answers { // also those that are not used
		cl.Requests = max(cl.Requests, answer.Requests)
	}
	// After a retry the rest are dropped, since they were sent in the way that did not work.
	for i, asked := 0, cl.asked; i < len(result.Answers) && cl.asked == asked; i++ {
		reply, err := cl.finish(calls[i], requests[i], cl.replyOf(requests[i], &result.Answers[i]))
		if err != nil {
			return replies, err
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

func (cl *Client) requestOf(c *Call) abi.Request {
	request := c.Request
	request.OmitCredentials = c.form == nil && slices.Contains(cl.cookieless, c.Endpoint.ID)
	return request
}

func (cl *Client) exchange(request abi.Request) (*Reply, error) {
	result, err := cl.send(abi.Command{Name: abi.CommandReplay, Request: &request}, 1)
	if err != nil {
		return nil, err
	}
	return cl.replyOf(request, result.Answer), nil
}

// finish tries a read again where that may help, and judges the last answer.
func (cl *Client) finish(c *Call, request abi.Request, reply *Reply) (_ *Reply, err error) {
	if c.IsRead && c.form == nil {
		reply, err = cl.retry(c, request, reply)
	}
	if err == nil {
		err = cl.failure(c, reply)
	}
	if err == nil && c.form != nil && !c.IsRead {
		err = cl.checkAccepted(c, reply)
	}
	if err != nil {
		return nil, err
	}
	if !c.IsRead {
		reply.Outcome, reply.Evidence = judgeWrite(c, reply)
	}
	cl.judge(c, reply)
	if reply.Acted {
		reply.Notes = append(reply.Notes, cl.NoteActing(c)+" was answered as a write is, so it may have changed "+
			"something. From now on it needs allowWrite.")
	}
	return reply, nil
}

// retry tries each remedy at most once: no cookies, renewed tokens, and the site's own charset.
func (cl *Client) retry(c *Call, request abi.Request, reply *Reply) (_ *Reply, err error) {
	if reply.Failed && reply.RefusedRedirect == "" && !request.OmitCredentials {
		request.OmitCredentials = true
		reply, err = cl.exchange(request)
		if err == nil && !reply.Failed {
			cl.cookieless = append(cl.cookieless, c.Endpoint.ID)
		}
	}
	if err == nil {
		reply, err = cl.waitOut(request, reply)
	}
	if err == nil && cl.mayRefresh(reply) && signedOut(c, reply) != "" {
		request.Refresh, cl.refreshed = true, true
		reply, err = cl.exchange(request)
	}
	if err == nil && c.recodeFor(reply) {
		request.URL, request.Refresh = c.Request.URL, false
		reply, err = cl.exchange(request)
	}
	return reply, err
}

func (cl *Client) mayRefresh(r *Reply) bool {
	return !cl.refreshed && !r.BasicAuth && len(cl.Site.Tokens)+len(cl.Site.SignInOrigins) > 0
}

// recodeFor writes the query again if the answer shows that the site's pages are not in UTF-8, and
// reports whether that changed it. A search for 张伟 would otherwise find nothing, and look right.
func (c *Call) recodeFor(r *Reply) bool {
	isWide := func(r rune) bool { return r > unicode.MaxASCII }
	if c.args.Charset != "" || !r.IsHTML() || !strings.ContainsFunc(c.args.URL+c.args.Query.String(), isWide) {
		return false
	}
	charset, before := r.declaredCharset(), c.Request.URL
	return charset != "" && charset != "utf-8" && c.fillURL(charset) == nil && c.Request.URL != before
}

// failure returns an error unless the reply is the site's answer to a signed-in user.
func (cl *Client) failure(c *Call, r *Reply) error {
	id, origin, caution := c.Endpoint.ID, cl.Site.Origin, ""
	if !c.IsRead {
		caution = " The write was sent once and may have taken effect, so check before you repeat it."
	}
	switch sign := signedOut(c, r); {
	case r.BasicAuth:
		return fault.New(fault.SessionExpired, "basic-auth", "%s asks for a sign-in, and offers HTTP Basic", origin).
			Fix("Call web_browser_login for %s. An HTTP Basic sign-in lasts only within the process that opened "+
				"the window.", origin)
	case sign != "":
		hint := "Ask the user to sign in again: web_browser_login, or `airlock login " + origin + "`."
		provider, err := weburl.Parse(r.RefusedRedirect)
		if err == nil && !slices.Contains(cl.Site.SignInOrigins, provider.Origin()) {
			sign += " at " + provider.Origin()
			hint += " If that origin is the company's sign-in, add it to signInOrigins with web_site_authorize first."
		}
		return fault.New(fault.SessionExpired, "signed-out", "the session at %s has expired: %s %s", origin, id, sign).
			Fix("%s", hint)
	case r.RefusedRedirect != "":
		const problem = "%s redirects to %s, which was not followed"
		return fault.New(fault.RedirectBlocked, "replay-redirect", problem, id, prose.Line(r.RefusedRedirect, 200)).
			Fix("%s%s", redirectHint(r.RedirectProblem), caution)
	case r.Failed:
		const problem = "%s gave no answer that the page may read: the connection failed, or CORS refused"
		return fault.New(fault.ProviderError, "no-response", problem, id).
			Fix("Check that %s is up.%s", cmp.Or(c.Endpoint.Origin, origin), caution)
	}
	return nil
}

func redirectHint(problem string) string {
	switch problem {
	case "too-many-redirects":
		return "The site redirected too many times, and may be in a loop. Open the page with web_page to see why."
	case "write-not-resent":
		return "The redirect would send the write again, to a URL that the user has not approved."
	case "not-http":
		return "Only http and https URLs are followed."
	}
	return "If that origin belongs to the site, add it to apiOrigins with web_site_authorize."
}
