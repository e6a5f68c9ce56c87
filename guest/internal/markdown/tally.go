package markdown

import "math/bits"

// tally sums values by a hash. Unlike a map, it costs little in Wasm.
type tally []struct {
	key uint32
	sum int32
}

// newTally makes room for count hashes.
func newTally(count int) tally { return make(tally, 2<<bits.Len(uint(count))) }

func (t tally) of(hash uint32) *int32 {
	const mostTries = 16 // after which two hashes share a sum, so that no page can make this slow
	key, mask := hash*0x9e3779b1|1, uint32(len(t)-1)
	at := key >> 12 & mask
	for tries := 0; t[at].key != key && t[at].key != 0 && tries < mostTries; tries++ {
		at = (at + 1) & mask
	}
	if t[at].key == 0 {
		t[at].key = key
	}
	return &t[at].sum
}
