//go:build bench

// Package bench_test measures the built binary and prints each figure beside its target. A missed
// target is reported and fails nothing; a wrong result does. Run one part with -run Figures/NAME.
package bench_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

// pause separates calls, as a model's thinking does. Both sides of a comparison get it.
const pause = 100 * time.Millisecond

func TestFigures(t *testing.T) {
	var figures table
	for _, part := range []struct {
		name    string
		measure func(*testing.T, *table)
	}{
		{"start", start}, {"newhome", newHome}, {"crowd", crowd}, {"small", smallPage}, {"proxy", proxied}, {"quality", quality},
		{"wcxb", mainContent}, {"speed", speed}, {"scaling", scaling}, {"pathological", pathological},
		{"find", findNames}, {"second", secondCall}, {"expiry", expiry}, {"script", proxyScript}, {"files", largeFiles},
		{"browser", browserLoad}, {"pictures", picturesAndSites}, {"jobs", longJobs},
	} {
		t.Run(part.name, func(t *testing.T) { part.measure(t, &figures) })
	}
	fmt.Printf("\n%s/%s, %d cores, %s. Times are medians unless named otherwise.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(out, "FIGURE\tMEASURED\tTARGET\tMET\n%s\n", figures.String())
	lab.Check(t, err)
	lab.Check(t, out.Flush())
}

// table collects rows. Each method takes the format of the value, such as "%.1f ms".
type table struct{ strings.Builder }

func (tb *table) note(figure, format string, value float64) {
	fmt.Fprintf(tb, "%s\t"+format+"\t\t\n", figure, value)
}

func (tb *table) atMost(figure, format string, value, target float64) {
	fmt.Fprintf(tb, "%s\t"+format+"\tat most "+format+"\t%s\n", figure, value, target, verdict(value <= target))
}

func (tb *table) atLeast(figure, format string, value, target float64) {
	fmt.Fprintf(tb, "%s\t"+format+"\tat least "+format+"\t%s\n", figure, value, target, verdict(value >= target))
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "NO"
}

// timed pauses, then returns how many milliseconds work takes.
func timed(work func()) float64 {
	time.Sleep(pause)
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// inTurns warms each piece of work, then times them in turns, so that a busy moment on the machine
// hits all alike. It returns the median of each.
func inTurns(rounds int, works ...func()) []float64 {
	times := make([][]float64, len(works))
	for round := range rounds + 1 {
		for i, work := range works {
			if took := timed(work); round > 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	medians := make([]float64, len(works))
	for i := range times {
		medians[i] = median(times[i])
	}
	return medians
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func mean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
