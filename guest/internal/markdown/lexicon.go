package markdown

// lexicon is a hash table of the terms that many sites use. It is never full.
type lexicon [lexiconSlots * entrySize]byte

const lexiconSlots = 1 << 14

// An entry is two bytes of its term, and then signed log odds.
const (
	// entrySum is what the term adds to the odds of content beside other terms, and entryAlone half of those
	// odds wherever it stands.
	entrySum = 2 + iota
	entryAlone
	// entryKinds starts what it says for each kind of page.
	entryKinds
	entrySize = entryKinds + pageKindCount
)

// The kinds of page.
const (
	articlePage = iota
	forumPage
	productPage
	listPage
	pageKindCount
)

// weightUnit is the weight that stands for log odds of 1.
const weightUnit = 64

// find returns the slot that holds t, or else the empty one where it belongs.
func (x *lexicon) find(t term) (slot uint32, found bool) {
	for slot = uint32(t>>16) % lexiconSlots; ; slot = (slot + 1) % lexiconSlots {
		check := uint16(x[slot*entrySize]) | uint16(x[slot*entrySize+1])<<8
		if check == uint16(t) || check == 0 {
			return slot, check != 0
		}
	}
}

// weight is what some terms say: in sum, and by the worst and best of them alone. known counts them.
type weight struct{ sum, worst, best, known int32 }

func (w weight) with(other weight) weight {
	return weight{w.sum + other.sum, min(w.worst, other.worst), max(w.best, other.best), w.known + other.known}
}

// weigher looks a page's terms up.
type weigher struct {
	*lexicon
	// kinds sums what each distinct term says of the page's kind.
	kinds    [pageKindCount]int32
	seen     [lexiconSlots]bool
	distinct int32
}

func (w *weigher) weigh(terms []term) (total weight) {
	for _, t := range terms {
		slot, found := w.find(t)
		if !found {
			continue
		}
		entry := (*[entrySize]byte)(w.lexicon[slot*entrySize:])
		alone := int32(int8(entry[entryAlone]))
		total = total.with(weight{int32(int8(entry[entrySum])), alone, alone, 1})
		if !w.seen[slot] {
			w.seen[slot], w.distinct = true, w.distinct+1
			for kind := range w.kinds {
				w.kinds[kind] += int32(int8(entry[entryKinds+kind]))
			}
		}
	}
	return total
}
