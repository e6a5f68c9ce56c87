package browser

import (
	"bytes"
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
	"airlock/hostfuncs/browser/internal/writes"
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
func (s *Session) readUpload(path string) (upload, error) {
	files := s.grant.Files
	if !slices.Contains(files.Uploads, path) || files.Open == nil {
		return upload{}, fault.New(fault.InvalidArgs, "not-the-callers-path", "a file to upload was not named by the caller").
			Fix("Give its path in files, or in args.")
	}
	if known, ok := s.copies[path]; ok {
		return known, nil
	}
	if err := s.grant.Trail.Allow("store", "read-upload", s.site.Origin, "callers-path"); err != nil {
		return upload{}, err
	}
	content, realPath, err := files.Open(path)
	if err != nil {
		return upload{}, err
	}
	defer content.Close()
	dir, err := s.uploads.profile.NewUploadDir()
	if err != nil {
		return upload{}, err
	}
	s.uploads.dirs = append(s.uploads.dirs, dir)
	u := upload{File{Name: filepath.Base(path), Path: realPath}, filepath.Join(dir, filepath.Base(path))}
	copied, err := os.OpenFile(u.copyPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return upload{}, err
	}
	hash := sha256.New()
	u.Bytes, err = io.Copy(io.MultiWriter(copied, hash), io.LimitReader(content, files.MaxBytes+1))
	if err = errors.Join(err, copied.Close()); err != nil {
		return upload{}, err
	}
	if u.Bytes > files.MaxBytes {
		return upload{}, s.tooLarge(path)
	}
	u.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	s.copies[path] = u
	return u, nil
}

func (s *Session) tooLarge(name string) *fault.Error {
	return fault.New(fault.TooLarge, "file-too-large", "%s is over the limit of %d bytes", quote(name), s.grant.Files.MaxBytes).
		Fix("The user can raise the maxFileBytes setting.")
}

// offerToPage asks before a step gives a file to the page, which can read it from then on.
func (s *Session) offerToPage(ctx context.Context, t *page, path string) (copyPath string, err error) {
	if !s.grant.AllowWrite {
		return "", fault.New(fault.InvalidArgs, writes.NoFlag, "an upload is a write, and allowWrite is not set").
			Fix("If the user wants it, call again with allowWrite: true (--allow-write); they will be asked.")
	}
	u, err := s.readUpload(path)
	if err == nil {
		err = s.ask(ctx, []Write{{URL: s.site.Origin, Files: []File{u.File}}})
	}
	if err == nil {
		t.locked(func() { t.hasUpload = true })
	}
	return u.copyPath, err
}

// save writes a download, unless it holds a known credential: the agent could read it from the file.
func (s *Session) save(name, contentType string, content io.Reader) (*abi.SavedFile, error) {
	return s.write(s.vault.Scrub(name), contentType, &inspected{content: content, vault: s.vault})
}

func (s *Session) write(name, contentType string, content io.Reader) (*abi.SavedFile, error) {
	if s.grant.Files.Save == nil {
		return nil, hostfuncs.Violation("not-granted", "this call saves no file")
	}
	if err := s.grant.Trail.Allow("store", "download", s.site.Origin, "download-folder"); err != nil {
		return nil, err
	}
	saved, err := s.grant.Files.Save(name, content)
	saved.ContentType = s.vault.Clip(cmp.Or(contentType, mime.TypeByExtension(filepath.Ext(name))), maxText)
	return &saved, err
}

// inspected is content that fails if a secret stands in it.
type inspected struct {
	content io.Reader
	vault   *credentials.Vault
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
		return 0, fault.New(fault.ProviderError, "file-holds-credential", "the file holds one of the site's cookies or tokens, so it was not saved").
			Fix("Read it without save, which masks them.")
	}
	r.window = r.window[:copy(r.window, r.window[max(0, len(r.window)-overlap):])]
	return n, err
}

// saveDownloads saves what the page's downloads have brought, and notes what became of the others.
func (s *Session) saveDownloads(t *page) (saved []abi.SavedFile) {
	for _, d := range s.run.TakeDownloads() {
		file, err := s.saveDownload(d, "")
		if err == nil {
			saved = append(saved, *file)
			continue
		}
		failure := fault.From(err)
		t.locked(func() { t.say("A download failed: " + failure.Message + ". " + failure.Hint) })
	}
	return saved
}

func (s *Session) saveDownload(d chrome.Download, contentType string) (*abi.SavedFile, error) {
	defer os.Remove(d.Path)
	switch d.Problem {
	case chrome.DownloadTooLarge:
		return nil, s.tooLarge(d.Name)
	case chrome.DownloadBroken:
		return nil, brokenDownload(d.Name)
	case chrome.DownloadUnwanted:
		return nil, fault.New(fault.ProviderError, "download-unwanted", "%s came before any step, or after ten others", quote(d.Name)).
			Fix("web_replay saves a URL, with save: true.")
	}
	content, err := os.Open(d.Path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return s.save(d.Name, contentType, content)
}

func brokenDownload(name string) error {
	return fault.New(fault.ProviderError, "download-broken", "%s broke off, and nothing was saved", quote(name)).Fix("Try again.")
}

// saveItems gathers the guest's one file, under the name that the host chose.
func (s *Session) saveItems(_ context.Context, c abi.Command) (*abi.Result, error) {
	name := s.grant.Files.ItemsName
	if name == "" {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask for a file, or it has been saved")
	}
	if s.replays.items = append(s.replays.items, c.Data...); int64(len(s.replays.items)) > s.grant.Files.MaxBytes {
		s.grant.Files.ItemsName = ""
		return nil, s.tooLarge(name)
	}
	if err := s.allow("callers-file"); err != nil || c.More {
		return &abi.Result{}, err
	}
	s.grant.Files.ItemsName = ""
	contentType := map[string]string{".csv": "text/csv; charset=utf-8", ".jsonl": "application/jsonl"}[filepath.Ext(name)]
	// It is not inspected: the guest has no secret, and could test guesses by what is refused.
	file, err := s.write(name, contentType, bytes.NewReader(s.replays.items))
	return &abi.Result{File: file}, err
}
