//go:build bench

package markdown

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// fewestSites is how many sites must use a term for it to be learned.
	fewestSites = 3
	// A regression goes over the pages in rounds, at a rate. inertia slows a term's first steps.
	rounds, contentRate, kindRate, inertia = 8, 0.16, 0.5, 0.002
	// doubt is how many votes each side has before any page gives one.
	doubt = 3
)

// slotted is a lesson with the slot of each of its terms. Unknown terms have the slot past the last.
type slotted struct {
	*lesson
	slots []uint32
}

const unknown = lexiconSlots

// bySlot holds a number for each slot.
type bySlot [lexiconSlots + 1]float64

func learnLexicon(lessons []*lesson) *lexicon {
	lessons = slices.DeleteFunc(slices.Clone(lessons), func(l *lesson) bool { return l.isCopy })
	x := commonTerms(lessons)
	var pages []slotted
	for _, l := range lessons {
		page := slotted{l, make([]uint32, len(l.terms))}
		for i, t := range l.terms {
			slot, found := x.find(t)
			if !found {
				slot = unknown
			}
			page.slots[i] = slot
		}
		pages = append(pages, page)
	}
	store := func(field int, odds *bySlot) {
		for slot := range lexiconSlots {
			x[slot*entrySize+field] = byte(int8(math.Round(min(max(odds[slot]*weightUnit, math.MinInt8), math.MaxInt8))))
		}
	}
	store(entrySum, regress(pages, contentRate, slotted.addContentSlopes))
	store(entryAlone, oddsAlone(pages))
	for kind, types := range [pageKindCount][]string{{"article"}, {"forum"}, {"product"}, {"collection", "listing"}} {
		store(entryKinds+kind, regress(pages, kindRate, func(page slotted, weights, slopes *bySlot) {
			page.addKindSlopes(slices.Contains(types, page.Type), weights, slopes)
		}))
	}
	return x
}

// commonTerms makes a lexicon of the terms that most sites use, so that nothing is learned about any one site.
func commonTerms(lessons []*lesson) *lexicon {
	const most = lexiconSlots * 2 / 3
	sites, lastSite := map[term]int{}, map[term]string{}
	bySite := func(a, b *lesson) int { return cmp.Compare(a.Site, b.Site) }
	for _, l := range slices.SortedStableFunc(slices.Values(lessons), bySite) {
		for _, t := range l.terms {
			if lastSite[t] != l.Site {
				lastSite[t] = l.Site
				sites[t]++
			}
		}
	}
	maps.DeleteFunc(sites, func(_ term, count int) bool { return count < fewestSites })
	terms := slices.SortedFunc(maps.Keys(sites), func(a, b term) int {
		return cmp.Or(sites[b]-sites[a], cmp.Compare(a, b))
	})
	x := &lexicon{}
	for _, t := range terms[:min(len(terms), most)] {
		slot, _ := x.find(t)
		x[slot*entrySize], x[slot*entrySize+1] = byte(t), byte(t>>8)
	}
	return x
}

// regress fits a logistic regression by AdaGrad, a page at a step.
func regress(pages []slotted, rate float64, addSlopes func(page slotted, weights, slopes *bySlot)) *bySlot {
	random := rand.New(rand.NewPCG(1, 1))
	var weights, slopes, squares bySlot
	for range rounds {
		for _, i := range random.Perm(len(pages)) {
			addSlopes(pages[i], &weights, &slopes)
			for slot, slope := range slopes[:unknown] {
				if slope != 0 {
					squares[slot] += slope * slope
					weights[slot] += rate * slope / math.Sqrt(squares[slot]+inertia)
				}
			}
			slopes = bySlot{}
		}
	}
	return &weights
}

func logistic(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// addContentSlopes is for two regressions: whether a passage is content by the names of all boxes around it, and
// by its own words.
func (page slotted) addContentSlopes(weights, slopes *bySlot) {
	sum := func(terms span) (total float64) {
		for _, slot := range page.slots[terms.from:terms.to] {
			total += weights[slot]
		}
		return total
	}
	paths, owed := make([]float64, len(page.boxes)), make([]float64, len(page.boxes))
	for i, b := range page.boxes {
		paths[i] = paths[b.parent] + sum(b.names)
	}
	for i, p := range page.passages {
		weight, want := float64(page.weight[i]), float64(page.want[i])
		page.add(slopes, p.words, weight*(want-logistic(sum(p.words))))
		owed[p.box] += weight * (want - logistic(paths[p.box]))
	}
	for i, b := range slices.Backward(page.boxes) {
		page.add(slopes, b.names, owed[i])
		owed[b.parent] += owed[i]
	}
}

func (page slotted) add(sums *bySlot, terms span, value float64) {
	for _, slot := range page.slots[terms.from:terms.to] {
		sums[slot] += value
	}
}

// addKindSlopes is for whether a page is of a kind, by its distinct terms.
func (page slotted) addKindSlopes(is bool, weights, slopes *bySlot) {
	var distinct []uint32
	var seen [lexiconSlots + 1]bool
	odds := 0.0
	for _, slot := range page.slots {
		if !seen[slot] {
			seen[slot], distinct, odds = true, append(distinct, slot), odds+weights[slot]
		}
	}
	length := math.Sqrt(float64(len(distinct)))
	slope := (float64(bit(is)) - logistic(odds/length)) / length
	for _, slot := range distinct {
		slopes[slot] = slope
	}
}

// oddsAlone gives half of each term's log odds of marking content, where every page that has it gets one vote.
func oddsAlone(pages []slotted) *bySlot {
	var votes, voters, odds bySlot
	for _, page := range pages {
		var content, all bySlot
		note := func(terms span, first, end int32) {
			var wanted, weight float32
			for i := first; i < end; i++ {
				wanted, weight = wanted+page.want[i]*page.weight[i], weight+page.weight[i]
			}
			page.add(&content, terms, float64(wanted))
			page.add(&all, terms, float64(weight))
		}
		for _, b := range page.boxes {
			note(b.names, b.first, b.end)
		}
		for i, p := range page.passages {
			note(p.words, int32(i), int32(i+1))
		}
		for slot, weight := range all {
			if weight > 0 {
				votes[slot], voters[slot] = votes[slot]+content[slot]/weight, voters[slot]+1
			}
		}
	}
	for slot := range odds {
		odds[slot] = math.Log((votes[slot]+doubt)/(voters[slot]-votes[slot]+doubt)) / 2
	}
	return &odds
}
