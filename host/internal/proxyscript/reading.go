package proxyscript

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"airlock/host/internal/files"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxScriptBytes  = 4 << 20
	downloadTimeout = 15 * time.Second

	// The system's script is awaited for refreshWait where a good one is at hand, and for retryWait after a failure.
	// The attempt goes on without the call.
	refreshWait = 2 * time.Second
	retryWait   = 200 * time.Millisecond

	// How long the outcome of reading the script is kept.
	downloadLife      = 5 * time.Minute
	systemFailureLife = 10 * time.Second
	fileLife          = time.Second
)

// reading is one attempt to get the script's text. Calls share it, so it outlives the one that started it.
type reading struct {
	location  string
	startedAt time.Time
	// earlier is the failure of the attempt before.
	earlier error

	done    chan struct{}
	text    []byte
	err     error
	endedAt time.Time
}

func startReading(call *Call, before *reading) *reading {
	r := &reading{location: call.Location, startedAt: time.Now(), done: make(chan struct{})}
	if before != nil {
		r.earlier = before.failure()
	}
	go func() {
		defer close(r.done)
		if isRemote(r.location) {
			r.text, r.err = download(call)
		} else {
			r.text, r.err = readFile(filePath(r.location))
		}
		r.endedAt = time.Now()
	}()
	return r
}

func (r *reading) hasEnded() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *reading) failure() error {
	if !r.hasEnded() {
		return r.earlier
	}
	if failure, ok := errors.AsType[Failure](r.err); ok {
		return failure
	}
	return nil
}

func (r *reading) isStale(call *Call) bool {
	if !r.hasEnded() {
		return false
	}
	age := time.Since(r.endedAt)
	switch {
	case r.err != nil:
		return !call.OfSystem || r.failure() == nil || age > systemFailureLife
	case isRemote(r.location):
		return age > downloadLife
	}
	return age > fileLife
}

func (r *reading) await(ctx context.Context, call *Call, hasGood bool) ([]byte, error) {
	if r.hasEnded() {
		return r.text, r.err
	}
	var impatient <-chan time.Time
	failure := r.earlier
	switch {
	case call.OfSystem && failure != nil:
		impatient = time.After(retryWait)
	case hasGood:
		impatient, failure = time.After(refreshWait-time.Since(r.startedAt)), Failure("its server is slow")
	}
	egress.Doing(ctx, "loading the proxy script "+Name(r.location))
	select {
	case <-r.done:
		return r.text, r.err
	case <-impatient:
		return nil, failure
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func download(call *Call) ([]byte, error) {
	u, err := weburl.Parse(call.Location)
	if err != nil {
		return nil, Failure("its URL is not valid, or holds a login")
	}
	tooSlow := fmt.Errorf("its server did not send it within %v", downloadTimeout)
	ctx, cancel := context.WithTimeoutCause(context.Background(), downloadTimeout, tooSlow)
	defer cancel()
	body, err := call.Network.OpenScript(ctx, u, call.UserAgent, call.Audit)
	var text []byte
	if err == nil {
		defer body.Close()
		text, err = readBounded(body)
	}
	switch {
	case err == nil || isUnaudited(err):
		return text, err
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	if opError, ok := errors.AsType[*net.OpError](err); ok {
		err = opError.Err // without this machine's address
	}
	return nil, Failure("it cannot be loaded: " + fault.From(err).Message)
}

func isUnaudited(err error) bool { return strings.HasPrefix(fault.From(err).Reason, "audit-") }

func readFile(path string) ([]byte, error) {
	text, err := readRegularFile(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return nil, Failure("it cannot be read: " + err.Error())
	}
	return text, nil
}

func readRegularFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readBounded(file)
}

func readBounded(content io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(content, maxScriptBytes+1))
	if len(text) > maxScriptBytes {
		return nil, fmt.Errorf("it is over the limit of %d MB", maxScriptBytes>>20)
	}
	return text, err
}

// Name is how a script is shown: without a URL's query, in which local proxies put a secret.
func Name(location string) string {
	if !isRemote(location) {
		return filePath(location)
	}
	u, err := weburl.Parse(location)
	if err != nil {
		return "at an invalid URL"
	}
	return u.Origin() + u.Path
}

func isRemote(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && !strings.EqualFold(scheme, "file")
}

// filePath takes a path, or a file URL as the systems write them: file:///home/a.pac, file:///C:/a.pac,
// file://C:\a.pac, file://server/share/a.pac.
func filePath(location string) string {
	scheme, path, found := strings.Cut(location, "://")
	if !found || !strings.EqualFold(scheme, "file") {
		return location
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if after, isLocal := strings.CutPrefix(path, "localhost/"); isLocal {
		path = "/" + after
	}
	switch rest := strings.TrimPrefix(path, "/"); {
	case filepath.VolumeName(rest) != "":
		path = rest
	case rest == path:
		path = "//" + path
	}
	return filepath.FromSlash(path)
}
