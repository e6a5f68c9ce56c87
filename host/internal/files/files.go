// Package files reads text as people save it, writes files privately, atomically and one process at a time, and
// saves downloads under safe names.
package files

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	lockTimeout = 30 * time.Second
	lockRetry   = 5 * time.Millisecond
	busyTimeout = 5 * time.Second
	busyRetry   = time.Millisecond
)

// Open opens a file for reading, also while [Replace] is at work on it. Close it soon: on Windows, Replace waits.
func Open(path string) (file *os.File, err error) {
	giveWay(scratchBeside(path))
	err = whileBusy(func() error {
		file, err = os.Open(path)
		return err
	})
	return file, err
}

func rename(from, to string) error {
	return whileBusy(func() error { return os.Rename(from, to) })
}

func whileBusy(try func() error) error {
	deadline := time.Now().Add(busyTimeout)
	for {
		err := try()
		if !isBusy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(busyRetry)
	}
}

// ReadText returns a file as UTF-8, following its byte-order mark if it has one.
func ReadText(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	file.Close()
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// Locked runs change while no other goroutine or process holds the lock at path.
func Locked(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), lockTimeout,
		errors.New("another process holds "+path))
	defer cancel()
	lock := flock.New(path)
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	return change()
}

// scratchBeside is a fixed name, so that the next write clears what a crash left.
func scratchBeside(path string) string { return filepath.Join(filepath.Dir(path), ".airlock.tmp") }

// Replace writes a file so that a crash leaves either the old content or the new. Call it inside [Locked].
func Replace(path string, content []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // a user may keep the file elsewhere, under version control
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	scratch := scratchBeside(path)
	defer os.Remove(scratch)
	file, err := os.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return rename(scratch, path)
}
