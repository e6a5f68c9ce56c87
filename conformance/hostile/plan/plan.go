// Package plan is how a test tells the hostile guest what to try, and how the guest reports back.
// A fetch carries the plan in its URL's fragment, and a call on a site in place of the playbook.
package plan

import (
	"strconv"
	"strings"

	"airlock/shared/abi"
)

// Plan is one call's moves, in order, and then its answer.
type Plan struct {
	Moves []Move
	// Output, if set, is returned in place of the [Report].
	Output []byte
	// Playbook is returned beside the report.
	Playbook string
}

// Move is a use of a host function, or one of the stunts.
type Move struct {
	Do      string
	Message []byte
	// Handle names the field of Message that gets the latest handle that the host gave out.
	Handle string
	// On is the id attribute of the element, in the latest snapshot, that Message's step is to use.
	On string
	// Times repeats the move. Only the last reply is reported.
	Times int
}

// The stunts, which need no host function.
const (
	Spin     = "spin"
	Sleep    = "sleep"
	Recurse  = "recurse"
	Panic    = "panic"
	Exit     = "exit"
	Grow     = "grow"     // take the guest's own memory
	Hoard    = "hoard"    // take Extism's memory
	Scribble = "scribble" // tie Extism's list of blocks into a loop
	Snoop    = "snoop"    // report what WASI gives away, and what an earlier call left
	Shout    = "shout"    // write to standard output and standard error without end
)

// MaxEchoed is the longest plan whose input is reported: a report must fit in one result.
const MaxEchoed = 8 << 10

// Report holds all that the guest was given.
type Report struct {
	Input   []byte
	Replies [][]byte
}

// Use is the move that sends request to a host function.
func Use(function string, request any) Move { return Move{Do: function, Message: abi.Encode(request)} }

// ElementWith finds the element of a snapshot that has this id attribute, or returns nil.
func ElementWith(document abi.Document, id string) *abi.Element {
	const end = string(abi.FieldEnd)
	for node := range strings.SplitSeq(document.Nodes, string(abi.NodeEnd)) {
		if strings.Contains(node+end, end+"id"+end+id+end) {
			number, _ := strconv.ParseInt(strings.Split(node, end)[1], abi.NumberBase, 0) // the host wrote it
			return &abi.Element{Document: document.ID, Node: int(number)}
		}
	}
	return nil
}
