package reading_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/reading"
)

var history = "# Kilnsoft\n\nKilnsoft makes software for kilns.\n\n" + filler +
	"## Public transport\n\nKilnsoft staff go to work by public bus. Public trains go there too.\n\n" + filler +
	"## History\n\n" + strings.Repeat("The firm moved house, as firms do, and [hired](https://k.test/"+strings.Repeat("x", 90)+") more. ", 20) +
	"Kilnsoft went public on March 13, 1986. " + strings.Repeat("Its offices were painted. ", 20) + "\n\n" + filler +
	"## Method\n\nWe estimate shrinkage of clay by weighing each pot twice.\n\n" + filler +
	"## Care\n\nOld logs are removed each night.\n\n窑门损坏以后不要再点火。\n\n" + filler +
	"## 7 References\n\n1. A method to estimate clay shrinkage. Clay shrinkage methods, 2019.\n"

func TestFindAnswersQuestions(t *testing.T) {
	for question, want := range map[string]string{
		"When did Kilnsoft go public?":                "History\n…went public on March 13, 1986",
		"What method estimates the clay's shrinkage?": "Method\n…weighing each pot",
		"When are logs deleted?":                      "Old logs are removed",
		"窑门坏了怎么办？":                                    "窑门损坏以后",
	} {
		got := read(t, reading.Document{Text: history, Markdown: true}, reading.Request{Find: question, MaxChars: 3000})
		first, _, _ := strings.Cut(got, "\n\n[offset ")
		if !inOrder(first, "[offset …"+want) || strings.Contains(got, "weak") {
			t.Errorf("%s: %s", question, got)
		}
	}
}

func TestAWeakMatchSaysSoAndShowsTheOutline(t *testing.T) {
	for question, want := range map[string]string{
		"How do zebras migrate across public deserts?": "matches are weak", "zebra": "Nothing in",
	} {
		part, err := reading.Read(reading.Document{Text: history, Markdown: true}, reading.Request{Find: question, MaxChars: 3000})
		if err != nil || !strings.Contains(part.Notes[0], want) || !strings.Contains(part.Contents, "## History (offset ") ||
			len(part.Contents)+len(part.Body) > 3000 {
			t.Errorf("%s: %+v, %v", question, part, err)
		}
	}
}

func TestARowComesUnderItsOwnHeader(t *testing.T) {
	rows := strings.Repeat("| plain | 4 | 5 |\n", 80)
	const rule, row = "|---|---|---|\n", "| celadon | 10 | 11 |"
	for _, header := range []string{
		"| Glaze | Low | High |\n" + rule,
		"| | | |\n" + rule + "| Glaze | Low | High |\n",
		"| Glaze | Cone | Cone |\n" + rule + "| | Low | High |\n",
		"| Glaze | " + strings.Repeat("Very ", 200) + "low | High |\n" + rule,
	} {
		text := "| Clay | From | To |\n" + rule + rows + "\n" + header + rows + row + "\n" + rows
		got := read(t, reading.Document{Text: text, Markdown: true}, reading.Request{Find: "celadon", MaxChars: 3000})
		if !inOrder(got, "[offset …]\n"+header+row) {
			t.Errorf("%.300s", got)
		}
	}
}

func TestAnOmittedPartIsReachedOnlyOnRequest(t *testing.T) {
	const main, aside = "# Kiln\n\nIt is hot.", reading.OmittedHeading + "Opening hours\n\n## Sundays\n\nFrom noon."
	document := reading.Document{Text: main + "\n\n" + aside, Markdown: true}
	document.Omitted = []reading.Omitted{{Label: "Opening hours", At: len(main) + 2, End: len(document.Text)}}
	for _, row := range []struct {
		request reading.Request
		want    string
	}{
		{reading.Request{Section: "Opening hours"}, aside + "\nCharacters 20 to 69, in a part that the main content leaves out"},
		{reading.Request{Section: "opening", MaxChars: 30}, reading.OmittedHeading + "…offset 50, this section"},
		{reading.Request{Find: "noon"}, "[offset 59] Left out: Opening hours > Sundays\nFrom noon."},
		{reading.Request{Offset: new(59)}, "From noon.\nCharacters 59"},
		{reading.Request{Offset: new(len(main))}, "INVALID_ARGS…the page has 18 characters"},
		{reading.Request{Fragment: "sundays", MaxChars: 6}, "# Kiln\n…no #sundays"},
	} {
		if got := read(t, document, row.request); !inOrder(got, row.want) {
			t.Errorf("%+v: %s", row.request, got)
		}
	}
	for _, request := range []reading.Request{{}, {Outline: true}, {Section: "Kiln"}} {
		if got := read(t, document, request); strings.Contains(got, "Sundays") || strings.Contains(got, "Opening") {
			t.Errorf("%+v: %s", request, got)
		}
	}
}

func TestAPassageEndsWithAWholeRow(t *testing.T) {
	for width := range 40 {
		row := "| " + strings.Repeat("x", width) + " | Yahoo! Inc. | Burbank |\n"
		text := "| Day | Firm | City |\n|---|---|---|\n" + strings.Repeat(row, 30)
		got := read(t, reading.Document{Text: text, Markdown: true}, reading.Request{Find: "Yahoo", MaxChars: 4000})
		if strings.Count(got, "Yahoo! ") != 30 || strings.Count(got, "Burbank |") != 30 {
			t.Fatal(got)
		}
	}
}
