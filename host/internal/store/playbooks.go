package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"airlock/host/internal/files"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// maxNameBytes leaves room for the port and the suffix in a file name of 255 bytes.
const maxNameBytes = 200

func (s Store) playbooksDir() string { return filepath.Join(s.Dir, "playbooks") }

// PlaybookPath is where the playbook of a site lies: scheme_host_port.json, in characters that Windows allows.
func (s Store) PlaybookPath(site *weburl.URL) string {
	var host strings.Builder
	for _, c := range []byte(site.Host) {
		switch {
		case 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("._-[]", c) >= 0:
			host.WriteByte(c)
		case c == ':': // only between brackets, which no name has
			host.WriteByte('-')
		default:
			fmt.Fprintf(&host, "%%%02X", c)
		}
	}
	name := host.String()
	if len(name) > maxNameBytes {
		name = fmt.Sprintf("%s~%x", name[:maxNameBytes/2], sha256.Sum256([]byte(name)))
	}
	return filepath.Join(s.playbooksDir(), site.Scheme+"_"+name+"_"+strconv.Itoa(site.Port)+".json")
}

// Playbook returns a site's playbook as it lies on disk. Its content is nil where there is none.
func (s Store) Playbook(site *weburl.URL) (abi.File, error) {
	return readPlaybook(s.PlaybookPath(site))
}

// Playbooks returns every playbook, and an error for each that cannot be read.
func (s Store) Playbooks() (playbooks []abi.File, problems []error) {
	entries, err := os.ReadDir(s.playbooksDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, unreadable(s.playbooksDir(), err))
	}
	for _, entry := range entries {
		// Editors and macOS leave hidden files beside the real ones.
		if filepath.Ext(entry.Name()) != ".json" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if file, err := readPlaybook(filepath.Join(s.playbooksDir(), entry.Name())); err != nil {
			problems = append(problems, err)
		} else if file.Content != nil {
			playbooks = append(playbooks, file)
		}
	}
	return playbooks, problems
}

// SavePlaybook stores content, which was made from base. If the file has changed since, it stores what
// merge makes of the file as it is now. Empty content from merge means that there is nothing to add.
func (s Store) SavePlaybook(
	site *weburl.URL, base abi.File, content string, merge func(current abi.File) (string, error),
) error {
	return s.locked(func() error {
		current, err := s.Playbook(site)
		if err == nil && !bytes.Equal(current.Content, base.Content) {
			content, err = merge(current)
		}
		if err != nil || content == "" {
			return err
		}
		return files.Replace(current.Name, []byte(content))
	})
}

func readPlaybook(path string) (abi.File, error) {
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return abi.File{Name: path}, nil
	} else if err != nil {
		return abi.File{}, unreadable(path, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, abi.MaxPlaybookBytes+1))
	if len(content) > abi.MaxPlaybookBytes {
		err = fmt.Errorf("it is over the limit of %d MB", abi.MaxPlaybookBytes>>20)
	}
	if err != nil {
		return abi.File{}, unreadable(path, err)
	}
	return abi.File{Name: path, Content: content}, nil
}

func unreadable(path string, err error) error {
	return fault.New(fault.PlaybookInvalid, "unreadable", "%s cannot be read, and is left as it is: %v", path, err).
		Fix("Correct the file or its permissions, or move it aside and run web_recon again.")
}
