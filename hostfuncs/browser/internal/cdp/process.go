package cdp

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// closeTimeout is how long the browser has to save its cookies before it is killed.
const closeTimeout = 10 * time.Second

// Process is a browser that ends when its pipe closes, and so when this process does.
type Process struct {
	*Conn
	command       *exec.Cmd
	input, output *os.File
	stderr        tail
	exited        chan struct{}
}

// Start runs the browser. Call [Process.Listen] next, and [Process.Stop] in the end.
func Start(path string, args []string) (*Process, error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()

	p := &Process{Conn: NewConn(input), input: input, output: output, exited: make(chan struct{})}
	p.command = exec.Command(path, append(args, "--remote-debugging-pipe")...)
	p.command.Stderr, p.command.WaitDelay = &p.stderr, 100*time.Millisecond
	err = passPipes(p.command, theirInput, theirOutput)
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	go func() {
		defer close(p.exited)
		_ = p.command.Wait() // Stop reports the status
		_ = output.Close()   // a child of the browser may still hold the other end
	}()
	return p, nil
}

// Listen starts [Conn.Read] on the browser's output.
func (p *Process) Listen(limit int, handle func(Event)) { go p.Read(p.output, limit, handle) }

// Output is the end of the browser's standard error.
func (p *Process) Output() string {
	p.stderr.Lock()
	defer p.stderr.Unlock()
	return string(p.stderr.text)
}

// Kill ends a browser that cannot be asked. [Process.Stop] must still follow.
func (p *Process) Kill() { kill(p.command.Process) }

// Stop ends the browser by asking, since a signal loses recent cookies. It returns the exit status
// and the last line of standard error.
func (p *Process) Stop() (status int, lastWords string) {
	overdue := time.AfterFunc(closeTimeout, p.Kill)
	defer overdue.Stop()
	p.Post("", "Browser.close", nil)
	<-p.Closed()
	_ = p.input.Close()
	<-p.exited
	text := strings.TrimSpace(p.Output())
	return p.command.ProcessState.ExitCode(), text[strings.LastIndexByte(text, '\n')+1:]
}

// tail keeps the end of what is written to it.
type tail struct {
	sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-4096):]
	return len(p), nil
}
