package browser

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// Write is a request as it will really be sent, with the site's own tokens masked. One with no Method
// is a step that gives a file to the page at URL.
type Write struct {
	Method, URL, ContentType, Body string
	// Effect is why it counts as a write, and Context what led to it on a page.
	Effect  effect.Effect
	Context Context
	// Headers has lower-case names, and leaves out the content type and what the browser adds.
	Headers map[string]string
	// Query and Fields are the URL's query and the body, decoded.
	Query, Fields []Field
	// Before has the record's fields as the host read them, and is nil where it did not. Controls are its form's.
	Before   []Field
	Controls []abi.Control
	// Typed holds the texts that the caller has put into the page, and Used the controls of the call's steps so far.
	Typed []string
	Used  []Used
	// Name is what a JSON record calls itself. Listed is the guest's name for it, which the host has not checked.
	Name, Listed string
	// SentBefore says when the same request was sent, if the journal has it.
	SentBefore string
	Files      []File
	// Bytes is a socket's message that is not text.
	Bytes []byte
	// Binary says that the body is not text. HeldBefore says that the page tried this before, and was held.
	Binary, HeldBefore bool
	// FromPage says that a page made the request, and not the guest.
	FromPage bool
	// Partial says that the list from which the call made its writes is incomplete.
	Partial bool
}

// Field is a decoded name and value.
type Field = gate.Field

// File is one that a write sends. Of a file that a page made or was given, only Field and Name are known.
type File struct {
	Field, Name, Path, SHA256 string
	Bytes                     int64
}

// show decodes r for a question. It masks the values for which isToken holds, and nothing else: masking by
// value would let anyone who can make a value a secret take it out of the question.
func show(r gate.Request, pageCharset string, isToken func(abi.TokenUse, string) bool) Write {
	w := Write{Method: r.Method, URL: r.URL.String(), ContentType: r.Headers["content-type"], Body: r.Body,
		Headers: map[string]string{}, Binary: r.Binary}
	for name, value := range r.Headers {
		if isToken(abi.TokenUse{In: abi.InHeader, Name: name}, value) {
			value = secret.Mask
		}
		if !credentials.Reserved(name) && name != "content-type" {
			w.Headers[name] = value
		}
	}
	decode := func(in string, fields []gate.Field, encoded *string) (shown []Field) {
		for _, f := range fields {
			if isToken(abi.TokenUse{In: in, Name: f.Name}, f.Value) {
				*encoded = strings.NewReplacer(f.Value, secret.Mask, url.QueryEscape(f.Value),
					secret.Mask).Replace(*encoded)
				f.Value = secret.Mask
			}
			shown = append(shown,
				Field{Name: fromCharset(f.Name, pageCharset), Value: fromCharset(f.Value, pageCharset)})
		}
		return gate.Unnest(shown)
	}
	if r.Method == effect.MethodSocket {
		w.Bytes = r.Bytes
	}
	w.Query, w.Fields = decode(abi.InQuery, r.QueryFields(), &w.URL), decode(abi.InForm, r.BodyFields(), &w.Body)
	for _, f := range r.Files {
		w.Files = append(w.Files, File{Field: f.Name, Name: f.Value})
	}
	return w
}

// fromCharset decodes what a form on a page in a legacy charset has sent.
func fromCharset(text, label string) string {
	encoding, name := charset.Lookup(label)
	if encoding == nil || name == "utf-8" || utf8.ValidString(text) {
		return text
	}
	decoded, _ := encoding.NewDecoder().String(text) // it replaces what it cannot read
	return decoded
}

// describe returns a page's writes as the user is shown them. It needs the page's lock.
func (t *page) describe(onRecord []abi.Token, exchanges ...*exchange) (shown []Write) {
	tokens := slices.Concat(onRecord, t.locator.Locate(t.vault, onRecord))
	for _, x := range exchanges {
		w := show(x.Request, t.charset, func(use abi.TokenUse, value string) bool {
			_, located := credentials.TokenFor(tokens, x.URL, use)
			if use.In == abi.InHeader {
				return located || secret.Named(use.Name)
			}
			return located && t.vault.Holds(value) || secret.Named(use.Name) && t.locator.Keeps(value)
		})
		w.Effect, w.Context, w.Typed, w.Used, w.FromPage = x.effect, x.context, t.typedTexts, t.used, true
		if x.Kind == "Document" { // a form sets none
			w.Headers = nil
		}
		if !t.hasUpload { // the page has made these files itself
			w.Fields = append(w.Fields, gate.Unnest(x.FileTexts)...)
		}
		x.original = t.originalOf(x, w.Fields)
		if x.original != nil {
			w.Before, w.Controls = maskedLike(w.Fields, gate.Unnest(x.original.fields)), x.original.form.Controls
		}
		w.HeldBefore = x.heldBefore && t.moment != gate.Acting
		shown = append(shown, w)
	}
	return shown
}

// maskedLike masks the fields of before that are masked in sent.
func maskedLike(sent, before []Field) []Field {
	masked := map[string]bool{}
	for _, f := range sent {
		masked[f.Name] = f.Value == secret.Mask
	}
	before = append([]Field{}, before...)
	for i, f := range before {
		if isMasked, isSent := masked[f.Name]; isMasked || !isSent && secret.Named(f.Name) {
			before[i].Value = secret.Mask
		}
	}
	return before
}

// byName gathers each name's values. A form's line breaks differ between the page and the wire.
func byName(fields []Field) map[string][]string {
	values := map[string][]string{}
	for _, f := range fields {
		values[f.Name] = append(values[f.Name], strings.ReplaceAll(f.Value, "\r\n", "\n"))
	}
	return values
}

// changesOf is the fields that differ, with their old values and then their new ones.
func changesOf(before, after []Field) []Field {
	old, next := byName(before), byName(after)
	return slices.DeleteFunc(slices.Concat(before, after), func(f Field) bool {
		return slices.Equal(old[f.Name], next[f.Name])
	})
}

func isHidden(c abi.Control) bool { return c.Type == "hidden" }

// askAboutWrites puts the waiting writes to the user. After a no, they and all later ones of the call are
// held, and the call goes on, since it has still learned them.
func (s *pageSession) askAboutWrites(ctx context.Context) {
	t := s.page
	var waiting []*exchange
	t.locked(func() { waiting, t.waiting = t.waiting, nil })
	if len(waiting) == 0 {
		return
	}
	cookies, refusal := s.readCookies(ctx)
	var shown []Write
	t.locked(func() {
		t.locator.Saw(cookies)
		shown = t.describe(s.site.Tokens, waiting...)
	})
	s.questions++
	if refusal == nil {
		refusal = s.ask(ctx, shown)
	}
	answer := gate.Yes
	if refusal != nil {
		answer = gate.Unanswered
	}
	if fault.Is(refusal, fault.ApprovalDenied) {
		answer = gate.No
	}
	if answer == gate.Yes {
		t.awaitSentWrites(ctx, waiting)
	}
	bodies := map[*exchange]string{}
	for _, x := range waiting {
		if answer != gate.Yes {
			break
		}
		if body, ok := s.keepOthersChanges(ctx, x); ok {
			bodies[x] = body
		}
	}
	t.locked(func() {
		if answer == gate.Unanswered {
			t.say("The user was not asked: " + fault.From(refusal).Message + ". " + fault.From(refusal).Hint)
		}
		for _, x := range waiting {
			// A new connection, since Chrome repeats a request when one that it has used breaks.
			if answer == gate.Yes && x.URL.Scheme == "https" {
				t.run.Relay.Cut(x.URL.HostPort())
			}
		}
		for _, x := range waiting {
			if body, ok := bodies[x]; ok {
				x.Rewrite(body)
			} else if answer == gate.Yes {
				t.hold(x, reasonChanged)
				continue
			}
			t.carryOut(x, t.decide(x, answer))
		}
		if answer != gate.Yes || s.questions >= maxQuestions {
			t.answer = gate.Unanswered
			t.holdWaiting()
		}
	})
}

// awaitSentWrites lets the writes be answered whose connections the next ones would cut.
func (t *page) awaitSentWrites(ctx context.Context, next []*exchange) {
	const longestAnswer, poll = 20 * time.Second, 10 * time.Millisecond
	isUnderWay := func() (found bool) {
		t.locked(func() {
			for x, began := range t.inFlight {
				cutsIt := func(n *exchange) bool { return n.URL.Scheme == "https" && n.URL.Origin() == x.URL.Origin() }
				isApproved := x.outcome == abi.OutcomeSent && x.reason != gate.PageLoad && x.Kind != "WebSocket"
				found = found || isApproved && time.Since(began) < longestAnswer && slices.ContainsFunc(next, cutsIt)
			}
		})
		return found
	}
	for isUnderWay() && chrome.Sleep(ctx, poll) == nil {
	}
}
