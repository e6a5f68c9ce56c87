//go:build bench

package markdown

import (
	"flag"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"airlock/conformance/wcxb"
	"airlock/guest/internal/markdown/internal/forest"
)

// folds is how many parts the sites are dealt into. What one step of the model hands to the next is learned
// without the page's own part, as it will be for a page that the model has never seen.
const folds = 4

// lesson is a page to learn from.
type lesson struct {
	wcxb.Page
	*evidence
	*answer
	fold int
	// isCopy marks one for which the lexicon lacks all terms of one usage. Without words, it stands for a page in
	// another language, and without names for one whose classes are generated.
	isCopy  bool
	lacking term
}

var plan = forest.Plan{Trees: 300, Tried: 30, Rows: 15_000, Rate: 0.1, Damping: 0.15}

var update = flag.Bool("update", false, "write model.bin")

// TestTrain learns the model, and checks that model.bin is that or, with -update, writes it.
// It never reads a held-out page.
func TestTrain(t *testing.T) {
	lessons := readLessons(t)
	weights := learnLexicon(lessons)
	prepare(lessons)
	learned := slices.Concat(weights[:], learnForest(lessons))
	if *update {
		if err := os.WriteFile("model.bin", learned, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !slices.Equal(learned, model) {
		t.Error("model.bin is not what the training gives: run `task train`")
	}
}

// TestCrossValidation scores each training page by a model that has not learned from its site. Settings and rules
// are chosen by these figures.
func TestCrossValidation(t *testing.T) {
	lessons := readLessons(t)
	prepare(lessons)
	sums := map[string]struct{ pages, precision, recall, f1 float64 }{}
	inFolds(lessons, func(others, own []*lesson) {
		learned := learnForest(others)
		for _, l := range slices.DeleteFunc(own, func(l *lesson) bool { return l.isCopy }) {
			l.drop(l.choose(l.score(learned)).kept)
			got := wordsOf(notProse.ReplaceAllString(string(render(l.page, Options{URL: pageURL, Main: true}).out), " "))
			common := commonWords(got, l.reference)
			for _, name := range []string{"all", l.Type} {
				sum := sums[name]
				sum.pages++
				sum.precision += common / float64(max(len(got), 1))
				sum.recall += common / float64(len(l.reference))
				sum.f1 += 2 * common / float64(len(got)+len(l.reference))
				sums[name] = sum
			}
		}
	})
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		s := sums[name]
		t.Logf("%-13s precision %.3f, recall %.3f, F1 %.3f", name, s.precision/s.pages, s.recall/s.pages, s.f1/s.pages)
	}
	if all := sums["all"]; all.f1/all.pages < 0.875 || all.recall/all.pages < 0.97 {
		t.Error("want an F1 of 0.875 and a recall of 0.97")
	}
}

func commonWords(got, want []string) (common float64) {
	left := map[string]int{}
	for _, word := range want {
		left[word]++
	}
	for _, word := range got {
		if left[word] > 0 {
			left[word]--
			common++
		}
	}
	return common
}

// prepare gives each lesson its features and its weights.
func prepare(lessons []*lesson) {
	inFolds(lessons, func(others, own []*lesson) {
		weights := learnLexicon(others)
		for _, l := range own {
			l.evidence = l.describe(l.known(weights))
		}
	})
	weighByScore(lessons)
}

func readLessons(t *testing.T) (lessons []*lesson) {
	for i, page := range wcxb.Pages(t) {
		if page.HeldOut() || page.Reference == "" {
			continue
		}
		l, ok := parsePage(page.HTML(t), Options{}).layOut()
		if !ok || len(l.passages) == 0 {
			continue
		}
		a, fold := align(l, page.Reference), int(crc32.ChecksumIEEE([]byte(page.Site))%folds)
		lessons = append(lessons,
			&lesson{page, &evidence{layout: l}, a, fold, false, 0},
			&lesson{page, &evidence{layout: l}, a, fold, true, [...]term{wordTerms, nameTerms}[i%2]})
	}
	return lessons
}

// known is the weights that a lesson may use.
func (l *lesson) known(weights *lexicon) *lexicon {
	if !l.isCopy {
		return weights
	}
	fewer := *weights
	for slot := range lexiconSlots {
		if entry := fewer[slot*entrySize:][:entrySize]; term(entry[0])&usage == l.lacking && entry[0] != 0 {
			entry[0] |= usage // no term is like it
		}
	}
	return &fewer
}

func inFolds(lessons []*lesson, work func(others, own []*lesson)) {
	for fold := range folds {
		work(
			slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.fold == fold }),
			slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.fold != fold }),
		)
	}
}

// weighByScore makes each passage count for what losing it, or keeping it in vain, would cost its page's F1 and
// recall.
func weighByScore(lessons []*lesson) {
	// slips is about how much of the unmarked chrome is kept, and few softens the figures of a tiny page.
	const slips, recallWorth, few, pageWeight = 0.3, 0.7, 30, 1.7
	// A site's pages are alike, so many of them count for little more than one.
	const alike = 0.8
	lessons = slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.isCopy }) // they share answers
	pagesOf := map[string]float64{}
	for _, l := range lessons {
		pagesOf[l.Site]++
	}
	for _, l := range lessons {
		var content, kept, words, flattened float64
		for i, want := range l.want {
			count := float64(len(l.answer.words[i]))
			content += count * float64(want)
			kept += count * (float64(want) + slips*float64(1-want)*float64(bit(!l.isMarked(i))))
			words, flattened = words+count, flattened+math.Pow(count, flatness)
		}
		reference := float64(len(l.reference))
		f1, both := 2*content/(kept+reference+1), kept+reference+few
		loss, waste := ((2-f1)/both+recallWorth/(reference+few))/(1+2*recallWorth), (f1+0.1)/both
		for i, want := range l.want {
			size := math.Pow(float64(len(l.answer.words[i])), flatness) * words / max(flattened, 1)
			cost := loss*float64(want) + waste*float64(1-want)
			l.want[i] = float32(loss * float64(want) / cost)
			l.weight[i] = float32(pageWeight * size * cost / math.Pow(pagesOf[l.Site], alike))
		}
	}
}

func learnForest(lessons []*lesson) forest.Forest {
	var examples []forest.Example
	for _, l := range lessons {
		for i := range l.batches {
			e := forest.Example{Batch: &l.batches[i]}
			copy(e.Want[:], l.want[i*forest.Lanes:])
			copy(e.Weight[:], l.weight[i*forest.Lanes:])
			examples = append(examples, e)
		}
	}
	plan.Features = lessons[0].columns
	return forest.Fit(examples, plan)
}
