package forest

import (
	"math"
	"math/rand/v2"
)

// Example is a batch with, for each row, the chance that it should get and how much it counts.
type Example struct {
	*Batch
	Want, Weight [Lanes]float32
}

// Plan says how to learn.
type Plan struct {
	Trees int
	// Features is how many of a row's features are in use, and Tried how many of those each tree may ask about.
	Features, Tried int
	// Rows is about how many rows each tree learns from.
	Rows int
	// Rate scales each tree, and Damping is the weight that holds each leaf at zero.
	Rate, Damping float64
}

// slope is the first and second derivative of the loss, summed over some rows.
type slope struct{ first, second float32 }

// Fit learns a forest by gradient boosting of the logistic loss. Its randomness has a fixed seed.
func Fit(examples []Example, plan Plan) (f Forest) {
	random := rand.New(rand.NewPCG(1, 1))
	scores := make([]int32, len(examples)*Lanes)
	slopes := make([]slope, len(scores))
	var chances [16 * Unit]float32
	for i := range chances {
		chances[i] = float32(1 / (1 + math.Exp(-float64(i-len(chances)/2)/Unit)))
	}
	for range plan.Trees {
		for i := range slopes {
			e := &examples[i/Lanes]
			chance := chances[min(max(int(scores[i])+len(chances)/2, 0), len(chances)-1)]
			slopes[i] = slope{e.Weight[i%Lanes] * (e.Want[i%Lanes] - chance), e.Weight[i%Lanes] * chance * (1 - chance)}
		}
		tree := grow(draw(examples, slopes, plan, random), plan)
		for i := range examples {
			for lane, score := range tree.Score(examples[i].Batch) {
				scores[i*Lanes+lane] += score
			}
		}
		f = append(f, tree...)
	}
	return f
}

// sample is what one tree learns from: a column for each of some features, and each row's slope.
type sample struct {
	features []int
	columns  [][]byte
	slopes   []slope
}

// draw takes rows in proportion to their slopes, and weighs them so that sums stay the same.
func draw(examples []Example, slopes []slope, plan Plan, random *rand.Rand) sample {
	size := func(s slope) float32 { return max(s.first, -s.first) + s.second }
	var total float64
	for _, s := range slopes {
		total += float64(size(s))
	}
	step := float32(total / float64(plan.Rows))
	out := sample{features: random.Perm(plan.Features)[:plan.Tried], columns: make([][]byte, plan.Tried)}
	all := make([]byte, plan.Tried*(plan.Rows+plan.Rows/8))
	for c := range out.columns {
		out.columns[c] = all[c*len(all)/plan.Tried:][: 0 : len(all)/plan.Tried]
	}
	due := random.Float32()
	for i, s := range slopes {
		share := min(size(s)/step, 1)
		due -= share
		if due >= 0 {
			continue
		}
		due++
		out.slopes = append(out.slopes, slope{s.first / share, s.second / share})
		for c, feature := range out.features {
			out.columns[c] = append(out.columns[c], examples[i/Lanes].Batch[feature][i%Lanes])
		}
	}
	return out
}

// grow picks each question in turn, and then the leaves' scores.
func grow(s sample, plan Plan) Forest {
	tree := make(Forest, treeSize)
	leafOf := make([]byte, len(s.slopes))
	for level := range depth {
		best, bestColumn := float32(-1), 0
		for c, column := range s.columns {
			if gain, threshold := bestThreshold(column, leafOf, s.slopes, 1<<level,
				float32(plan.Damping)); gain > best {
				best, bestColumn = gain, c
				tree[level], tree[depth+level] = byte(s.features[c]), threshold
			}
		}
		for i, value := range s.columns[bestColumn] {
			if value >= tree[depth+level] {
				leafOf[i] |= 1 << level
			}
		}
	}
	var sums [leaves]slope
	for i, leaf := range leafOf {
		sums[leaf].add(s.slopes[i])
	}
	for leaf, sum := range sums {
		score := Unit * plan.Rate * float64(sum.first) / (float64(sum.second) + plan.Damping)
		tree[2*depth+leaf] = byte(int8(math.Round(min(max(score, math.MinInt8), math.MaxInt8))))
	}
	return tree
}

func (s *slope) add(other slope) { s.first, s.second = s.first+other.first, s.second+other.second }

// bestThreshold finds where one feature best splits all the leaves so far.
func bestThreshold(column, leafOf []byte, slopes []slope, count int, damping float32) (best float32, threshold byte) {
	var sums [leaves / 2][Levels]slope
	for i, value := range column {
		sums[leafOf[i]%(leaves/2)][value%Levels].add(slopes[i])
	}
	var gains [Levels]float32
	for leaf := range count {
		var all, below slope
		for _, sum := range sums[leaf] {
			all.add(sum)
		}
		for value, sum := range sums[leaf] {
			above := slope{all.first - below.first, all.second - below.second}
			gains[value] += below.first*below.first/(below.second+damping) +
				above.first*above.first/(above.second+damping)
			below.add(sum)
		}
	}
	for value, gain := range gains {
		if gain > best {
			best, threshold = gain, byte(value)
		}
	}
	return best, threshold
}
