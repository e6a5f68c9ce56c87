package markdown

import "encoding/binary"

// term is the hash of a word and of where it stands. It is odd.
type term uint32

// The same word is another term in a box's names, in a passage, and in what the page says of itself.
const (
	nameTerms term = iota << 1
	wordTerms
	pageTerms
	usage = 3 << 1
)

const hashStart, nameStart, hashFactor = 2166136261, 2166136262, 16777619

func termOf(hash uint32, use term) term {
	hash = (hash ^ hash>>15 + uint32(use)) * 0x9e3779b1
	return term(hash^hash>>16)&^usage | use | 1
}

func (l *layout) termsIn(s span) []term { return l.terms[s.from:s.to] }

// wording is what a passage's text is like. All but its hash and ending is read from its start alone.
type wording struct {
	// words is its range of terms.
	words span
	// phrase is a hash of those words, and hash one of the whole text.
	phrase, hash uint32
	// count is how many words were read, and the others how many of those are of each kind.
	count, inTitle, inDescription, numbers, capitals uint8
	hasPrice                                         bool
	ending                                           ending
}

type ending uint8

const (
	endsInWord ending = iota
	endsInDigit
	endsInOther
	endsInEllipsis
	endsInColon
	endsInQuestion
	endsInStop
)

// wordSet holds hashes of words, and may also seem to hold a few others.
type wordSet [32]uint64

func (s *wordSet) add(t term)        { s[t>>27] |= 1 << (t >> 21 % 64) }
func (s *wordSet) holds(t term) bool { return s[t>>27]>>(t>>21%64)&1 != 0 }

// folded gives each byte of a word in lower case, any digit as "0", and all else as zero.
var folded = func() (table [256]byte) {
	for c := range table {
		switch c := byte(c); {
		case isDigit(c):
			table[c] = '0'
		case isLetter(c), c >= 0x80:
			table[c] = lower(c)
		}
	}
	return table
}()

// readOwn reads what the page says of itself: its title, description, class and types.
func (l *layout) readOwn() {
	const mostWords = 60
	read := func(set *wordSet, text span) {
		l.readWords(&wording{}, l.bytes(text), mostWords)
		for _, t := range l.terms {
			set.add(t)
		}
		l.terms = l.terms[:0]
	}
	read(&l.title, l.page.title)
	read(&l.description, l.meta[propertyDescription])
	l.readName(l.bytes(l.bodyClass), pageTerms)
	l.readName(l.bytes(l.meta[propertyType]), pageTerms)
	const mostScripts, longestScript, typeKey = 6, 3000, `@type"`
	for _, script := range l.linkedData[:min(len(l.linkedData), mostScripts)] {
		data := l.bytes(span{script.from, min(script.to, script.from+longestScript)})
		for at := find(data, 0, '@'); at < len(data); at = find(data, at+1, '@') {
			if hasPrefixFold(data[at:], typeKey) {
				from := min(find(data, at+len(typeKey), '"')+1, len(data))
				l.readName(data[from:find(data, from, '"')], pageTerms)
			}
		}
	}
	l.own.to = int32(len(l.terms))
}

// readPassage reads the first words of a passage, and in a short one the names of its first elements.
func (l *layout) readPassage(p *passage) {
	const mostWords, mostElements, mostNodes = 16, 3, 64
	p.words.from = int32(len(l.terms))
	elements := 0
	l.hints = 0
	for i := p.from; i < min(p.to, p.from+mostNodes) && p.count < mostWords; i++ {
		n := l.node(i)
		switch {
		case n.text == 0:
		case n.tag == tagText:
			l.readWords(&p.wording, l.textOf(n), mostWords)
		case elements < mostElements && p.text < proseRun:
			l.readNames(n, wordTerms)
			elements++
		}
	}
	l.terms = append(l.terms, termOf(p.phrase, wordTerms))
	p.words.to, p.hints = int32(len(l.terms)), l.hints
	var last []byte
	hash := uint64(0)
	for i := p.from; i < p.to; i++ {
		if n := l.node(i); n.tag == tagText && n.text > 0 {
			last = trim(l.textOf(n))
			hash = addText(hash, last)
		}
	}
	p.hash = uint32(hash >> 32)
	if len(last) > 0 {
		p.ending = endingOf(last)
	}
}

// addText adds text to a hash, eight bytes at a step.
func addText(hash uint64, text []byte) uint64 {
	const factor = 0x9e3779b97f4a7c15
	for ; len(text) >= 8; text = text[8:] {
		hash = (hash ^ hash>>32 ^ binary.LittleEndian.Uint64(text)) * factor
	}
	for _, c := range text {
		hash = (hash ^ hash>>32 ^ uint64(c)) * factor
	}
	return hash
}

// readWords adds terms until w has most. Scripts without spaces are cut into words of a fixed length.
func (l *layout) readWords(w *wording, text []byte, most uint8) {
	const longestWord, longestText = 18, 400
	text = text[:min(len(text), longestText)]
	for i := 0; i < len(text) && w.count < most; {
		first := text[i]
		if folded[first] == 0 {
			w.hasPrice = w.hasPrice || first == '$'
			i++
			continue
		}
		from, hash := i, uint32(hashStart)
		for end := min(len(text), i+longestWord); i < end && folded[text[i]] != 0; i++ {
			hash = (hash ^ uint32(folded[text[i]])) * hashFactor
		}
		t := termOf(hash, wordTerms)
		l.terms = append(l.terms, t)
		w.phrase, w.count = (w.phrase+hash)*hashFactor, w.count+1
		switch {
		case isDigit(first):
			w.numbers++
		case first-'A' < 26:
			w.capitals++
		case first >= 0x80:
			w.hasPrice = w.hasPrice || isCurrency(text[from:])
		}
		if l.title.holds(t) {
			w.inTitle++
		}
		if l.description.holds(t) {
			w.inDescription++
		}
	}
}

// isCurrency recognises the pound, the yen and Unicode's block of currency signs.
func isCurrency(s []byte) bool {
	return hasPrefixFold(s, "£") || hasPrefixFold(s, "¥") || len(s) > 2 && s[0] == 0xe2 && s[1] == 0x82 && s[2] >= 0xa0
}

func endingOf(text []byte) ending {
	last := text[len(text)-1]
	switch end := string(text[max(len(text)-3, 0):]); {
	case isLetter(last):
		return endsInWord
	case isDigit(last):
		return endsInDigit
	case end == "..." || end == "…":
		return endsInEllipsis
	case last == '.' || last == '!' || end == "。" || end == "！" || end == "”":
		return endsInStop
	case last == '?' || end == "？":
		return endsInQuestion
	case last == ':' || end == "：":
		return endsInColon
	}
	return endsInOther
}

// readNames adds the terms of an element's tag, role, class and the like, and returns a hash of its tag and first
// class. Authors write these in English, whatever the page's language.
func (l *layout) readNames(n *node, use term) uint32 {
	kind := uint32(min(n.tag, tagOther)) + 1
	l.terms = append(l.terms, termOf(kind, use))
	if n.a == 0 {
		return kind
	}
	attrs := l.attributes(n)
	if attrs.role != roleNone {
		l.terms = append(l.terms, termOf(uint32(attrs.role)<<8, use))
	}
	// The id of a section or a term is made from its subject, which may well be cookies or menus.
	if !attrs.id.empty() && n.tag != tagDt && !n.tag.is(heading) && !l.isNamedAfterHeading(n) {
		l.readName(l.bytes(attrs.id), use)
	}
	if !attrs.purpose.empty() {
		l.readName(l.bytes(attrs.purpose), use)
	}
	return kind + l.readName(l.bytes(attrs.class), use)
}

func (l *layout) isNamedAfterHeading(n *node) bool {
	class := l.bytes(l.attributes(n).class)
	return n.holds&holdsHeading != 0 && (n.tag == tagSection && len(class) == 0 || string(class) == "section")
}

// readName adds each word of some names, which ends at a non-letter or where camelCase starts another, and each
// name of several words. It returns the hash of the first name.
func (l *layout) readName(names []byte, use term) (first uint32) {
	const longest = 100
	names = names[:min(len(names), longest)]
	name, words := uint32(0), 0
	for i := 0; i < len(names); {
		if c := names[i]; isLetter(c) {
			hash := (nameStart ^ uint32(c|0x20)) * hashFactor
			isCapitals := c < 'a' && i+1 < len(names) && names[i+1] < 'a'
			for i++; i < len(names) && (names[i]-'a' < 26 || isCapitals && names[i]-'A' < 26); i++ {
				hash = (hash ^ uint32(names[i]|0x20)) * hashFactor
			}
			l.terms = append(l.terms, termOf(hash, use))
			l.hints |= hinted[hinted.slot(hash)].hint
			name, words = (name+hash)*hashFactor, words+1
		} else {
			i++
		}
		if words > 0 && (i == len(names) || names[i] <= ' ') {
			if words > 1 {
				l.terms = append(l.terms, termOf(name, use))
			}
			if first == 0 {
				first = name
			}
			name, words = 0, 0
		}
	}
	return first
}
