package browsing

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"airlock/host/internal/call"
	"airlock/host/internal/files"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pageFiles lets a page's downloads be saved, and the steps' files be uploaded.
func (d *Driver) pageFiles(steps []abi.Step) browser.Files {
	granted := browser.Files{MaxBytes: int64(d.Settings.MaxFileBytes), Save: d.saveDownload, Open: d.openUpload}
	for _, step := range steps {
		if step.Action == "upload" {
			granted.Uploads = append(granted.Uploads, step.Value)
		}
	}
	return granted
}

// replayFiles lets a replay or a flow upload the paths that its caller named, and save what its caller asked for.
func (d *Driver) replayFiles(c *call.Call, arguments ReplayArguments) browser.Files {
	granted := d.pageFiles(nil)
	granted.Uploads = stringsIn([]any{arguments.Files, arguments.Args})
	for _, step := range arguments.Steps {
		granted.Uploads = append(granted.Uploads, stringsIn([]any{step.Files, step.Page})...)
	}
	granted.SaveAnswer = arguments.Save == true
	if format, isFormat := arguments.Save.(string); isFormat {
		granted.ItemsName = cmp.Or(arguments.Name, "items") + "." + format
	}
	if len(d.Runner.DocumentTypes()) > 0 {
		granted.Convert, granted.MaxDocumentBytes = d.Runner.Converter(c), d.Settings.MaxDocumentBytes
	}
	return granted
}

func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, element := range value {
			found = append(found, stringsIn(element)...)
		}
	case map[string]any:
		for _, member := range value {
			found = append(found, stringsIn(member)...)
		}
	}
	return found
}

func (d *Driver) saveDownload(name string, content io.Reader) (abi.SavedFile, error) {
	saved, err := files.Download(d.Settings.DownloadDir, name, content, int64(d.Settings.MaxFileBytes))
	return abi.SavedFile{Path: saved.Path, Bytes: saved.Bytes, SHA256: saved.SHA256}, d.explainSave(err)
}

// spool holds a file on its way to the download folder.
type spool struct {
	files.Spool
	driver *Driver
}

func (d *Driver) newSpool() *spool {
	return &spool{files.Spool{Dir: d.Settings.DownloadDir, Limit: int64(d.Settings.MaxFileBytes)}, d}
}

func (s *spool) Write(data []byte) (int, error) {
	n, err := s.Spool.Write(data)
	return n, s.driver.explainSave(err)
}

func (d *Driver) explainSave(err error) error {
	_, hasHint := errors.AsType[*fault.Error](err)
	switch {
	case errors.Is(err, files.ErrTooLarge):
		err = fault.New(fault.TooLarge, "file-too-large",
			"the file is over the limit of %d bytes, and was not saved", d.Settings.MaxFileBytes).
			Fix("The user can raise the maxFileBytes setting.")
	case err != nil && !hasHint && !errors.Is(err, io.ErrUnexpectedEOF):
		err = fault.New(fault.ProviderError, "download-failed", "the file was not saved: %v", err).
			Fix("Make sure that %s is writable and its disk has room, or set downloadDir.", d.Settings.DownloadDir)
	}
	return err
}

func (d *Driver) openUpload(path string) (io.ReadCloser, string, error) {
	return d.openUserFile(path, "uploaded")
}

// openUserFile opens an ordinary file that is not among the sign-ins and settings. use is for its errors.
func (d *Driver) openUserFile(path, use string) (io.ReadCloser, string, error) {
	refuse := func(format string, args ...any) (io.ReadCloser, string, error) {
		why := fmt.Sprintf(format, args...)
		return nil, "", fault.New(fault.InvalidArgs, "bad-upload", "%.300q cannot be %s: %s", path, use, why).
			Fix("Give the full path of an ordinary file.")
	}
	realPath, err := filepath.Abs(path)
	if err == nil {
		realPath, err = filepath.EvalSymlinks(realPath)
	}
	var before os.FileInfo
	if err == nil {
		before, err = os.Lstat(realPath)
	}
	switch {
	case err != nil:
		return refuse("%v", err)
	case !before.Mode().IsRegular():
		return refuse("it is a folder or a device")
	case d.isOwnFile(realPath):
		return refuse("it lies in %s, which holds sign-ins and keys", d.Home)
	}
	file, err := files.Open(realPath)
	if err != nil {
		return refuse("%v", err)
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(before, opened) {
		file.Close()
		return refuse("it was replaced while it was being opened")
	}
	return file, realPath, nil
}

// isOwnFile reports whether path lies in Airlock's home, other than in a download folder inside it. It compares
// folders by identity, since a name can be spelled in many ways.
func (d *Driver) isOwnFile(path string) bool {
	home, _ := os.Stat(d.Home)
	downloads, _ := os.Stat(d.Settings.DownloadDir)
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		switch info, err := os.Stat(dir); {
		case err != nil || os.SameFile(info, home):
			return true
		case os.SameFile(info, downloads):
			return false
		}
	}
	return false
}
