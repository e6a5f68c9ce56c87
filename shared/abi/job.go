package abi

// The commands of a call whose input has a [Job].
const (
	// CommandPlan takes Keys, one for each write that is about to be sent, and Flow. Once for each call.
	CommandPlan = "plan"
	// CommandOutcome takes Key and Outcome, the verdict on the write that was just tried. It gives the Outcome that
	// counts, since only the host knows whether the write left.
	CommandOutcome = "outcome"
	// CommandStash takes Data, which the host keeps on disk for a call that saves its items. CommandUnstash takes an
	// Offset into all that was stashed, and gives a part from there as Memory.
	CommandStash   = "stash"
	CommandUnstash = "unstash"
)

// What became of a replayed write.
const (
	WriteDone    = "done"
	WriteFailed  = "failed"
	WriteUnknown = "unknown"
	WriteNotSent = "not-sent"
)

const (
	// MaxKeyBytes bounds a record's key.
	MaxKeyBytes = 160
	// MaxApproveParts bounds the messages in which one approve may come.
	MaxApproveParts = 64
	// MaxJobMs is how long a job may go on, less any wait for the user.
	MaxJobMs = 2 * 60 * 60 * 1000
)

// Job is the call's place in the host's journal.
type Job struct {
	ID string `msgpack:"id"`
	// Flow and Writes are what the journal has, where the caller resumes the job.
	Flow   string       `msgpack:"flow,omitempty"`
	Writes []KeyedWrite `msgpack:"writes,omitempty"`
}

// KeyedWrite is a write by its record's key.
type KeyedWrite struct {
	Key     string `msgpack:"key"`
	Outcome string `msgpack:"outcome"`
}
