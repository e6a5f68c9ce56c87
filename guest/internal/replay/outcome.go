package replay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

// The outcomes of a write that was sent.
const (
	Done    = abi.WriteDone
	Failed  = abi.WriteFailed
	Unknown = abi.WriteUnknown
)

// judgeWrite goes by a fresh read where there is one, and else by the answer.
func judgeWrite(c *Call, r *Reply) (outcome, evidence string) {
	outcome, evidence = judgeAnswer(c, r)
	switch stored := r.Stored; {
	case stored == nil || *stored == abi.Stored{}:
	case stored.Old == 0 && stored.Other == 0:
		return Done, "the record now has the new values"
	case outcome == Failed:
	case stored.Old == 0:
		evidence += "; the record has changed, though not to the very values that were sent"
	case stored.New+stored.Other > 0:
		return Unknown, "the record has only some of the new values"
	case r.Status == 202 || r.Status >= 500 || r.Confirmation() != "":
		return Unknown, fmt.Sprintf("status %d, but the record still has the old values", r.Status)
	default:
		return Failed, "the record still has the old values"
	}
	return outcome, evidence
}

// judgeAnswer says what the answer to a write shows by itself. Many apps refuse with status 200.
func judgeAnswer(c *Call, r *Reply) (outcome, evidence string) {
	status, known := fmt.Sprint("status ", r.Status), c.Endpoint.Response
	expectsData := known != nil && strings.Contains(known.ContentType, "json")
	refusal := refusalIn(r.JSON, c.Body)
	switch {
	case r.accepted:
		return Done, "the form was answered with a redirect"
	case r.Status >= 500:
		return Unknown, status
	case !r.Worked():
		return Failed, status + ": " + prose.Line(r.Complaint(), 100)
	case r.PartialFailure() != "":
		return Unknown, "the answer has both data and errors"
	case refusal != "":
		return Failed, "the answer has " + refusal
	case r.IsHTML() && saysTimedOut(r):
		return Failed, "the answer is a page that says the session has ended"
	case r.IsHTML() && expectsData:
		return Unknown, "the answer is a page, where the site answered with data before"
	case r.IsHTML() && known == nil && c.form == nil && !r.Redirected &&
		strings.Contains(c.Request.Headers["content-type"], "json"):
		return Unknown, "the answer to JSON is a page"
	case known == nil || known.ContentType == "":
		return Done, status + ", with no sign of a refusal"
	case !isLike(shape.Read(tree.From(known.Shape)), r.JSON):
		return Unknown, "the answer is unlike the one that was learned"
	}
	return Done, status + ", and an answer like the one that was learned"
}

// refusalIn returns the member by which an answer refuses, or "". One that only repeats what was sent is no refusal,
// and nor is a record's own code or status.
func refusalIn(answer, sent *tree.Value) string {
	isRecord := answer.Get("id") != nil && answer.Get("jsonrpc") == nil && sent.Get("method") == nil
	for key, member := range answer.Members {
		name, text := prose.Fold(key), strings.ToLower(member.Scalar())
		number, _ := strconv.Atoi(text)
		var refuses bool
		switch {
		case sent.Get(key) != nil && sent.Get(key).String() == member.String():
		case prose.OneOf(name, "success succeeded ok"):
			refuses = text == "false" || text == "0"
		case isRecord:
		case prose.OneOf(name, "result status"):
			refuses = prose.OneOf(text, "error fail failed failure denied") || name == "status" && isErrorStatus(number)
		case prose.OneOf(name, "error errors usererrors err errcode errorcode errno exception"):
			refuses = len(member.Items) > 0 || text != "" && !prose.OneOf(text, "false 0 ok none")
		case prose.OneOf(name, "code statuscode"):
			refuses = isErrorStatus(number) || number < 0
		case name == "data" && len(member.Keys) == 1: // a GraphQL mutation's own result
			if inner := refusalIn(member.Items[0], sent); inner != "" {
				return inner
			}
		}
		if refuses {
			return prose.Line(key+": "+member.String(), 100)
		}
	}
	return ""
}

func isErrorStatus(number int) bool { return number >= 400 && number < 600 }

// saysTimedOut reads only a short page, since a long one may speak of anything.
func saysTimedOut(r *Reply) bool {
	const short = 600
	text, isWhole := r.Gist(short)
	return isWhole && (saysSignIn(text) ||
		prose.Mentions(text, "session", "会话") && prose.Mentions(text, "timed out", "timeout", "ended", "expired", "超时"))
}

// isLike reports whether an answer has any of the members that were learned.
func isLike(known *shape.Shape, answer *tree.Value) bool {
	if known == nil || len(known.Fields) == 0 || known.Fields[shape.Wildcard].Shape != nil {
		return true
	}
	return answer != nil && slices.ContainsFunc(answer.Keys, func(key string) bool {
		_, isKnown := known.Fields[key]
		return isKnown
	})
}
