package approvals

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// words is a text in each of the window's languages. With no Chinese, the English stands.
type words struct {
	English string `json:"en"`
	Chinese string `json:"zh,omitempty"`
}

func (w words) String() string { return w.English }

func (w words) inChinese() string { return cmp.Or(w.Chinese, w.English) }

// say is like [fmt.Sprintf], for a format of chinese.go. An argument that is words is given in each language.
func say(format string, args ...any) words {
	translated := slices.Clone(args)
	for i, arg := range args {
		if w, ok := arg.(words); ok {
			translated[i] = w.inChinese()
		}
	}
	return words{fmt.Sprintf(format, args...), fmt.Sprintf(cmp.Or(chinese[format], format), translated...)}
}

// asIs is for text that is not Airlock's, and so is never translated.
func asIs(text string) words { return words{English: text} }

// sayNote translates one of [Record.Notes]. It may be a phrase of chinese.go that ends in a space, and then more.
func sayNote(note string) words {
	for start, translated := range chinese {
		if rest, ok := strings.CutPrefix(note, start); ok && (rest == "" || strings.HasSuffix(start, " ")) {
			return words{note, translated + cmp.Or(chinese[rest], rest)}
		}
	}
	return asIs(note)
}

// joined puts each text on a line of its own.
func joined(lines ...words) (all words) {
	var english, translated []string
	for _, line := range lines {
		english, translated = append(english, line.English), append(translated, line.inChinese())
	}
	return words{strings.Join(english, "\n"), strings.Join(translated, "\n")}
}
