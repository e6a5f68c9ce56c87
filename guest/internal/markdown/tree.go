package markdown

// span is a range of the source.
type span struct{ from, to int32 }

func (s span) empty() bool { return s.from == s.to }

// node is an element or a run of text. Nodes lie in document order, so an element's descendants are
// the nodes from its own index up to end. 5 MB of HTML can make 2.5 million, so a node is 32 bytes.
type node struct {
	tag    tag
	flags  flags
	holds  holds
	parent int32
	// While an element is open, end is the index of the next open element with its tag.
	end int32
	// For text, a and b are its span. For an element, a indexes its attributes and b is the nearest
	// block, which may be itself. For tagStop, a is the element that stops.
	a, b int32
	// text counts the bytes of visible text inside, link those in links, and prose those in long runs.
	text, link, prose int32
}

type flags uint8

const (
	dropped  flags = 1 << iota // not part of the main content
	stopped                    // its end tag has passed
	linked                     // an <a> with an address
	checked                    // a ticked check box, or a selected option
	styling                    // its style is in force
	unplaced                   // a streamed segment without a placeholder, which could be taken for a footer
	revealed                   // hidden until the reader or a script shows it
)

// holds says what an element is or contains.
type holds uint16

const (
	holdsBlock holds = 1 << iota
	holdsHeading
	holdsH1
	holdsMain
	holdsTable
	holdsHeaderCell
	holdsCode
	holdsList
	holdsImage
	holdsControl
	holdsLink
	holdsTarget // the element that the fragment names
	holdsPager  // a link to the next page
	holdsField  // an empty field for a message, a mail address or a password
	holdsEquals // the sign, in a formula
	holdsValue  // a field whose value is shown
)

var holdsOf = [256]holds{
	tagH1: holdsHeading | holdsH1, tagH2: holdsHeading, tagH3: holdsHeading, tagH4: holdsHeading,
	tagH5: holdsHeading, tagH6: holdsHeading, tagTable: holdsTable, tagTh: holdsHeaderCell,
	tagPre: holdsCode, tagXmp: holdsCode, tagUl: holdsList, tagOl: holdsList, tagBlockquote: holdsList,
	tagImg: holdsImage, tagButton: holdsControl, tagForm: holdsControl,
}

// attributes holds the few attributes that matter after parsing.
type attributes struct {
	class, id span
	// purpose is another name for what an element is: its itemprop, its id for tests, or its aria-label.
	purpose span
	// value is an address, a list's or item's number, a cell's colspan, or a code block's language.
	value span
	// label is a description, a formula's TeX, or a cell's rowspan.
	label      span
	role       role
	ariaHidden bool
	reversed   bool
	multiple   bool
	// isLine and unselectable are what a style says of a part of a code block.
	isLine, unselectable bool
	// isLazy marks an image that a script loads, and isSmall one of the size of an icon.
	isLazy, isSmall bool
	field           field
	decorative      bool
	// isFormula says that label is the TeX of what the element draws.
	isFormula bool
}

// empty spells the comparison out, since Wasm compares a struct byte by byte.
func (a *attributes) empty() bool {
	return a.class.to|a.purpose.to|a.id.to|a.value.to|a.label.to == 0 && a.role == roleNone && a.field == fieldText &&
		!a.ariaHidden && !a.reversed && !a.multiple && !a.isLine && !a.unselectable && !a.decorative
}

const chunkSize = 512

// chunks is a list that grows without copying, so that memory peaks at its size and pointers stay valid.
type chunks[T any] struct {
	parts []*[chunkSize]T
	count int32
}

func (c *chunks[T]) at(i int32) *T { return &c.parts[uint32(i)/chunkSize][uint32(i)%chunkSize] }

// add returns a new last element, which the caller must overwrite.
func (c *chunks[T]) add() *T {
	if int(c.count) == len(c.parts)*chunkSize {
		c.parts = append(c.parts, new([chunkSize]T))
	}
	c.count++
	return c.at(c.count - 1)
}

// page is a parsed page, without its hidden parts. Node 0 is the root, and attributes 0 are empty.
type page struct {
	source []byte
	nodes  chunks[node]
	attrs  chunks[attributes]

	// tabOfPanel gives the tab that labels each panel.
	tabOfPanel map[int32]int32

	title, base, bodyClass span
	// target is the node where the fragment's section starts, or zero.
	target int32

	scriptBytes int
	loadsScript bool
	// shown is the count of the whole page.
	shown progress

	// meta holds the values of the page's <meta> elements, and linkedData its JSON-LD scripts.
	meta       [properties]span
	linkedData []span

	// showsFields is [Options.Fields], and labelled then holds the ids that a <label> is for.
	showsFields bool
	labelled    map[string]bool
}

func (p *page) node(i int32) *node { return p.nodes.at(i) }

func (p *page) attributes(n *node) *attributes { return p.attrs.at(n.a) }

func (p *page) bytes(s span) []byte { return p.source[s.from:s.to] }

func (p *page) textOf(n *node) []byte { return p.source[n.a:n.b] }

// measure sums text, links and prose up the tree.
func (p *page) measure() {
	for i := p.nodes.count - 1; i > 0; i-- {
		n := p.node(i)
		parent := p.node(n.parent)
		parent.text += n.text
		parent.link += n.link
		parent.prose += n.prose
		parent.holds |= n.holds | holdsOf[n.tag]
		if n.tag.is(block) {
			parent.holds |= holdsBlock
		}
	}
}

// appendPlain appends the text inside element i, with its white space collapsed.
func (p *page) appendPlain(out []byte, i int32) []byte {
	from := len(out)
	for j, end := i+1, p.node(i).end; j < end; j++ {
		if n := p.node(j); n.tag == tagText {
			out = appendDecoded(out, p.textOf(n), false)
		}
	}
	return out[:from+len(collapse(out[from:]))]
}
