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
	// Base is the URL against which the document's links resolve.
	Base string `msgpack:"base,omitempty"`
	// Owner is the element that holds a frame, where that is known.
	Owner *Element `msgpack:"owner,omitempty"`
	Popup bool     `msgpack:"popup,omitempty"`
	// Nodes lists the elements and the texts that have a box, in the page's order, with shadow roots flattened. Each
	// ends with [NodeEnd], and has these fields, apart by [FieldEnd]: eight numbers in [NumberBase] (its depth, id,
	// flags, style, x, y, width and height), its lower-case tag (empty for a text), its text or value, and then the
	// name and the value of each attribute. It is one string because the guest would take seconds to decode a large
	// page's maps.
	Nodes string `msgpack:"nodes,omitempty" mask:"long"`
	// Styles holds the values of [SnapshotStyles], apart by semicolons. A node's style counts these from 1, and is zero
	// where it has no box.
	Styles []string `msgpack:"styles,omitempty"`
	// WindowHeight and ContentHeight are in CSS pixels, as boxes are.
	WindowHeight  int `msgpack:"windowHeight,omitempty"`
	ContentHeight int `msgpack:"contentHeight,omitempty"`
	// ScrollX and ScrollY are where the window's corner is in the document.
	ScrollX int `msgpack:"scrollX,omitempty"`
	ScrollY int `msgpack:"scrollY,omitempty"`
	// Cut says that the document has more nodes than the host hands over.
	Cut bool `msgpack:"cut,omitempty"`
}

// The separators of Document.Nodes, which no field holds.
const (
	NodeEnd  = '\x1e'
	FieldEnd = '\x1f'
)

// NumberBase keeps the numbers of Document.Nodes too short to be masked as a secret.
const NumberBase = 36

// SnapshotStyles are the computed styles of a box, in order.
const SnapshotStyles = "display visibility cursor position opacity overflow-y white-space-collapse background-color " +
	"fill"

// The flags of a node, which add up.
const (
	NodeClickable = 1 << iota // Chrome says that it answers clicks: a link, a control, or one with a listener
	NodeChecked               // a checked box or a selected option
	NodeSecret                // a password field, or text that is drawn as dots, whose value is left out
	NodeShadow                // it is inside an open shadow root
)

// Element names a node of a [Document].
type Element struct {
	Document int `msgpack:"document"`
	Node     int `msgpack:"node"`
}
