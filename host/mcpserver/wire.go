package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLineBytes = 16 << 20
	// edgeBytes is how much of each end of a longer line is kept, to find its id.
	edgeBytes           = 256
	firstWithoutBatches = "2025-06-18"
)

// wire stands between the client and the MCP library, which hangs up at the first line that it cannot
// use. It answers such a line with an error, and passes on the rest.
type wire struct {
	in *bufio.Reader
	// passed holds checked lines that the library has yet to read.
	passed bytes.Buffer
	// batched holds the ids that batches have used, since the library also hangs up at a repeated one.
	batched      map[jsonrpc.ID]bool
	takesBatches atomic.Bool

	writing sync.Mutex
	out     io.Writer
	// closeInput runs once, though the library closes both its reader and its writer.
	closeInput func() error
}

func newWire(in io.ReadCloser, out io.Writer) *wire {
	return &wire{
		in: bufio.NewReader(in), closeInput: sync.OnceValue(in.Close), out: out, batched: map[jsonrpc.ID]bool{},
	}
}

func (w *wire) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: w, Writer: w, MaxLineLength: 2 * maxLineBytes}
}

func (w *wire) Close() error { return w.closeInput() }

// Write sends one whole message.
func (w *wire) Write(message []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.out.Write(message)
}

func (w *wire) Read(p []byte) (int, error) {
	for w.passed.Len() == 0 {
		w.passed = bytes.Buffer{} // a long line's room is not kept
		line, tooLong, err := w.readLine()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		switch {
		case len(line) == 0 && err != nil:
			return 0, err
		case tooLong:
			w.refuse(line, jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the message is over the limit of %d bytes", maxLineBytes))
		case len(line) > 0:
			w.check(line)
		}
	}
	return w.passed.Read(p)
}

// readLine returns only the two ends of a line that is too long.
func (w *wire) readLine() (line []byte, tooLong bool, err error) {
	for {
		part, err := w.in.ReadSlice('\n')
		line = append(line, part...)
		tooLong = tooLong || len(line) > maxLineBytes
		if tooLong {
			line = slices.Concat(line[:edgeBytes], line[len(line)-edgeBytes:])
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

func (w *wire) check(line []byte) {
	var batch []json.RawMessage
	switch {
	case !json.Valid(line):
		w.refuse(line, jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message on each line, as UTF-8")
	case json.Unmarshal(line, &batch) != nil:
		if w.decode(line) != nil {
			w.pass(line)
		}
	case len(batch) == 0 || !w.takesBatches.Load():
		w.refuse(nil, jsonrpc.CodeInvalidRequest, "send one JSON-RPC message on each line, not a list")
	default:
		w.checkBatch(batch)
	}
}

// decode refuses what is not a message, and then returns nil.
func (w *wire) decode(encoded []byte) jsonrpc.Message {
	message, err := jsonrpc.DecodeMessage(encoded)
	if err != nil {
		w.refuse(encoded, jsonrpc.CodeInvalidRequest, fmt.Sprintf("that is not a JSON-RPC 2.0 message: %.200s", err))
		return nil
	}
	return message
}

// checkBatch keeps only the calls together, since the library would wait for answers to the others.
func (w *wire) checkBatch(batch []json.RawMessage) {
	var calls [][]byte
	for _, encoded := range batch {
		message := w.decode(encoded)
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case message == nil:
		case !isRequest || !request.IsCall():
			w.pass(encoded)
		case w.batched[request.ID]:
			w.refuse(nil, jsonrpc.CodeInvalidRequest, "a request's id was used before")
		default:
			w.batched[request.ID] = true
			calls = append(calls, encoded)
		}
	}
	if len(calls) > 0 {
		w.pass(fmt.Appendf(nil, "[%s]", bytes.Join(calls, []byte(","))))
	}
}

func (w *wire) pass(message []byte) {
	w.passed.Write(message)
	w.passed.WriteByte('\n')
}

// requestID finds an id where clients put it: among the plain members at the start of a request, or at its end.
var requestID = regexp.MustCompile(
	`^\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*"id"\s*:\s*(-?\d+|"[\w.:-]*")\s*[,}]` +
		`|"id"\s*:\s*(-?\d+|"[\w.:-]*")\s*(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*\}$`)

// refuse names the request where it can, so that its client does not wait for ever.
func (w *wire) refuse(line []byte, code int64, why string) {
	id := json.RawMessage("null")
	if found := requestID.FindSubmatch(line); found != nil && bytes.Contains(line, []byte(`"method"`)) {
		if given := slices.Concat(found[1], found[2]); json.Valid(given) {
			id = given
		}
	}
	reply, _ := json.Marshal(map[string]any{
		"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: why},
	})
	_, _ = w.Write(append(reply, '\n')) // a client that has gone ends the input too
}
