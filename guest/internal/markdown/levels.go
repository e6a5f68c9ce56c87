package markdown

import (
	"math"
	"math/bits"

	"airlock/guest/internal/markdown/internal/forest"
)

// The following bring a number into a feature's range.

// scale is four times the binary logarithm.
func scale(n int32) byte {
	if n < 4 {
		return byte(max(n, 0))
	}
	shift := bits.Len32(uint32(n)) - 3
	return byte(min(4*shift+int(n>>shift), forest.Levels-1))
}

func signedScale(n int32) byte {
	if n < 0 {
		return forest.Levels/2 - 1 - scale(-n)/2
	}
	return forest.Levels/2 + scale(n)/2
}

func share[T int32 | int64](part, whole T) byte {
	return byte(min(int64(part)*(forest.Levels-1)/max(int64(whole), 1), forest.Levels-1))
}

func odds(weight int32) byte {
	return byte(min(max(forest.Levels/2+weight/(weightUnit/8), 0), forest.Levels-1))
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func chanceOf(score int32) float32 { return float32(1 / (1 + math.Exp(-float64(score)/forest.Unit))) }
