package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/secret"
)

// maxDraftBytes bounds the edits that one call keeps between its question and their sending.
const maxDraftBytes = 32 << 20

// draft is what the host knows of an edit because it has read the record itself. So "unchanged" is never the guest's
// word.
type draft struct {
	shown Write
	// terms is a digest of what the user's yes covers: where the edit goes, and each change with its old value.
	// All else may be taken from a later reading.
	terms [sha256.Size]byte
}

func termsOf(parts ...any) [sha256.Size]byte { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

func isEdit(r *abi.Request) bool { return r != nil && (r.Form != nil || r.Record != nil) }

// prepare serves the draft command. It drafts an edit while its form's page is open, or tells the guest that its
// record cannot be read.
func (s *replaySession) prepare(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if !isEdit(c.Request) {
		return nil, hostfuncs.Violation("malformed-message", "only a form or a record can be drafted")
	}
	if err := cmp.Or(s.spend(), s.allow("granted")); err != nil {
		return nil, err
	}
	_, err := s.check(ctx, c.Request)
	if unread, ok := errors.AsType[*unreadRecord](err); ok {
		s.stamp(unread.answer)
		return &abi.Result{Answer: unread.answer}, nil
	}
	return &abi.Result{}, err
}

// drafted returns an edit as it was first drafted in this call.
func (s *replaySession) drafted(ctx context.Context, r *abi.Request) (*outgoing, error) {
	edit := *r
	edit.Refresh, edit.Headers, edit.Files = false, nil, nil // maps, which the encoding leaves in any order
	key := termsOf(abi.Encode(&edit), r.Headers, r.Files)
	if s.drafts[key] == nil {
		out, err := s.compose(ctx, r)
		if err != nil {
			return nil, err
		}
		s.draftBytes += len(out.Body) + len(fmt.Sprint(out.draft.shown.Before, out.draft.shown.Controls))
		if s.draftBytes > maxDraftBytes {
			return nil, fault.New(fault.TooLarge, "too-many-edits",
				"the records of this call are over the limit of %d MB", maxDraftBytes>>20).
				Fix("Change fewer records in one call.")
		}
		s.drafts[key] = out
	}
	out := *s.drafts[key]
	_, err := s.onSite(out.URL.String())
	return &out, err
}

func (s *replaySession) compose(ctx context.Context, r *abi.Request) (*outgoing, error) {
	if r.Form != nil {
		return s.composeForm(ctx, r)
	}
	return s.composeRecord(ctx, r)
}

// redraft reads the record again just before it is written. Its tokens are then fresh, and no field that someone else
// has changed since is set back.
func (s *replaySession) redraft(ctx context.Context, r *abi.Request, approved *outgoing) (*outgoing, error) {
	out, err := s.compose(ctx, r)
	if fault.Is(err, fault.InvalidArgs) { // the changes fitted it before
		return nil, recordChanged()
	} else if err != nil {
		return nil, err
	}
	out.files = approved.files
	if out.draft.terms != approved.draft.terms || s.effectOf(out) != s.effectOf(approved) {
		return nil, recordChanged()
	}
	return out, nil
}

const reasonChanged = "record-changed"

func recordChanged() *fault.Error {
	return fault.New(fault.ProviderError, reasonChanged,
		"the record has changed since it was read, so nothing was sent").
		Fix("Someone has edited what was to be changed. Call again, and the user is shown it as it is now.")
}

// replaceOnce changes a part of a field's text. The part is looked for in what the guest may see of the field, so that
// no secret can be spelled out by trying.
func (c *call) replaceOnce(field, text string, edit abi.Edit) (string, error) {
	count := strings.Count(c.vault.Scrub(text), edit.Old)
	switch {
	case strings.Contains(edit.Old+edit.New, secret.Mask):
		return "", maskedValue()
	case secret.Named(field):
		return "", invalid("bad-edit", "%s is a secret, which can only be replaced as a whole", quote(field))
	case edit.Old == "" || count != 1 || strings.Count(text, edit.Old) != 1:
		return "", fault.New(fault.InvalidArgs, "bad-edit",
			"the old text must occur exactly once in %s, and occurs %d times; nothing was sent", quote(field), count).
			Fix("Copy it from the field as it is now, with enough of its neighbours.")
	}
	return strings.Replace(text, edit.Old, edit.New, 1), nil
}
