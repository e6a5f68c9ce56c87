// Package approvals words every question that the user is asked, and asks it. Callers make a [Question] from what the
// host will really do, and pass it to [Ask]. Neither a guest nor a model supplies the words.
//
// ask.go chooses the way to the user: the client, Airlock's window (sheet.go lays it out), or `airlock approve`.
package approvals

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQuestionChars is the most that a person can be expected to read before saying yes.
const maxQuestionChars = 20_000

// Question is something that only the user can allow.
type Question struct {
	// action and target name it in the audit log.
	action, target string
	// what names it in a refusal, such as "a write to https://app.example.com".
	what string
	// text is the question. chinese, if set, says the same in the window, line for line.
	text, chinese string
	// review is what text says of writes, as data, for the window's table. private holds the site's non-public origins.
	review  *Review
	private map[string][]netip.Addr
	// around is the rest of text, which the window puts around that table.
	around sheet
	// moreChars is the room that a list of many like things has beyond maxQuestionChars.
	moreChars int
	// otherwise tells the user how to allow it where nobody can be asked.
	otherwise string
}

// saying gives q its text.
func (q Question) saying(lines ...words) Question {
	all := joined(lines...)
	q.text, q.chinese = all.English, all.Chinese
	return q
}

// Place is where a host that the user is asked about lies now.
type Place struct {
	Addresses []string
	// Private holds those that only an approval opens.
	Private []netip.Addr
}

func (p Place) words() words {
	if len(p.Addresses) == 0 {
		return say(" (only the proxy can resolve it)")
	}
	return where(p.Private)
}

// where says whether an origin is private, given its non-public addresses.
func where(private []netip.Addr) words {
	if len(private) == 0 {
		return say(" (public)")
	}
	return say(" (PRIVATE network address %s)", strings.Trim(fmt.Sprint(private), "[]"))
}

func whereItIs(private []netip.Addr) string { return where(private).English }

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
