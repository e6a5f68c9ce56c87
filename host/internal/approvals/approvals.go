// Package approvals words every question that the user is asked, and asks it. Callers make a [Question] from what the
// host will really do, and pass it to [Ask]. Neither a guest nor a model supplies the words.
package approvals

import (
	"context"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/host/internal/call"
	"airlock/shared/fault"
)

// maxQuestionChars is the most that a person can be expected to read before saying yes.
const maxQuestionChars = 20_000

// Question is something that only the user can allow.
type Question struct {
	// action and target name it in the audit log.
	action, target string
	// what names it in a refusal, such as "a write to https://app.example.com".
	what string
	text string
	// review is what text says of writes, as data, for the window's table. private holds the site's non-public origins.
	review  *Review
	private map[string][]netip.Addr
	// moreChars is the room that a list of many like things has beyond maxQuestionChars.
	moreChars int
	// otherwise tells the user how to allow it where nobody can be asked.
	otherwise string
}

// Ask returns nil only if the user said yes and that is on record.
func Ask(ctx context.Context, c *call.Call, q Question) error {
	if err := ask(ctx, c, q); err != nil {
		return c.Trail.Refuse("approval", q.action, q.target, err)
	}
	return c.Trail.Allow("approval", q.action, q.target, "user-approved")
}

func ask(ctx context.Context, c *call.Call, q Question) error {
	if length, most := utf8.RuneCountInString(q.text), maxQuestionChars+q.moreChars; length > most {
		return fault.New(fault.ApprovalRequired, "too-long-to-show",
			"%s takes %d characters to show, and the user is asked about at most %d", q.what, length, most).
			Fix("Send less in one call.")
	}
	nobody := fault.New(fault.ApprovalRequired, "nobody-to-ask",
		"%s needs the user's approval, and nobody can be asked here", q.what).Fix("%s", q.otherwise)
	if c.Ask == nil {
		return nobody
	}
	defer c.PauseClock()()
	yes, err := c.Ask(ctx, q.text)
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Aborted, "cancelled", "the call ended before the user answered")
	case err != nil:
		return nobody
	case !yes:
		return fault.New(fault.ApprovalDenied, "user-denied", "the user did not approve %s", q.what).
			Fix("Do not ask again unless the user says so. %s", q.otherwise)
	}
	return nil
}

// Place is where a host that the user is asked about lies now.
type Place struct {
	Addresses []string
	// Private holds those that only an approval opens.
	Private []netip.Addr
}

func (p Place) String() string {
	if len(p.Addresses) == 0 {
		return " (only the proxy can resolve it)"
	}
	return whereItIs(p.Private)
}

// whereItIs says whether an origin is private, given its non-public addresses.
func whereItIs(private []netip.Addr) string {
	if len(private) == 0 {
		return " (public)"
	}
	return " (PRIVATE network address " + strings.Trim(fmt.Sprint(private), "[]") + ")"
}

// escape keeps text on one line and shows what a display would hide or reorder.
func escape(text string) string {
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		hidden := !unicode.IsPrint(r) ||
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		if hidden || r == '\\' || r == utf8.RuneError {
			escaped.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			escaped.WriteRune(r)
		}
		text = text[size:]
	}
	return escaped.String()
}

// ShellWord quotes an origin for a command that the user may paste. A host can hold $, ; and `.
func ShellWord(origin string) string {
	if strings.Trim(origin, "abcdefghijklmnopqrstuvwxyz0123456789.-_:/") == "" {
		return origin
	}
	return "'" + strings.ReplaceAll(origin, "'", `'\''`) + "'"
}
