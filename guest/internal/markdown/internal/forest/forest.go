// Package forest scores rows of small numbers by boosted decision trees, and learns such trees.
//
// Each tree asks the same questions on every path, so it is evaluated without branches, for eight rows at once.
// That is what makes it cheap enough in Wasm.
package forest

import "encoding/binary"

const (
	// Width is the number of features in a row.
	Width = 128
	// Levels is the number of values that a feature can have.
	Levels = 64
	// Lanes is the number of rows in a [Batch].
	Lanes = 8
	// Unit is the score that stands for log odds of 1.
	Unit = 256

	depth  = 6
	leaves = 1 << depth
	// A tree is its questions' features, then their thresholds, then its leaves' signed scores.
	treeSize = 2*depth + leaves
)

// Batch holds the features of eight rows.
type Batch [Width][Lanes]byte

// Forest is a list of trees.
type Forest []byte

// Score sums the trees' log odds for each row.
func (f Forest) Score(b *Batch) [Lanes]int32 {
	var s0, s1, s2, s3, s4, s5, s6, s7 int32
	for ; len(f) >= treeSize; f = f[treeSize:] {
		tree := (*[treeSize]byte)(f)
		leaf := b.answers(tree[0], tree[depth])>>7 | b.answers(tree[1], tree[depth+1])>>6 |
			b.answers(tree[2], tree[depth+2])>>5 | b.answers(tree[3], tree[depth+3])>>4 |
			b.answers(tree[4], tree[depth+4])>>3 | b.answers(tree[5], tree[depth+5])>>2
		scores := (*[leaves]byte)(tree[2*depth:])
		s0 += int32(int8(scores[leaf%leaves]))
		s1 += int32(int8(scores[leaf>>8%leaves]))
		s2 += int32(int8(scores[leaf>>16%leaves]))
		s3 += int32(int8(scores[leaf>>24%leaves]))
		s4 += int32(int8(scores[leaf>>32%leaves]))
		s5 += int32(int8(scores[leaf>>40%leaves]))
		s6 += int32(int8(scores[leaf>>48%leaves]))
		s7 += int32(int8(scores[leaf>>56%leaves]))
	}
	return [Lanes]int32{s0, s1, s2, s3, s4, s5, s6, s7}
}

// answers sets the high bit of each row's byte where its feature is at least threshold.
func (b *Batch) answers(feature, threshold byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	return ((binary.LittleEndian.Uint64(b[feature%Width][:]) | highs) - ones*uint64(threshold)) & highs
}
