package pattern

import (
	"html"
	"regexp"
	"slices"
	"strings"
)

// swap is a value of the first record, and what another record has in its place. Both are [normal].
type swap struct{ first, own string }

type swaps []swap

var withoutQuotes = strings.NewReplacer(`\`, "", `"`, "", "'", "", "‘", "", "’", "", "“", "", "”", "")

// normal leaves out what apps do to a text on its way: escapes, quotes, spacing and letter case.
func normal(text string) string {
	if text == "null" {
		return ""
	}
	return strings.Join(strings.Fields(strings.ToLower(withoutQuotes.Replace(html.UnescapeString(text)))), " ")
}

var startsWord, endsWord = regexp.MustCompile(`^\w`), regexp.MustCompile(`\w$`)

// whole is the expression for a value that is no part of a longer word or number.
func whole(value string) string {
	expression := regexp.QuoteMeta(value)
	if startsWord.MatchString(value) {
		expression = `\b` + expression
	}
	if endsWord.MatchString(value) {
		expression += `\b`
	}
	return expression
}

func holds(text, value string) bool {
	found, _ := regexp.MatchString(whole(value), text) // what is too long to compile is not found
	return value != "" && found
}

// fit reports whether now is was, with some of the first record's values swapped. Not all need be, since a value such
// as 1 may also stand there by chance.
func (s swaps) fit(was, now string) bool {
	if was == now || slices.Contains(s, swap{was, now}) {
		return true
	}
	var firsts []string
	longestFirst := func(a, b swap) int { return len(b.first) - len(a.first) }
	for _, v := range slices.SortedStableFunc(slices.Values(s), longestFirst) {
		if v.first != "" && v.first != v.own {
			firsts = append(firsts, whole(v.first))
		}
	}
	finder, err := regexp.Compile(strings.Join(firsts, "|"))
	if err != nil || firsts == nil {
		return false
	}
	var expression strings.Builder
	end := 0
	for _, at := range finder.FindAllStringIndex(was, -1) {
		found := was[at[0]:at[1]]
		expression.WriteString(regexp.QuoteMeta(was[end:at[0]]) + "(?:" + regexp.QuoteMeta(found))
		for _, v := range s {
			if v.first == found {
				expression.WriteString("|" + regexp.QuoteMeta(v.own))
			}
		}
		expression.WriteString(")")
		end = at[1]
	}
	fits, _ := regexp.MatchString("^"+expression.String()+regexp.QuoteMeta(was[end:])+"$", now) // as in holds
	return fits
}
