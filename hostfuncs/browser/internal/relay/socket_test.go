package relay

import (
	"bytes"
	"net"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"golang.org/x/sync/semaphore"
)

// recorded is a server's end, which keeps what it is sent.
type recorded struct {
	net.Conn
	got *bytes.Buffer
}

func (r recorded) Write(data []byte) (int, error) { return r.got.Write(data) }

// FuzzSocket drops every message, after which the server may have had only pongs and empty pings.
func FuzzSocket(f *testing.F) {
	var seed []byte
	for _, frame := range []ws.Frame{
		ws.NewFrame(ws.OpText, false, []byte("del")), ws.NewPingFrame([]byte("delete")),
		ws.NewFrame(ws.OpContinuation, true, []byte("ete")), ws.NewPongFrame([]byte("1")),
		ws.NewBinaryFrame([]byte{0xff}), ws.NewCloseFrame(ws.NewCloseFrameBody(4000, "delete")),
	} {
		seed = append(seed, ws.MustCompileFrame(ws.MaskFrame(frame))...)
	}
	f.Add(string(seed))
	f.Fuzz(func(t *testing.T, frames string) {
		var got bytes.Buffer
		s := &socket{
			near: peeked{buffered: strings.NewReader(frames)}, far: recorded{got: &got}, watch: (*Message).Drop,
			waiting: semaphore.NewWeighted(maxWaitingBytes),
		}
		_ = s.read(t.Context(), nil) // it ends only with an error
		for got.Len() > 0 {
			header, err := ws.ReadHeader(&got)
			got.Next(int(header.Length))
			isEmptyPing := header.OpCode == ws.OpPing && header.Length == 0
			if err != nil || header.OpCode != ws.OpPong && !isEmptyPing {
				t.Fatalf("the server got %+v, %v", header, err)
			}
		}
	})
}
