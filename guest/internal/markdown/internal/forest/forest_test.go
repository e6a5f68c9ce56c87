package forest

import (
	"math/rand/v2"
	"testing"
)

func TestAForestLearnsARuleOfTwoFeatures(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	examples := make([]Example, 300)
	for i := range examples {
		e := Example{Batch: &Batch{}}
		for lane := range Lanes {
			for feature := range 4 {
				e.Batch[feature][lane] = byte(random.IntN(Levels))
			}
			e.Weight[lane] = 1
			if (e.Batch[1][lane] >= 20) != (e.Batch[3][lane] >= 50) {
				e.Want[lane] = 1
			}
		}
		examples[i] = e
	}
	f := Fit(examples[:250], Plan{Trees: 30, Features: 4, Tried: 4, Rows: 1000, Rate: 0.3, Damping: 1})
	for _, e := range examples[250:] {
		for lane, score := range f.Score(e.Batch) {
			if (score > 0) != (e.Want[lane] == 1) {
				t.Errorf("%d and %d scored %d", e.Batch[1][lane], e.Batch[3][lane], score)
			}
		}
	}
}
