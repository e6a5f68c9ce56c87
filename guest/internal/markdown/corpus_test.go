package markdown

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"airlock/conformance/testkit"
)

type corpusPage struct {
	name    string
	source  []byte
	article string
}

// corpus reads Mozilla Readability's test pages from beside the repository.
func corpus(tb testing.TB) (pages []corpusPage) {
	tb.Helper()
	sources, err := filepath.Glob(filepath.Join(testkit.Root(tb), "../shared/data/readability/*/source.html"))
	if err != nil || len(sources) == 0 {
		testkit.Missing(tb, "../shared/data/readability is missing")
	}
	for _, path := range sources {
		name := filepath.Base(filepath.Dir(path))
		article := testkit.Data(tb, "readability/"+name+"/expected.html")
		pages = append(pages, corpusPage{name, testkit.Data(tb, "readability/"+name+"/source.html"), textOf(string(article))})
	}
	return pages
}

const destinationPattern = `\((?:\\.|[^()\\]|\([^()]*\))*\)`

var notProse = regexp.MustCompile(`!\[[^\]]*\]` + destinationPattern + `|\]` + destinationPattern + `|<br>|\\(?:frac|sqrt)|(?m:^[ \t>]*\d+\. )`)

// letterRuns is the set of runs of 12 letters and digits in text.
func letterRuns(text string) map[[12]rune]bool {
	letters := slices.DeleteFunc([]rune(strings.ToLower(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	runs := make(map[[12]rune]bool, len(letters))
	for ; len(letters) >= 12; letters = letters[1:] {
		runs[[12]rune(letters)] = true
	}
	return runs
}

func recall(markdown string, want map[[12]rune]bool) float64 {
	found := 0
	for run := range letterRuns(notProse.ReplaceAllString(markdown, "")) {
		if want[run] {
			found++
		}
	}
	return float64(found) / float64(len(want))
}

func TestCorpusRecallAndSize(t *testing.T) {
	pages := corpus(t)
	var mainRecall, fullRecall float64
	var sizes []float64
	for _, page := range pages {
		opts := Options{URL: "http://127.0.0.1:8080/" + page.name + "/source.html"}
		want := letterRuns(page.article)
		fullRecall += recall(Convert(page.source, opts).Text, want) / float64(len(pages))
		opts.Main = true
		doc := Convert(page.source, opts)
		got := recall(doc.Text, want)
		if got < 0.8 || doc.NeedsBrowser {
			t.Errorf("%s: recall %.3f, NeedsBrowser %v", page.name, got, doc.NeedsBrowser)
		}
		t.Logf("%s: recall %.3f", page.name, got)
		mainRecall += got / float64(len(pages))
		articleLength := utf8.RuneCountInString(strings.Join(strings.Fields(page.article), " "))
		sizes = append(sizes, float64(utf8.RuneCountInString(doc.Text))/float64(articleLength))
	}
	slices.Sort(sizes)
	median := (sizes[len(sizes)/2] + sizes[(len(sizes)-1)/2]) / 2
	t.Logf("main: mean recall %.3f, median size %.2f; full: mean recall %.3f", mainRecall, median, fullRecall)
	if mainRecall < 0.99 || median > 1.5 || fullRecall < 0.98 {
		t.Error("want at least 0.99, at most 1.5 and at least 0.98")
	}
}

func BenchmarkCorpus(b *testing.B) {
	for _, page := range corpus(b) {
		b.Run(page.name, func(b *testing.B) { benchmark(b, page.source) })
	}
}
