package browsing

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"

	"airlock/host/internal/approvals"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// readInput gives the guest the one file that the caller named as input, as it was when the user was asked.
func (s *socket) readInput(ctx context.Context) (*abi.Result, error) {
	path, sheet := s.arguments.Input, ""
	if path == "" || s.hasTriedInput {
		return nil, hostfuncs.Violation("not-the-callers-path", "the caller gave no input, or it has been asked for")
	}
	s.hasTriedInput = true
	if _, err := os.Lstat(path); err != nil && strings.Contains(path, "#") {
		at := strings.LastIndexByte(path, '#')
		path, sheet = path[:at], path[at+1:]
	}
	site := s.home.grant.Site
	if err := s.call.Trail.Allow("store", "read-input", site.Origin, "callers-path"); err != nil {
		return nil, err
	}
	file, realPath, err := s.driver.openUserFile(path, "the input")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, abi.MaxInputBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > abi.MaxInputBytes {
		return nil, fault.New(fault.TooLarge, "file-too-large",
			"%.300q is over an input's limit of %d MB", path, abi.MaxInputBytes>>20).Fix("Split the file.")
	}
	shown := browser.File{Path: realPath, Bytes: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
	if err := approvals.Ask(ctx, s.call, approvals.Input(site.Origin, site.Private, shown)); err != nil {
		return nil, err
	}
	s.inputPath = realPath
	kind, isDocument := abi.DocumentTypeOf("", path, content)
	if !isDocument || kind.Name != abi.TypeOffice {
		return &abi.Result{Memory: content}, nil
	}
	asked := abi.ConvertInput{Type: kind.Name, Rows: true, Values: true, Section: sheet}
	converted, err := s.driver.Runner.Converter(s.call)(ctx, asked, content)
	return &abi.Result{Converted: converted}, err
}
