//go:build bench

package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/wcxb"
)

// pageScores holds the figures of some pages, in the same order.
type pageScores struct{ precision, recall, f1, size []float64 }

// releasedF1 is what this benchmark gives for the last release on the held-out sites.
var releasedF1 = map[string]float64{
	"article": 0.931, "collection": 0.743, "documentation": 0.942, "forum": 0.692, "listing": 0.708, "product": 0.657,
	"service": 0.856,
}

// mainContent scores format main on WCXB's pages, apart for the sites that its model learned from.
func mainContent(t *testing.T, figures *table) {
	pages := wcxb.Pages(t)
	// A page's own address would give away its type, which the address of a copy does not.
	mux := http.NewServeMux()
	for _, page := range pages {
		mux.Handle("/"+page.Name, lab.Page("text/html; charset=utf-8", string(page.HTML(t))))
	}
	lab.NewSite(t, "pages.test", mux)
	settings := lab.Object{"maxBodyChars": wholePage, "maxResponseBytes": 2 * wholePage}
	session := lab.NewHome(t, settings).Serve(t, nil)

	for _, heldOut := range []bool{true, false} {
		part := slices.DeleteFunc(slices.Clone(pages), func(p wcxb.Page) bool { return p.HeldOut() != heldOut })
		all, byType := scorePages(t, session, part)
		if heldOut {
			figures.atLeast(fmt.Sprintf("WCXB, %d pages of held-out sites: F1", len(part)), "%.3f", mean(all.f1), 0.875)
			figures.atLeast("  F1 of their articles", "%.3f", mean(byType["article"].f1), 0.945)
			figures.atLeast("  recall", "%.3f", mean(all.recall), 0.96)
		} else {
			figures.note(fmt.Sprintf("WCXB, %d pages of training sites: F1", len(part)), "%.3f", mean(all.f1))
			figures.note("  recall", "%.3f", mean(all.recall))
		}
		figures.note("  precision", "%.3f", mean(all.precision))
		figures.note("  median size", "%.2f", median(all.size))
		halved := slices.DeleteFunc(all.recall, func(recall float64) bool { return recall >= 0.5 })
		figures.note("  pages that lose over half", "%.0f", float64(len(halved)))
		for _, name := range slices.Sorted(maps.Keys(byType)) {
			f1 := byType[name].f1
			if label := fmt.Sprintf("  F1 of %d of type %s", len(f1), name); heldOut {
				figures.atLeast(label, "%.3f", mean(f1), releasedF1[name])
			} else {
				figures.note(label, "%.3f", mean(f1))
			}
		}
	}
}

// scorePages fetches each page and gives it to score_wcxb.py.
func scorePages(t *testing.T, session *lab.Session, pages []wcxb.Page) (all pageScores, byType map[string]pageScores) {
	t.Helper()
	var input bytes.Buffer
	for _, page := range pages {
		fetched := session.NetFetch(t, "http://pages.test/"+page.Name, lab.Object{"maxChars": wholePage}).Fetched(t)
		if fetched.Truncated {
			t.Fatalf("page %s was cut", page.Name)
		}
		lab.Check(t, json.NewEncoder(&input).Encode(lab.Object{"markdown": fetched.Body, "reference": page.Reference}))
	}
	python := lab.Command(t, lab.Need(t, "python3"), "testdata/score_pages.py", lab.Shared(t, "data"))
	python.Stdin, python.Stderr = &input, os.Stderr
	output, err := python.Output()
	lab.Check(t, err)
	lines, byType := json.NewDecoder(bytes.NewReader(output)), map[string]pageScores{}
	for _, page := range pages {
		var row [4]float64
		lab.Check(t, lines.Decode(&row))
		all, byType[page.Type] = all.with(row), byType[page.Type].with(row)
	}
	return all, byType
}

func (s pageScores) with(row [4]float64) pageScores {
	return pageScores{
		append(s.precision, row[0]), append(s.recall, row[1]), append(s.f1, row[2]), append(s.size, row[3]),
	}
}
