package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxNumberedNames bounds the search for a free name.
const maxNumberedNames = 10_000

// ErrTooLarge is the error of a download that is over its limit.
var ErrTooLarge = errors.New("it is over the size limit")

// Saved is a file that [Download] wrote.
type Saved struct {
	Path  string
	Bytes int64
	// SHA256 is in hex.
	SHA256 string
}

// Download streams content into a new private file in dir, under the [SafeName] of suggested. Where that is
// taken, also by a link, it adds a number: "report (2).csv". If content fails or has more than limit bytes,
// nothing is left, and the error is content's own or [ErrTooLarge].
func Download(dir, suggested string, content io.Reader, limit int64) (Saved, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Saved{}, err
	}
	scratch, err := os.CreateTemp(dir, ".airlock-*.part")
	if err != nil {
		return Saved{}, err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()

	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(scratch, hash), io.LimitReader(content, limit+1))
	if err != nil {
		return Saved{}, err
	}
	if size > limit {
		return Saved{}, ErrTooLarge
	}
	markAsFromTheWeb(scratch)
	if err := errors.Join(scratch.Sync(), scratch.Close()); err != nil {
		return Saved{}, err
	}

	path, err := reserve(dir, SafeName(suggested))
	if err != nil {
		return Saved{}, err
	}
	if err := rename(scratch.Name(), path); err != nil {
		return Saved{}, errors.Join(err, os.Remove(path))
	}
	return Saved{Path: path, Bytes: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, nil
}

// reserve creates an empty file under the first free name. A rename alone would overwrite, and not every
// file system has hard links.
func reserve(dir, name string) (string, error) {
	stem, extension := splitExtension(name)
	path := filepath.Join(dir, name)
	for number := 2; number <= maxNumberedNames; number++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return path, file.Close()
		}
		// Windows has other errors for a folder of that name, and for a file that another download is replacing.
		_, absent := os.Lstat(path)
		if absent != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s (%d)%s", stem, number, extension))
	}
	return "", fmt.Errorf("%s already holds %d files named like %s", dir, maxNumberedNames-1, name)
}
