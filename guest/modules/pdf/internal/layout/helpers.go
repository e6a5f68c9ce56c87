package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

func abs(x float32) float32 {
	if x < 0 {
		return -x
	}
	return x
}

// overlap is the width that two boxes share. It is negative where a gap parts them.
func overlap(a, b page.Box) float32 { return min32(a.Right, b.Right) - max32(a.Left, b.Left) }

func count[T any](items []T, test func(T) bool) (n int) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// lastIndex returns the place of the last item that passes a test, or -1.
func lastIndex[T any](items []T, test func(T) bool) int {
	for i, item := range slices.Backward(items) {
		if test(item) {
			return i
		}
	}
	return -1
}

func last[T any](items []T) T { return items[len(items)-1] }

// ascending compares two lengths. It is cheaper than cmp.Compare, which orders NaN too.
func ascending(a, b float32) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}

// min32 and max32 are faster than the built-in min and max, whose care for NaN makes them calls in Wasm.
func min32(a, b float32) float32 {
	if b < a {
		return b
	}
	return a
}

func max32(a, b float32) float32 {
	if b > a {
		return b
	}
	return a
}
