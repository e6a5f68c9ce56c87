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

// Browser runs the host's commands.
type Browser interface {
	Call(abi.Command) (*abi.Result, error)
}

// Session sends the calls of one tool call, and collects what they show about the playbook.
type Session struct {
	Browser Browser
	Site    abi.Site
	// AllowWrite is the caller's flag.
	AllowWrite bool
	// Now is the time of the call, in RFC 3339.
	Now string
	// Outcomes has one for each endpoint whose answer tells the playbook something.
	Outcomes []playbook.Outcome
	// Requests counts what was sent, retries too.
	Requests int
	// Millis is the host's clock at the last answer.
	Millis int
	// Partial says that the writes come from a list that is incomplete, which the user must be told.
	Partial bool

	refreshed bool
	// cookieless holds the endpoints that CORS allows only without credentials.
	cookieless []string
	// verdicts holds the latest, by endpoint and URL.
	verdicts map[[2]string]verdict
	// judged holds the endpoints whose first answer has been compared with the playbook.
	judged []*playbook.Endpoint
}

// Approve lets the calls go. Every write needs the caller's flag, and those without a standing
// approval are put to the user, in one question.
func (s *Session) Approve(calls ...*Call) error {
	var requests []abi.Request
	for _, c := range calls {
		if !c.IsRead && !s.AllowWrite {
			hint := "Set allowWrite (--allow-write), and the user will be asked."
			if !c.NeedsApproval {
				hint = "Set allowWrite (--allow-write). It has a standing approval, so nobody will be asked."
			}
			return fault.New(fault.ApprovalRequired, "no-write-flag",
				"%s counts as a write, and allowWrite is not set; %s not sent",
				c.Endpoint.ID, prose.Count(len(calls), "request")).Fix("%s", hint)
		}
	}
	for _, c := range calls {
		if !c.NeedsApproval {
			continue
		}
		if err := s.readForm(c); err != nil {
			return err
		}
		requests = append(requests, c.Request)
	}
	if len(requests) == 0 {
		return nil
	}
	_, err := s.Browser.Call(abi.Command{
		Name: abi.CommandApprove, Requests: requests, Partial: s.Partial,
	})
	return err
}

// Send sends c. A read may be tried again, as without credentials or after the app has renewed its
// tokens; a write never is.
func (s *Session) Send(c *Call) (*Reply, error) {
	if err := s.readForm(c); err != nil {
		return nil, err
	}
	request := s.requestOf(c)
	reply, err := s.exchange(request)
	if err != nil {
		return nil, err
	}
	return s.settle(c, request, reply)
}

// SendAll sends reads together. It returns the replies to the first of them, in
// order: at least one, unless there is an error, which is that of the next.
func (s *Session) SendAll(calls []*Call) (replies []*Reply, err error) {
	var requests []abi.Request
	for _, c := range calls[:min(len(calls), abi.MaxBatch)] {
		if !c.IsRead || c.form != nil {
			break
		}
		requests = append(requests, s.requestOf(c))
	}
	if len(requests) < 2 {
		reply, err := s.Send(calls[0])
		if err != nil {
			return nil, err
		}
		return []*Reply{reply}, nil
	}
	s.Requests += len(requests)
	result, err := s.Browser.Call(abi.Command{Name: abi.CommandReplayAll, Requests: requests})
	if err != nil {
		return nil, err
	}
	if len(result.Answers) == 0 || len(result.Answers) > len(requests) {
		return nil, badReply()
	}
	for i := range result.Answers {
		before := s.Requests
		reply, err := s.settle(calls[i], requests[i], s.replyOf(requests[i], &result.Answers[i]))
		if err != nil {
			return replies, err
		}
		// The rest were sent as this one was before its retry.
		replies = append(replies, reply)
		if s.Requests > before {
			break
		}
	}
	return replies, nil
}

func (s *Session) requestOf(c *Call) abi.Request {
	request := c.Request
	request.OmitCredentials = c.form == nil && slices.Contains(s.cookieless, c.Endpoint.ID)
	return request
}

// settle tries a read again where that may help, and judges the last answer.
func (s *Session) settle(c *Call, request abi.Request, reply *Reply) (_ *Reply, err error) {
	mayRetry := c.IsRead && c.form == nil
	if mayRetry && reply.Failed && reply.RefusedRedirect == "" && !request.OmitCredentials {
		request.OmitCredentials = true
		reply, err = s.exchange(request)
		if err != nil {
			return nil, err
		} else if !reply.Failed {
			s.cookieless = append(s.cookieless, c.Endpoint.ID)
		}
	}
	if mayRetry && s.mayRefresh(reply) && signedOut(c, reply) != "" {
		request.Refresh, s.refreshed = true, true
		reply, err = s.exchange(request)
		if err != nil {
			return nil, err
		}
	}
	if mayRetry && c.recodeFor(reply) {
		request.URL, request.Refresh = c.Request.URL, false
		reply, err = s.exchange(request)
		if err != nil {
			return nil, err
		}
	}
	if err := s.failure(c, reply); err != nil {
		return nil, err
	}
	if err := s.checkAccepted(c, reply); err != nil {
		return nil, err
	}
	s.judge(c, reply)
	return reply, nil
}

func (s *Session) mayRefresh(r *Reply) bool {
	return !s.refreshed && !r.BasicAuth && len(s.Site.Tokens)+len(s.Site.SignInOrigins) > 0
}

// recodeFor writes the query again if the answer shows that the site's pages are not in UTF-8, and
// reports whether that changed it. A search for 张伟 would otherwise find nothing, and look right.
func (c *Call) recodeFor(r *Reply) bool {
	if c.args.Charset != "" || !r.IsHTML() ||
		!strings.ContainsFunc(c.args.URL+c.args.Query.String(), func(r rune) bool {
			return r > unicode.MaxASCII
		}) {
		return false
	}
	charset, before := r.declaredCharset(), c.Request.URL
	return charset != "" && charset != "utf-8" && c.fillURL(charset) == nil && c.Request.URL != before
}

func badReply() error {
	return fault.New(fault.GuestFailed, "bad-reply", "the host's reply to a replay holds no answer").
		Fix("The host must send the messages of ABI version %d.", abi.Version)
}

func (s *Session) exchange(request abi.Request) (*Reply, error) {
	s.Requests++
	result, err := s.Browser.Call(abi.Command{Name: abi.CommandReplay, Request: &request})
	if err != nil {
		return nil, err
	}
	if result.Answer == nil {
		return nil, badReply()
	}
	return s.replyOf(request, result.Answer), nil
}

func (s *Session) failure(c *Call, r *Reply) error {
	id, caution := c.Endpoint.ID, ""
	if !c.IsRead {
		caution = " The write was sent once and may have taken effect, so check before you repeat it."
	}
	switch sign := signedOut(c, r); {
	case r.BasicAuth:
		return fault.New(fault.SessionExpired, "basic-auth",
			"%s asks for a sign-in, and offers HTTP Basic", s.Site.Origin).
			Fix("Call web_browser_login for %s. An HTTP Basic sign-in lasts only within the process that opened "+
				"the window.", s.Site.Origin)
	case sign != "" && originOf(r.RefusedRedirect) != "" &&
		!slices.Contains(s.Site.SignInOrigins, originOf(r.RefusedRedirect)):
		return fault.New(fault.SessionExpired, "signed-out",
			"the session at %s has expired: %s %s at %s", s.Site.Origin, id, sign, originOf(r.RefusedRedirect)).
			Fix("Ask the user to sign in again: web_browser_login, or `airlock login %s`. "+
				"If that origin is the company's sign-in, "+
				"add it to signInOrigins with web_site_authorize first.", s.Site.Origin)
	case sign != "":
		return fault.New(fault.SessionExpired, "signed-out",
			"the session at %s has expired: %s %s", s.Site.Origin, id, sign).
			Fix("Ask the user to sign in again: web_browser_login, or `airlock login %s`.", s.Site.Origin)
	case r.RefusedRedirect != "":
		return fault.New(fault.RedirectBlocked, "replay-redirect",
			"%s redirects to %s, which was not followed", id, prose.Line(r.RefusedRedirect, 200)).
			Fix("If that origin belongs to the site, add it to apiOrigins with web_site_authorize.%s", caution)
	case r.Failed:
		return fault.New(fault.ProviderError, "no-response",
			"%s gave no answer that the page may read: the connection failed, or CORS refused", id).
			Fix("Check that %s is up.%s", cmp.Or(c.Endpoint.Origin, s.Site.Origin), caution)
	}
	return nil
}

func originOf(address string) string {
	u, err := weburl.Parse(address)
	if err != nil {
		return ""
	}
	return u.Origin()
}
