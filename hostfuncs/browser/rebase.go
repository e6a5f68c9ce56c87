package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/merge"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// keepOthersChanges reads the record of a page's approved write again, and returns the body with what someone else has
// changed since the page read it. ok is false if that cannot be kept. A record that cannot be read again is left to
// the site.
func (s *pageSession) keepOthersChanges(ctx context.Context, x *exchange) (body string, ok bool) {
	// The page may be waiting for this very request, so nothing here may wait for the page.
	ctx = chrome.WithAttendant(ctx, chrome.Attendant{})
	reader := newReplaySession(s.call)
	reader.beside = s.page
	switch was := x.original; {
	case was == nil:
		return x.Body, true
	case was.read != nil:
		body, ok = reader.rebaseJSON(ctx, x)
	case was.asLoaded != nil:
		body, ok = reader.rebaseForm(ctx, x)
		s.run.ClosePages(s.run.site, append(s.run.lasting(), s.page.tab)...)
		s.run.watch(s.page.watch)
	default:
		return x.Body, true
	}
	return body, ok && (body == x.Body || x.CanRewrite())
}

func (s *replaySession) rebaseJSON(ctx context.Context, x *exchange) (body string, ok bool) {
	read, ours := *x.original.read, merge.Parse(x.Body)
	if ours == nil || read.request.Method != http.MethodGet ||
		s.grant.Trail.Allow(hostfuncs.CDP, "read-record", s.vault.Target(read.request.URL), "record-to-change") != nil {
		return x.Body, true
	}
	c := &transfer{out: &outgoing{Request: read.request}}
	got, err := s.fetch(ctx, c, "")
	read.body = got.text
	now := likest(read.recordsFor(x, ours), fieldsOf(ours))
	if err != nil || c.answer.Status != http.StatusOK || now == nil {
		return x.Body, true
	}
	merged, ok := merge.Rebase(x.original.record, ours, now.record)
	return merged.String(), ok
}

func (s *replaySession) rebaseForm(ctx context.Context, x *exchange) (body string, ok bool) {
	was := x.original
	u, err := s.grant.onSite(was.form.Page)
	if err != nil {
		return x.Body, true
	}
	f, _, err := s.loadForms(ctx, u, "")
	if err != nil || f == nil || was.index >= len(f.seen.Forms) || f.checkFed() != nil {
		return x.Body, true
	}
	now := f.seen.Forms[was.index]
	entries, err := f.fill(ctx, was.index, nil, nil)
	if err != nil || !slices.Equal(shownNames(now.Controls), shownNames(was.form.Controls)) {
		return x.Body, true
	}
	sent, shown := x.BodyFields(), shownNames(now.Controls)
	base, ours, theirs := byName(was.asLoaded), byName(sent), byName(entries)
	isShown := func(f Field) bool { return slices.Contains(shown, f.Name) }
	news := changesOf(was.asLoaded, entries)
	// Hidden fields may differ at each load. Unless someone has been at the record, only a token that this reading
	// may have replaced is taken.
	isEdited := slices.ContainsFunc(news, isShown)
	for _, field := range news {
		name := field.Name
		switch {
		case slices.Equal(ours[name], theirs[name]) || !isEdited && !effect.AntiForgery(name) && !secret.Named(name):
		case slices.Equal(ours[name], base[name]):
			sent = withValues(sent, name, theirs[name])
		case isShown(field):
			return "", false
		}
	}
	switch {
	case slices.Equal(sent, x.BodyFields()):
		return x.Body, true
	case x.MediaType() != gate.FormType || cmp.Or(f.served.charset, "utf-8") != "utf-8":
		return x.Body, !isEdited
	}
	return gate.Encode(sent), true
}

// shownNames lists the fields that a person works.
func shownNames(controls []abi.Control) (names []string) {
	for _, c := range controls {
		if !isHidden(c) {
			names = append(names, c.Name)
		}
	}
	return names
}

// withValues gives a name other values, in the place of its first.
func withValues(fields []Field, name string, values []string) []Field {
	isNamed := func(f Field) bool { return f.Name == name }
	at := slices.IndexFunc(fields, isNamed)
	if at < 0 {
		at = len(fields)
	}
	fields = slices.DeleteFunc(fields, isNamed)
	for i, value := range values {
		fields = slices.Insert(fields, at+i, Field{Name: name, Value: strings.ReplaceAll(value, "\n", "\r\n")})
	}
	return fields
}
