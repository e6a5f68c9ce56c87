package abi

// The commands of a call that asks for a picture. The guest never gets its pixels.
const (
	// CommandPicture shoots the window, with Element, if given, scrolled into view, and with Covers covered.
	CommandPicture = "picture"
	// CommandKeepPicture cuts Area out of the latest shot, draws Marks on it, and adds it to the call's result. It
	// gives File, with only its path, and Area and Zoom.
	CommandKeepPicture = "keep_picture"
)

// MaxMarks bounds the refs on a picture.
const MaxMarks = 1000

// Area is a part of a window, in the units of a snapshot's boxes.
type Area struct {
	X      int `msgpack:"x"`
	Y      int `msgpack:"y"`
	Width  int `msgpack:"width"`
	Height int `msgpack:"height"`
}

// Mark is a ref's number, and where its element is.
type Mark struct {
	Number int  `msgpack:"number"`
	Area   Area `msgpack:"area"`
}
