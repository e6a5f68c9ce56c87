package browser

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"os"
	"path/filepath"
	"slices"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// uploads holds private copies of the caller's files. The browser sends the copy, so what leaves is what
// was hashed for the question, whatever happens to the file meanwhile.
type uploads struct {
	profile *chrome.Profile
	dirs    []string
}

// upload is such a copy.
type upload struct {
	File
	copyPath string
}

func (u *uploads) remove() {
	for _, dir := range u.dirs {
		_ = os.RemoveAll(dir) // a later launch sweeps up
	}
	u.dirs = nil
}

// readUpload copies one of the caller's files, once in a call.
func (c *call) readUpload(path string) (upload, error) {
	files := c.grant.Files
	if !slices.Contains(files.Uploads, path) || files.Open == nil {
		return upload{}, fault.New(fault.InvalidArgs, "not-the-callers-path",
			"a file to upload was not named by the caller").
			Fix("Give its path in files, or in args.")
	}
	if known, ok := c.copies[path]; ok {
		return known, nil
	}
	if err := c.grant.Trail.Allow("store", "read-upload", c.site.Origin, "callers-path"); err != nil {
		return upload{}, err
	}
	content, realPath, err := files.Open(path)
	if err != nil {
		return upload{}, err
	}
	defer content.Close()
	dir, err := c.uploads.profile.NewUploadDir()
	if err != nil {
		return upload{}, err
	}
	c.uploads.dirs = append(c.uploads.dirs, dir)
	u := upload{File{Name: filepath.Base(path), Path: realPath}, filepath.Join(dir, filepath.Base(path))}
	copied, err := os.OpenFile(u.copyPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return upload{}, err
	}
	hash := sha256.New()
	u.Bytes, err = io.Copy(io.MultiWriter(copied, hash), io.LimitReader(content, files.MaxBytes+1))
	err = errors.Join(err, copied.Close())
	if err != nil {
		return upload{}, err
	}
	if u.Bytes > files.MaxBytes {
		return upload{}, c.tooLarge(path)
	}
	u.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	c.copies[path] = u
	return u, nil
}

func (c *call) tooLarge(name string) *fault.Error {
	return fault.New(fault.TooLarge, "file-too-large",
		"%s is over the limit of %d bytes", quote(name), c.grant.Files.MaxBytes).
		Fix("The user can raise the maxFileBytes setting.")
}

// offerToPage asks before a step gives a file to the page, which can read it from then on.
func (s *pageSession) offerToPage(ctx context.Context, path string) (copyPath string, err error) {
	if !s.grant.AllowWrite {
		return "", fault.New(fault.InvalidArgs, gate.NoFlag, "an upload is a write, and allowWrite is not set").
			Fix("If the user wants it, call again with allowWrite: true (--allow-write); they will be asked.")
	}
	u, err := s.readUpload(path)
	if err == nil {
		err = s.ask(ctx, []Write{{URL: s.site.Origin, Files: []File{u.File}}})
	}
	if err == nil {
		s.page.locked(func() { s.page.hasUpload = true })
	}
	return u.copyPath, err
}

// save writes a download, unless it holds a known credential: the agent could read it from the file.
func (c *call) save(name, contentType string, content io.Reader) (*abi.SavedFile, error) {
	return c.write(c.vault.Scrub(name), contentType, &inspected{content: content, vault: c.vault})
}

func (c *call) write(name, contentType string, content io.Reader) (*abi.SavedFile, error) {
	if c.grant.Files.Save == nil {
		return nil, hostfuncs.Violation("not-granted", "this call saves no file")
	}
	if err := c.grant.Trail.Allow("store", "download", c.site.Origin, "download-folder"); err != nil {
		return nil, err
	}
	saved, err := c.grant.Files.Save(name, content)
	saved.ContentType = cmp.Or(contentType, mime.TypeByExtension(filepath.Ext(name)))
	return &saved, err
}

// inspected is content that fails if a secret stands in it.
type inspected struct {
	content io.Reader
	vault   *mask.Vault
	window  []byte
}

func (r *inspected) Read(into []byte) (int, error) {
	// A secret may lie across two windows, and be three times as long when it is URL-encoded.
	const overlap, size = 3 * credentials.MaxTokenBytes, 1 << 20
	n, err := r.content.Read(into)
	r.window = append(r.window, into[:n]...)
	if len(r.window) < size && err == nil {
		return n, nil
	}
	if r.vault.Holds(string(r.window)) {
		return 0, fault.New(fault.ProviderError, "file-holds-credential",
			"the file holds one of the site's cookies or tokens, so it was not saved").
			Fix("Read it without save, which masks them.")
	}
	r.window = r.window[:copy(r.window, r.window[max(0, len(r.window)-overlap):])]
	return n, err
}

// saveDownloads saves what the page's downloads have brought, and notes what became of the others.
func (s *pageSession) saveDownloads() (saved []abi.SavedFile) {
	for _, d := range s.run.TakeDownloads() {
		file, err := s.saveDownload(d, "")
		if err == nil {
			saved = append(saved, *file)
			continue
		}
		failure := fault.From(err)
		s.page.locked(func() { s.page.say("A download failed: " + failure.Message + ". " + failure.Hint) })
	}
	return saved
}

func (c *call) saveDownload(d chrome.Download, contentType string) (*abi.SavedFile, error) {
	defer os.Remove(d.Path)
	switch d.Problem {
	case chrome.DownloadTooLarge:
		return nil, c.tooLarge(d.Name)
	case chrome.DownloadBroken:
		return nil, brokenDownload(d.Name)
	case chrome.DownloadUnwanted:
		return nil, fault.New(fault.ProviderError, "download-unwanted",
			"%s came before any step, or after ten others", quote(d.Name)).
			Fix("web_replay saves a URL, with save: true.")
	}
	content, err := os.Open(d.Path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return c.save(d.Name, contentType, content)
}

func brokenDownload(name string) error {
	return fault.New(fault.ProviderError, "download-broken", "%s broke off, and nothing was saved", quote(name)).
		Fix("Try again.")
}

// saveItems gathers the guest's one file, under the name that the host chose.
func (s *replaySession) saveItems(_ context.Context, c abi.Command) (*abi.Result, error) {
	name := s.grant.Files.ItemsName
	if name == "" {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask for a file, or it has been saved")
	}
	if _, err := s.grant.Files.Items.Write(c.Data); err != nil {
		s.grant.Files.ItemsName = ""
		return nil, err
	}
	if err := s.allow("callers-file"); err != nil || c.More {
		return &abi.Result{}, err
	}
	s.grant.Files.ItemsName = ""
	contentType := map[string]string{
		".csv": "text/csv; charset=utf-8", ".jsonl": "application/jsonl",
	}[filepath.Ext(name)]
	// It is not inspected: the guest has no secret, and could test guesses by what is refused.
	file, err := s.write(name, contentType, s.grant.Files.Items)
	return &abi.Result{File: file}, err
}
