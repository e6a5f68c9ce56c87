package reading_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/reading"
)

var filler = strings.Repeat("Some words that say little about anything in particular, at some length.\n\n", 40)

var manual = "# Kiln\n\n[kiln.fire()](https://k.test/#kiln.fire) and [Glazes](https://k.test/#g)\n\n" + filler +
	"## 1. Firing\n\nCall `kiln.fire()` before `kiln.cool()`, since kiln.fire heats it.\n\n" +
	"```sh\n# not a heading\nkiln.fire(900)\n```\n\n" + filler +
	"kiln.fire\\_all(*pots*)\n\nFires every pot.\n\n" + filler +
	"kiln.fire(*degrees*)\n\nHeats the chamber.\n\n" + filler +
	"### Examples\n\nFirst example.\n\n" +
	"## Glazes\n\nA cracked glaze is removed with a grinder.\n\n| Glaze | Cone |\n|---|---|\n" +
	strings.Repeat("| plain | 4 |\n", 60) + "| celadon | 10 |\n\n" +
	"### Examples\n\nSecond example, with a ->> b.\n\n" + filler +
	"## 保养\n\n窑炉冷却以后，才可以更换加热元件。\n\nПечь остывает.\n"

func read(t *testing.T, document reading.Document, request reading.Request) string {
	t.Helper()
	request.Call = "it again"
	part, err := reading.Read(document, request)
	if err != nil {
		return err.Error()
	}
	if request.Find != "" {
		part.Contents = ""
	}
	return part.Contents + part.Body + "\n" + strings.Join(part.Notes, " ")
}

// inOrder reports whether got starts with the first piece of want, and has the others after it.
func inOrder(got, want string) bool {
	for i, piece := range strings.Split(want, "…") {
		before, after, found := strings.Cut(got, piece)
		if !found || i == 0 && before != "" {
			return false
		}
		got = after
	}
	return true
}

func TestFindPutsTheBestPassageFirst(t *testing.T) {
	for query, want := range map[string]string{
		"kiln.fire":                          "Heats the chamber.",
		"fire()":                             "Heats the chamber.",
		"fire_all":                           "Fires every pot.",
		"what does kiln.fire do?":            "Heats the chamber.",
		"How do I remove glazes that crack?": "Glazes\n…A cracked glaze",
		"celadon":                            "| Glaze | Cone |\n|---|---|\n| celadon | 10 |",
		"->>":                                "Glazes > Examples\n…a ->> b",
		"怎么更换加热元件？":                          "保养\n…窑炉冷却",
		"ПЕЧЬ":                               "Печь остывает",
		"elado":                              "celadon",
	} {
		got := read(t, reading.Document{Text: manual, Markdown: true}, reading.Request{Find: query, MaxChars: 4000})
		first, _, _ := strings.Cut(got, "\n\n[offset ")
		if !inOrder(first, "[offset …"+want) {
			t.Errorf("%s: %s", query, got)
		}
	}
}

func TestFindSaysWhatIsMissing(t *testing.T) {
	for query, want := range map[string]string{
		"porcelain":       "\nNothing in the text's",
		"porcelain glaze": "[offset…Not found: porcelain.",
		"kiln.melt":       "[offset…Not found: melt, kiln.melt.",
		"particular":      "[offset…Matching lines not shown",
	} {
		got := read(t, reading.Document{Text: manual, Markdown: true}, reading.Request{Find: query, MaxChars: 4000})
		if !inOrder(got, want) {
			t.Errorf("%s: %s", query, got)
		}
	}
}

func TestAnIDTellsEqualNamesApart(t *testing.T) {
	text := "close()\n\nCloses the door.\n\nclose()\n\nCloses the flue.\n\nThe end."
	flue := strings.LastIndex(text, "close()")
	document := reading.Document{Text: text, Markdown: true, Anchors: []reading.Anchor{
		{ID: "kiln.Door.close", End: flue, Term: true},
		{ID: "kiln.Flue.close", At: flue, End: strings.Index(text, "\n\nThe end"), Term: true},
	}}
	if got := read(t, document, reading.Request{Find: "Flue.close"}); !inOrder(got, "[offset 27]\nclose()\n\nCloses the flue.\n") {
		t.Error(got)
	}
	if got := read(t, document, reading.Request{Section: "Flue.close"}); !inOrder(got, "close()\n\nCloses the flue.\nCharacters 27") {
		t.Error(got)
	}
}

func TestSectionsAndOutlines(t *testing.T) {
	second := utf8.RuneCountInString(manual[:strings.LastIndex(manual, "### Examples")])
	for _, row := range []struct {
		request reading.Request
		want    string
	}{
		{reading.Request{Section: "examples"}, "### Examples\n\nFirst example.\n\n\nLater sections of this name: 1…the section ends"},
		{reading.Request{Section: "Examples", Offset: &second}, "### Examples\n\nSecond example"},
		{reading.Request{Section: "Firing", MaxChars: 20}, "## 1. Firing…offset…this section"},
		{reading.Request{Section: "#1-firing", Offset: &second}, "INVALID_ARGS…past the end of the section"},
		{reading.Request{Section: "not a heading"}, "INVALID_ARGS…Kiln | 1. Firing | Examples"},
		{reading.Request{Section: "Glazes", Find: "example"}, "[offset…Second example"},
		{reading.Request{Outline: true}, "# Kiln (offset 0)\n## 1. Firing (offset …\n### Examples…## 保养"},
		{reading.Request{Outline: true, MaxChars: 20}, "# Kiln (offset 0)\nFor the rest…offset 3"},
		{reading.Request{Outline: true, Section: "Glazes"}, "## Glazes…\n### Examples…\nThe text has"},
		{reading.Request{MaxChars: 5000}, "Outline:\n# Kiln (offset 0)…## 保养…# Kiln\n…offset 5000"},
		{reading.Request{MaxChars: 50, Fragment: "glazes"}, "## Glazes…#fragment"},
		{reading.Request{Fragment: "gone"}, "# Kiln…has no #gone"},
	} {
		if got := read(t, reading.Document{Text: manual, Markdown: true}, row.request); !inOrder(got, row.want) {
			t.Errorf("%+v: %.400s", row.request, got)
		}
	}
}

func TestWithoutAddresses(t *testing.T) {
	for markdown, want := range map[string]string{
		"[a](http://x/(y)) and [![b](i.png)](z)": "a and b",
		"`[a](b)` \\[a](b) [c] (d)":              "`[a](b)` \\[a](b) [c] (d)",
		"```\nf[0](x)\n```\n[`a`](b)":            "```\nf[0](x)\n```\n`a`",
	} {
		if got := reading.WithoutAddresses(markdown); got != want {
			t.Errorf("%q: %q", markdown, got)
		}
	}
}

func TestEveryPartKeepsItsLimitsAndItsOffsetsAreTrue(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"# ", "## a", "\n", "\n\n", "```", "|", "[", "![", "](", ")", "a", "b.c", " ", "日本", "😀", "É", "\\", "`", "_", "(",
		strings.Repeat("語", 400),
	})
	testkit.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "text"), "")
		words := func(label string) string { return strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(t, label), "") }
		request := reading.Request{
			Find: words("find"), Outline: rapid.Bool().Draw(t, "outline"), Offset: new(rapid.IntRange(0, 9).Draw(t, "offset")),
			MaxChars: rapid.IntRange(1, 900).Draw(t, "chars"), MaxBytes: rapid.IntRange(4, 3000).Draw(t, "bytes"),
		}
		if rapid.Bool().Draw(t, "in a section") {
			request.Section = words("section")
		}
		part, err := reading.Read(reading.Document{Text: text, Markdown: true}, request)
		if err != nil {
			return
		}
		if !utf8.ValidString(part.Body) || utf8.RuneCountInString(part.Body) > request.MaxChars ||
			len(part.Contents)+len(part.Body) > request.MaxBytes || len(strings.Join(part.Notes, " ")) > reading.NoteBytes ||
			part.NextOffset != 0 && part.NextOffset <= *request.Offset {
			t.Fatalf("%+v", part)
		}
		for _, match := range part.Matches {
			if first := string([]rune(text)[match.Offset]); first != "\n" && len(part.Body) > 20 && !strings.Contains(part.Body, first) {
				t.Fatalf("%+v", part)
			}
		}
	})
}
