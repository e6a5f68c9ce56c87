package browser

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

const maxHeaders = 50

// outgoing is a request to the site, before its tokens have values.
type outgoing struct {
	effect.Request
	tokens []abi.Token
	omit   bool
}

// check turns the guest's request into one that stays on the site and sets only what is the guest's to set.
func (s *Session) check(r *abi.Request) (*outgoing, error) {
	if r == nil {
		return nil, hostfuncs.Violation("malformed-message", "its command has no request")
	}
	u, err := s.grant.onSite(r.URL)
	if s.aim(u); err != nil {
		return nil, err
	}
	rules := s.grant.reach()
	if err := rules.Policy.Check(u); err != nil {
		return nil, err
	}
	invalid := func(reason, format string, args ...any) (*outgoing, error) {
		return nil, fault.New(fault.InvalidArgs, reason, format, args...).Fix("Correct the arguments, or the endpoint in the playbook.")
	}
	switch {
	case !effect.IsMethod(r.Method):
		return invalid("bad-method", "%.40q is not a method that a page can send", r.Method)
	case r.Body != "" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return invalid("bad-body", "a %s request has no body", r.Method)
	case !utf8.ValidString(r.Body):
		return invalid("bad-body", "the body is not UTF-8 text")
	case len(r.Headers)+len(r.Tokens) > maxHeaders:
		return invalid("bad-header", "the request has over %d headers and tokens", maxHeaders)
	}
	out := &outgoing{Request: effect.Request{Method: r.Method, URL: u, Headers: map[string]string{}, Body: r.Body}, tokens: s.headerTokens(u.Origin()), omit: r.OmitCredentials}
	for given, value := range r.Headers {
		name := strings.ToLower(given)
		_, repeated := out.Headers[name]
		if repeated || !httpguts.ValidHeaderFieldName(name) || !isHeaderValue(value) || reserved(name) || name == "authorization" {
			return invalid("bad-header", "a replay cannot set the header %.80q, or not to that value", given)
		}
		out.Headers[name] = value
	}
	if r.Body != "" && out.MediaType() == "" {
		out.Headers["content-type"] = "text/plain;charset=UTF-8" // as fetch would
	}
	for _, use := range r.Tokens {
		token, onRecord := tokenFor(s.site.Tokens, u, use)
		switch {
		case !onRecord:
			return nil, fault.New(fault.InvalidArgs, "token-not-on-record", "no page was seen to send a token to %s as the %.20s %.80q", u.Origin(), use.In, use.Name).
				Fix("Run web_recon on the page that makes this request. Editing a playbook cannot add a token.")
		case use.In == abi.InForm && out.MediaType() != formType && out.MediaType() != multipartType:
			return invalid("bad-body", "a token field needs a form body")
		case use.In != abi.InHeader:
			out.tokens = append(out.tokens, token)
		}
	}
	return out, nil
}

func isHeaderValue(value string) bool {
	return len(value) <= maxTokenBytes && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

func (s *Session) headerTokens(origin string) []abi.Token {
	return slices.DeleteFunc(slices.Clone(s.site.Tokens), func(t abi.Token) bool { return t.In != abi.InHeader || t.Origin != origin })
}

// filled is the request with each token that has a value in its place.
func (o *outgoing) filled(value func(abi.Token) string) effect.Request {
	r, u := o.Request, *o.URL
	r.URL, r.Headers = &u, maps.Clone(r.Headers)
	for _, token := range o.tokens {
		switch v := value(token); {
		case v == "":
		case token.In == abi.InHeader:
			r.Headers[token.Name] = v
		case token.In == abi.InQuery:
			u.Query = setPair(u.Query, token.Name, v)
		default:
			r.Body = setPair(r.Body, token.Name, v)
		}
	}
	return r
}

func setPair(encoded, name, value string) string {
	kept := slices.DeleteFunc(strings.Split(encoded, "&"), func(pair string) bool { return pair == "" || pairs(pair).Has(name) })
	if value != secret.Mask {
		value = url.QueryEscape(value)
	}
	return strings.Join(append(kept, url.QueryEscape(name)+"="+value), "&")
}

// masked is the request as it is judged, shown to the user and matched to their approval.
func (o *outgoing) masked() effect.Request {
	return o.filled(func(abi.Token) string { return secret.Mask })
}

func (o *outgoing) digest() [sha256.Size]byte {
	r := o.masked()
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %v %v", r.Method, r.URL, r.Headers, r.Body, o.omit, o.tokens))
}

// standing returns the reason why o needs no question, if there is one. No write goes without the caller's flag.
func (s *Session) standing(o *outgoing) (reason string, err error) {
	r := o.masked()
	switch kind := s.site.Rules.Classify(r); {
	case kind.IsRead():
		return string(kind), nil
	case !s.grant.AllowWrite:
		return "", fault.New(fault.ApprovalRequired, "no-write-flag", "%s %s is a write (%s)", r.Method, s.secrets.target(r.URL), kind).
			Fix("If the user wants it sent, call again with allowWrite: true (--allow-write); they will be asked.")
	case s.site.Rules.Standing(s.site.Origin, r):
		return "standing-approval", nil
	}
	return "", nil
}

// approve puts all of the call's writes to the user, in its one question.
func (s *Session) approve(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if s.replays.approved != nil || len(c.Requests) > min(abi.MaxFlowWrites, s.grant.Replays) {
		return nil, hostfuncs.Violation("approval-budget", "it asked for approval twice, or for too many writes")
	}
	s.replays.approved = map[[sha256.Size]byte]int{}
	asked := map[[sha256.Size]byte]int{}
	var writes []Write
	for _, request := range c.Requests {
		out, err := s.check(&request)
		if err != nil {
			return nil, err
		}
		if reason, err := s.standing(out); err != nil {
			return nil, err
		} else if reason != "" {
			continue
		}
		r := out.masked()
		contentType := r.Headers["content-type"]
		delete(r.Headers, "content-type")
		writes = append(writes, Write{Method: r.Method, URL: r.URL.String(), ContentType: contentType, Body: r.Body, Headers: r.Headers})
		asked[out.digest()]++
	}
	if len(writes) == 0 {
		return &abi.Result{}, s.allow("nothing-to-ask")
	}
	if err := s.ask(ctx, writes); err != nil {
		return nil, err
	}
	s.replays.approved = asked
	return &abi.Result{}, s.allow("approved")
}

// permit returns the reason why o may be sent, and uses up its approval.
func (s *Session) permit(o *outgoing) (reason string, err error) {
	if reason, err := s.standing(o); reason != "" || err != nil {
		return reason, err
	}
	digest := o.digest()
	if s.replays.approved[digest] == 0 {
		return "", fault.New(fault.ApprovalRequired, "not-approved", "%s %s is a write that the user has not approved, or that has been sent already", o.Method, s.secrets.target(o.URL)).
			Fix("Each write is shown to the user and sent once. Call again to have them asked.")
	}
	s.replays.approved[digest]--
	return "approved", nil
}
