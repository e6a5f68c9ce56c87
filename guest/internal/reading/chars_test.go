package reading

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
)

func TestTheWideLoopsAgreeWithTheStandardLibrary(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aaaa\v\n\u008Aé日😀")), 0, 100, -1).Draw(t, "text")
		runes := []rune(text)
		chars := rapid.IntRange(0, len(runes)).Draw(t, "chars")
		at := len(string(runes[:chars]))
		if countChars(text) != utf8.RuneCountInString(text) || (room{chars, len(text)}).fit(text) != at ||
			lineEnd(text, at) != at+strings.IndexByte(text[at:]+"\n", '\n') {
			t.Fail()
		}
	})
}
