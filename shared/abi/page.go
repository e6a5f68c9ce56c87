package abi

// More commands of a call on a page.
const (
	CommandResume   = "resume"   // in place of navigate, goes on with the site's open page; gives Memory
	CommandSnapshot = "snapshot" // gives Documents
	CommandRemember = "remember" // Data, at most MaxMemoryBytes, for the site's next navigate or resume
)

// MaxMemoryBytes bounds what the guest may keep between calls on a site's page.
const MaxMemoryBytes = 1000 << 10

// What became of a write that a page tried.
const (
	OutcomeHeld     = "held"
	OutcomeDeclined = "declined"
	OutcomeSent     = "sent"
)

// Document is the main frame, a frame or a popup, as it is now. The main frame comes first.
type Document struct {
	// ID dies with the document, and no later one has it while the host runs.
	ID int `msgpack:"id"`
	// URL is only the origin, and there are no Nodes, where the document is not the site's.
	URL   string `msgpack:"url"`
	Title string `msgpack:"title,omitempty"`
	// Owner is the element that holds a frame, where that is known.
	Owner *Element `msgpack:"owner,omitempty"`
	Popup bool     `msgpack:"popup,omitempty"`
	// Nodes lists the elements and visible texts in the page's order, with shadow roots flattened. Each ends
	// with [NodeEnd], and has these fields, apart by [FieldEnd]: its depth, its id, its flags, its lower-case
	// tag (empty for a text), its text or value, and then the name and the value of each attribute.
	// It is one string because the guest would take seconds to decode a large page's maps.
	Nodes string `msgpack:"nodes,omitempty" mask:"long"`
	// Cut says that the document has more nodes than the host hands over.
	Cut bool `msgpack:"cut,omitempty"`
}

// The separators of Document.Nodes, which no field holds.
const (
	NodeEnd  = '\x1e'
	FieldEnd = '\x1f'
)

// The flags of a node, which add up to a decimal number.
const (
	NodeVisible = 1 << iota // it has a box, and its visibility is visible
	NodeInline              // it flows within a line
	// Chrome says that it answers clicks: a link, a control, or one with a listener of its own.
	NodeClickable
	NodePointer  // its cursor is the pointer, which its children inherit
	NodeFloating // its position is fixed or absolute
	NodeChecked  // a checked box or a selected option
	NodeSecret   // a password field, whose value is left out
	// Its box has no area, is transparent, or lies wholly left of or above the page, or inside one that hides it.
	NodeEmpty
	NodeShadow  // it is inside an open shadow root
	NodeUndrawn // it scrolls over a blank stretch, as a list does that draws only the rows on screen
)

// Element names a node of a [Document].
type Element struct {
	Document int `msgpack:"document"`
	Node     int `msgpack:"node"`
}
