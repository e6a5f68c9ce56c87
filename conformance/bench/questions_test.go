//go:build bench

package bench_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"airlock/conformance/lab"
)

// question is a line of testdata/questions.jsonl. A model wrote each from its page, without sight of find.
type question struct {
	// Page is "shared:" and a path in the public test data, or "manuals:" and one in Debian's manuals.
	Page     string
	Question string
	// Passage is a few words of the answer, which the page has only once.
	Passage string
}

func (q question) source(t *testing.T) string {
	t.Helper()
	place, path, _ := strings.Cut(q.Page, ":")
	dir := lab.Shared(t, "data")
	if place == "manuals" {
		dir = filepath.Join(os.Getenv("AIRLOCK_DEV"), "manuals")
	}
	source, err := os.ReadFile(filepath.Join(dir, path))
	lab.Check(t, err)
	if strings.HasSuffix(path, ".gz") {
		packed, err := gzip.NewReader(bytes.NewReader(source))
		lab.Check(t, err)
		source, err = io.ReadAll(packed)
		lab.Check(t, err)
	}
	return string(source)
}

func (q question) isAnsweredIn(markdown string) bool {
	fold := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return strings.Contains(strings.Map(fold, addresses.ReplaceAllString(markdown, "")), strings.Map(fold, q.Passage))
}

// findAnswers asks each question of its page, in one call with no other argument.
func findAnswers(t *testing.T, session *lab.Session, figures *table) {
	lines, err := os.ReadFile("testdata/questions.jsonl")
	lab.Check(t, err)
	var questions []question
	mux, paths := http.NewServeMux(), map[string]string{}
	for line := range bytes.Lines(lines) {
		var q question
		lab.Check(t, json.Unmarshal(line, &q))
		questions = append(questions, q)
		if paths[q.Page] == "" {
			paths[q.Page] = fmt.Sprint("/", len(paths))
			mux.Handle(paths[q.Page], lab.Page("text/html; charset=utf-8", q.source(t)))
		}
	}
	lab.NewSite(t, "pages.test", mux)

	var answered, first, weak, longest float64
	for _, q := range questions {
		result := session.NetFetch(t, "https://pages.test"+paths[q.Page], lab.Object{"find": q.Question})
		body := result.Fetched(t).Body
		best, _, _ := strings.Cut(body, "\n\n[offset ")
		longest = max(longest, float64(utf8.RuneCountInString(result.Text)))
		switch {
		case q.isAnsweredIn(best):
			answered, first = answered+1, first+1
		case q.isAnsweredIn(body):
			answered++
		case strings.Contains(result.Text, "matches are weak"):
			weak++
		}
	}
	figures.atLeast(fmt.Sprintf("find gives the passage, of %d questions", len(questions)), "%.0f", answered, 75)
	figures.note("  as its first", "%.0f", first)
	figures.note("  misses that say that they are weak", "%.0f", weak)
	figures.atMost("  longest result", "%.0f characters", longest, 3999)
}
