package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

const (
	maxHeaders = 50
	maxFiles   = 20
)

// outgoing is a request to the site, before its tokens have values.
type outgoing struct {
	effect.Request
	tokens []abi.Token
	omit   bool
	files  []upload
	// draft is set for an edit. form is the paused request of one that a form's page has made, tokens and all.
	draft *draft
	form  *chrome.Paused
}

func invalid(reason, format string, args ...any) error {
	return fault.New(fault.InvalidArgs, reason, format, args...).
		Fix("Correct the arguments, or the endpoint in the playbook.")
}

// check turns the guest's request into one that stays on the site and sets only what is the guest's to set.
func (s *replaySession) check(ctx context.Context, r *abi.Request) (out *outgoing, err error) {
	switch {
	case r == nil:
		return nil, hostfuncs.Violation("malformed-message", "its command has no request")
	case isEdit(r):
		out, err = s.drafted(ctx, r)
	default:
		out, err = s.checkRequest(r)
	}
	if err != nil {
		return nil, err
	}
	if len(r.Files) > maxFiles || len(r.Files) > 1 && out.MediaType() != gate.MultipartType ||
		len(r.Files) > 0 && out.Method == http.MethodGet {
		return nil, invalid("bad-files",
			"a request takes up to %d files in a multipart form, or one as its body", maxFiles)
	}
	out.files, err = s.readUploads(r)
	rules := s.grant.reach()
	return out, cmp.Or(err, rules.Policy.Check(out.URL))
}

func (s *replaySession) readUploads(r *abi.Request) (files []upload, err error) {
	for _, field := range slices.Sorted(maps.Keys(r.Files)) {
		file, err := s.readUpload(r.Files[field])
		if err != nil {
			return nil, err
		}
		file.Field = field
		files = append(files, file)
	}
	return files, nil
}

func (s *replaySession) checkRequest(r *abi.Request) (*outgoing, error) {
	u, err := s.onSite(r.URL)
	switch {
	case err != nil:
		return nil, err
	case !effect.IsMethod(r.Method) || r.Method == effect.MethodSocket:
		return nil, invalid("bad-method", "%.40q is not a method that a page can send", r.Method)
	case r.Body != "" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return nil, invalid("bad-body", "a %s request has no body", r.Method)
	case !utf8.ValidString(r.Body):
		return nil, invalid("bad-body", "the body is not UTF-8 text")
	case len(r.Headers)+len(r.Tokens) > maxHeaders:
		return nil, invalid("bad-header", "the request has over %d headers and tokens", maxHeaders)
	}
	out := &outgoing{Request: effect.Request{Method: r.Method, URL: u, Headers: map[string]string{}, Body: r.Body},
		omit: r.OmitCredentials}
	out.Cause.WasWrite = r.IsWrite
	out.tokens = credentials.HeaderTokens(s.site.Tokens, u.Origin())
	for given, value := range r.Headers {
		name := strings.ToLower(given)
		_, repeated := out.Headers[name]
		if repeated || !httpguts.ValidHeaderFieldName(name) || !credentials.IsHeaderValue(value) ||
			credentials.Reserved(name) || name == "authorization" {
			return nil, invalid("bad-header", "a replay cannot set the header %.80q, or not to that value", given)
		}
		out.Headers[name] = value
	}
	switch {
	case out.MediaType() == gate.MultipartType:
		out.Headers["content-type"] = gate.MultipartType // the browser adds the boundary
	case len(r.Files) > 0 && r.Body != "":
		return nil, invalid("bad-files", "only a multipart form can have both fields and files")
	case r.Body != "" && out.MediaType() == "":
		out.Headers["content-type"] = "text/plain;charset=UTF-8" // as fetch would
	}
	for _, use := range r.Tokens {
		token, onRecord := credentials.TokenFor(s.site.Tokens, u, use)
		switch {
		case !onRecord:
			return nil, fault.New(fault.InvalidArgs, "token-not-on-record",
				"no page was seen to send a token to %s as the %.20s %.80q", u.Origin(), use.In, use.Name).
				Fix("Run web_recon on the page that makes this request. Editing a playbook cannot add a token.")
		case use.In == abi.InForm && !(gate.Request{Request: out.Request}).IsForm():
			return nil, invalid("bad-body", "a token field needs a form body")
		case use.In != abi.InHeader:
			out.tokens = append(out.tokens, token)
		}
	}
	bare := gate.Request{Request: credentials.Fill(out.Request, out.tokens, func(abi.Token) string { return "token" })}
	hasMask := slices.ContainsFunc(bare.BodyFields(), func(f gate.Field) bool {
		return strings.Contains(f.Value, secret.Mask)
	})
	if hasMask && !s.effectOf(out).IsRead() {
		return nil, maskedValue()
	}
	return out, nil
}

func maskedValue() error {
	return fault.New(fault.InvalidArgs, "masked-value",
		"the write holds %s, which would replace a real value", secret.Mask).
		Fix("Leave that field out, or give its real value.")
}

// masked is the request as it is judged, shown to the user and matched to their approval.
func (o *outgoing) masked() effect.Request {
	return credentials.Fill(o.Request, o.tokens, func(abi.Token) string { return secret.Mask })
}

// shown is the request as the user is asked about it. The guest has no secret to put into it.
func (o *outgoing) shown() Write {
	w := show(gate.Request{Request: o.masked()}, "", func(abi.TokenUse, string) bool { return false })
	if o.draft != nil {
		w = o.draft.shown
	}
	for _, file := range o.files {
		w.Files = append(w.Files, file.File)
	}
	return w
}

func (o *outgoing) digest() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%#v %v %#v", o.shown(), o.omit, o.tokens))
}

func (s *replaySession) effectOf(o *outgoing) effect.Effect {
	if len(o.files) > 0 { // whatever the endpoint does with it, the file leaves this machine
		return effect.UnsafeMethod
	}
	r := o.masked()
	r.Cause.WasWrite = r.Cause.WasWrite || s.record.KnowsAsWrite(gate.MarkOf(gate.Request{Request: r}))
	r.Cause.FormToken = slices.ContainsFunc(o.tokens, func(t abi.Token) bool {
		return credentials.GuardsChange(s.site.Tokens, t)
	}) || slices.ContainsFunc(gate.Decode(o.URL.Query), func(f gate.Field) bool { return effect.AntiForgery(f.Name) })
	return s.site.Rules.Classify(r)
}

// decide puts a replayed request to the write gate.
func (s *replaySession) decide(o *outgoing, answer gate.Answer) gate.Verdict {
	r, kind := o.masked(), s.effectOf(o)
	return gate.Decide(gate.Request{Request: r}, gate.Facts{
		Source: gate.Replay, Effect: kind, OnSite: s.grant.Site.has(r.URL), AllowWrite: s.grant.AllowWrite,
		Standing: !kind.IsRead() && s.site.Rules.Standing(s.site.Origin, r), HasFile: len(o.files) > 0, Answer: answer,
	})
}

func (s *replaySession) refusal(o *outgoing, verdict gate.Verdict) error {
	return heldWrite(o.Method+" "+s.vault.Target(o.URL), s.effectOf(o), verdict.Reason)
}

// heldWrite is the error of a command whose own request the gate has held, for that reason.
func heldWrite(request string, kind effect.Effect, reason string) error {
	code, fix := fault.ApprovalRequired, "Each write is shown to the user and sent once. Call again to have them asked."
	switch reason {
	case gate.Denied:
		code, fix = fault.ApprovalDenied, "The user declined it. Do not ask again unless they say so."
	case gate.NoFlag, "load-write":
		fix = "If the user wants it sent, call again with allowWrite: true (--allow-write); they will be asked."
	}
	if code == fault.ApprovalRequired {
		fix += " If it only reads, the user can say so: readEndpoints of web_site_authorize."
	}
	return fault.New(code, reason, "%s counts as a write (%s), and was not sent", request, kind).Fix("%s", fix)
}

// approve puts all of the call's writes to the user, in its one question. Other calls have the browser meanwhile.
func (s *replaySession) approve(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if s.approved != nil || len(c.Requests) > min(abi.MaxFlowWrites, s.grant.Replays) {
		return nil, hostfuncs.Violation("approval-budget", "it asked for approval twice, or for too many writes")
	}
	s.approved = map[[sha256.Size]byte]int{}
	asked := map[[sha256.Size]byte]int{}
	var shown []Write
	for _, request := range c.Requests {
		out, err := s.check(ctx, &request)
		if err != nil {
			return nil, err
		}
		switch verdict := s.decide(out, gate.Unasked); verdict.Action {
		case gate.Send:
		case gate.Ask:
			w := out.shown()
			w.Effect, w.Partial, w.Listed = s.effectOf(out), c.Partial, request.Name
			shown = append(shown, w)
			asked[out.digest()]++
		default:
			return nil, s.refusal(out, verdict)
		}
	}
	if len(shown) == 0 {
		return &abi.Result{}, s.allow("nothing-to-ask")
	}
	s.leave(nil)
	refusal := s.ask(ctx, shown)
	if err := cmp.Or(refusal, s.enter(ctx)); err != nil {
		return nil, err
	}
	s.approved = asked
	return &abi.Result{}, s.allow(gate.Approved)
}

// takeAnswer uses up the user's yes to o, if it needs one. It fails if the gate would not then let o go.
func (s *replaySession) takeAnswer(o *outgoing) (gate.Answer, error) {
	verdict := s.decide(o, gate.Unasked)
	switch {
	case verdict.Action == gate.Send:
		return gate.Unasked, nil
	case verdict.Action == gate.Ask && s.approved[o.digest()] > 0:
		s.approved[o.digest()]--
		return gate.Yes, nil
	}
	return gate.Unasked, s.refusal(o, verdict)
}
