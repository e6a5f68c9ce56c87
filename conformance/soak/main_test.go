//go:build soak

// Package soak_test keeps the built binary under load over MCP, and fails on a wrong result or a leak.
package soak_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/lab"
	"airlock/shared/fault"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

// server is `airlock serve` and its client, whose user agrees to everything.
type server struct {
	lab.Session
	cmd    *exec.Cmd
	stderr strings.Builder

	input io.WriteCloser
	// broken counts the lines that were no messages, and refusals the answers to them.
	broken, refusals atomic.Int64
}

func startServer(t *testing.T) *server {
	t.Helper()
	// A client moves on from a cancelled call a moment before the server has ended it.
	home := lab.NewHome(t, lab.Object{"maxConcurrentRequests": 2 * atOnce})
	s := &server{cmd: home.Command(t, "serve")}
	s.cmd.Stderr = &s.stderr
	out, err := s.cmd.StdoutPipe()
	lab.Check(t, err)
	in, err := s.cmd.StdinPipe()
	lab.Check(t, err)
	lab.Check(t, s.cmd.Start())
	s.Process, s.input = s.cmd.Process, &wholeLines{WriteCloser: in}

	agree := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "soak", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: agree})
	s.ClientSession, err = client.Connect(t.Context(), &mcp.IOTransport{Reader: s.withoutRefusals(out), Writer: s.input}, nil)
	lab.Check(t, err)
	return s
}

// wholeLines lets the test write between the client's messages.
type wholeLines struct {
	io.WriteCloser
	mu sync.Mutex
}

func (w *wholeLines) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.WriteCloser.Write(line)
}

func (s *server) sendBroken(line string) error {
	s.broken.Add(1)
	_, err := s.input.Write([]byte(line + "\n"))
	return err
}

// withoutRefusals counts the answers that name no request, and keeps them from the client.
func (s *server) withoutRefusals(out io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		lines := bufio.NewReader(out)
		for {
			line, err := lines.ReadBytes('\n')
			if bytes.HasSuffix(line, []byte(`"id":null,"jsonrpc":"2.0"}`+"\n")) {
				s.refusals.Add(1)
			} else if err == nil {
				_, err = writer.Write(line)
			}
			if err != nil {
				writer.CloseWithError(err)
				return
			}
		}
	}()
	return reader
}

// call runs a tool, and decodes its structured result.
func (s *server) call(ctx context.Context, tool string, args lab.Object, into any) error {
	result, err := s.Try(ctx, tool, args)
	switch {
	case err != nil && ctx.Err() != nil:
		return fault.New(fault.Aborted, "cancelled", "%v", err)
	case err != nil:
		return err
	case result.IsError:
		code, message, _ := strings.Cut(result.Text, ": ")
		return fault.New(fault.Code(code), "", "%s", message)
	case into == nil:
		return nil
	}
	encoded, err := json.Marshal(result.Structured)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// usage is what the server holds.
type usage struct {
	descriptors int
	residentMB  float64
}

// atRest measures once the idle server has returned its garbage to the system.
func (s *server) atRest(t *testing.T) usage {
	t.Helper()
	for range 2 { // The first collection only empties the pools.
		lab.Check(t, s.Ping(t.Context(), nil))
		time.Sleep(2 * time.Second)
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.Process.Pid))
	lab.Check(t, err)
	return usage{len(descriptors), lab.ResidentMB(t, s.Process.Pid)}
}

// wantFlat allows for as many more kept-alive connections as given.
func wantFlat(t *testing.T, early, late usage, connections int) {
	t.Helper()
	t.Logf("early: %d descriptors, %.0f MB resident", early.descriptors, early.residentMB)
	t.Logf("late:  %d descriptors, %.0f MB resident", late.descriptors, late.residentMB)
	if late.descriptors > early.descriptors+connections || late.residentMB > early.residentMB+30 {
		t.Error("descriptors or memory grew")
	}
}

// wantFewGoroutines ends the server with the signal at which Go lists them.
func (s *server) wantFewGoroutines(t *testing.T, connections int) {
	t.Helper()
	const idle = 30 // the runtime's own among them
	lab.Check(t, s.Process.Signal(syscall.SIGQUIT))
	_ = s.cmd.Wait() // That signal is a failure to it.
	count := strings.Count(s.stderr.String(), "\ngoroutine ")
	t.Logf("%d goroutines at the end", count)
	if count == 0 || count > idle+2*connections {
		t.Errorf("goroutines:\n%s", &s.stderr)
	}
}
