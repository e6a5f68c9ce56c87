package browser

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/merge"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// unreadRecord is the error of an edit whose record's address did not answer with a record.
type unreadRecord struct{ answer *abi.Answer }

func (e *unreadRecord) Error() string { return e.Unwrap().Error() }

func (e *unreadRecord) Unwrap() error {
	return fault.New(fault.ProviderError, "record-unread",
		"the record could not be read (status %d), so nothing was sent", e.answer.Status).
		Fix("It may have been deleted, or the session may have ended.")
}

// composeRecord reads a JSON record, and lays the guest's changes over it.
func (s *replaySession) composeRecord(ctx context.Context, r *abi.Request) (*outgoing, error) {
	out, err := s.checkRequest(r)
	if err != nil {
		return nil, err
	}
	changes := merge.Parse(cmp.Or(r.Body, "{}"))
	if !changes.IsObject() || len(r.Files) > 0 || !strings.HasSuffix(out.MediaType(), "json") {
		return nil, invalid("bad-body", "the changes to a record are a JSON object")
	}
	named := changes
	for _, edit := range r.Record.Edits {
		named = merge.Overlay(named, merge.Nest(merge.Text(""), pathOf(edit)...))
	}
	record, err := s.readRecord(ctx, out, r.Record.URL, named)
	if err != nil {
		return nil, err
	}
	for _, edit := range r.Record.Edits {
		text, isText := record.Get(pathOf(edit)...).Plain()
		if !isText {
			return nil, invalid("bad-edit", "the record has no text named %s", quote(edit.Field))
		}
		text, err = s.replaceOnce(edit.Field, text, edit)
		if err != nil {
			return nil, err
		}
		changes = merge.Overlay(changes, merge.Nest(merge.Text(text), pathOf(edit)...))
	}
	name, _ := cmp.Or(record.Get("name"), record.Get("title"), record.Get("subject")).Plain()
	if out.Method == http.MethodPatch { // which leaves alone what it is not given
		record = merge.Pick(record, changes)
	}
	out.Body = merge.Overlay(record, changes).String()
	shown := out.shown()
	shown.Before, shown.Name = fieldsOf(record), name
	shown.Body = ""
	out.draft = &draft{shown: shown, terms: termsOf(changesOf(shown.Before, shown.Fields))}
	return out, nil
}

// countStored says how many of a sent edit's changes the record now has. A PATCH's answer that shows them all is
// enough; otherwise the record is read again. It returns nil if it cannot be.
func (s *replaySession) countStored(ctx context.Context, r *abi.Request, sent *outgoing, answer string) *abi.Stored {
	shown, body := sent.draft.shown, merge.Parse(sent.Body)
	old, next := byName(shown.Before), byName(shown.Fields)
	count := func(record *merge.Value) (stored abi.Stored) {
		now := byName(fieldsOf(record))
		for name := range byName(changesOf(shown.Before, shown.Fields)) {
			switch {
			case slices.Equal(now[name], next[name]):
				stored.New++
			case old[name] == nil || secret.Named(name): // the site may never show it
			case slices.Equal(now[name], old[name]):
				stored.Old++
			default:
				stored.Other++
			}
		}
		return stored
	}
	if echo := recordIn(merge.Parse(answer), body); echo != nil && sent.Method == http.MethodPatch {
		if stored := count(echo); stored.Old+stored.Other == 0 {
			return &stored
		}
	}
	record, err := s.readRecord(ctx, sent, r.Record.URL, body)
	if err != nil {
		return nil
	}
	return new(count(record))
}

func pathOf(edit abi.Edit) []string {
	const mostNames = 16
	return strings.SplitN(edit.Field, ".", mostNames)
}

func fieldsOf(record *merge.Value) []Field {
	return gate.Unnest(gate.Request{Request: effect.Request{Body: record.String()}}.BodyFields())
}

// readRecord reads what write will change. The address must be the write's own or, where the id is in the body, that
// with the id added: any other record would make a copy of it look like no change.
func (s *replaySession) readRecord(
	ctx context.Context, write *outgoing, address string, changes *merge.Value,
) (*merge.Value, error) {
	u, err := s.grant.onSite(address)
	if err != nil {
		return nil, err
	}
	id, _ := changes.Get("id").Plain()
	isBelow := write.Method == http.MethodPut && id != "" && path.Clean(u.Path) == path.Clean(write.URL.Path)+"/"+id
	if u.Origin() != write.URL.Origin() || u.Query != write.URL.Query || u.Path != write.URL.Path && !isBelow {
		return nil, hostfuncs.Violation("not-the-record", "it named another address than that of the record to change")
	}
	if err := s.grant.Trail.Allow(hostfuncs.CDP, "read-record", s.vault.Target(u), "record-to-change"); err != nil {
		return nil, err
	}
	read := &outgoing{
		Request: effect.Request{Method: http.MethodGet, URL: u, Headers: maps.Clone(write.Headers)},
		omit:    write.omit, tokens: credentials.HeaderTokens(s.site.Tokens, u.Origin()),
	}
	delete(read.Headers, "content-type")
	read.Headers["accept"] = cmp.Or(read.Headers["accept"], "application/json")
	c := &transfer{out: read, carries: func(abi.Token) bool { return true }}
	var got content
	if s.effectOf(read).IsRead() {
		got, err = s.fetch(ctx, c, "")
	}
	record := recordIn(merge.Parse(got.text), changes)
	if err == nil && (record == nil || c.answer.Status != http.StatusOK || c.out.URL.Path != u.Path) {
		err = &unreadRecord{&c.answer}
	}
	return record, err
}

// recordIn finds the record in an answer, in the shape of the changes: one may be wrapped and the other not.
func recordIn(answer, changes *merge.Value) *merge.Value {
	shares := func(record, changes *merge.Value) bool {
		return slices.ContainsFunc(changes.Names(), func(name string) bool { return record.Get(name) != nil })
	}
	var wrapped []*merge.Value
	for _, name := range answer.Names() {
		inner := answer.Get(name)
		isWrapper := len(answer.Names()) == 1 || slices.Contains([]string{"data", "result", "item", "record"}, name)
		if isWrapper && changes.Get(name) == nil && (shares(inner, changes) || inner.Get("id") != nil) {
			wrapped = append(wrapped, inner)
		}
	}
	names := changes.Names()
	switch {
	case len(wrapped) == 1 && answer.Get("id") == nil:
		return wrapped[0]
	case len(names) == 1 && answer.Get(names[0]) == nil && shares(answer, changes.Get(names[0])):
		return merge.Nest(answer, names[0])
	case shares(answer, changes) || answer.Get("id") != nil:
		return answer
	}
	return nil
}
