package replay

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/site/infer"
	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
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
	// Outcomes has one for each endpoint that was called.
	Outcomes []playbook.Outcome
	// Requests counts what was sent, retries too.
	Requests int

	refreshed bool
	// cookieless holds the endpoints that CORS allows only without credentials.
	cookieless []*playbook.Endpoint
}

// Reply is an answer and what it means.
type Reply struct {
	abi.Answer
	// CredentialMode is include or omit.
	CredentialMode string
	MediaType      string
	// JSON is nil for an answer of another kind. It is not redacted yet. Whole says that it is complete.
	JSON  *tree.Value
	Whole bool
	// Changes lists how the answer differs from the playbook's shape.
	Changes []string
}

// Worked reports whether the site did what was asked.
func (r *Reply) Worked() bool { return r.Status/100 == 2 && !infer.IsFailure(r.JSON) }

// IsHTML reports whether the answer is a page.
func (r *Reply) IsHTML() bool {
	return r.JSON == nil && (r.MediaType == "text/html" || r.MediaType == "application/xhtml+xml")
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
			return fault.New(fault.ApprovalRequired, "no-write-flag", "%s counts as a write, and allowWrite is not set; %s not sent",
				c.Endpoint.ID, prose.Count(len(calls), "request")).Fix("%s", hint)
		}
		if c.NeedsApproval {
			requests = append(requests, c.Request)
		}
	}
	if len(requests) == 0 {
		return nil
	}
	_, err := s.Browser.Call(abi.Command{Name: abi.CommandApprove, Requests: requests})
	return err
}

// Send sends c. A read may be tried again, without credentials or after the app has renewed its
// tokens; a write never is.
func (s *Session) Send(c *Call) (*Reply, error) {
	request := c.Request
	request.OmitCredentials = slices.Contains(s.cookieless, c.Endpoint)
	reply, err := s.exchange(request)
	if err == nil && c.IsRead && reply.Failed && reply.RefusedRedirect == "" && !request.OmitCredentials {
		request.OmitCredentials = true
		if reply, err = s.exchange(request); err == nil && !reply.Failed {
			s.cookieless = append(s.cookieless, c.Endpoint)
		}
	}
	if err == nil && c.IsRead && !s.refreshed && !reply.BasicAuth && len(s.Site.Tokens) > 0 && signedOut(c, reply) != "" {
		request.Refresh, s.refreshed = true, true
		reply, err = s.exchange(request)
	}
	if err == nil {
		err = s.failure(c, reply)
	}
	if err != nil {
		return nil, err
	}
	s.judge(c, reply)
	return reply, nil
}

func (s *Session) exchange(request abi.Request) (*Reply, error) {
	s.Requests++
	result, err := s.Browser.Call(abi.Command{Name: abi.CommandReplay, Request: &request})
	if err != nil {
		return nil, err
	}
	if result.Answer == nil {
		return nil, fault.New(fault.GuestFailed, "bad-reply", "the host's reply to a replay holds no answer").
			Fix("The host must send the messages of ABI version %d.", abi.Version)
	}
	reply := &Reply{Answer: *result.Answer, CredentialMode: "include", MediaType: prose.Line(infer.MediaType(result.Answer.Headers), 100)}
	if request.OmitCredentials {
		reply.CredentialMode = "omit"
	}
	reply.JSON, reply.Whole = infer.ParseAnswer(reply.Body)
	// Text that only starts like JSON, or is a bare word or number, is text.
	if !strings.HasSuffix(reply.MediaType, "json") && (reply.JSON.IsScalar() || !reply.Whole && !reply.Cut) {
		reply.JSON = nil
	}
	return reply, nil
}

func (s *Session) failure(c *Call, r *Reply) error {
	id, caution := c.Endpoint.ID, ""
	if !c.IsRead {
		caution = " The write was sent once and may have taken effect, so check before you repeat it."
	}
	switch sign := signedOut(c, r); {
	case r.BasicAuth:
		return fault.New(fault.SessionExpired, "basic-auth", "%s asks for a sign-in, and offers HTTP Basic", s.Site.Origin).
			Fix("Call web_browser_login for %s. An HTTP Basic sign-in lasts only within the process that opened the window.", s.Site.Origin)
	case sign != "":
		return fault.New(fault.SessionExpired, "signed-out", "the session at %s has expired: %s %s", s.Site.Origin, id, sign).
			Fix("Ask the user to sign in again: web_browser_login, or `airlock login %s`.", s.Site.Origin)
	case r.RefusedRedirect != "":
		return fault.New(fault.RedirectBlocked, "replay-redirect", "%s redirects to %s, which was not followed", id, prose.Line(redact.Text(r.RefusedRedirect), 200)).
			Fix("If that origin belongs to the site, add it to apiOrigins with web_site_authorize.%s", caution)
	case r.Failed:
		return fault.New(fault.ProviderError, "no-response", "%s gave no answer that the page may read: the connection failed, or CORS refused", id).
			Fix("Check that %s is up.%s", cmp.Or(c.Endpoint.Origin, s.Site.Origin), caution)
	}
	return nil
}
